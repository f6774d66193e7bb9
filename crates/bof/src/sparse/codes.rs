//! The sparse codes of a run of rows.

use ndarray::{ArrayView1, ArrayView2, Axis};
use rayon::prelude::*;

use super::{
    basis::Basis,
    solver::{Problem, Solver},
};
use crate::{Error, Real};

/// Rows that one thread codes at a time.
pub(super) const RUN: usize = 512;

/// Each row's atoms, in no particular order, with their values.
#[derive(Default)]
pub(super) struct Codes {
    atoms: Vec<usize>,
    values: Vec<f64>,
    sizes: Vec<usize>,
}

impl Codes {
    /// Codes rows on this thread. Each comes with the number by which an error names it.
    pub fn of<'a, T: Real>(
        basis: &Basis,
        problem: Problem,
        rows: impl Iterator<Item = (usize, ArrayView1<'a, T>)>,
    ) -> Result<Self, Error> {
        let (mut solver, mut codes) = (Solver::new(basis, problem), Self::default());
        for (number, row) in rows {
            solver.row.load(row);
            if !solver.solve() {
                return Err(Error::Unsolved { row: number });
            }
            codes.atoms.extend_from_slice(&solver.support.atoms);
            codes.values.extend_from_slice(&solver.values);
            codes.sizes.push(solver.values.len());
        }
        Ok(codes)
    }

    /// Codes a table in parallel, and gives each run's first row and codes to `digest`.
    pub fn in_runs<T: Real, Digest: Send>(
        basis: &Basis,
        problem: Problem,
        rows: ArrayView2<T>,
        digest: impl Fn(usize, Self) -> Result<Digest, Error> + Sync,
    ) -> Result<Vec<Digest>, Error> {
        let run = |first: usize| {
            let run = rows.slice_axis(Axis(0), (first..rows.nrows().min(first + RUN)).into());
            digest(first, Self::of(basis, problem, (first..).zip(run.outer_iter()))?)
        };
        let digests: Vec<_> = (0..rows.nrows()).into_par_iter().step_by(RUN).map(run).collect();
        digests.into_iter().collect()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[usize], &[f64])> {
        let mut end = 0;
        self.sizes.iter().map(move |size| {
            end += size;
            (&self.atoms[end - size..end], &self.values[end - size..end])
        })
    }

    /// The weighted sum of the codes, as `count` numbers.
    pub fn pool(&self, weights: &[f64], count: usize) -> Vec<f64> {
        let mut sum = vec![0.0; count];
        for ((atoms, values), weight) in self.iter().zip(weights) {
            atoms.iter().zip(values).for_each(|(&atom, value)| sum[atom] += weight * value);
        }
        sum
    }
}
