//! Tables whose rows fill whole cache lines, and the few SIMD loops that sparse coding runs on them.

use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use ndarray::{Array2, ArrayView1, ArrayView2};
use pulp::Simd;

use crate::Real;

/// Numbers in a cache line, which is a whole number of vectors on every processor.
pub(super) const LINE: usize = 8;

#[derive(Debug, Clone, Copy)]
#[repr(C, align(64))]
struct Line([f64; LINE]);

// SAFETY: zero bits are eight zeros.
unsafe impl Zeroable for Line {}
// SAFETY: eight `f64` fill the 64 bytes without padding, and any bits are valid for them.
unsafe impl Pod for Line {}

/// Numbers that start on a cache line and are padded to the end of one.
#[derive(Debug, Clone)]
pub(super) struct Padded(Vec<Line>);

impl Padded {
    pub fn zeros(length: usize) -> Self {
        Self(vec![Line::zeroed(); length.div_ceil(LINE)])
    }

    /// Overwrites the first entries.
    #[inline(always)]
    pub fn load<T: Real>(&mut self, row: ArrayView1<T>) {
        let widen = |(entry, &value): (&mut f64, &T)| *entry = value.into();
        match row.as_slice() {
            Some(row) => self.iter_mut().zip(row).for_each(widen),
            None => self.iter_mut().zip(row).for_each(widen),
        }
    }
}

impl Deref for Padded {
    type Target = [f64];

    #[inline(always)]
    fn deref(&self) -> &[f64] {
        cast_slice(&self.0)
    }
}

impl DerefMut for Padded {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f64] {
        cast_slice_mut(&mut self.0)
    }
}

/// A matrix of [`Padded`] rows.
#[derive(Debug, Clone)]
pub(super) struct Table {
    entries: Padded,
    stride: usize,
    pub rows: usize,
    pub columns: usize,
}

impl Table {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        let stride = columns.next_multiple_of(LINE);
        Self { entries: Padded::zeros(rows * stride), stride, rows, columns }
    }

    pub fn from_view<T: Real>(matrix: ArrayView2<T>) -> Self {
        let mut table = Self::zeros(matrix.nrows(), matrix.ncols());
        for (number, row) in matrix.outer_iter().enumerate() {
            table.row_mut(number).iter_mut().zip(row).for_each(|(to, &from)| *to = from.into());
        }
        table
    }

    pub fn to_array<T: Real>(&self) -> Array2<T> {
        Array2::from_shape_fn((self.rows, self.columns), |(i, j)| T::narrow(self.row(i)[j]))
    }

    pub fn add_row(&mut self) {
        self.rows += 1;
        self.entries.0.resize(self.rows * self.stride / LINE, Line::zeroed());
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[f64] {
        &self.entries[row * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.entries[row * self.stride..][..self.stride]
    }

    /// Every entry, padding included.
    pub fn entries(&self) -> &[f64] {
        &self.entries
    }

    pub fn entries_mut(&mut self) -> &mut [f64] {
        &mut self.entries
    }

    /// Sets `out` to `start`, or zero, plus a multiple of a row for each of `terms`. It may be
    /// whole lines shorter than the rows.
    #[inline(always)]
    pub fn combine<S: Simd>(
        &self,
        simd: S,
        start: Option<&[f64]>,
        terms: impl Iterator<Item = (usize, f64)> + Clone,
        out: &mut [f64],
    ) {
        let (out, mut done) = (S::as_mut_simd_f64s(out).0, 0);
        self.combine_blocks::<S, 8>(simd, start, terms.clone(), out, &mut done);
        self.combine_blocks::<S, 4>(simd, start, terms.clone(), out, &mut done);
        self.combine_blocks::<S, 2>(simd, start, terms.clone(), out, &mut done);
        self.combine_blocks::<S, 1>(simd, start, terms, out, &mut done);
    }

    /// Carries on from vector `done`, with `N` sums in registers, while that many are left.
    #[inline(always)]
    fn combine_blocks<S: Simd, const N: usize>(
        &self,
        simd: S,
        start: Option<&[f64]>,
        terms: impl Iterator<Item = (usize, f64)> + Clone,
        out: &mut [S::f64s],
        done: &mut usize,
    ) {
        let entries = S::as_simd_f64s(&self.entries).0;
        let stride = self.stride * size_of::<f64>() / size_of::<S::f64s>();
        while *done + N <= out.len() {
            let mut sums = [simd.splat_f64s(0.0); N];
            if let Some(start) = start {
                sums.copy_from_slice(&S::as_simd_f64s(start).0[*done..][..N]);
            }
            for (row, factor) in terms.clone() {
                let (factor, first) = (simd.splat_f64s(factor), row * stride + *done);
                for (sum, &entry) in sums.iter_mut().zip(&entries[first..first + N]) {
                    *sum = simd.mul_add_e_f64s(factor, entry, *sum);
                }
            }
            out[*done..][..N].copy_from_slice(&sums);
            *done += N;
        }
    }
}

/// The dot product over the shorter of two padded slices.
#[inline(always)]
pub(super) fn dot<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let mut sum = simd.splat_f64s(0.0);
    for (&a, &b) in S::as_simd_f64s(a).0.iter().zip(S::as_simd_f64s(b).0) {
        sum = simd.mul_add_e_f64s(a, b, sum);
    }
    simd.reduce_sum_f64s(sum)
}

/// Adds `factor` times `other` to `sum`, over the shorter of the two padded slices.
#[inline(always)]
pub(super) fn add_multiple<S: Simd>(simd: S, sum: &mut [f64], factor: f64, other: &[f64]) {
    let factor = simd.splat_f64s(factor);
    for (sum, &other) in S::as_mut_simd_f64s(sum).0.iter_mut().zip(S::as_simd_f64s(other).0) {
        *sum = simd.mul_add_e_f64s(factor, other, *sum);
    }
}

/// Runs `$body` with `$simd` bound to the widest SIMD of this machine. The arguments are what the
/// body needs, with their types; it is compiled once for each instruction set.
macro_rules! dispatch {
    (|$simd:ident, $($name:ident: $kind:ty),*| -> $output:ty $body:block) => {{
        struct Job<'a> { $($name: $kind),* }
        impl<'a> pulp::WithSimd for Job<'a> {
            type Output = $output;
            #[inline(always)]
            fn with_simd<S: pulp::Simd>(self, $simd: S) -> $output {
                let Self { $($name),* } = self;
                $body
            }
        }
        pulp::Arch::new().dispatch(Job { $($name),* })
    }};
}
pub(super) use dispatch;
