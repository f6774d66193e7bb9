//! Weighs each given label against what the others say of its shape.
//!
//! A label is taken to be right, or else to be any other class with equal chance.

use ndarray::{Array1, Array2};

use super::metric::Example;

/// Bounds on the share of wrong labels that is assumed. Without the lower one, a lone mistake among
/// good labels would be believed.
const LEAST_WRONG: f32 = 0.08;
const MOST_WRONG: f32 = 0.25;
/// The least chance that the other labels say nothing about a shape.
const LEAST_DOUBT: f32 = 0.03;

/// Applies Bayes' rule to the rows of the labelled shapes, after estimating the share of wrong
/// labels by expectation maximisation. `examples` counts each class's labels.
pub(super) fn weigh_labels(
    mut beliefs: Array2<f32>,
    given: &[Example],
    examples: &Array1<f32>,
) -> Array2<f32> {
    let classes = examples.len() as f32;
    let support = |&Example { shape, class, .. }: &Example| {
        let doubt = LEAST_DOUBT.max(examples[class].powi(-2));
        let support = beliefs[[shape, class]] * (1.0 - doubt) + doubt / classes;
        // Nothing can be said against the only example of a class.
        if examples[class] > 1.0 { support.min(1.0) } else { 1.0 }
    };
    let supports: Vec<f32> = given.iter().map(support).collect();
    let trust = |support: f32, wrong: f32| {
        let right = support * (1.0 - wrong);
        right / (right + (1.0 - support) * wrong / (classes - 1.0).max(1.0))
    };
    let wrong = (0..10).fold(LEAST_WRONG, |wrong, _| {
        let expected: f32 = supports.iter().map(|&support| 1.0 - trust(support, wrong)).sum();
        (expected / given.len() as f32).clamp(LEAST_WRONG, MOST_WRONG)
    });
    for (&Example { shape, class, .. }, support) in given.iter().zip(supports) {
        let (mut row, trust) = (beliefs.row_mut(shape), trust(support, wrong));
        row[class] = 0.0;
        row *= (1.0 - trust) / row.sum().max(f32::MIN_POSITIVE);
        row[class] = trust;
    }
    beliefs
}
