use ndarray::{Axis, concatenate};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use shapeprint_descriptors::{prominences, relief};
use shapeprint_mesh::Mesh;

use super::{
    codebook::{Codebook, PointDescriptors},
    metric::NeighbourWhitening,
    shape_dna::log_spectrum,
    shape_google::log_heat,
    working_copy,
};
use crate::{Method, MethodError, Metric};

/// Times of the heat kernel signature, at an area of 1.
pub(super) const TIMES: [f64; 4] = [0.015, 0.04, 0.1, 0.3];
/// Peaks kept at each time.
const LIMBS: usize = 12;
/// What limbs and eigenvalues count for, beside a bag of length 1.
const LIMB_WEIGHT: f32 = 0.5;
const SPECTRUM_WEIGHT: f32 = 0.2;

/// The `nonrigid` method: finds shapes of the same kind, whatever their pose.
///
/// A signature joins three views of a shape: a bag of words for what its surface is like (heat,
/// curvature and thickness), the prominence of its limbs, and its lowest eigenvalues. A linear map,
/// learned without labels, then plays down the ways in which near neighbours differ. Signatures are
/// compared by Euclidean distance.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct NonRigid {
    /// The resolution of the copy that is described. Default 1,200.
    pub triangles: usize,
    /// How many non-zero eigenpairs. Default 15.
    pub modes: usize,
    /// The size of the vocabulary. Default 128.
    pub words: usize,
}

impl Default for NonRigid {
    fn default() -> Self {
        Self { triangles: 1200, modes: 15, words: 128 }
    }
}

/// What [`NonRigid`] measures on one shape.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Features {
    pub(super) points: PointDescriptors,
    /// For each time, the [`LIMBS`] largest prominences of the logarithm of the heat signature.
    limbs: Vec<f32>,
    log_spectrum: Vec<f32>,
}

impl Features {
    pub(super) fn joined(&self, codebook: &Codebook) -> Result<Vec<f32>, MethodError> {
        let mut signature = codebook.bag(&self.points)?;
        signature.extend(self.limbs.iter().map(|prominence| LIMB_WEIGHT * prominence.sqrt()));
        signature.extend(self.log_spectrum.iter().map(|value| SPECTRUM_WEIGHT * value));
        Ok(signature)
    }
}

/// What [`NonRigid`] learns from a collection.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Model {
    codebook: Codebook,
    whitening: NeighbourWhitening,
}

impl Method for NonRigid {
    const NAME: &'static str = "nonrigid";
    const VERSION: u32 = 1;
    const SUMMARY: &'static str =
        "Limbs, thickness, curvature and spectrum: kinds of shape, in any pose";

    type Features = Features;
    type Model = Model;

    fn sample_size(&self) -> usize {
        1024
    }

    fn features(&self, shape: &Mesh) -> Result<Features, MethodError> {
        let shape = working_copy::prepare(shape, self.triangles, self.modes)?;
        let modes = shape.modes()?;
        let heat = log_heat(modes, &TIMES)?;
        let mut limbs = Vec::new();
        for column in heat.columns() {
            let peaks =
                prominences(shape.laplacian()?, column)?.into_iter().map(|peak| peak as f32);
            limbs.extend(peaks.chain(std::iter::repeat(0.0)).take(LIMBS));
        }
        let rows = concatenate(Axis(1), &[heat.view(), relief(&shape)?.view()])?;
        Ok(Features {
            points: PointDescriptors::new(rows.view(), modes.mass()),
            limbs,
            log_spectrum: log_spectrum(modes, self.modes)?,
        })
    }

    fn fit(&self, sample: &[&Features]) -> Result<Model, MethodError> {
        let points: Vec<_> = sample.iter().map(|features| &features.points).collect();
        let codebook = Codebook::fit(&points, self.words)?;
        let joined: Result<Vec<_>, _> =
            sample.par_iter().map(|shape| shape.joined(&codebook)).collect();
        Ok(Model { whitening: NeighbourWhitening::fit(&joined?)?, codebook })
    }

    fn describe(&self, model: &Model, features: &Features) -> Result<Vec<f32>, MethodError> {
        model.whitening.apply(&features.joined(&model.codebook)?)
    }

    fn distance(&self, _: &Model, a: &[f32], b: &[f32]) -> f32 {
        Metric::Euclidean.distance(a, b)
    }

    fn metric(&self) -> Option<Metric> {
        Some(Metric::Euclidean)
    }
}
