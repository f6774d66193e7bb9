use ndarray::{Array2, Axis};
use serde::{Deserialize, Serialize};
use shapeprint_descriptors::{Error::OneCutEigenspace, HksOptions, Times, hks, stable_points};
use shapeprint_mesh::Mesh;
use shapeprint_spectral::{Modes, PreparedShape};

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
    /// Where the words are read. By default, everywhere.
    pub points: Points,
}

/// The points that a bag pools over.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Points {
    /// Every vertex, weighted by area.
    #[default]
    All,
    /// The [`stable_points`], weighted by prominence; or every vertex of a shape that has none.
    Stable,
}

impl ShapeGoogle {
    /// The working copy, its vertices that are pooled over, and their descriptors.
    pub(super) fn described_points(
        &self,
        shape: &Mesh,
    ) -> Result<(PreparedShape, Vec<usize>, PointDescriptors), MethodError> {
        let shape = working_copy::prepare(shape, self.triangles, self.modes)?;
        let modes = shape.modes()?;
        let peaks = match self.points {
            Points::All => Vec::new(),
            Points::Stable => match stable_points(&shape, &Default::default()) {
                Err(OneCutEigenspace { .. }) => Vec::new(),
                found => found?.peaks,
            },
        };
        let (vertices, weights): (Vec<usize>, Vec<f64>) = if peaks.is_empty() {
            modes.mass().iter().copied().enumerate().unzip()
        } else {
            peaks.iter().map(|peak| (peak.vertex, peak.prominence)).unzip()
        };
        let rows = log_heat(modes, &TIMES)?.select(Axis(0), &vertices);
        Ok((shape, vertices, PointDescriptors::new(rows.view(), &weights)))
    }
}

impl Default for ShapeGoogle {
    fn default() -> Self {
        Self { triangles: 2000, modes: 48, words: 64, points: Points::All }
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
        Ok(self.described_points(shape)?.2)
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
    let heat = match hks(modes, &options) {
        // More equal pieces than modes. They are small, so heat is near its equilibrium on each.
        Err(OneCutEigenspace { .. }) => {
            let (size, area) = ((modes.mass().len(), times.len()), modes.area());
            Array2::from_shape_fn(size, |(vertex, _)| modes.equilibrium(vertex) * area)
        }
        heat => heat?.values,
    };
    Ok(heat.mapv_into(f64::ln))
}
