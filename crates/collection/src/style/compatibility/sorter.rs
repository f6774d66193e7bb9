//! Guesses a shape's class from the features of the whole, by multinomial logistic regression.

use ndarray::{Array2, ArrayView1, ArrayView2, ArrayViewMut2, Axis, s};
use serde::{Deserialize, Serialize};

use crate::minimise::minimise;

/// The weight of the squared weights, against the log-likelihood of one shape.
const RIDGE: f64 = 5.0;
const STEPS: usize = 30;

/// For each class, a weight for each feature and then a constant.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Sorter(Vec<Vec<f32>>);

impl Sorter {
    /// Each row has a class below `count`.
    pub fn learn(rows: ArrayView2<f64>, classes: &[usize], count: usize) -> Self {
        let mut padded = Array2::ones((rows.nrows(), rows.ncols() + 1));
        padded.slice_mut(s![.., ..-1]).assign(&rows);
        let start = vec![0.0; count * padded.ncols()];
        let weights = minimise(
            start,
            |_| f64::NEG_INFINITY,
            STEPS,
            |weights, gradient| objective(padded.view(), classes, weights, gradient),
        );
        let narrowed = |row: &[f64]| row.iter().map(|&weight| weight as f32).collect();
        Self(weights.chunks(padded.ncols()).map(narrowed).collect())
    }

    pub fn likeliest(&self, features: ArrayView1<f64>) -> Option<usize> {
        let score = |weights: &Vec<f32>| -> f64 {
            features.iter().chain(&[1.0]).zip(weights).map(|(x, &w)| x * f64::from(w)).sum()
        };
        self.0.iter().map(score).enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).map(|best| best.0)
    }
}

fn objective(
    rows: ArrayView2<f64>,
    classes: &[usize],
    weights: &[f64],
    gradient: &mut [f64],
) -> f64 {
    let shape = (weights.len() / rows.ncols(), rows.ncols());
    let weights = ArrayView2::from_shape(shape, weights).expect("a row for each class");
    let (mut errors, mut loss) = (rows.dot(&weights.t()), RIDGE * weights.pow2().sum());
    for (mut scores, &class) in errors.axis_iter_mut(Axis(0)).zip(classes) {
        let highest = scores.fold(f64::MIN, |highest, &score| highest.max(score));
        let total = highest + scores.iter().map(|score| (score - highest).exp()).sum::<f64>().ln();
        loss += total - scores[class];
        scores.mapv_inplace(|score| (score - total).exp());
        scores[class] -= 1.0;
    }
    let mut gradient = ArrayViewMut2::from_shape(shape, gradient).expect("a row for each class");
    gradient += &(errors.t().dot(&rows) + &weights * (2.0 * RIDGE));
    loss
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::minimise::gradient_error;

    #[test]
    fn the_gradient_matches_finite_differences() {
        let rows = Array2::from_shape_fn((5, 2), |(row, column)| ((3 * row + column) as f64).sin());
        let loss =
            |x: &[f64], slopes: &mut [f64]| objective(rows.view(), &[0, 1, 2, 0, 1], x, slopes);
        assert!(gradient_error(&[0.3, -0.2, 0.1, 0.5, -0.4, 0.2], loss) < 1e-5);
    }
}
