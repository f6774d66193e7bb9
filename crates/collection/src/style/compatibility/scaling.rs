//! Brings features to a common scale.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

/// Added to the spread of each feature, as a share of the mean spread, so as not to amplify noise.
const LEAST_SPREAD: f32 = 0.5;

/// Takes away a class's mean, and divides by the spread.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Scaling {
    means: Vec<f32>,
    gains: Vec<f32>,
}

impl Scaling {
    /// From the features of each class, in rows. The first `shared` get the same gains in all.
    ///
    /// A small class's mean would swallow its shapes' styles, so it leans towards that of all.
    pub fn of_classes(classes: &[Array2<f32>], shared: usize) -> Vec<Self> {
        let wholes: Vec<_> = classes.iter().map(|rows| rows.slice(s![.., ..shared])).collect();
        let wholes = ndarray::concatenate(Axis(0), &wholes).unwrap_or_default();
        let overall = wholes.sum_axis(Axis(0)) / wholes.nrows() as f32;
        let spreads = wholes.std_axis(Axis(0), 0.0);
        let least = LEAST_SPREAD * spreads.mean().unwrap_or(0.0) + 1e-6;
        let scaling = |rows: &Array2<f32>| {
            let (count, mut widths) = (rows.nrows() as f32, rows.std_axis(Axis(0), 0.0));
            let mut means = rows.sum_axis(Axis(0)) / count;
            let lean = (&overall - &means.slice(s![..shared])) / (1.0 + count);
            means.slice_mut(s![..shared]).scaled_add(1.0, &lean);
            widths.slice_mut(s![..shared]).assign(&spreads);
            Self {
                means: means.to_vec(),
                gains: widths.iter().map(|w| 1.0 / (w + least)).collect(),
            }
        };
        classes.iter().map(scaling).collect()
    }

    /// `features` may be only the first few.
    pub fn apply<'a>(&self, features: impl IntoIterator<Item = &'a f32>) -> Array1<f64> {
        let scaled = features.into_iter().zip(&self.means).zip(&self.gains);
        scaled.map(|((feature, mean), gain)| f64::from((feature - mean) * gain)).collect()
    }

    pub fn apply_to_rows(&self, rows: ArrayView2<f32>) -> Array2<f64> {
        let mut scaled = Array2::zeros(rows.dim());
        for (mut scaled, row) in scaled.outer_iter_mut().zip(rows.outer_iter()) {
            scaled.assign(&self.apply(row));
        }
        scaled
    }
}
