//! What the learners share: the best of some scores, and the cost of a choice between two.

use ndarray::ArrayView1;

/// The place of the largest value.
pub(crate) fn highest(values: ArrayView1<f32>) -> usize {
    (0..values.len()).max_by(|&a, &b| values[a].total_cmp(&values[b])).unwrap_or(0)
}

/// The negative log-likelihood of a choice that has the probability sigmoid(`margin`), and its
/// derivative.
pub(crate) fn logistic_loss(margin: f64) -> (f64, f64) {
    ((-margin).max(0.0) + (-margin.abs()).exp().ln_1p(), -1.0 / (1.0 + margin.exp()))
}
