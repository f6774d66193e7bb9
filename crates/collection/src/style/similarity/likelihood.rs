//! How well weights explain triplets, for fixed matches between the shapes.

use rayon::prelude::*;

use super::{
    distances::{TERMS, Terms},
    saliency::{self, CUES, Cell},
    segmentation::MAX_ATOMS,
};
use crate::Triplet;

/// The variables are the weights of the terms, that of the embedding, and the positive and the
/// negative parts of the cues' weights. So none is negative, and their sum is the L1 norm.
pub(super) const EMBEDDING: usize = TERMS;
pub(super) const VARIABLES: usize = TERMS + 1 + 2 * CUES;
/// Triplets in one parallel job.
const CHUNK: usize = 256;

/// What the distance between two shapes is made of.
pub(super) struct Comparison {
    pub shapes: [usize; 2],
    /// For each shape, the terms of each of its atoms, in units of their 90th percentiles.
    pub costs: [[Terms; MAX_ATOMS]; 2],
    pub separation: f64,
}

pub(super) struct Likelihood<'a> {
    /// Of each shape.
    pub cells: Vec<&'a [Cell]>,
    pub cue_scales: [f64; CUES],
    /// Each triplet, and the anchor against the closer and the farther shape.
    pub trials: Vec<(Triplet, [Comparison; 2])>,
    pub sparsity: f64,
}

impl Likelihood<'_> {
    /// The weights of the cues as they are measured.
    pub fn cue_weights(&self, variables: &[f64]) -> [f64; CUES] {
        let (positive, negative) = variables[EMBEDDING + 1..].split_at(CUES);
        std::array::from_fn(|cue| (positive[cue] - negative[cue]) * self.cue_scales[cue])
    }

    /// The mean negative log-likelihood, plus the L1 penalty.
    pub fn objective(&self, variables: &[f64], gradient: &mut [f64]) -> f64 {
        let cue_weights = self.cue_weights(variables);
        let shares: Vec<_> =
            self.cells.par_iter().map(|c| saliency::shares(c, &cue_weights)).collect();
        let total: f64 = self.trials.iter().map(|(triplet, _)| triplet.confidence).sum();
        let outcomes: Vec<_> = (self.trials.par_iter().with_min_len(CHUNK))
            .map(|(triplet, sides)| {
                let [near, far] = sides.each_ref().map(|side| side.outcome(&shares, variables));
                let (loss, slope) = triplet.loss(far.distance - near.distance);
                (loss / total, [(-slope / total, near), (slope / total, far)])
            })
            .collect();

        let mut by_share = vec![[0.0; MAX_ATOMS]; shares.len()];
        for ((_, sides), (_, outcomes)) in self.trials.iter().zip(&outcomes) {
            for (side, (slope, outcome)) in sides.iter().zip(outcomes) {
                add(&mut gradient[..TERMS], *slope, &outcome.by_weight);
                gradient[EMBEDDING] += slope * side.separation;
                for (&shape, atoms) in side.shapes.iter().zip(&outcome.by_share) {
                    add(&mut by_share[shape], *slope, atoms);
                }
            }
        }
        let by_cue: Vec<_> = (self.cells.par_iter().zip(&by_share))
            .map(|(cells, slopes)| saliency::gradient(cells, &cue_weights, slopes))
            .collect();
        for (cue, scale) in self.cue_scales.iter().enumerate() {
            let slope = scale * by_cue.iter().map(|of_shape| of_shape[cue]).sum::<f64>();
            gradient[EMBEDDING + 1 + cue] += slope;
            gradient[EMBEDDING + 1 + CUES + cue] -= slope;
        }
        gradient.iter_mut().for_each(|slope| *slope += self.sparsity);
        let loss: f64 = outcomes.iter().map(|(loss, _)| loss).sum();
        loss + self.sparsity * variables.iter().sum::<f64>()
    }
}

/// A distance and its derivatives.
struct Outcome {
    distance: f64,
    by_weight: [f64; TERMS],
    by_share: [[f64; MAX_ATOMS]; 2],
}

impl Comparison {
    fn outcome(&self, shares: &[[f64; MAX_ATOMS]], variables: &[f64]) -> Outcome {
        let dot =
            |terms: &[f64; TERMS]| terms.iter().zip(variables).map(|(t, w)| t * w).sum::<f64>();
        let (mut by_weight, mut by_share) = ([0.0; TERMS], [[0.0; MAX_ATOMS]; 2]);
        for side in 0..2 {
            for (atom, terms) in self.costs[side].iter().enumerate() {
                let halves = terms.0.map(|term| f64::from(term) / 2.0);
                add(&mut by_weight, shares[self.shapes[side]][atom], &halves);
                by_share[side][atom] = dot(&halves);
            }
        }
        let distance = dot(&by_weight) + variables[EMBEDDING] * self.separation;
        Outcome { distance, by_weight, by_share }
    }
}

fn add(sums: &mut [f64], factor: f64, values: &[f64]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use rand::{Rng, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;
    use crate::minimise::{gradient_error, minimise};

    fn cells(random: &mut Pcg64) -> Vec<Vec<Cell>> {
        let mut cell =
            |atom| Cell { atom, area: random.random(), cues: from_fn(|_| random.random()) };
        (0..6).map(|_| (0..40).map(|n| cell(n % MAX_ATOMS)).collect()).collect()
    }

    /// Only term 3 tells the farther shape from the closer.
    fn likelihood<'a>(cells: &'a [Vec<Cell>], random: &mut Pcg64) -> Likelihood<'a> {
        let trial = |n: usize| {
            let confidence = random.random();
            let triplet = Triplet { confidence, ..Triplet::new(n % 6, (n + 1) % 6, (n + 3) % 6) };
            let sides = [(triplet.closer, 0.0), (triplet.farther, 0.5)].map(|(other, excess)| {
                let mut term = |term| random.random::<f32>() + if term == 3 { excess } else { 0.0 };
                let costs = from_fn(|_| from_fn(|_| Terms(from_fn(&mut term))));
                Comparison { shapes: [triplet.anchor, other], costs, separation: random.random() }
            });
            (triplet, sides)
        };
        Likelihood {
            cells: cells.iter().map(Vec::as_slice).collect(),
            cue_scales: from_fn(|cue| 1.0 + cue as f64 / 4.0),
            trials: (0..60).map(trial).collect(),
            sparsity: 0.01,
        }
    }

    #[test]
    fn the_gradient_agrees_with_finite_differences() {
        let random = &mut Pcg64::seed_from_u64(0);
        let cells = cells(random);
        let likelihood = likelihood(&cells, random);
        let variables: Vec<f64> = (0..VARIABLES).map(|_| random.random()).collect();
        let error = gradient_error(&variables, |x, gradient| likelihood.objective(x, gradient));
        assert!(error < 1e-7, "{error}");
    }

    #[test]
    fn sparsity_keeps_only_the_term_that_matters() {
        let random = &mut Pcg64::seed_from_u64(1);
        let cells = cells(random);
        let likelihood = likelihood(&cells, random);
        let found = minimise(vec![0.5; VARIABLES], |_| 0.0, 200, |x, g| likelihood.objective(x, g));
        let kept: Vec<_> = (0..VARIABLES).filter(|&variable| found[variable] > 0.0).collect();
        assert_eq!(kept, [3]);
    }
}
