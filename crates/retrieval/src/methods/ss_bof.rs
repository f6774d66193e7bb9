use nalgebra::DMatrix;
use ndarray::Array2;
use serde::{Deserialize, Serialize};
use shapeprint_bof::pool_pairs;
use shapeprint_mesh::Mesh;

use super::{
    ShapeGoogle,
    codebook::{Codebook, PointDescriptors},
};
use crate::{Method, MethodError, Metric};

/// What the eigenvalues count for, beside a table of length 1.
const SPECTRUM_WEIGHT: f64 = 0.75;
/// A word with less than this share fades out of the walk.
const RARE: f64 = 1e-4;
/// A signature has about half the square of this many entries.
const MOST_WORDS: usize = 512;

/// The `ss-bof` method: a bag of pairs of [`ShapeGoogle`]'s words that lie near each other.
///
/// The table of pairs is that of [`pool_pairs`], and the signature starts with the square roots of
/// its entries. Those alone add little to the plain bag. The table also defines a random walk from
/// word to word, and the roots of that walk's eigenvalues follow. They still compare two shapes
/// whose words have drifted apart.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SsBof {
    /// The words, at most 512, and the points that carry them.
    pub bag: ShapeGoogle,
    /// The time of the heat kernel that says what is near, at an area of 1. Default 0.005.
    pub time: f64,
}

impl Default for SsBof {
    fn default() -> Self {
        Self { bag: ShapeGoogle::default(), time: 0.005 }
    }
}

/// What [`SsBof`] measures on one shape.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Features {
    points: PointDescriptors,
    /// The constant, then the eigenvectors at an area of 1, with a row for each of `points`. With
    /// one constant for the whole shape, separate pieces count as far apart, not as unrelated.
    basis: Array2<f32>,
    responses: Vec<f64>,
}

impl Method for SsBof {
    const NAME: &'static str = "ss-bof";
    const VERSION: u32 = 1;
    const SUMMARY: &'static str = "A bag of neighbouring pairs of heat kernel signatures: any pose";

    type Features = Features;
    type Model = Codebook;

    fn sample_size(&self) -> usize {
        self.bag.sample_size()
    }

    fn features(&self, shape: &Mesh) -> Result<Features, MethodError> {
        if !(self.time > 0.0 && self.time.is_finite()) {
            return Err(format!("`time` is {}, but must be positive and finite", self.time).into());
        }
        if self.bag.words > MOST_WORDS {
            let words = self.bag.words;
            return Err(format!("`words` is {words}, but must be at most {MOST_WORDS}").into());
        }
        let (shape, vertices, points) = self.bag.described_points(shape)?;
        let modes = shape.modes()?;
        let (vectors, area) = (modes.vectors(), modes.area());
        let entry = |(point, column): (usize, usize)| match column.checked_sub(1) {
            None => 1.0,
            Some(mode) => (vectors[[vertices[point], mode]] * area.sqrt()) as f32,
        };
        let decay =
            |(value, fade): (&f64, f64)| fade * (-value * area * self.time).max(-200.0).exp();
        let decays = modes.values().iter().zip(modes.fade()).map(decay);
        Ok(Features {
            points,
            basis: Array2::from_shape_fn((vertices.len(), vectors.ncols() + 1), entry),
            responses: std::iter::once(1.0).chain(decays).collect(),
        })
    }

    fn fit(&self, sample: &[&Features]) -> Result<Codebook, MethodError> {
        self.bag.fit(&sample.iter().map(|features| &features.points).collect::<Vec<_>>())
    }

    fn describe(&self, model: &Codebook, features: &Features) -> Result<Vec<f32>, MethodError> {
        let (codes, shares) = model.codes(&features.points)?;
        let pairs =
            pool_pairs(codes.view(), Some(&shares), features.basis.view(), &features.responses)?;
        let pairs = DMatrix::from_fn(pairs.nrows(), pairs.ncols(), |i, j| pairs[[i, j]]);
        let positive = pairs.map(|entry| entry.max(0.0));
        let (total, words) = (positive.sum(), pairs.nrows());
        // The lower triangle, weighted so that distances are those of the whole table.
        let places = (0..words).flat_map(|i| (0..=i).map(move |j| (i, j)));
        let shares = places.map(|(i, j)| positive[(i, j)] / total * if i == j { 1.0 } else { 2.0 });

        let scales = positive.column_sum().map(|sum| (sum + RARE * total).sqrt());
        // The ridge keeps the solver away from exact zeros, and is far below any real entry.
        let ridge = DMatrix::identity(words, words) * 1e-12;
        let walk = pairs.component_div(&(&scales * scales.transpose())) + ridge;
        let mut spectrum: Vec<f64> = walk.symmetric_eigenvalues().iter().copied().collect();
        spectrum.sort_unstable_by(|a, b| b.total_cmp(a));
        let spectrum = spectrum.into_iter().map(|value| SPECTRUM_WEIGHT * value.max(0.0).sqrt());
        Ok(shares.map(f64::sqrt).chain(spectrum).map(|entry| entry as f32).collect())
    }

    fn distance(&self, _: &Codebook, a: &[f32], b: &[f32]) -> f32 {
        Metric::Euclidean.distance(a, b)
    }

    fn metric(&self) -> Option<Metric> {
        Some(Metric::Euclidean)
    }
}
