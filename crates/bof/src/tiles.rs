//! The one distance kernel, and the layout that feeds it.
//!
//! Each SIMD lane holds a different row, so rows of any length fill whole vectors. Distances are
//! sums of squared differences: the usual expansion into dot products cancels when tight clusters
//! lie far from the origin.

use ndarray::{ArrayView2, Axis};
use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;
use shapeprint_base::with_simd;

use crate::Real;

/// Rows in a tile.
pub(crate) const TILE: usize = 32;

/// One number for each row of a tile.
pub(crate) type Column<T> = [T; TILE];

/// A table cut into tiles of [`TILE`] rows, each stored column by column.
///
/// Entries are multiplied by a power of two, which is exact, so that their squares neither
/// overflow nor vanish. All distances that come out are in those scaled units.
pub(crate) struct Tiles<T> {
    storage: Vec<T>,
    /// Where the first tile starts in `storage`: on a cache line, so that no load straddles two.
    start: usize,
    pub rows: usize,
    pub columns: usize,
    pub scale: f64,
}

impl<T: Real> Tiles<T> {
    /// `magnitude` bounds the entries of `table` and of any words to be compared with it.
    pub fn new(table: ArrayView2<T>, magnitude: f64) -> Self {
        Self::with_scale(table, (32.0 - magnitude.log2().ceil()).min(500.0).exp2())
    }

    pub fn with_scale(table: ArrayView2<T>, scale: f64) -> Self {
        let (rows, columns) = table.dim();
        let length = rows.next_multiple_of(TILE) * columns;
        let mut storage = vec![T::zeroed(); length + TILE];
        let start = storage.as_ptr().align_offset(64).min(TILE);
        storage.truncate(start + length);
        let tiles = storage[start..].as_chunks_mut::<TILE>().0.par_chunks_mut(columns);
        tiles.enumerate().with_min_len(64).for_each(|(number, tile)| {
            let first = number * TILE;
            let source = table.slice_axis(Axis(0), (first..rows.min(first + TILE)).into());
            for (lane, row) in source.outer_iter().enumerate() {
                for (column, &entry) in tile.iter_mut().zip(row) {
                    column[lane] = T::narrow(entry.into() * scale);
                }
            }
        });
        Self { storage, start, rows, columns, scale }
    }

    pub fn count(&self) -> usize {
        self.rows.div_ceil(TILE)
    }

    #[inline(always)]
    fn tile(&self, number: usize) -> &[Column<T>] {
        &self.storage[self.start..].as_chunks().0[number * self.columns..][..self.columns]
    }

    /// One row, scaled.
    pub fn row(&self, row: usize) -> impl Iterator<Item = T> {
        self.tile(row / TILE).iter().map(move |column| column[row % TILE])
    }

    /// Words in row-major order, scaled like the rows.
    pub fn scaled(&self, words: ArrayView2<T>) -> Vec<T> {
        words.iter().map(|&entry| T::narrow(entry.into() * self.scale)).collect()
    }

    /// Sets `squares[w][lane]` to the squared distance from a row of one tile to scaled word `w`.
    pub fn distances(&self, tile: usize, words: &[T], squares: &mut [Column<T>]) {
        Arch::new().dispatch(Distances { tile: self.tile(tile), words, squares });
    }

    /// For each row of one tile, the nearest of the scaled `words` (the first, on a tie) and the
    /// squared distance to it. `squares` is left as [`Self::distances`] leaves it.
    pub fn nearest(
        &self,
        tile: usize,
        words: &[T],
        squares: &mut [Column<T>],
    ) -> (Column<u32>, Column<T>) {
        self.distances(tile, words, squares);
        with_simd(
            #[inline(always)]
            || {
                let (mut nearest, mut least) = ([0; TILE], squares[0]);
                for (word, square) in (0..).zip(&*squares) {
                    for lane in 0..TILE {
                        let closer = square[lane] < least[lane];
                        nearest[lane] = if closer { word } else { nearest[lane] };
                        least[lane] = if closer { square[lane] } else { least[lane] };
                    }
                }
                (nearest, least)
            },
        )
    }
}

/// Room for the distances from one tile to `words` words.
pub(crate) fn scratch<T: Real>(words: usize) -> Vec<Column<T>> {
    vec![[T::zeroed(); TILE]; words]
}

struct Distances<'a, T> {
    tile: &'a [Column<T>],
    words: &'a [T],
    squares: &'a mut [Column<T>],
}

impl<T: Real> WithSimd for Distances<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { tile, mut words, squares } = self;
        let (groups, rest) = squares.as_chunks_mut::<4>();
        for group in groups {
            words = word_group(simd, tile, words, group);
        }
        for square in rest {
            words = word_group(simd, tile, words, std::array::from_mut(square));
        }
    }
}

/// Distances to the first `N` words, two vectors of rows at a time. Returns the other words.
#[inline(always)]
fn word_group<'a, T: Real, S: Simd, const N: usize>(
    simd: S,
    tile: &[Column<T>],
    words: &'a [T],
    squares: &mut [Column<T>; N],
) -> &'a [T] {
    let columns = tile.len();
    let mut group = [&words[..columns]; N];
    for (number, word) in group.iter_mut().enumerate() {
        *word = &words[number * columns..][..columns];
    }
    let width = size_of::<[T::Vector<S>; 2]>() / size_of::<T>();
    for first in (0..TILE).step_by(width) {
        let mut sums = [[T::zeroed().splat(simd); 2]; N];
        for column in 0..columns {
            let rows: [T::Vector<S>; 2] =
                bytemuck::pod_read_unaligned(bytemuck::cast_slice(&tile[column][first..][..width]));
            for (sum, word) in sums.iter_mut().zip(group) {
                let entry = word[column].splat(simd);
                sum[0] = T::add_squared_difference(simd, [sum[0], rows[0], entry]);
                sum[1] = T::add_squared_difference(simd, [sum[1], rows[1], entry]);
            }
        }
        for (square, sum) in squares.iter_mut().zip(sums) {
            square[first..][..width].copy_from_slice(bytemuck::cast_slice(&sum));
        }
    }
    &words[N * columns..]
}
