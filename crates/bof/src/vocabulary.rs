use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;
use shapeprint_base::with_simd;

use crate::{
    Error, Real,
    error::{check_count, check_positive},
    real::checked_magnitude,
    tiles::{Column, TILE, Tiles, scratch},
};

/// Words: points that stand for the rows near them.
#[derive(Debug, Clone, PartialEq)]
pub struct Vocabulary<T> {
    words: Array2<T>,
    magnitude: f64,
}

impl<T: Real> Vocabulary<T> {
    /// A vocabulary of one word for each row of `words`, which must be finite.
    pub fn new(words: Array2<T>) -> Result<Self, Error> {
        Ok(Self { magnitude: checked_magnitude(words.view())?, words })
    }

    /// One row for each word.
    pub fn words(&self) -> ArrayView2<'_, T> {
        self.words.view()
    }

    /// Hard quantisation: the word nearest to each row by Euclidean distance; the first, on a tie.
    pub fn nearest(&self, rows: ArrayView2<T>) -> Result<Vec<u32>, Error> {
        let (tiles, words) = self.lay_out(rows)?;
        let mut labels = vec![0; tiles.rows];
        labels.par_chunks_mut(TILE).enumerate().with_min_len(64).for_each_init(
            || scratch(self.words.nrows()),
            |squares, (tile, labels)| {
                labels.copy_from_slice(&tiles.nearest(tile, &words, squares).0[..labels.len()]);
            },
        );
        Ok(labels)
    }

    /// Soft quantisation: a rows × words table whose rows sum to 1, in which a word's share is
    /// proportional to exp(−distance² / 2σ²).
    ///
    /// From Bronstein, Bronstein, Guibas and Ovsjanikov, "Shape Google: Geometric words and
    /// expressions for invariant shape retrieval", 2011.
    pub fn soft_codes(&self, rows: ArrayView2<T>, sigma: f64) -> Result<Array2<T>, Error> {
        let coder = SoftCoder::new(self, rows, sigma)?;
        let count = self.words.nrows();
        let mut codes = vec![T::zeroed(); rows.nrows() * count];
        codes.par_chunks_mut(TILE * count).enumerate().with_min_len(16).for_each_init(
            || (scratch(count), scratch(count)),
            |(squares, shares), (tile, codes)| {
                coder.shares(tile, squares, shares);
                for (lane, code) in codes.chunks_mut(count).enumerate() {
                    for (entry, share) in code.iter_mut().zip(&*shares) {
                        *entry = T::narrow(share[lane]);
                    }
                }
            },
        );
        Ok(Array2::from_shape_vec((rows.nrows(), count), codes).expect("one code for each row"))
    }

    /// Checks `rows`, and returns them and the words in the kernel's layout and units.
    fn lay_out(&self, rows: ArrayView2<T>) -> Result<(Tiles<T>, Vec<T>), Error> {
        check_count("columns", self.words.ncols(), rows.ncols())?;
        let tiles = Tiles::new(rows, checked_magnitude(rows)?.max(self.magnitude));
        let words = tiles.scaled(self.words());
        Ok((tiles, words))
    }
}

/// Soft quantisation, one tile at a time.
pub(crate) struct SoftCoder<T> {
    tiles: Tiles<T>,
    words: Vec<T>,
    /// 1 / 2σ² in the tiles' units.
    sharpness: f64,
}

impl<T: Real> SoftCoder<T> {
    pub fn new(vocabulary: &Vocabulary<T>, rows: ArrayView2<T>, sigma: f64) -> Result<Self, Error> {
        check_positive("sigma", sigma)?;
        let (tiles, words) = vocabulary.lay_out(rows)?;
        let sharpness = (0.5 / (sigma * tiles.scale).powi(2)).min(f64::MAX);
        Ok(Self { tiles, words, sharpness })
    }

    /// Sets `shares[w][lane]` to word `w`'s share of a row of the tile.
    pub fn shares(&self, tile: usize, squares: &mut [Column<T>], shares: &mut [Column<f64>]) {
        // Measured from the nearest word, the largest term is 1 however far away the row is.
        let (_, least) = self.tiles.nearest(tile, &self.words, squares);
        with_simd(
            #[inline(always)]
            || {
                let (mut totals, sharpness) = ([0.0; TILE], self.sharpness);
                for (share, square) in shares.iter_mut().zip(&*squares) {
                    for lane in 0..TILE {
                        share[lane] = decay((square[lane].into() - least[lane].into()) * sharpness);
                        totals[lane] += share[lane];
                    }
                }
                let factors = totals.map(f64::recip);
                for share in shares {
                    for lane in 0..TILE {
                        share[lane] *= factors[lane];
                    }
                }
            },
        );
    }
}

/// exp(−x) for x ≥ 0, to a relative error of 1e-12, in a form that vectorises. It is 0 where it
/// could not change a sum that holds a 1.
#[inline(always)]
fn decay(x: f64) -> f64 {
    // Adding this leaves the nearest integer in the lowest bits.
    const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;
    let rounded = ROUNDER - x * std::f64::consts::LOG2_E;
    let rest = -x - (rounded - ROUNDER) * std::f64::consts::LN_2;
    let (mut series, mut coefficient) = (0.0, 1.0 / 3_628_800.0);
    for power in (0..=10).rev() {
        series = series * rest + coefficient;
        coefficient *= f64::from(power);
    }
    let power_of_two = f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52);
    if x < 37.0 { series * power_of_two } else { 0.0 }
}

#[cfg(test)]
mod tests {
    #[test]
    fn decay_is_the_exponential() {
        for x in (0..3700).map(|step| f64::from(step) / 100.0) {
            assert!((super::decay(x) / (-x).exp() - 1.0).abs() < 1e-12, "{x}");
        }
        assert_eq!([1e300, f64::INFINITY].map(super::decay), [0.0; 2]);
    }
}
