//! The solver's own copy of a symmetric sparse matrix.

use faer::{
    dyn_stack::{MemBuffer, MemStack},
    sparse::{SymbolicSparseColMatRef, linalg::amd},
};
use pulp::Simd;
use rayon::prelude::*;
use sprs::CsMatView;

use crate::{
    EigenError,
    block::{CHUNK, Lanes, Row, dispatch},
};

/// How far mirrored entries may differ, relative to their size or to their diagonal entries.
const SYMMETRY_TOLERANCE: f64 = 1e-10;

/// Checks that `matrix` is `size × size`, and small enough to be numbered by `u32`.
pub(crate) fn check_shape(
    name: &'static str,
    matrix: CsMatView<f64>,
    size: usize,
) -> Result<(), EigenError> {
    let (rows, columns) = matrix.shape();
    if (rows, columns) != (size, size) {
        return Err(EigenError::WrongShape { matrix: name, rows, columns, size });
    }
    if matrix.nnz().max(size) > i32::MAX as usize / 4 {
        return Err(EigenError::TooLarge { size });
    }
    Ok(())
}

/// Checks that a square matrix is finite and symmetric.
pub(crate) fn check_symmetric(
    name: &'static str,
    matrix: CsMatView<f64>,
) -> Result<(), EigenError> {
    let starts = matrix.proper_indptr();
    let (indices, values) = (matrix.indices(), matrix.data());
    let entry = |outer: usize, inner: usize| {
        let (start, end) = (starts[outer], starts[outer + 1]);
        indices[start..end].binary_search(&inner).map_or(0.0, |at| values[start + at])
    };
    let fault = (0..matrix.rows()).find_map(|outer| {
        (starts[outer]..starts[outer + 1]).find_map(|at| {
            let (inner, value) = (indices[at], values[at]);
            let (row, column) = if matrix.is_csr() { (outer, inner) } else { (inner, outer) };
            if !value.is_finite() {
                return Some(EigenError::NotFinite { matrix: name, row, column });
            }
            let mirrored = if inner == outer { value } else { entry(inner, outer) };
            let diagonal = || entry(outer, outer).abs().sqrt() * entry(inner, inner).abs().sqrt();
            let differs = value != mirrored
                && (value - mirrored).abs() > SYMMETRY_TOLERANCE * diagonal().max(value.abs());
            differs.then_some(EigenError::NotSymmetric {
                matrix: name,
                row,
                column,
                value,
                mirrored,
            })
        })
    });
    fault.map_or(Ok(()), Err)
}

/// An entry on or below the diagonal, with a value for each of `M` matrices.
pub(crate) struct Entry<const M: usize> {
    pub row: u32,
    pub column: u32,
    pub values: [f64; M],
}

/// Where a symmetric matrix has entries: both triangles, row by row, unsorted within a row.
pub(crate) struct Pattern {
    starts: Vec<u32>,
    columns: Vec<u32>,
    /// For each row as the caller numbered it, its row here.
    pub place: Vec<u32>,
}

impl Pattern {
    /// Renumbers the rows by approximate minimum degree, so that a factorisation stays sparse, and
    /// returns each matrix's values in the new pattern's order. `lower` is sorted by row and column.
    pub fn ordered<const M: usize>(
        size: usize,
        lower: &[Entry<M>],
    ) -> Result<(Self, [Vec<f64>; M]), EigenError> {
        let place = minimum_degree(size, lower)?;
        let placed = |entry: &Entry<M>| (place[entry.row as usize], place[entry.column as usize]);
        let mut starts = vec![0_u32; size + 1];
        for (row, column) in lower.iter().map(placed) {
            starts[row as usize + 1] += 1;
            starts[column as usize + 1] += u32::from(row != column);
        }
        accumulate(&mut starts);
        let mut columns = vec![0; starts[size] as usize];
        let mut values = [(); M].map(|()| vec![0.0; columns.len()]);
        let mut next = starts.clone();
        for entry in lower {
            let mut put = |row: u32, column: u32| {
                let at = next[row as usize] as usize;
                next[row as usize] += 1;
                columns[at] = column;
                values.iter_mut().zip(entry.values).for_each(|(values, value)| values[at] = value);
            };
            let (row, column) = placed(entry);
            put(row, column);
            if row != column {
                put(column, row);
            }
        }
        Ok((Self { starts, columns, place }, values))
    }

    pub fn size(&self) -> usize {
        self.place.len()
    }

    /// The places in a list of values that belong to `row`.
    #[inline]
    pub fn span(&self, row: usize) -> std::ops::Range<usize> {
        self.starts[row] as usize..self.starts[row + 1] as usize
    }

    pub fn columns(&self) -> &[u32] {
        &self.columns
    }

    pub fn symbolic(&self) -> SymbolicSparseColMatRef<'_, u32> {
        let size = self.size();
        SymbolicSparseColMatRef::new_unsorted_checked(size, size, &self.starts, None, &self.columns)
    }

    /// `product = A block`, for the matrix with this pattern and `values`.
    pub fn multiply(&self, values: &[f64], block: &[Row], product: &mut [Row]) {
        product[..self.size()].par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, product)| {
            dispatch!(multiply_rows(self, values, block, chunk * CHUNK, product));
        });
    }
}

#[inline(always)]
fn multiply_rows<S: Simd, const N: usize>(
    lanes: Lanes<S, N>,
    pattern: &Pattern,
    values: &[f64],
    block: &[Row],
    first: usize,
    product: &mut [Row],
) {
    for (row, product) in (first..).zip(product) {
        let span = pattern.span(row);
        let mut sum = lanes.zero();
        for (&column, &value) in pattern.columns[span.clone()].iter().zip(&values[span]) {
            sum = lanes.add_scaled(sum, value, lanes.load(&block[column as usize]));
        }
        *product = lanes.store(sum);
    }
}

fn minimum_degree<const M: usize>(size: usize, lower: &[Entry<M>]) -> Result<Vec<u32>, EigenError> {
    let mut starts = vec![0_u32; size + 1];
    lower.iter().for_each(|entry| starts[entry.row as usize + 1] += 1);
    accumulate(&mut starts);
    let columns: Vec<u32> = lower.iter().map(|entry| entry.column).collect();
    let upper = SymbolicSparseColMatRef::new_checked(size, size, &starts, None, &columns);
    let (mut order, mut place) = (vec![0; size], vec![0; size]);
    let mut scratch = MemBuffer::new(amd::order_scratch::<u32>(size, columns.len()));
    amd::order(&mut order, &mut place, upper, Default::default(), MemStack::new(&mut scratch))
        .map_err(|_| EigenError::TooLarge { size })?;
    Ok(place)
}

fn accumulate(counts: &mut [u32]) {
    for i in 1..counts.len() {
        counts[i] += counts[i - 1];
    }
}
