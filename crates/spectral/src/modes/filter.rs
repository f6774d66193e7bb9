//! Sums of squared eigenvectors, the common step of spectral point descriptors.

use faer::{Accum, MatMut, MatRef, Par, linalg::matmul::matmul};
use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

use super::Modes;
use crate::{Error, error::check_length};

/// Vertices per matrix product: their squares stay in cache.
const BLOCK: usize = 192;

impl Modes {
    /// Σₖ `responses[k, j]` · φₖ(x)², with a row for each vertex x and a column for each j.
    ///
    /// `responses` has a row for each of [`values`](Self::values). Multiply by [`fade`](Self::fade)
    /// first for a result that does not depend on the basis.
    pub fn filter_diagonal(&self, responses: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
        self.map_filtered(responses, responses.ncols(), |_, sums, row| row.copy_from_slice(sums))
    }

    /// Like [`filter_diagonal`](Self::filter_diagonal), but `finish(vertex, sums, row)` turns each
    /// vertex's sums into a row of `columns` numbers while they are in cache.
    pub fn map_filtered(
        &self,
        responses: ArrayView2<f64>,
        columns: usize,
        finish: impl Fn(usize, &mut [f64], &mut [f64]) + Sync,
    ) -> Result<Array2<f64>, Error> {
        check_length("rows of responses", responses.nrows(), self.values().len())?;
        let mut table = Array2::zeros((self.mass().len(), columns));
        let (responses, filters) = (responses.as_standard_layout(), responses.ncols());
        let responses = responses.as_slice().expect("the layout is standard");
        let rows = table.as_slice_mut().expect("the layout is standard");
        let blocks = rows.par_chunks_mut(BLOCK * columns.max(1)).enumerate();
        blocks.for_each_init(<[Vec<f64>; 2]>::default, |[squares, sums], (block, rows)| {
            let vertices = block * BLOCK..block * BLOCK + rows.len() / columns;
            self.filter_block(vertices.clone(), responses, filters, squares, sums);
            for (i, row) in rows.chunks_exact_mut(columns).enumerate() {
                finish(vertices.start + i, &mut sums[i * filters..][..filters], row);
            }
        });
        Ok(table)
    }

    fn filter_block(
        &self,
        vertices: std::ops::Range<usize>,
        responses: &[f64],
        filters: usize,
        squares: &mut Vec<f64>,
        sums: &mut Vec<f64>,
    ) {
        let (rows, modes, vectors) = (vertices.len(), self.values().len(), self.vectors());
        squares.resize(rows * modes, 0.0);
        for (i, vertex) in vertices.enumerate() {
            let row =
                ndarray::Zip::from(&mut squares[i * modes..][..modes]).and(vectors.row(vertex));
            row.for_each(|square, entry| *square = entry * entry);
        }
        sums.resize(rows * filters, 0.0);
        // Transposed, since faer's kernels are fastest on columns.
        matmul(
            MatMut::from_column_major_slice_mut(sums, filters, rows),
            Accum::Replace,
            MatRef::from_column_major_slice(responses, filters, modes),
            MatRef::from_column_major_slice(squares, modes, rows),
            1.0,
            Par::Seq,
        );
        // faer leaves the wide registers marked as in use, which slows all scalar code after it.
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = pulp::x86::V3::try_new() {
            simd.avx._mm256_zeroupper();
        }
    }
}
