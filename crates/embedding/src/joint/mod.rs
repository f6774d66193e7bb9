//! Li, Su, Qi, Fish, Cohen-Or and Guibas, "Joint Embeddings of Shapes and Images via CNN Image
//! Purification", 2015.

mod sammon;
mod scenery;

use ndarray::{Array1, Array2, Axis, concatenate};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use shapeprint_descriptors::views::{ViewBasis, ViewHistograms, view_distance};
use shapeprint_mesh::Mesh;

pub use self::{sammon::SammonMap, scenery::draw_scenes};
use crate::{
    Error, Network, ViewFeatures,
    components::{normalise, to_array, to_matrix},
    features::pooled_tokens,
    solids::{FEWEST_SHAPES, plain_solids},
};

const DIMENSIONS: usize = 128;
/// The regression's penalty, as a share of the features' mean variance.
const RIDGE: f64 = 0.3;

/// All that a [`JointSpace`] needs of one shape or picture.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct JointFeatures(ViewFeatures);

impl JointFeatures {
    /// Adds to a shape's features those of its [scenes](draw_scenes).
    pub fn of_shape(
        network: &Network,
        shape: &Mesh,
        mut views: ViewFeatures,
    ) -> Result<Self, Error> {
        views.check(network.checksum())?;
        // Shapes must not share their scenery, and each must keep its own in any collection.
        let seed =
            views.rows.iter().fold(0_u64, |seed, x| seed.rotate_left(7) ^ u64::from(x.to_bits()));
        let scenes = pooled_tokens(network, &draw_scenes(shape, seed)?)?;
        views.rows.append(Axis(0), scenes.view()).map_err(|_| Error::OtherNetwork)?;
        Ok(Self(views))
    }

    /// A picture needs no more than it has.
    pub fn of_picture(looks: ViewFeatures) -> Self {
        Self(looks)
    }
}

/// A space that the collection's shapes span by their geometry alone, and a map from pictures into it.
///
/// The light-field distance is [`view_distance`], which aligns each pair, where the paper needs
/// aligned shapes. The map is a ridge regression on the fixed network, where the paper trains its
/// network. Regression shrinks points towards the centre, so only their directions are kept.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct JointSpace {
    network: String,
    basis: ViewBasis,
    /// The light fields of the shapes in the map.
    anchors: Vec<Vec<f32>>,
    map: SammonMap,
    centre: Array1<f32>,
    mean: Array1<f32>,
    regression: Array2<f32>,
}

impl JointSpace {
    /// Learns from the shapes of the sample, in time quadratic in their number.
    pub fn fit(sample: &[&JointFeatures]) -> Result<Self, Error> {
        let shapes = sample.iter().filter_map(|item| Some((&item.0, item.0.histograms.as_ref()?)));
        let (shapes, mut histograms): (Vec<_>, Vec<_>) = shapes.unzip();
        let network = shapes.first().ok_or(Error::EmptySample)?.network.clone();
        shapes.iter().try_for_each(|shape| shape.check(&network))?;

        // A few points alone leave so few directions that unlike shapes coincide.
        let solids = if shapes.len() < FEWEST_SHAPES { plain_solids() } else { Vec::new() };
        let solids: Vec<_> = solids.iter().map(ViewHistograms::new).collect::<Result<_, _>>()?;
        histograms.extend(&solids);
        let basis = ViewBasis::fit(&histograms);
        let anchors = histograms.par_iter().map(|shape| basis.signature(shape));
        let anchors: Vec<_> = anchors.collect::<Result<_, _>>()?;
        let distances = anchors.par_iter().flat_map_iter(|own| distances(own, &anchors)).collect();
        let distances =
            Array2::from_shape_vec([anchors.len(); 2], distances).expect("it is square");
        let map = SammonMap::fit(distances.view(), DIMENSIONS, 0)?;
        let centre = map.points().mean_axis(Axis(0)).ok_or(Error::EmptySample)?;

        let rows: Vec<_> = shapes.iter().map(|shape| shape.rows.view()).collect();
        let owners = rows.iter().enumerate().flat_map(|(shape, rows)| vec![shape; rows.nrows()]);
        let targets = map.points().select(Axis(0), &owners.collect::<Vec<_>>()) - &centre;
        let mut rows = concatenate(Axis(0), &rows).map_err(|_| Error::OtherNetwork)?;
        let mean = rows.mean_axis(Axis(0)).ok_or(Error::EmptySample)?;
        rows -= &mean;
        let regression = ridge(&rows, &targets);
        Ok(Self { network, basis, anchors, map, centre, mean, regression })
    }

    /// A unit vector of 128 numbers, to be compared by Euclidean distance.
    pub fn signature(&self, JointFeatures(features): &JointFeatures) -> Result<Vec<f32>, Error> {
        features.check(&self.network)?;
        let point = match &features.histograms {
            Some(histograms) => {
                let own = self.basis.signature(histograms)?;
                let distances: Array1<f32> = distances(&own, &self.anchors).collect();
                self.map.place(distances.view())? - &self.centre
            }
            None => (&features.rows - &self.mean).sum_axis(Axis(0)).dot(&self.regression),
        };
        let mut point = point.insert_axis(Axis(0));
        normalise(&mut point);
        Ok(point.into_iter().collect())
    }
}

fn distances(own: &[f32], anchors: &[Vec<f32>]) -> impl Iterator<Item = f32> {
    anchors.iter().map(|anchor| view_distance(own, anchor))
}

/// The matrix that best takes centred `rows` to `targets`.
fn ridge(rows: &Array2<f32>, targets: &Array2<f32>) -> Array2<f32> {
    let mut scatter = to_matrix(&rows.t().dot(rows));
    let penalty = RIDGE * scatter.diagonal().mean() + 1e-12;
    scatter.set_diagonal(&scatter.diagonal().add_scalar(penalty));
    let factor = scatter.cholesky().expect("the penalty outweighs rounding");
    to_array(&factor.solve(&to_matrix(&rows.t().dot(targets))))
}
