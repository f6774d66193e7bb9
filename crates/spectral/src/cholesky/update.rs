//! The dense kernels of the factorisation.
//!
//! A supernode is summed in panels of eight columns, stored by rows. So a descendant, whose rows lie
//! scattered among the supernode's, updates each of them with whole registers.

use pulp::Simd;

use crate::block::{Lanes, Row, WIDTH};

/// Columns of a source that are applied in one pass, and stay in the second-level cache.
pub(super) const DEPTH: usize = 4 * WIDTH;

/// Neighbouring columns of a supernode that is being summed.
pub(super) struct Panels<'a> {
    /// `height` rows for each panel. Those above the diagonal mean nothing.
    pub entries: &'a mut [Row],
    /// Their numbers in the matrix. There is at least one.
    pub columns: &'a [u32],
    pub height: usize,
    /// For each of the supernode's rows in the matrix, its place in a panel.
    pub places: &'a [u32],
}

impl Panels<'_> {
    pub fn split_off_first(&mut self) -> Self {
        let width = self.columns.len().min(WIDTH);
        let entries = self.entries.split_off_mut(..self.height).expect("a panel is left");
        let columns = self.columns.split_off(..width).expect("as above");
        Self { entries, columns, ..*self }
    }
}

/// Finished columns of one supernode.
pub(super) struct Source<'a> {
    /// `width` columns of `height` entries.
    pub values: &'a [f64],
    pub width: usize,
    pub height: usize,
    /// The place of the first column's pivot.
    pub diagonal: usize,
    /// The matrix rows of each column's last entries, all below the pivots.
    pub rows: &'a [u32],
}

impl<'a> Source<'a> {
    /// Columns from the `first` on, of the supernode that has these `rows`.
    pub fn within(values: &'a [f64], rows: &'a [u32], first: usize) -> Self {
        let (width, height) = (values.len() / rows.len(), rows.len());
        Self { values, width, height, diagonal: first, rows: &rows[first + width..] }
    }
}

/// Subtracts the source's share of `L D Lᵀ`.
#[inline(always)]
pub(super) fn subtract<S: Simd, const N: usize>(
    lanes: Lanes<S, N>,
    panels: &mut Panels,
    source: &Source,
) {
    let &Source { values, width, height, diagonal, rows } = source;
    let first = panels.columns[0];
    let end = first + panels.columns.len() as u32;
    let start = if rows[0] < first { rows.partition_point(|&row| row < first) } else { 0 };
    let above = height - rows.len();
    let mut factors = [Row::ZERO; DEPTH];
    for done in (0..width).step_by(DEPTH) {
        let (values, factors) = (&values[done * height..], &mut factors[..DEPTH.min(width - done)]);
        let mut at = start;
        while let Some(&row) = rows.get(at).filter(|&&row| row < end) {
            let panel = (row - first) as usize / WIDTH;
            let limit = end.min(first + ((panel + 1) * WIDTH) as u32);
            let hits = &rows[at..][..rows[at..].iter().take_while(|&&row| row < limit).count()];
            for (k, factors) in factors.iter_mut().enumerate() {
                let column = &values[k * height..];
                let pivot = column[diagonal + done + k];
                *factors = Row::ZERO;
                for (&row, entry) in hits.iter().zip(&column[above + at..]) {
                    factors.0[(row - first) as usize % WIDTH] = pivot * entry;
                }
            }
            let target = &mut panels.entries[panel * panels.height..][..panels.height];
            let mut product = Product { values, height, factors, places: panels.places, target };
            let (mut top, mut rest) = (above + at, &rows[at..]);
            // Eight registers of sums hide the latency of multiply-add.
            if N == 1 {
                product.subtract::<S, N, 8>(lanes, &mut top, &mut rest);
            }
            if N <= 2 {
                product.subtract::<S, N, 4>(lanes, &mut top, &mut rest);
            }
            product.subtract::<S, N, 2>(lanes, &mut top, &mut rest);
            product.subtract::<S, N, 1>(lanes, &mut top, &mut rest);
            at += hits.len();
        }
    }
}

/// Columns of a source, each with the multiples of it that one panel's columns lose.
struct Product<'a> {
    values: &'a [f64],
    height: usize,
    factors: &'a [Row],
    places: &'a [u32],
    target: &'a mut [Row],
}

impl Product<'_> {
    /// Takes whole tiles off `rows`, whose entries start at `top` in each column.
    #[inline(always)]
    fn subtract<S: Simd, const N: usize, const TILE: usize>(
        &mut self,
        lanes: Lanes<S, N>,
        top: &mut usize,
        rows: &mut &[u32],
    ) {
        while let Some((tile, rest)) = rows.split_first_chunk::<TILE>() {
            let mut sums = [lanes.zero(); TILE];
            for (k, factors) in self.factors.iter().enumerate() {
                let entries = &self.values[*top + k * self.height..][..TILE];
                let factors = lanes.load(factors);
                for r in 0..TILE {
                    sums[r] = lanes.add_scaled(sums[r], entries[r], factors);
                }
            }
            for r in 0..TILE {
                let row = &mut self.target[self.places[tile[r] as usize] as usize];
                *row = lanes.store(lanes.sub_scaled(lanes.load(row), 1.0, sums[r]));
            }
            (*top, *rows) = (*top + TILE, rest);
        }
    }
}

/// Eliminates within a panel that has had all other updates, and writes its columns to the start of
/// `values`. `diagonal` is the place of its first pivot.
#[inline(always)]
pub(super) fn finish_panel<S: Simd, const N: usize>(
    _: Lanes<S, N>,
    panel: &Panels,
    diagonal: usize,
    values: &mut [f64],
) {
    let height = panel.height;
    for c in 0..panel.columns.len().min(WIDTH) {
        let (earlier, column) = values.split_at_mut(c * height);
        let (top, column) = (diagonal + c, &mut column[diagonal + c..height]);
        for (entry, row) in column.iter_mut().zip(&panel.entries[top..]) {
            *entry = row.0[c];
        }
        for k in 0..c {
            let other = &earlier[k * height..][..height];
            let factor = other[diagonal + k] * other[top];
            for (entry, other) in column.iter_mut().zip(&other[top..]) {
                *entry -= factor * other;
            }
        }
        let reciprocal = column[0].recip();
        for entry in &mut column[1..] {
            *entry *= reciprocal;
        }
    }
}
