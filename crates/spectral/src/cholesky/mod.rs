//! Sparse symmetric factorisation, and solves with many right-hand sides.

mod elimination;
mod ldlt;
mod matrix;
mod schedule;
mod substitution;
mod tree;
mod update;

pub(crate) use ldlt::Ldlt;
pub(crate) use matrix::{Entry, Pattern, check_shape, check_symmetric};
use ndarray::{Array2, ArrayView2, Axis};
use sprs::CsMatView;

use crate::{
    EigenError,
    block::{Row, WIDTH, in_pool},
};

/// A sparse symmetric positive definite matrix, factored once to solve many systems.
///
/// ```
/// use shapeprint_spectral::ndarray::array;
/// use shapeprint_spectral::Cholesky;
///
/// let matrix = sprs::CsMat::csr_from_dense(array![[2.0, -1.0], [-1.0, 2.0]].view(), 0.0);
/// let solution = Cholesky::new(matrix.view())?.solve(array![[3.0], [0.0]].view())?;
/// assert!((solution[[0, 0]] - 2.0).abs() < 1e-12 && (solution[[1, 0]] - 1.0).abs() < 1e-12);
/// # Ok::<(), shapeprint_spectral::EigenError>(())
/// ```
pub struct Cholesky {
    /// For each of the caller's rows, its row in the factors.
    pub(crate) place: Vec<u32>,
    pub(crate) factors: Ldlt,
}

impl Cholesky {
    /// Factors `matrix`, which stores both triangles, by rows or by columns.
    pub fn new(matrix: CsMatView<f64>) -> Result<Self, EigenError> {
        const NAME: &str = "system";
        check_shape(NAME, matrix, matrix.rows())?;
        check_symmetric(NAME, matrix)?;
        let mut lower = Vec::with_capacity(matrix.nnz() / 2 + matrix.rows());
        for (row, entries) in (0..).zip(matrix.outer_iterator()) {
            let entries = entries.iter().map(|(column, &value)| Entry {
                row,
                column: column as u32,
                values: [value],
            });
            lower.extend(entries.take_while(|entry| entry.column <= row));
        }
        let (pattern, [values]) = Pattern::ordered(matrix.rows(), &lower)?;
        let mut factors = Ldlt::analyse(&pattern)?;
        factors
            .factor_definite(&pattern, &values)
            .map_err(|row| EigenError::NotPositiveDefinite { matrix: NAME, row })?;
        Ok(Self { place: pattern.place, factors })
    }

    /// Solves `A X = B` for `B` with one right-hand side in each column. Eight cost as much as one.
    pub fn solve(&self, sides: ArrayView2<f64>) -> Result<Array2<f64>, EigenError> {
        let size = self.place.len();
        check_rows("right-hand side", sides, size)?;
        let mut solutions = Array2::zeros(sides.dim());
        let (mut block, mut solved, mut scratch) =
            (vec![Row::ZERO; size], vec![Row::ZERO; size], Vec::new());
        in_pool(size, || {
            let groups = sides.axis_chunks_iter(Axis(1), WIDTH);
            for (sides, mut solutions) in groups.zip(solutions.axis_chunks_iter_mut(Axis(1), WIDTH))
            {
                for (side, &place) in sides.outer_iter().zip(&self.place) {
                    block[place as usize].0.iter_mut().zip(side).for_each(|(to, &from)| *to = from);
                }
                self.factors.solve(&block, &mut solved, &mut scratch);
                for (solution, &place) in solutions.outer_iter_mut().zip(&self.place) {
                    solution
                        .into_iter()
                        .zip(solved[place as usize].0)
                        .for_each(|(to, from)| *to = from);
                }
            }
        });
        Ok(solutions)
    }
}

impl std::fmt::Debug for Cholesky {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Cholesky").field("size", &self.place.len()).finish_non_exhaustive()
    }
}

/// Checks that `table` has `expected` rows of finite numbers.
pub(crate) fn check_rows(
    name: &'static str,
    table: ArrayView2<f64>,
    expected: usize,
) -> Result<(), EigenError> {
    if table.nrows() != expected {
        return Err(EigenError::WrongRows { matrix: name, rows: table.nrows(), expected });
    }
    if table.fold(true, |all, value| all & value.is_finite()) {
        return Ok(());
    }
    let fault = table.indexed_iter().find(|(_, value)| !value.is_finite());
    fault.map_or(Ok(()), |((row, column), _)| {
        Err(EigenError::NotFinite { matrix: name, row, column })
    })
}
