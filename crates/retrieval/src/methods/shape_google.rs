use ndarray::Array2;
use serde::{Deserialize, Serialize};
use shapeprint_descriptors::{HksOptions, Times, hks};
use shapeprint_mesh::Mesh;
use shapeprint_spectral::Modes;

use super::{
    codebook::{Codebook, PointDescriptors},
    working_copy,
};
use crate::{Method, MethodError, Metric};

/// Times of the heat kernel signature, at an area of 1.
const TIMES: [f64; 7] = [0.004, 0.008, 0.016, 0.032, 0.064, 0.128, 0.256];

/// The `shape-google` method: a soft, area-weighted bag of heat kernel signatures.
///
/// Bronstein, Bronstein, Guibas and Ovsjanikov, "Shape Google: Geometric words and expressions for
/// invariant shape retrieval", 2011. It departs from the paper in taking logarithms of the
/// signatures at an area of 1, and in comparing bags by the Hellinger distance.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ShapeGoogle {
    /// The resolution of the copy that is described. Default 2,000.
    pub triangles: usize,
    /// How many non-zero eigenpairs. Default 48.
    pub modes: usize,
    /// The size of the vocabulary. Default 64.
    pub words: usize,
}

impl Default for ShapeGoogle {
    fn default() -> Self {
        Self { triangles: 2000, modes: 48, words: 64 }
    }
}

impl Method for ShapeGoogle {
    const NAME: &'static str = "shape-google";
    const VERSION: u32 = 1;
    const SUMMARY: &'static str = "A bag of heat kernel signatures: any pose";

    type Features = PointDescriptors;
    type Model = Codebook;

    fn sample_size(&self) -> usize {
        512
    }

    fn features(&self, shape: &Mesh) -> Result<PointDescriptors, MethodError> {
        let shape = working_copy::prepare(shape, self.triangles, self.modes)?;
        let modes = shape.modes()?;
        Ok(PointDescriptors::new(log_heat(modes, &TIMES)?.view(), modes.mass()))
    }

    fn fit(&self, sample: &[&PointDescriptors]) -> Result<Codebook, MethodError> {
        Codebook::fit(sample, self.words)
    }

    fn describe(
        &self,
        model: &Codebook,
        features: &PointDescriptors,
    ) -> Result<Vec<f32>, MethodError> {
        model.bag(features)
    }

    fn distance(&self, _: &Codebook, a: &[f32], b: &[f32]) -> f32 {
        Metric::Euclidean.distance(a, b)
    }

    fn metric(&self) -> Option<Metric> {
        Some(Metric::Euclidean)
    }
}

/// The logarithm of the heat kernel signature at an area of 1, with a column for each time.
pub(super) fn log_heat(modes: &Modes, times: &[f64]) -> Result<Array2<f64>, MethodError> {
    let options = HksOptions { times: Times::Explicit(times.to_vec()), ..HksOptions::default() };
    Ok(hks(modes, &options)?.values.mapv_into(f64::ln))
}
