//! Lloyd's iteration ("Least squares quantization in PCM", 1982) from a k-means++ start.
//!
//! It departs from Lloyd in one way: a word that keeps moving in one direction overshoots the mean
//! of its rows. Any step under twice the plain one still lowers the inertia, and the long step
//! about halves the number of rounds. The last round is a plain one.

use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;
use shapeprint_base::with_simd;

use crate::{
    Error, Real, Vocabulary,
    error::{check_not_negative, check_positive},
    real::checked_magnitude,
    seeding,
    tiles::{TILE, Tiles, scratch},
};

/// The long step, as a multiple of the way to the mean.
const OVERSHOOT: f64 = 1.9;

/// Settings of [`kmeans`].
#[derive(Debug, Clone, PartialEq)]
pub struct KMeansOptions {
    /// The number of words, at least 1.
    pub words: usize,
    /// The most times that the words are moved. Default 100.
    pub max_rounds: usize,
    /// Stop when a round lowers the inertia by no more than this share of it. Default 1e-4.
    pub tolerance: f64,
    /// Seeds the choice of the first words. Default 0.
    pub seed: u64,
}

impl KMeansOptions {
    /// The defaults, for a vocabulary of `words` words.
    pub fn new(words: usize) -> Self {
        Self { words, max_rounds: 100, tolerance: 1e-4, seed: 0 }
    }
}

/// What [`kmeans`] found.
#[derive(Debug, Clone, PartialEq)]
pub struct Clustering<T> {
    /// The cluster centres.
    pub vocabulary: Vocabulary<T>,
    /// The nearest word to each row.
    pub labels: Vec<u32>,
    /// The sum of the squared distances from the rows to their nearest words.
    pub inertia: f64,
    /// How many times the words were moved.
    pub rounds: usize,
    /// Whether the tolerance was met within the allowed rounds.
    pub converged: bool,
}

/// Clusters `rows` (one point each) around `options.words` centres.
///
/// A round takes time proportional to rows × columns × words. Memory is about one copy of `rows`,
/// or two unless they are contiguous in row-major order.
///
/// # Errors
/// If an entry is not finite, or there are fewer distinct rows than words.
pub fn kmeans<T: Real>(
    rows: ArrayView2<T>,
    options: &KMeansOptions,
) -> Result<Clustering<T>, Error> {
    check_positive("the number of words", options.words as f64)?;
    check_not_negative([options.tolerance], |_| "the tolerance".into())?;
    let tiles = Tiles::new(rows, checked_magnitude(rows)?);
    if options.words > tiles.rows {
        return Err(Error::TooFewRows { words: options.words, distinct: count_distinct(rows) });
    }
    let mut words = seeding::seed(rows, &tiles, options.words, options.seed)?;
    let rows = rows.as_standard_layout();
    let rows = rows.as_slice().expect("standard layout is contiguous");
    let mut labels = vec![0; tiles.rows];
    let mut tally = Tally::of(&tiles, rows, &words, &mut labels);
    let mut last_steps = vec![0.0; words.len()];
    let (mut rounds, mut stalled, mut converged) = (0, false, false);
    while rounds < options.max_rounds && !converged {
        rounds += 1;
        let plain = stalled || rounds == options.max_rounds;
        tally.move_words(&tiles, &mut words, &mut last_steps, if plain { 1.0 } else { OVERSHOOT });
        let before = tally.inertia;
        tally = Tally::of(&tiles, rows, &words, &mut labels);
        stalled = before - tally.inertia <= options.tolerance * before;
        converged = stalled && plain;
    }
    let words = Array2::from_shape_fn((options.words, tiles.columns), |(word, column)| {
        T::narrow(words[word * tiles.columns + column].into() / tiles.scale)
    });
    let inertia = tally.inertia / tiles.scale.powi(2);
    Ok(Clustering { vocabulary: Vocabulary::new(words)?, labels, inertia, rounds, converged })
}

fn count_distinct<T: Real>(rows: ArrayView2<T>) -> usize {
    // Adding zero turns -0 into 0.
    let bits = rows.outer_iter().map(|row| row.mapv(|entry| (entry.into() + 0.0).to_bits()));
    bits.collect::<std::collections::HashSet<_>>().len()
}

/// What one pass over some rows learns about the clusters.
struct Tally {
    /// The sum of each cluster's rows, unscaled.
    sums: Vec<f64>,
    sizes: Vec<usize>,
    inertia: f64,
    /// The largest squared distance from a row to its word, and that row.
    farthest: (f64, usize),
}

impl Tally {
    /// Labels every row. Batches have a fixed size, so sums do not depend on the thread count.
    fn of<T: Real>(tiles: &Tiles<T>, rows: &[T], words: &[T], labels: &mut [u32]) -> Self {
        let batch = TILE * (words.len() / tiles.columns).max(64);
        let tallies: Vec<Self> = (labels.par_chunks_mut(batch).enumerate())
            .map(|(number, labels)| {
                with_simd(
                    #[inline(always)]
                    || Self::of_batch(tiles, rows, words, number * batch, labels),
                )
            })
            .collect();
        tallies.into_iter().reduce(Self::merge).expect("there are rows")
    }

    #[inline(always)]
    fn of_batch<T: Real>(
        tiles: &Tiles<T>,
        rows: &[T],
        words: &[T],
        first_row: usize,
        labels: &mut [u32],
    ) -> Self {
        let columns = tiles.columns;
        let mut squares = scratch(words.len() / columns);
        let (mut sums, mut sizes) = (vec![0.0; words.len()], vec![0; squares.len()]);
        let (mut inertia, mut farthest) = (0.0, (0.0, first_row));
        for (tile, labels) in (first_row / TILE..).zip(labels.chunks_mut(TILE)) {
            let (nearest, least) = tiles.nearest(tile, words, &mut squares);
            labels.copy_from_slice(&nearest[..labels.len()]);
            for ((row, &word), square) in (tile * TILE..).zip(&*labels).zip(least) {
                let sum = &mut sums[word as usize * columns..][..columns];
                for (sum, &entry) in sum.iter_mut().zip(&rows[row * columns..][..columns]) {
                    *sum += entry.into();
                }
                sizes[word as usize] += 1;
                inertia += square.into();
                if square.into() > farthest.0 {
                    farthest = (square.into(), row);
                }
            }
        }
        Self { sums, sizes, inertia, farthest }
    }

    fn merge(mut self, other: Self) -> Self {
        self.sums.iter_mut().zip(other.sums).for_each(|(sum, more)| *sum += more);
        self.sizes.iter_mut().zip(other.sizes).for_each(|(size, more)| *size += more);
        self.inertia += other.inertia;
        if other.farthest.0 > self.farthest.0 {
            self.farthest = other.farthest;
        }
        self
    }

    /// Moves each word to the mean of its rows, and one word that has none to the worst-served row.
    /// A word that goes on in the direction of its last step goes `overshoot` times as far.
    fn move_words<T: Real>(
        &self,
        tiles: &Tiles<T>,
        words: &mut [T],
        last_steps: &mut [f64],
        overshoot: f64,
    ) {
        let mut spare_row = Some(self.farthest.1);
        let clusters = self.sums.chunks(tiles.columns).zip(&self.sizes);
        let words = words.chunks_mut(tiles.columns).zip(last_steps.chunks_mut(tiles.columns));
        for ((word, steps), (sums, &size)) in words.zip(clusters) {
            if size > 0 {
                let means = sums.iter().map(|sum| sum / size as f64 * tiles.scale);
                let mut agreement = 0.0;
                for ((step, &entry), mean) in steps.iter_mut().zip(&*word).zip(means.clone()) {
                    agreement += *step * (mean - entry.into());
                    *step = mean - entry.into();
                }
                let beyond = if agreement > 0.0 { overshoot - 1.0 } else { 0.0 };
                for ((entry, step), mean) in word.iter_mut().zip(steps).zip(means) {
                    *entry = T::narrow(mean + beyond * *step);
                }
            } else if let Some(row) = spare_row.take() {
                word.iter_mut().zip(tiles.row(row)).for_each(|(entry, value)| *entry = value);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_without_rows_moves_to_the_worst_served_row() {
        let rows = [0.0, 1.0, 8.0];
        let tiles = Tiles::new(ArrayView2::from_shape((3, 1), &rows).unwrap(), 100.0);
        let mut words = [0.0, 100.0 * tiles.scale];
        Tally::of(&tiles, &rows, &words, &mut [0; 3]).move_words(
            &tiles,
            &mut words,
            &mut [0.0; 2],
            1.0,
        );
        assert_eq!(words.map(|word| word / tiles.scale), [3.0, 8.0]);
    }
}
