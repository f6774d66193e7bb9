//! What each aligned shape has in each voxel of the common grid.

use std::{array::from_fn, sync::LazyLock};

use nalgebra::Vector3;
use rayon::prelude::*;
use shapeprint_mesh::with_simd;

use crate::{
    Placement, Sampled,
    align::{Surfel, scramble, spreads, voxels::Grid},
};

pub(super) const SIDE: usize = 8;
pub(super) const VOXELS: usize = SIDE.pow(3);
/// The faces and edges of a cube.
const DIRECTIONS: usize = 18;
pub(super) const LENGTH: usize = VOXELS * DIRECTIONS;
/// The grid's half width around shapes that spread equally along each axis.
const REACH: f32 = 1.33;
/// The grid follows the collection's proportions to this power.
const FITTING: f32 = 0.7;
/// Entries grow with area to this power, so that broad sheets do not drown small parts.
const POWER: f32 = 0.62;
/// The share of its mirror image that is mixed into a shape. Below a half, handedness still shows.
const MIRRORING: f32 = 0.3;
/// Entries are stored in steps of this.
const STEP: f32 = 1.0 / 640.0;
/// The length of a [`Features::digest`].
const DIGEST: usize = 256;
const LANES: usize = 32;

/// Unit vectors, and for each the number of its mirror image in x.
static COMPASS: LazyLock<([Vector3<f32>; DIRECTIONS], [usize; DIRECTIONS])> = LazyLock::new(|| {
    let steps = (0..27).map(|n| Vector3::new(n / 9 - 1, n / 3 % 3 - 1, n % 3 - 1));
    let steps: Vec<Vector3<i32>> = steps.filter(|step| matches!(step.dot(step), 1 | 2)).collect();
    let mirrored = |n: usize| {
        let image = Vector3::new(-steps[n].x, steps[n].y, steps[n].z);
        steps.iter().position(|step| *step == image).expect("a cube is symmetric")
    };
    (from_fn(|n| steps[n].cast::<f32>().normalize()), from_fn(mirrored))
});

/// For each shape, voxel and direction, how much of the surface lies there and faces that way.
/// Each shape has length 1.
pub(super) struct Features {
    pub grid: Grid,
    steps: Vec<[u8; LENGTH]>,
}

/// A weight for each entry of a shape's features.
pub(super) struct Weights(Vec<f32>);

impl Weights {
    pub fn of_voxels(weights: &[f32]) -> Self {
        Self(weights.iter().flat_map(|&weight| [weight; DIRECTIONS]).collect())
    }
}

impl Features {
    pub fn new(shapes: &[(&Sampled, &Placement)]) -> Self {
        let spreads: Vec<_> = (shapes.par_iter())
            .map(|(shape, placement)| spreads(placement.surfels(shape).take(512)).map(f32::ln))
            .collect();
        let usual = (spreads.iter().sum::<Vector3<f32>>() / shapes.len() as f32).map(f32::exp);
        let half_widths = usual.map(|spread| REACH * (spread * 3_f32.sqrt()).powf(FITTING));
        let grid = Grid { side: SIDE, half_widths };
        let describe =
            |(shape, placement): &(&Sampled, &Placement)| steps(&grid, placement.surfels(shape));
        Self { grid, steps: shapes.par_iter().map(describe).collect() }
    }

    pub fn count(&self) -> usize {
        self.steps.len()
    }

    /// The squared difference of two shapes in each voxel.
    pub fn differences(&self, a: usize, b: usize) -> Vec<f32> {
        let voxels = |shape: usize| self.steps[shape].as_chunks::<DIRECTIONS>().0.iter();
        let square = |(a, b): (&u8, &u8)| u32::from(a.abs_diff(*b)).pow(2);
        (voxels(a).zip(voxels(b)))
            .map(|(a, b)| a.iter().zip(b).map(square).sum::<u32>() as f32 * STEP * STEP)
            .collect()
    }

    /// The weighted sum of the [`differences`](Self::differences).
    pub fn distance(&self, a: usize, b: usize, weights: &Weights) -> f32 {
        let term = |a, b, weight| (f32::from(a) - f32::from(b)).powi(2) * weight;
        total(&self.steps[a], &self.steps[b], &weights.0, term) * STEP * STEP
    }

    /// For each shape, a short vector such that squared Euclidean distances estimate
    /// [`distance`](Self::distance): Charikar, Chen and Farach-Colton, "Finding frequent items in
    /// data streams", 2002.
    pub fn digests(&self, weights: &Weights) -> Vec<[f32; DIGEST]> {
        let sign = |entry: u32| if scramble(entry) & 1 == 0 { STEP } else { -STEP };
        let factors: Vec<_> = (0..).zip(&weights.0).map(|(n, w)| sign(n) * w.sqrt()).collect();
        let digest = |steps: &[u8; LENGTH]| {
            with_simd(
                #[inline(always)]
                || {
                    let mut sums = [0.0; DIGEST];
                    let rows = steps.as_chunks::<DIGEST>().0.iter();
                    for (steps, factors) in rows.zip(factors.as_chunks::<DIGEST>().0) {
                        for (column, sum) in sums.iter_mut().enumerate() {
                            *sum += f32::from(steps[column]) * factors[column];
                        }
                    }
                    sums
                },
            )
        };
        self.steps.par_iter().map(digest).collect()
    }

    /// The sum of the shapes, each times its factor.
    pub fn blend(&self, factors: &[f32]) -> Vec<f32> {
        let mut sums = vec![0.0; LENGTH];
        with_simd(
            #[inline(always)]
            || {
                for (steps, factor) in self.steps.iter().zip(factors).filter(|(_, f)| **f > 0.0) {
                    let factor = factor * STEP;
                    sums.iter_mut()
                        .zip(steps)
                        .for_each(|(sum, &step)| *sum += f32::from(step) * factor);
                }
            },
        );
        sums
    }

    /// Each shape's weighted squared distance from `origin`.
    pub fn squares(&self, origin: &[f32], weights: &Weights) -> Vec<f32> {
        let term = |step, origin: f32, weight| (f32::from(step) * STEP - origin).powi(2) * weight;
        self.steps.par_iter().map(|steps| total(steps, origin, &weights.0, term)).collect()
    }

    /// The weighted dot product of each shape's offset from `origin` with `along`.
    pub fn products(&self, origin: &[f32], along: &[f32], weights: &Weights) -> Vec<f32> {
        let along: Vec<f32> = along.iter().zip(&weights.0).map(|(a, weight)| a * weight).collect();
        let term = |step, origin: f32, along| (f32::from(step) * STEP - origin) * along;
        self.steps.par_iter().map(|steps| total(steps, origin, &along, term)).collect()
    }
}

/// Sums over the entries in a fixed order that suits SIMD.
fn total<T: Copy>(
    steps: &[u8],
    second: &[T],
    third: &[f32],
    term: impl Fn(u8, T, f32) -> f32,
) -> f32 {
    with_simd(
        #[inline(always)]
        || {
            let mut sums = [0.0; LANES];
            let rows = steps.as_chunks::<LANES>().0.iter().zip(second.as_chunks::<LANES>().0);
            for ((steps, second), third) in rows.zip(third.as_chunks::<LANES>().0) {
                for lane in 0..LANES {
                    sums[lane] += term(steps[lane], second[lane], third[lane]);
                }
            }
            sums.iter().sum()
        },
    )
}

fn steps(grid: &Grid, points: impl Iterator<Item = Surfel>) -> [u8; LENGTH] {
    let (compass, mirrored) = &*COMPASS;
    let facing = |Surfel { position, normal }| {
        let parts = compass.map(|direction| direction.dot(&normal).max(0.0).powi(8));
        let total = parts.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        (position, parts.map(|part| part / total))
    };
    let sums = grid.sums(points.map(facing));
    let entry = |entry: usize| {
        let (voxel, direction) = (entry / DIRECTIONS, entry % DIRECTIONS);
        let (own, image) = (sums[voxel][direction], sums[mirror(voxel)][mirrored[direction]]);
        let sum = own + (image - own) * MIRRORING;
        if sum > 0.0 { sum.powf(POWER) } else { 0.0 }
    };
    let entries: Vec<f32> = (0..LENGTH).map(entry).collect();
    let length = entries.iter().map(|entry| entry * entry).sum::<f32>().sqrt();
    from_fn(|entry| (entries[entry] / (length * STEP) + 0.5) as u8)
}

/// The voxel across the plane x = 0.
pub(super) fn mirror(voxel: usize) -> usize {
    let layer = SIDE * SIDE;
    (SIDE - 1 - voxel / layer) * layer + voxel % layer
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use shapeprint_mesh::primitives;
    use shapeprint_vectors::Metric;

    use super::*;
    use crate::co_align;

    #[test]
    fn the_fast_distances_agree_with_the_differences_by_voxel() {
        let shapes =
            [primitives::cube(2), primitives::torus(12)].map(|s| Sampled::new(&s).unwrap());
        let placements = co_align(&shapes, &Default::default()).unwrap();
        let features = Features::new(&shapes.iter().zip(&placements).collect::<Vec<_>>());
        let by_voxel: Vec<f32> = (0..VOXELS).map(|voxel| (voxel % 7) as f32).collect();
        let weights = Weights::of_voxels(&by_voxel);
        let expected: f32 =
            features.differences(0, 1).iter().zip(by_voxel).map(|(d, w)| d * w).sum();

        assert_relative_eq!(features.distance(0, 1, &weights), expected, max_relative = 1e-4);
        let from_first = features.squares(&features.blend(&[1.0, 0.0]), &weights);
        assert_relative_eq!(from_first[1], expected, max_relative = 1e-4);
        let digests = features.digests(&weights);
        let estimate = Metric::Euclidean.distance(&digests[0], &digests[1]).powi(2);
        assert_relative_eq!(estimate, expected, max_relative = 0.25);
    }
}
