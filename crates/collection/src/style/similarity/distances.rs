//! The elementary distances between two patches, and their weights.

use serde::{Deserialize, Serialize};

use super::{
    alignment::Alignment,
    patch::{DESCRIPTORS, Patch},
};

/// What each term of an atom's cost measures. The last is 1 for an atom in no element.
pub(super) const NAMES: [&str; TERMS] = [
    "shape distribution",
    "convex curvature",
    "concave curvature",
    "roundness",
    "shape diameter",
    "silhouettes",
    "length",
    "width",
    "depth",
    "surface points",
    "surface normals",
    "ridge points",
    "ridge tangents",
    "valley points",
    "valley tangents",
    "unmatched",
];
pub(super) const TERMS: usize = 16;
/// The terms before this need no alignment.
pub(super) const ALIGNED: usize = 9;
pub(super) const UNMATCHED: usize = TERMS - 1;
/// Patches that differ by a larger factor along any axis are not compared.
const MAX_SCALE: f32 = 5.0;

/// A number for each term.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Terms(pub [f32; TERMS]);

impl Terms {
    pub const NO_MATCH: Self = {
        let mut terms = [0.0; TERMS];
        terms[UNMATCHED] = 1.0;
        Self(terms)
    };

    /// The terms that need no alignment, unless the scales are too far apart.
    #[inline(always)]
    pub fn unaligned(a: &Patch, b: &Patch) -> Option<Self> {
        let mut terms = [0.0; TERMS];
        let mut is_too_far = false;
        for axis in 0..3 {
            let (a, b) = (a.sizes[axis], b.sizes[axis]);
            terms[6 + axis] = (a - b).abs() / a.min(b);
            is_too_far |= terms[6 + axis] > MAX_SCALE - 1.0;
        }
        if is_too_far {
            return None;
        }
        for descriptor in 0..DESCRIPTORS {
            let pairs = a.descriptors[descriptor].iter().zip(&b.descriptors[descriptor]);
            let difference: u32 = pairs.map(|(a, b)| u32::from(a.abs_diff(*b))).sum();
            terms[descriptor.min(5)] += difference as f32 / 1024.0;
        }
        Some(Self(terms))
    }

    #[inline(always)]
    pub fn with(mut self, alignment: &Alignment) -> Self {
        self.0[ALIGNED..UNMATCHED].copy_from_slice(alignment.residuals.as_flattened());
        self
    }

    #[inline(always)]
    pub fn dot(&self, other: &Self) -> f32 {
        super::alignment::mean_product(&self.0, &other.0) * TERMS as f32
    }

    #[inline(always)]
    pub fn add(&mut self, factor: f32, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(sum, term)| *sum += factor * term);
    }
}

/// The value that this share of the values lie below, if there are any.
pub(super) fn percentile(values: impl Iterator<Item = f32>, share: f64) -> Option<f32> {
    let mut values: Vec<f32> = values.collect();
    let place = ((values.len().checked_sub(1)?) as f64 * share).round() as usize;
    Some(*values.select_nth_unstable_by(place, f32::total_cmp).1)
}
