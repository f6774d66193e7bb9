//! Sammon, "A Nonlinear Mapping for Data Structure Analysis", 1969.
//!
//! The stress is Σ (Dᵢⱼ − |yᵢ − yⱼ|)² / Dᵢⱼ. In place of Sammon's Newton steps, each point moves to
//! the least of a quadratic bound on it, which needs no step size.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use serde::{Deserialize, Serialize};

use crate::Error;

const ROUNDS: usize = 128;
const MOMENTUM: f32 = 0.8;
/// A pair closer than this share of the mean distance gains no more weight, as copies would.
const CLOSEST: f32 = 0.05;

/// Points whose Euclidean distances follow given ones, and most closely the short ones.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SammonMap {
    points: Array2<f32>,
    closest: f32,
}

impl SammonMap {
    /// From a symmetric matrix of n × n distances, in time n² × `dimensions`.
    pub fn fit(distances: ArrayView2<f32>, dimensions: usize, seed: u64) -> Result<Self, Error> {
        Error::check_count("columns", distances.nrows(), distances.ncols())?;
        check(distances)?;
        let mean = distances.mean().ok_or(Error::EmptySample)?;
        let (mut random, spread) = (Pcg64::seed_from_u64(seed), mean / (dimensions as f32).sqrt());
        let start = || spread * random.random_range(-1.0..1.0);
        let points = Array2::from_shape_simple_fn((distances.nrows(), dimensions), start);
        let closest = (CLOSEST * mean).max(1e-20);
        let points = descend(points, |points| improved(points, points, distances, closest));
        Ok(Self { points, closest })
    }

    /// A row for each item.
    pub fn points(&self) -> ArrayView2<'_, f32> {
        self.points.view()
    }

    /// The point of least stress for a new item at these distances from the others, which stay put.
    /// An item at distance 0 from one of them gets its point.
    pub fn place(&self, distances: ArrayView1<f32>) -> Result<Array1<f32>, Error> {
        Error::check_count("distances", self.points.nrows(), distances.len())?;
        let row = distances.insert_axis(Axis(0));
        check(row)?;
        let nearest = (0..distances.len()).min_by(|&a, &b| distances[a].total_cmp(&distances[b]));
        let nearest = nearest.ok_or(Error::EmptySample)?;
        let mut point = self.points.select(Axis(0), &[nearest]);
        if distances[nearest] > 0.0 {
            point = descend(point, |point| improved(point, &self.points, row, self.closest));
        }
        Ok(point.remove_axis(Axis(0)))
    }
}

/// Without momentum, spare dimensions take thousands of rounds to empty.
fn descend(mut points: Array2<f32>, step: impl Fn(&Array2<f32>) -> Array2<f32>) -> Array2<f32> {
    let mut ahead = points.clone();
    for _ in 0..ROUNDS {
        let next = step(&ahead);
        ahead = &next + (&next - &points) * MOMENTUM;
        points = next;
    }
    points
}

/// Each fixed point asks for a moving one to lie at the right distance in its present direction.
/// The result is the weighted mean of those places.
fn improved(
    moving: &Array2<f32>,
    fixed: &Array2<f32>,
    distances: ArrayView2<f32>,
    closest: f32,
) -> Array2<f32> {
    let squares = |points: &Array2<f32>| points.map_axis(Axis(1), |point| point.dot(&point));
    let (fixed_squares, mut next) = (squares(fixed), moving.clone());
    let mut pulls = moving.dot(&fixed.t());
    let rows = pulls.outer_iter_mut().zip(distances.outer_iter()).zip(next.outer_iter_mut());
    for ((mut pulls, distances), mut point) in rows {
        let (square, mut pushes, mut total) = (point.dot(&point), 0.0, 0.0);
        for ((pull, &distance), fixed) in pulls.iter_mut().zip(distances).zip(&fixed_squares) {
            let gap = (square + fixed - 2.0 * *pull).max(0.0).sqrt();
            let weight = closest / distance.max(closest);
            // Points that coincide, to rounding, have no direction between them.
            let push = if gap > CLOSEST * closest { weight * distance / gap } else { 0.0 };
            (*pull, pushes, total) = (weight - push, pushes + push, total + weight);
        }
        pulls /= total;
        point *= pushes / total;
    }
    next + pulls.dot(fixed)
}

fn check(distances: ArrayView2<f32>) -> Result<(), Error> {
    match distances.indexed_iter().find(|(_, value)| !(0.0..1e15).contains(*value)) {
        Some(((from, to), &value)) => Err(Error::NotADistance { from, to, value }),
        None => Ok(()),
    }
}
