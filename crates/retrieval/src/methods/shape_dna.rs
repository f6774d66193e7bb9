use serde::{Deserialize, Serialize};
use shapeprint_descriptors::{ShapeDnaOptions, shape_dna};
use shapeprint_mesh::Mesh;
use shapeprint_spectral::Modes;

use super::working_copy;
use crate::{Method, MethodError, Metric};

/// The `shapedna` method: Euclidean distance between the logarithms of the lowest eigenvalues.
///
/// Reuter, Wolter and Peinecke, "Laplace-Beltrami spectra as 'Shape-DNA' of surfaces and solids",
/// 2006. The logarithm is a departure, which keeps the highest values from deciding alone.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ShapeDna {
    /// The resolution of the copy that is described. Default 2,000.
    pub triangles: usize,
    /// How many non-zero eigenvalues. Default 30.
    pub eigenvalues: usize,
}

impl Default for ShapeDna {
    fn default() -> Self {
        Self { triangles: 2000, eigenvalues: 30 }
    }
}

impl Method for ShapeDna {
    const NAME: &'static str = "shapedna";
    const VERSION: u32 = 1;
    const SUMMARY: &'static str = "Laplace-Beltrami eigenvalues: any pose, and nothing to train";

    type Features = Vec<f32>;
    type Model = ();

    fn sample_size(&self) -> usize {
        0
    }

    fn features(&self, shape: &Mesh) -> Result<Vec<f32>, MethodError> {
        let shape = working_copy::prepare(shape, self.triangles, self.eigenvalues)?;
        log_spectrum(shape.modes()?, self.eigenvalues)
    }

    fn fit(&self, _: &[&Vec<f32>]) -> Result<(), MethodError> {
        Ok(())
    }

    fn describe(&self, (): &(), features: &Vec<f32>) -> Result<Vec<f32>, MethodError> {
        Ok(features.clone())
    }

    fn distance(&self, (): &(), a: &[f32], b: &[f32]) -> f32 {
        Metric::Euclidean.distance(a, b)
    }

    fn metric(&self) -> Option<Metric> {
        Some(Metric::Euclidean)
    }
}

/// The logarithms of the lowest `count` non-zero eigenvalues at an area of 1. Where a cloud has too
/// few points for that many, the rest follow Weyl's law: 4π apart.
pub(super) fn log_spectrum(modes: &Modes, count: usize) -> Result<Vec<f32>, MethodError> {
    let mut values = shape_dna(modes, &ShapeDnaOptions { count, ..Default::default() })?.values;
    while values.len() < count {
        values.push(values.last().unwrap_or(&0.0) + 4.0 * std::f64::consts::PI);
    }
    Ok(values.iter().map(|value| value.ln() as f32).collect())
}
