//! A point for each shape on a sphere of styles, learned from triplets.
//!
//! Matched elements can only tell that two shapes have something in common. Styles also show in
//! things that differ between types, such as a bed's canopy and a stool's stretchers, so the paper's
//! distance gets this further term. The points are a Gaussian process over the shapes' profiles,
//! at the mode of its posterior.

use nalgebra::DMatrix;
use ndarray::{Array2, ArrayView2, ArrayViewMut2};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{kernel::Kernel, profile::Profile};
use crate::{Triplet, minimise::minimise};

const DIMENSIONS: usize = 12;
/// Only this many of the shapes, those in the most triplets, are kept to place others by.
const MAX_LANDMARKS: usize = 1000;
/// The variance of what a shape's profile does not explain, where the kernel's own is 1.
const NOISE: f64 = 0.03;
/// The log odds of a triplet for each unit by which its two cosines differ.
const GAIN: f64 = 6.0;
/// The weight of the prior against that of one shape's triplets.
const PRIOR: f64 = 0.01;
const STEPS: usize = 100;

/// Of unit length, or zero if nothing was learned.
pub(super) type Direction = [f32; DIMENSIONS];

/// Half the squared chord: 1 less the cosine.
pub(super) fn separation(a: &Direction, b: &Direction) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f32>() / 2.0
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Embedding {
    kernel: Kernel,
    /// What each landmark adds to a shape that is just like it.
    pulls: Vec<[f64; DIMENSIONS]>,
}

impl Embedding {
    /// Also gives each shape's direction as the other shapes predict it, which is how far off the
    /// direction of a new shape will be.
    pub fn learn(profiles: &[&Profile], triplets: &[Triplet]) -> (Self, Vec<Direction>) {
        let landmarks = landmarks(profiles.len(), triplets);
        let count = landmarks.len();
        if count == 0 {
            return (Self::default(), vec![Direction::default(); profiles.len()]);
        }
        let kernel = Kernel::new(&landmarks.iter().map(|&s| profiles[s]).collect::<Vec<_>>());
        let rows =
            profiles.par_iter().flat_map_iter(|profile| kernel.row(profile, count)).collect();
        let mut rows = Array2::from_shape_vec((profiles.len(), count), rows).expect("a row each");
        for (place, &shape) in landmarks.iter().enumerate() {
            rows[[shape, place]] += NOISE;
        }
        let gram = DMatrix::from_fn(count, count, |i, j| rows[[landmarks[i], j]]);
        let mut inverse = DMatrix::identity(count, count);
        let factor = gram.cholesky().expect("the noise makes the kernel definite").unpack();
        factor.solve_lower_triangular_mut(&mut inverse);
        // In these coordinates the prior is the squared length of the weights.
        let whitening = Array2::from_shape_fn((count, count), |(i, j)| inverse[(j, i)]);
        let features = rows.dot(&whitening);

        let mut random = Pcg64::seed_from_u64(0);
        let start = (0..count * DIMENSIONS).map(|_| random.random_range(-0.3..0.3)).collect();
        let weights = minimise(
            start,
            |_| f64::NEG_INFINITY,
            STEPS,
            |weights, gradient| objective(features.view(), triplets, weights, gradient),
        );
        let weights = Array2::from_shape_vec((count, DIMENSIONS), weights).expect("a row each");
        let (mut points, pulls) = (features.dot(&weights), whitening.dot(&weights));
        // Leave-one-out: Rasmussen and Williams, "Gaussian Processes for Machine Learning", 2006,
        // equation 5.12.
        for (place, &shape) in landmarks.iter().enumerate() {
            let precision = whitening.row(place).pow2().sum();
            points.row_mut(shape).scaled_add(-1.0 / precision, &pulls.row(place));
        }
        let listed = |table: Array2<f64>| -> Vec<[f64; DIMENSIONS]> {
            table.outer_iter().map(|row| std::array::from_fn(|axis| row[axis])).collect()
        };
        (Self { kernel, pulls: listed(pulls) }, listed(points).into_iter().map(unit).collect())
    }

    pub fn direction(&self, profile: &Profile) -> Direction {
        let row = self.kernel.row(profile, self.pulls.len());
        unit(std::array::from_fn(|axis| {
            row.iter().zip(&self.pulls).map(|(k, p)| k * p[axis]).sum()
        }))
    }
}

fn unit(point: [f64; DIMENSIONS]) -> Direction {
    let length = point.iter().map(|x| x * x).sum::<f64>().sqrt().max(f64::MIN_POSITIVE);
    point.map(|x| (x / length) as f32)
}

fn landmarks(shapes: usize, triplets: &[Triplet]) -> Vec<usize> {
    let mut evidence = vec![0.0; shapes];
    for triplet in triplets {
        for shape in [triplet.anchor, triplet.closer, triplet.farther] {
            evidence[shape] += triplet.confidence;
        }
    }
    let mut judged: Vec<usize> = (0..shapes).filter(|&shape| evidence[shape] > 0.0).collect();
    judged.sort_by(|&a, &b| evidence[b].total_cmp(&evidence[a]));
    judged.truncate(MAX_LANDMARKS);
    judged
}

/// The mean loss of the triplets, plus the prior. A point z counts as z / √(1 + |z|²).
fn objective(
    features: ArrayView2<f64>,
    triplets: &[Triplet],
    weights: &[f64],
    gradient: &mut [f64],
) -> f64 {
    let shape = (features.ncols(), DIMENSIONS);
    let weights = ArrayView2::from_shape(shape, weights).expect("a row for each feature");
    let points = features.dot(&weights);
    let shrink: Vec<f64> = points.outer_iter().map(|z| (1.0 + z.dot(&z)).sqrt().recip()).collect();
    let shrunk: Vec<[f64; DIMENSIONS]> = (points.outer_iter().zip(&shrink))
        .map(|(z, shrink)| std::array::from_fn(|axis| z[axis] * shrink))
        .collect();

    let total: f64 = triplets.iter().map(|triplet| triplet.confidence).sum();
    let (mut loss, mut slopes) = (0.0, vec![[0.0; DIMENSIONS]; shrunk.len()]);
    for triplet in triplets {
        let [a, b, c] = [triplet.anchor, triplet.closer, triplet.farther].map(|s| &shrunk[s]);
        let (value, slope) =
            triplet.loss(GAIN * (0..DIMENSIONS).map(|k| a[k] * (b[k] - c[k])).sum::<f64>());
        loss += value / total;
        let slope = slope * GAIN / total;
        for k in 0..DIMENSIONS {
            slopes[triplet.anchor][k] += slope * (b[k] - c[k]);
            slopes[triplet.closer][k] += slope * a[k];
            slopes[triplet.farther][k] -= slope * a[k];
        }
    }
    for ((slope, point), shrink) in slopes.iter_mut().zip(&shrunk).zip(shrink) {
        let along: f64 = slope.iter().zip(point).map(|(s, p)| s * p).sum();
        *slope = std::array::from_fn(|axis| shrink * (slope[axis] - along * point[axis]));
    }
    let prior = PRIOR / features.ncols() as f64;
    let mut gradient = ArrayViewMut2::from_shape(shape, gradient).expect("as the weights");
    gradient.assign(&(features.t().dot(&Array2::from(slopes)) + &weights * (2.0 * prior)));
    loss + prior * weights.pow2().sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{agreement, minimise::gradient_error};

    fn triplets(shapes: usize) -> Vec<Triplet> {
        let styles: Vec<_> = (0..shapes).map(|s| (Some(["a", "b", "c"][s % 3]), "")).collect();
        Triplet::from_styles(&styles, 20 * shapes, 0)
    }

    #[test]
    fn the_gradient_agrees_with_finite_differences() {
        let mut random = Pcg64::seed_from_u64(1);
        let features = Array2::from_shape_fn((9, 4), |_| random.random_range(-1.0..1.0));
        let weights: Vec<f64> = (0..4 * DIMENSIONS).map(|_| random.random()).collect();
        let mut triplets = triplets(9);
        triplets.iter_mut().for_each(|triplet| triplet.confidence = random.random());
        let error = gradient_error(&weights, |x, g| objective(features.view(), &triplets, x, g));
        assert!(error < 1e-7, "{error}");
    }

    #[test]
    fn left_out_directions_are_right_only_if_profiles_tell_the_style() {
        let mut random = Pcg64::seed_from_u64(2);
        let mut left_out_agreement = |signal: f32| {
            let mut profile = |shape: usize| {
                let bin =
                    |bin| random.random::<f32>() + if bin == shape % 3 { signal } else { 0.0 };
                Profile(vec![(0..12).map(bin).collect()])
            };
            let profiles: Vec<_> = (0..60).map(&mut profile).collect();
            let (_, seen) = Embedding::learn(&profiles.iter().collect::<Vec<_>>(), &triplets(60));
            agreement(&triplets(60), |a, b| separation(&seen[a], &seen[b])).unwrap()
        };
        assert!(left_out_agreement(2.0) > 0.99);
        assert!(left_out_agreement(0.0) < 0.65);
    }
}
