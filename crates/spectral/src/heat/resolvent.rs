//! The operator 2 (L + W)⁻¹W − 1, where W is a multiple of M.

use rayon::prelude::*;

use super::chebyshev::{Rows, Step};
use crate::{
    Cholesky, Error, Laplacian,
    block::{CHUNK, Row},
};

pub(super) struct Resolvent {
    pub factor: Cholesky,
    /// The diagonal of W, in the factor's order.
    weights: Vec<f64>,
}

impl Resolvent {
    /// W is `pole / time` times M.
    pub fn new(laplacian: &Laplacian, pole: f64, time: f64) -> Result<Self, Error> {
        let weight = |vertex: usize| laplacian.mass()[vertex] * pole / time;
        let mut matrix = laplacian.stiffness().to_owned();
        for (vertex, mut row) in matrix.outer_iterator_mut().enumerate() {
            // At long times the weights vanish in rounding, and L alone is singular.
            row[vertex] += weight(vertex).max(8.0 * f64::EPSILON * row[vertex]);
        }
        let (factor, mut weights) = (Cholesky::new(matrix.view())?, vec![0.0; matrix.rows()]);
        for (vertex, &place) in factor.place.iter().enumerate() {
            weights[place as usize] = weight(vertex);
        }
        Ok(Self { factor, weights })
    }

    /// `scratch` is kept between calls to save allocation.
    pub fn advance<const W: usize>(
        &self,
        step: &Step<W>,
        next: &mut Rows<W>,
        scratch: &mut [Vec<Row>; 3],
    ) {
        let [sides, solved, workspace] = scratch;
        sides.resize(next.len(), Row::ZERO);
        solved.resize(next.len(), Row::ZERO);
        sides.par_iter_mut().with_min_len(CHUNK).enumerate().for_each(|(row, side)| {
            side.0[..W].copy_from_slice(&step.current[row].map(|x| 4.0 * self.weights[row] * x));
        });
        self.factor.factors.solve(sides, solved, workspace);
        next.par_iter_mut().with_min_len(CHUNK).enumerate().for_each(|(row, next)| {
            let start = step.start(row, *next);
            *next =
                std::array::from_fn(|c| start[c] + solved[row].0[c] - 2.0 * step.current[row][c]);
        });
    }
}
