//! Ties between neighbouring points, weak across concave creases, along which votes are spread.

use ndarray::{Array2, ArrayView1};
use shapeprint_mesh::{Groups, Neighbours};

use crate::align::Surfel;

/// How sharply a tie weakens as the surface turns concave.
const CREASE: f32 = 5.0;
/// Columns are solved this many at a time.
const LANES: usize = 4;
type Lanes = nalgebra::SVector<f32, LANES>;

/// For each point, its neighbours and the strength of each tie. It is symmetric.
pub(super) struct Links(Groups<(u32, f32)>);

impl Links {
    /// `thicknesses` are logarithms.
    pub fn new(points: &[Surfel], thicknesses: &[f32], neighbours: &Neighbours) -> Self {
        let tie = |a: usize, b: usize| {
            let step = points[a].position - points[b].position;
            let bend = (points[a].normal - points[b].normal).dot(&step) / (step.norm() + 1e-3);
            let change = (thicknesses[a] - thicknesses[b]).abs();
            (CREASE * bend.min(0.0) - change).exp()
        };
        let mut ties = Vec::new();
        for a in 0..points.len() as u32 {
            for &b in neighbours.of(a as usize) {
                if a < b || !neighbours.of(b as usize).contains(&a) {
                    let strength = tie(a as usize, b as usize);
                    ties.extend([(a, (b, strength)), (b, (a, strength))]);
                }
            }
        }
        Self(Groups::new(points.len(), ties.iter().copied()))
    }

    /// Approaches the solution u of (I + `reach` L) u = `values`, for the Laplacian L of the ties,
    /// by Gauss and Seidel's sweeps.
    pub fn spread(&self, values: &Array2<f32>, reach: f32, sweeps: usize) -> Array2<f32> {
        let total = |at: usize| 1.0 / reach + self.0.of(at).iter().map(|tie| tie.1).sum::<f32>();
        let shares: Vec<_> = (0..values.nrows()).map(|at| 1.0 / total(at)).collect();
        let mut solution = Array2::zeros(values.dim());
        for first in (0..values.ncols()).step_by(LANES) {
            let lanes = |row: ArrayView1<f32>| {
                Lanes::from_fn(|lane, _| row.get(first + lane).copied().unwrap_or(0.0))
            };
            let given: Vec<_> = values.outer_iter().map(lanes).collect();
            let mut current = given.clone();
            for at in (0..sweeps).flat_map(|_| 0..given.len()) {
                let pull =
                    |sum: Lanes, &(other, tie): &(u32, f32)| sum + current[other as usize] * tie;
                let sum = self.0.of(at).iter().fold(given[at] / reach, pull);
                current[at] = sum * shares[at];
            }
            for (mut row, lanes) in solution.outer_iter_mut().zip(&current) {
                row.iter_mut().skip(first).zip(lanes).for_each(|(x, lane)| *x = *lane);
            }
        }
        solution
    }
}
