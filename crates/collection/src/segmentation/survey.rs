//! What the surface is like at each of a thousand points of a placed shape.

use nalgebra::{Matrix3, Vector3};
use ndarray::{Array2, ArrayView1, ArrayView2};
use shapeprint_descriptors::inner_radii;
use shapeprint_mesh::{KdTree, Point, Vector};

use super::links::Links;
use crate::{
    Error, Placement, Sampled,
    align::{Surfel, turns::mirror},
};

const POINTS: usize = 1024;
const NEIGHBOURS: usize = 8;
/// The radius of each neighbourhood, and how many points suffice to sample it.
const NEIGHBOURHOODS: [(f32, usize); 3] = [(0.25, 1024), (0.55, 384), (1.2, 128)];
/// Slices across each axis, in which the shape's profile is measured.
const SLICES: usize = 24;

/// A row starts with this many features that no rotation changes. A block for each axis follows.
const INVARIANT: usize = 4 + 6 * NEIGHBOURHOODS.len();
/// A block starts with this many features that change sign with the axis.
const ODD: usize = 5 + NEIGHBOURHOODS.len();
/// Then come two that trade places, and the rest stay as they are.
const BLOCK: usize = ODD + 6 + NEIGHBOURHOODS.len();
pub(super) const FEATURES: usize = INVARIANT + 3 * BLOCK;

type Row = [f32; FEATURES];

/// Lengths are in root mean square radii, in the common frame before it is stretched.
pub(super) struct Survey {
    /// In scattered order, so that the first few are a fair sample.
    pub points: Vec<Surfel>,
    pub tree: KdTree,
    pub links: Links,
    /// A row for each point.
    pub features: Array2<f32>,
}

impl Survey {
    pub fn new(shape: &Sampled, placement: &Placement) -> Result<Self, Error> {
        Self::of_points(placement.moved(shape).take(POINTS).collect())
    }

    pub fn of_points(points: Vec<Surfel>) -> Result<Self, Error> {
        let positions: Vec<Point> = points.iter().map(|p| p.position.cast().into()).collect();
        let normals: Vec<Vector> = points.iter().map(|p| p.normal.cast()).collect();
        let radii = inner_radii(&positions, &normals, 0.05)?;
        let thicknesses: Vec<_> = radii.iter().map(|r| r.min(2.0).ln() as f32).collect();
        let tree = KdTree::new(&positions);
        let links = Links::new(&points, &thicknesses, &tree.neighbours(NEIGHBOURS));

        let own = Array2::from_shape_fn((points.len(), 1), |(point, _)| thicknesses[point]);
        let usual = links.spread(&own, 3.0, 6);
        let mut rows = vec![[0.0; FEATURES]; points.len()];
        for (at, (row, point)) in rows.iter_mut().zip(&points).enumerate() {
            let distance = point.position.norm();
            let facing = point.normal.dot(&point.position) / (distance + 1e-3);
            row[..4].copy_from_slice(&[thicknesses[at], usual[[at, 0]], distance, facing]);
        }
        (0..3).for_each(|axis| add_profile(&mut rows, &points, axis));
        (0..NEIGHBOURHOODS.len()).for_each(|size| add_neighbourhood(&mut rows, &points, size));
        Ok(Self { points, tree, links, features: rows.into() })
    }

    /// A coarse picture of the shape in its pose, for Euclidean distances: where its surface lies
    /// in its box, and which way it faces. One axis may be `reversed`.
    pub fn outline(&self, reversed: Option<usize>) -> Vec<f32> {
        let (mut cells, mut facing) = ([0.0_f32; 64], Vector3::zeros());
        let share = 1.0 / self.points.len() as f32;
        for (row, point) in self.features.outer_iter().zip(&self.points) {
            let cell = |axis| {
                let cell = (((row[INVARIANT + axis * BLOCK + 1] + 0.5) * 4.0) as usize).min(3);
                if reversed == Some(axis) { 3 - cell } else { cell }
            };
            cells[16 * cell(0) + 4 * cell(1) + cell(2)] += share;
            facing += point.normal.abs() * share;
        }
        cells.map(f32::sqrt).iter().chain(&facing).copied().collect()
    }
}

/// The features that points would have after a `turn` that permutes the axes and their signs.
pub(super) fn turned(features: ArrayView2<f32>, turn: &Matrix3<f32>) -> Array2<f32> {
    let mut sources: [_; FEATURES] = std::array::from_fn(|feature| (feature, 1.0));
    for (axis, block) in sources[INVARIANT..].chunks_mut(BLOCK).enumerate() {
        let from = turn.row(axis).transpose().iamax();
        let sign = turn[(axis, from)];
        for (at, source) in block.iter_mut().enumerate() {
            *source = (INVARIANT + from * BLOCK + at, if at < ODD { sign } else { 1.0 });
        }
        if sign < 0.0 {
            block.swap(ODD, ODD + 1);
        }
    }
    let row = |row: ArrayView1<f32>| sources.map(|(feature, sign)| row[feature] * sign);
    features.outer_iter().map(row).collect::<Vec<_>>().into()
}

/// The features with the points on the negative side of an axis mirrored to the other.
pub(super) fn folded(features: Array2<f32>, axis: usize) -> Array2<f32> {
    let mut folded = turned(features.view(), &mirror(axis));
    for (mut folded, row) in folded.outer_iter_mut().zip(features.outer_iter()) {
        if row[INVARIANT + axis * BLOCK] > 0.0 {
            folded.assign(&row);
        }
    }
    folded
}

/// The features that say where a point lies along an axis.
pub(super) fn places(axis: usize) -> std::ops::Range<usize> {
    INVARIANT + axis * BLOCK..INVARIANT + axis * BLOCK + 4
}

fn block(row: &mut Row, axis: usize) -> &mut [f32] {
    &mut row[INVARIANT + axis * BLOCK..][..BLOCK]
}

/// Where each point lies along an axis, and what the shape is like in its slice across it.
fn add_profile(rows: &mut [Row], points: &[Surfel], axis: usize) {
    let along = || points.iter().map(|point| point.position[axis]);
    let (low, high) = (along().fold(f32::MAX, f32::min), along().fold(f32::MIN, f32::max));
    let place = |point: &Surfel| (point.position[axis] - low.midpoint(high)) / (high - low + 1e-3);
    let slice = |point: &Surfel| {
        let slices = (place(point) + 0.5) * SLICES as f32;
        ((slices as usize).min(SLICES - 1), slices.fract())
    };
    let across = |point: &Surfel| point.position - Vector3::ith(axis, point.position[axis]);

    // For each slice: its points, those that face along the axis, and their offsets from the axis.
    let (mut counts, mut facing) = ([0.0_f32; SLICES], [0.0_f32; SLICES]);
    let (mut sums, mut squares) = ([Vector3::zeros(); SLICES], [0.0_f32; SLICES]);
    for point in points {
        let (slice, _) = slice(point);
        counts[slice] += 1.0;
        facing[slice] += point.normal[axis].powi(8);
        sums[slice] += across(point);
        squares[slice] += across(point).norm_squared();
    }
    let centres: [_; SLICES] = std::array::from_fn(|slice| sums[slice] / counts[slice].max(1.0));
    let girths: [_; SLICES] = std::array::from_fn(|slice| {
        let variance = squares[slice] / counts[slice].max(1.0) - centres[slice].norm_squared();
        (variance.max(0.0) + 1e-3).sqrt()
    });
    let most = |values: &[f32]| values.iter().copied().fold(1e-3, f32::max);
    let excess_below = |values: &[f32; SLICES], slice: usize, within: f32| {
        let (all, before) = (values.iter().sum::<f32>(), values[..slice].iter().sum::<f32>());
        (before + values[slice] * within - all / 2.0) / (all + 1e-3)
    };
    let spread = (along().map(|x| x * x).sum::<f32>() / points.len() as f32 + 1e-3).sqrt();
    for (row, point) in rows.iter_mut().zip(points) {
        let (slice, within) = slice(point);
        let (block, offset) = (block(row, axis), across(point) - centres[slice]);
        block[..5].copy_from_slice(&[
            point.position[axis] / spread,
            place(point),
            excess_below(&counts, slice, within),
            excess_below(&facing, slice, within),
            point.normal[axis],
        ]);
        block[ODD..][..6].copy_from_slice(&[
            girths[slice] / most(&girths[..=slice]),
            girths[slice] / most(&girths[slice..]),
            point.normal[axis].abs(),
            counts[slice] / most(&counts),
            offset.norm() / girths[slice],
            offset.dot(&point.normal) / (offset.norm() + 1e-3),
        ]);
    }
}

/// The mass, centre and spread of what lies around each point, in one of the [`NEIGHBOURHOODS`].
fn add_neighbourhood(rows: &mut [Row], points: &[Surfel], size: usize) {
    let (radius, count) = NEIGHBOURHOODS[size];
    let others = &points[..count.min(points.len())];
    let [xs, ys, zs] =
        [0, 1, 2].map(|axis| others.iter().map(|p| p.position[axis] / radius).collect::<Vec<_>>());
    let mut weights = Vec::with_capacity(points.len() * others.len());
    for point in points {
        let [x, y, z] = (point.position / radius).into();
        weights.extend(xs.iter().zip(&ys).zip(&zs).map(|((a, b), c)| {
            (1.0 - (a - x).powi(2) - (b - y).powi(2) - (c - z).powi(2)).max(0.0)
        }));
    }
    let weights = Array2::from_shape_vec((points.len(), others.len()), weights);
    let powers = |at: usize| {
        let (x, y, z) = (xs[at], ys[at], zs[at]);
        [1.0, x, y, z, x * x, y * y, z * z, x * y, x * z, y * z]
    };
    let powers = Array2::from((0..others.len()).map(powers).collect::<Vec<_>>());
    let moments = weights.expect("there is a weight for each pair").dot(&powers);
    for ((row, point), moments) in rows.iter_mut().zip(points).zip(moments.outer_iter()) {
        let (offset, spread) = about(point.position / radius, moments);
        // Traces of the powers tell a line from a sheet and a lump, as eigenvalues would.
        let (linear, bulky) = (spread.norm_squared(), 27.0 * spread.determinant());
        row[4 + 6 * size..][..6].copy_from_slice(&[
            moments[0] / others.len() as f32,
            linear,
            bulky,
            offset.norm(),
            offset.dot(&point.normal),
            point.normal.dot(&(spread * point.normal)),
        ]);
        for axis in 0..3 {
            block(row, axis)[5 + size] = offset[axis];
            block(row, axis)[ODD + 6 + size] = spread[(axis, axis)];
        }
    }
}

/// The offset of the centre from `point`, and the covariance scaled to a trace of 1. The point
/// counts a little itself, so that both exist.
fn about(point: Vector3<f32>, sums: ArrayView1<f32>) -> (Vector3<f32>, Matrix3<f32>) {
    let mass = sums[0] + 0.1;
    let centre = (Vector3::new(sums[1], sums[2], sums[3]) + point * 0.1) / mass;
    let products = Matrix3::from_iterator([4, 7, 8, 7, 5, 9, 8, 9, 6].map(|at| sums[at]));
    let products = (products + point * point.transpose() * 0.1) / mass;
    let spread = products - centre * centre.transpose() + Matrix3::identity() * 1e-3;
    (centre - point, spread / spread.trace())
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;
    use crate::align::turns::Turns;

    #[test]
    fn turned_features_are_the_features_of_the_turned_shape() {
        let mut rng = Pcg64::seed_from_u64(0);
        let mut vector = || Vector3::from_fn(|axis, _| rng.random_range(-1.0..0.5 + axis as f32));
        let points: Vec<_> =
            (0..150).map(|_| Surfel { position: vector(), normal: vector().normalize() }).collect();
        let features = Survey::of_points(points.clone()).unwrap().features;
        for turn in Turns::new(None).matrices.iter().chain([&mirror(0)]) {
            let moved = Survey::of_points(points.iter().map(|p| p.turned(turn)).collect()).unwrap();
            let errors = (turned(features.view(), turn) - moved.features).abs();
            assert!(errors.iter().all(|&error| error < 0.02), "{turn}");
        }
    }
}
