//! Learns, for each class, how much each voxel counts in the distance between two shapes.
//!
//! An example should be nearer to the nearest examples of its class than to the nearest of other
//! classes. The loss is logistic in that margin, and convex. Penalties keep the weights near 1 and
//! smooth, and the nuclear norm of the table of classes by voxels lets classes share what they learn.

use nalgebra::DMatrix;
use ndarray::{Array2, ArrayView1, ArrayView2, ArrayViewMut2, Axis};
use rayon::prelude::*;
use shapeprint_vectors::{Metric, nearest_of};

use super::features::{Features, SIDE, VOXELS, Weights, mirror};
use crate::{choice::logistic_loss, minimise::minimise};

/// The most examples of a class that are learned from, and how many others each is compared with.
const ANCHORS: usize = 128;
const ALIKE: usize = 3;
const UNLIKE: usize = 5;
/// A margin is measured in this share of the two distances that it parts.
const MARGIN: f32 = 0.15;
/// The weights of the penalties on roughness, beside the restraint, and on rank.
const SMOOTHNESS: f64 = 0.5;
const SHARING: f64 = 0.2;
const LEAST_WEIGHT: f64 = 0.1;
/// Rounds off the nuclear norm where a singular value vanishes.
const ROUNDING: f64 = 0.01;
const STEPS: usize = 15;

/// A shape that is taken to have a class, and how far that is believed.
#[derive(Clone, Copy)]
pub(super) struct Example {
    pub shape: usize,
    pub class: usize,
    pub trust: f32,
}

/// An example's nearest other examples, of which the first `alike` have its class.
struct Anchor {
    alike: usize,
    trust: f32,
    /// For each of the others: its trust, a row of differences by voxel, and that row's sum.
    trusts: Vec<f32>,
    differences: Array2<f32>,
    totals: Vec<f32>,
}

/// The comparisons that metrics are learned from, class by class.
pub(super) struct Lessons(Vec<Vec<Anchor>>);

impl Lessons {
    /// Examples are compared within each of the `sets`.
    pub fn new(features: &Features, classes: usize, sets: &[&[Example]]) -> Self {
        let uniform = Weights::of_voxels(&[1.0; VOXELS]);
        let digests = features.digests(&uniform);
        let nearest = |from: &Example, among: &[Example], is_alike: bool| {
            let count = if is_alike { ALIKE } else { UNLIKE };
            let estimates = among.iter().map(|to| {
                if to.shape != from.shape && (to.class == from.class) == is_alike {
                    Metric::Euclidean.distance(&digests[from.shape], &digests[to.shape])
                } else {
                    f32::INFINITY
                }
            });
            let mut found = nearest_of(estimates, 2 * count);
            found.retain(|to| to.distance.is_finite());
            for to in &mut found {
                to.distance =
                    features.distance(from.shape, among[to.index as usize].shape, &uniform);
            }
            found.sort_unstable();
            found.iter().take(count).map(|to| among[to.index as usize]).collect::<Vec<_>>()
        };
        let anchor = |example: &Example, among: &[Example]| {
            let mut others = nearest(example, among, true);
            let alike = others.len();
            others.extend(nearest(example, among, false));
            let rows = others.iter().flat_map(|to| features.differences(example.shape, to.shape));
            let differences = Array2::from_shape_vec((others.len(), VOXELS), rows.collect());
            let differences = differences.expect("each row has every voxel");
            let trusts = others.iter().map(|other| other.trust).collect();
            let totals = differences.sum_axis(Axis(1)).to_vec();
            Anchor { alike, trust: example.trust, trusts, differences, totals }
        };
        let of_class = |class: usize| {
            let mut anchors = Vec::new();
            for set in sets {
                let examples = set.iter().filter(|example| example.class == class);
                anchors.extend(examples.take(ANCHORS).map(|example| anchor(example, set)));
            }
            anchors
        };
        Self((0..classes).into_par_iter().map(of_class).collect())
    }

    /// For each class, a weight for each voxel. Their mean is 1, and `restraint` holds them near it.
    /// A class with one example keeps equal weights.
    pub fn learn(&self, restraint: f64) -> Vec<Vec<f32>> {
        let start = vec![0.0; self.0.len() * VOXELS];
        let objective = |x: &[f64], gradient: &mut [f64]| self.objective(x, gradient, restraint);
        let offsets = minimise(start, |_| LEAST_WEIGHT - 1.0, STEPS, objective);
        let weights = |offsets: &[f64]| {
            let mean = 1.0 + offsets.iter().sum::<f64>() / VOXELS as f64;
            offsets.iter().map(|offset| ((1.0 + offset) / mean) as f32).collect()
        };
        offsets.chunks(VOXELS).map(weights).collect()
    }

    /// The variables are the weights less 1.
    fn objective(&self, offsets: &[f64], gradient: &mut [f64], restraint: f64) -> f64 {
        let rows = (&self.0, offsets.par_chunks(VOXELS), gradient.par_chunks_mut(VOXELS));
        let of_class = |(anchors, offsets, gradient): (&Vec<Anchor>, &[f64], &mut [f64])| {
            margins(anchors, offsets, gradient) + roughness(offsets, gradient, restraint)
        };
        let values: Vec<f64> = rows.into_par_iter().map(of_class).collect();
        values.iter().sum::<f64>() + rank(offsets, gradient)
    }
}

fn margins(anchors: &[Anchor], offsets: &[f64], gradient: &mut [f64]) -> f64 {
    let weights = ArrayView1::from(offsets).mapv(|offset| 1.0 + offset as f32);
    let mut loss = 0.0;
    for Anchor { alike, trust, trusts, differences, totals } in anchors {
        let (distances, mut slopes) = (differences.dot(&weights), vec![0.0; trusts.len()]);
        let pairs = (alike * (trusts.len() - alike)) as f64;
        for (near, far) in (0..*alike).flat_map(|a| (*alike..trusts.len()).map(move |b| (a, b))) {
            let unit = f64::from(MARGIN * (totals[near] + totals[far] + 1e-3));
            let margin = f64::from(distances[far] - distances[near]) / unit;
            let share = f64::from(trust * trusts[near] * trusts[far]) / pairs;
            let (value, slope) = logistic_loss(margin);
            loss += share * value;
            slopes[near] -= share * slope / unit;
            slopes[far] += share * slope / unit;
        }
        let mut gradient = ndarray::aview_mut1(gradient);
        for (row, slope) in differences.outer_iter().zip(slopes) {
            gradient.zip_mut_with(&row, |sum, &difference| *sum += slope * f64::from(difference));
        }
    }
    loss
}

/// The squares of the offsets, and of their differences between adjacent and mirrored voxels.
fn roughness(offsets: &[f64], gradient: &mut [f64], restraint: f64) -> f64 {
    let (scale, mut value) = (restraint / VOXELS as f64, 0.0);
    for (voxel, &offset) in offsets.iter().enumerate() {
        value += scale * offset * offset / 2.0;
        gradient[voxel] += scale * offset;
        let strides = [1, SIDE, SIDE * SIDE].into_iter().filter(|s| voxel / s % SIDE + 1 < SIDE);
        for other in strides.map(|stride| voxel + stride).chain([mirror(voxel)]) {
            let gap = offset - offsets[other];
            let slope = scale * SMOOTHNESS * gap;
            value += slope * gap / 2.0;
            gradient[voxel] += slope;
            gradient[other] -= slope;
        }
    }
    value
}

/// The nuclear norm, which is the trace of the square root of the classes' Gram matrix.
fn rank(offsets: &[f64], gradient: &mut [f64]) -> f64 {
    let classes = offsets.len() / VOXELS;
    let table = ArrayView2::from_shape((classes, VOXELS), offsets).expect("rows are whole");
    let gram = table.dot(&table.t()) / VOXELS as f64;
    let eigen = DMatrix::from_fn(classes, classes, |a, b| gram[[a, b]]).symmetric_eigen();
    let roots = eigen.eigenvalues.map(|value| (value + ROUNDING).sqrt());
    let halves =
        Array2::from_shape_fn(gram.dim(), |(a, b)| eigen.eigenvectors[(a, b)] / roots[b].sqrt());
    let mut gradient = ArrayViewMut2::from_shape(table.dim(), gradient).expect("rows are whole");
    gradient.scaled_add(SHARING / VOXELS as f64, &halves.dot(&halves.t()).dot(&table));
    SHARING * roots.sum()
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;

    /// Three classes whose examples differ from other classes' by more only in voxel 100.
    fn lessons(random: &mut Pcg64) -> Lessons {
        let mut anchor = |_| {
            let differences = Array2::from_shape_fn((4, VOXELS), |(other, voxel)| {
                1e-3 * random.random::<f32>() + if other >= 2 && voxel == 100 { 0.03 } else { 0.0 }
            });
            let totals = differences.sum_axis(Axis(1)).to_vec();
            Anchor { alike: 2, trust: 0.9, trusts: vec![1.0, 0.7, 0.8, 1.0], differences, totals }
        };
        Lessons((0..3).map(|_| (0..4).map(&mut anchor).collect()).collect())
    }

    #[test]
    fn the_gradient_agrees_with_finite_differences() {
        let random = &mut Pcg64::seed_from_u64(0);
        let lessons = lessons(random);
        let mut vector = || (0..3 * VOXELS).map(|_| random.random_range(-0.5..1.0)).collect();
        let (at, along): (Vec<f64>, Vec<f64>) = (vector(), vector());
        let evaluate = |step: f64| {
            let point: Vec<_> = at.iter().zip(&along).map(|(x, dx)| x + step * dx).collect();
            let mut gradient = vec![0.0; point.len()];
            (lessons.objective(&point, &mut gradient, 0.3), gradient)
        };
        let slope: f64 = evaluate(0.0).1.iter().zip(&along).map(|(a, b)| a * b).sum();
        let expected = (evaluate(0.01).0 - evaluate(-0.01).0) / 0.02;
        approx::assert_relative_eq!(slope, expected, max_relative = 2e-3);
    }

    #[test]
    fn the_voxel_that_tells_classes_apart_gets_the_most_weight() {
        for weights in lessons(&mut Pcg64::seed_from_u64(1)).learn(0.3) {
            assert!(weights[100] > 5.0 && weights.iter().all(|w| (0.0..=weights[100]).contains(w)));
        }
    }
}
