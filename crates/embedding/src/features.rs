//! What the network makes of a shape or a picture.

use image::{RgbImage, RgbaImage};
use ndarray::{Array2, Axis, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use shapeprint_descriptors::views::ViewHistograms;
use shapeprint_mesh::Mesh;

use crate::{
    Error, Network, Patches, Precision, draw_views,
    drawing::WHITE,
    frame_picture,
    solids::{FEWEST_SHAPES, plain_solids},
};

/// All that a [`ViewSpace`](crate::ViewSpace) needs of one shape or picture: with the small network,
/// under 50 kB for a shape.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ViewFeatures {
    /// For each view of a shape or look at a picture, the class token and the mean of the others.
    pub(crate) rows: Array2<f32>,
    /// None for a picture.
    pub(crate) histograms: Option<ViewHistograms>,
    /// [`Network::checksum`].
    pub(crate) network: String,
}

impl ViewFeatures {
    /// From the [views](draw_views) of a mesh or point cloud, and its depth histograms. Colour is
    /// ignored. Fails if the shape is empty or a single point.
    pub fn of_shape(network: &Network, shape: &Mesh) -> Result<Self, Error> {
        let histograms = Some(ViewHistograms::new(shape)?);
        let rows = pooled_tokens(network, &draw_views(shape)?)?;
        Ok(Self { rows, histograms, network: network.checksum().into() })
    }

    /// From two [looks](frame_picture) at a photograph or drawing. Fails if it is blank.
    pub fn of_picture(network: &Network, picture: &RgbaImage) -> Result<Self, Error> {
        let rows = pooled_tokens(network, &frame_picture(picture)?)?;
        Ok(Self { rows, histograms: None, network: network.checksum().into() })
    }

    /// Whether a sample has pictures but hardly any shapes, and so should get the
    /// [stand-ins](Self::stand_ins) before it is [fitted](crate::ViewSpace::fit).
    pub fn need_stand_ins(sample: &[&Self]) -> bool {
        let shapes = sample.iter().filter(|item| item.histograms.is_some()).count();
        shapes < FEWEST_SHAPES.min(sample.len())
    }

    /// Nine plain solids. They show what all views have in common, which would otherwise decide
    /// which pictures a shape finds.
    pub fn stand_ins(network: &Network) -> Result<Vec<Self>, Error> {
        plain_solids().par_iter().map(|solid| Self::of_shape(network, solid)).collect()
    }

    /// Fails unless these features are from the network with this checksum.
    pub(crate) fn check(&self, network: &str) -> Result<(), Error> {
        if self.network == network { Ok(()) } else { Err(Error::OtherNetwork) }
    }
}

/// A row for each picture: its class token, then the mean of its other tokens.
pub(crate) fn pooled_tokens(
    network: &Network,
    pictures: &[RgbImage],
) -> Result<Array2<f32>, Error> {
    let cut = |picture| match network.precision() {
        Precision::Int8 => Patches::merging(picture, WHITE),
        Precision::Float32 => Patches::new(picture),
    };
    let (patches, width) = (pictures.iter().map(cut).collect::<Vec<_>>(), network.width());
    let mut rows = Array2::zeros((pictures.len(), 2 * width));
    for (mut row, tokens) in rows.outer_iter_mut().zip(network.tokens(&patches)?) {
        row.slice_mut(s![..width]).assign(&tokens.row(0));
        let mean = tokens.slice(s![1.., ..]).mean_axis(Axis(0)).expect("a picture has patches");
        row.slice_mut(s![width..]).assign(&mean);
    }
    Ok(rows)
}
