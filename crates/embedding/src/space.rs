//! The projection from features to signatures.

use ndarray::{Array1, Array2, ArrayView2, Axis, aview2, concatenate};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use shapeprint_bof::Whitening;
use shapeprint_descriptors::views::ViewBasis;
use shapeprint_vectors::NeighbourGraph;

use crate::{
    Error, ViewFeatures,
    components::{Components, normalise, to_array, to_matrix},
    signature::{AXES, pooled, signature_distance},
};

/// The most neighbours that are taken to be of a shape's own kind. A sample earns one for this many
/// shapes, since in a small one the nearest are often unrelated.
const NEIGHBOURS: usize = 3;
const SHAPES_PER_NEIGHBOUR: usize = 100;

/// What a collection teaches about its [`ViewFeatures`]: about 1 MB with the small network.
///
/// It turns features into signatures for [`signature_distance`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ViewSpace {
    network: String,
    mean: Array1<f32>,
    /// The principal axes of the views, as columns. Pictures are compared in these coordinates.
    axes: Array2<f32>,
    /// From those to the coordinates in which shapes are compared, and its transposed inverse.
    whitening: Array2<f32>,
    dual: Array2<f32>,
    basis: ViewBasis,
}

impl ViewSpace {
    /// Learns without labels, from shapes, and from pictures only if they outnumber the shapes' views.
    ///
    /// The directions in which shapes differ from their nearest neighbours are played down.
    pub fn fit(sample: &[&ViewFeatures]) -> Result<Self, Error> {
        let space = Self::of_components(sample)?;
        let shapes: Vec<_> =
            sample.iter().copied().filter(|item| item.histograms.is_some()).collect();
        let count = NEIGHBOURS.min(shapes.len() / SHAPES_PER_NEIGHBOUR);
        if count == 0 {
            return Ok(space);
        }
        let signatures = space.signatures(&shapes)?;
        let distance =
            |a: u32, b: u32| signature_distance(&signatures[a as usize], &signatures[b as usize]);
        let graph = NeighbourGraph::of_distances(shapes.len() as u32, count, distance);
        let group = |own: u32| {
            let members = graph.neighbours(own).iter().map(|other| other.index).chain([own]);
            members.map(move |member| (member as usize, own as usize))
        };
        space.closing_groups(&signatures, (0..shapes.len() as u32).flat_map(group))
    }

    /// Plays down the differences among the shapes of a class instead. There is a class for each item
    /// of the sample.
    ///
    /// Su, Maji, Kalogerakis and Learned-Miller, "Multi-view Convolutional Neural Networks for 3D
    /// Shape Recognition", 2015, learn such a metric by a large margin. This one is a [`Whitening`].
    pub fn fit_labelled(sample: &[&ViewFeatures], classes: &[usize]) -> Result<Self, Error> {
        Error::check_count("classes", sample.len(), classes.len())?;
        let space = Self::of_components(sample)?;
        let signatures = space.signatures(sample)?;
        space.closing_groups(&signatures, classes.iter().copied().enumerate())
    }

    /// 2,724 or 3,132 numbers for a shape, and 384 for a picture.
    pub fn signature(&self, features: &ViewFeatures) -> Result<Vec<f32>, Error> {
        features.check(&self.network)?;
        let mut plain = self.project(features.rows.view());
        normalise(&mut plain);
        let Some(histograms) = &features.histograms else {
            let mut look = plain.sum_axis(Axis(0)).insert_axis(Axis(0));
            normalise(&mut look);
            return Ok(look.iter().chain(&look.dot(&self.dual)).copied().collect());
        };
        let mut views = plain.dot(&self.whitening);
        let lengths = normalise(&mut views);
        Ok(views
            .t()
            .iter()
            .chain(&lengths)
            .copied()
            .chain(self.basis.signature(histograms)?)
            .collect())
    }

    fn of_components(sample: &[&ViewFeatures]) -> Result<Self, Error> {
        let network = sample.first().ok_or(Error::EmptySample)?.network.clone();
        sample.iter().try_for_each(|features| features.check(&network))?;
        let rows_of = |of_shapes: bool| {
            let own = sample.iter().filter(move |item| item.histograms.is_some() == of_shapes);
            own.map(|item| item.rows.view())
        };
        let mut rows: Vec<_> = rows_of(true).collect();
        if rows_of(false).count() > rows.iter().map(|views| views.nrows()).sum() {
            rows.extend(rows_of(false));
        }
        let rows = concatenate(Axis(0), &rows).map_err(|_| Error::OtherNetwork)?;
        let Components { mean, axes, variances } = Components::fit(rows.view(), AXES);
        let [whitening, dual] = [-0.5, 0.5].map(|power| Array2::from_diag(&variances.powf(power)));
        let histograms: Vec<_> =
            sample.iter().filter_map(|item| item.histograms.as_ref()).collect();
        Ok(Self { network, mean, axes, whitening, dual, basis: ViewBasis::fit(&histograms) })
    }

    /// `members` are pairs of a signature's number and a group.
    fn closing_groups(
        self,
        signatures: &[Vec<f32>],
        members: impl Iterator<Item = (usize, usize)>,
    ) -> Result<Self, Error> {
        let shapes = members.filter_map(|(at, group)| Some((pooled(&signatures[at])?, group)));
        let (rows, groups): (Vec<_>, Vec<_>) = shapes.unzip();
        if groups.is_empty() {
            return Ok(self);
        }
        let map = Whitening::of_groups(aview2(&rows), &groups)?.map.mapv(|entry| entry as f32);
        let whitening = self.whitening.dot(&map);
        let inverse = to_matrix(&whitening).try_inverse().expect("whitenings have full rank");
        Ok(Self { whitening, dual: to_array(&inverse.transpose()), ..self })
    }

    fn signatures(&self, items: &[&ViewFeatures]) -> Result<Vec<Vec<f32>>, Error> {
        items.par_iter().map(|item| self.signature(item)).collect()
    }

    fn project(&self, rows: ArrayView2<f32>) -> Array2<f32> {
        (&rows - &self.mean).dot(&self.axes)
    }
}
