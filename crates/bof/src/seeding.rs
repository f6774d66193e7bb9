//! Greedy k-means++ (Arthur and Vassilvitskii, "k-means++: The Advantages of Careful Seeding",
//! 2007): draw a few rows with odds proportional to their squared distance from the words so far,
//! and keep the one that lowers the inertia most.
//!
//! A large table is seeded from a weighted sample, after Bachem, Lucic and Krause, "Scalable
//! k-Means Clustering via Lightweight Coresets", 2018.

use ndarray::{ArrayView2, Axis};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;
use shapeprint_base::with_simd;

use crate::{
    Error, Real,
    tiles::{Column, TILE, Tiles},
};

/// Candidates for each word.
const TRIALS: usize = 8;
/// Tiles in one parallel task.
const BATCH: usize = 64;
/// Rows in the sample, for each word.
const SAMPLE_PER_WORD: usize = 128;

/// The first words, scaled like `tiles` (which holds `rows`), in row-major order.
pub(crate) fn seed<T: Real>(
    rows: ArrayView2<T>,
    tiles: &Tiles<T>,
    count: usize,
    seed: u64,
) -> Result<Vec<T>, Error> {
    let mut random = Pcg64::seed_from_u64(seed);
    let size = SAMPLE_PER_WORD * count.max(16);
    if tiles.rows > 2 * size {
        let (members, weights) = importance_sample(tiles, size, &mut random);
        let sample = Tiles::with_scale(rows.select(Axis(0), &members).view(), tiles.scale);
        // Only the whole table can tell that there are too few distinct rows.
        if let Ok(words) = greedy(&sample, &weights, count, &mut random) {
            return Ok(words);
        }
    }
    greedy(tiles, &vec![1.0; tiles.rows], count, &mut random)
}

/// About `size` rows, and weights with which they stand for all. Half are chosen evenly and half by
/// squared distance from one random row, so that a few remote rows are not missed.
fn importance_sample<T: Real>(
    tiles: &Tiles<T>,
    size: usize,
    random: &mut Pcg64,
) -> (Vec<usize>, Vec<f64>) {
    let centre: Vec<T> = tiles.row(random.random_range(0..tiles.rows)).collect();
    let mut squares = vec![[T::zeroed(); TILE]; tiles.count()];
    squares.par_chunks_mut(1).enumerate().with_min_len(BATCH).for_each(|(tile, square)| {
        tiles.distances(tile, &centre, square);
    });
    let squares = squares.as_flattened()[..tiles.rows].iter().map(|&square| square.into());
    let total = squares.clone().sum::<f64>().max(f64::MIN_POSITIVE);
    let chances = squares.map(|square: f64| {
        (0.5 * size as f64 * (square / total + 1.0 / tiles.rows as f64)).min(1.0)
    });
    (chances.enumerate())
        .filter(|&(_, chance)| random.random::<f64>() < chance)
        .map(|(row, chance)| (row, chance.recip()))
        .unzip()
}

fn greedy<T: Real>(
    tiles: &Tiles<T>,
    weights: &[f64],
    count: usize,
    random: &mut Pcg64,
) -> Result<Vec<T>, Error> {
    // The padding weighs nothing, so it is never drawn.
    let mut padded = vec![[T::zeroed(); TILE]; tiles.count()];
    padded.as_flattened_mut().iter_mut().zip(weights).for_each(|(to, &from)| *to = T::narrow(from));
    // A gap is a row's weight times its squared distance to the nearest word. The first draw goes
    // by weight alone.
    let mut drawn = draw(&padded, random);
    let mut gaps = vec![[T::narrow(f64::INFINITY); TILE]; tiles.count()];
    let mut trial_gaps = vec![[[T::zeroed(); TILE]; TRIALS]; tiles.count()];
    let mut words = Vec::new();
    for distinct in 0..count {
        let rows = drawn.ok_or(Error::TooFewRows { words: count, distinct })?;
        let candidates: Vec<T> = rows.iter().flat_map(|&row| tiles.row(row)).collect();
        let best = best_trial(tiles, &padded, &candidates, &gaps, &mut trial_gaps);
        words.extend(tiles.row(rows[best]));
        gaps.iter_mut().zip(&trial_gaps).for_each(|(gap, trials)| *gap = trials[best]);
        drawn = draw(&gaps, random);
    }
    Ok(words)
}

/// The candidate that leaves the least inertia. `trial_gaps` gets the gaps that each would leave.
fn best_trial<T: Real>(
    tiles: &Tiles<T>,
    weights: &[Column<T>],
    candidates: &[T],
    gaps: &[Column<T>],
    trial_gaps: &mut [[Column<T>; TRIALS]],
) -> usize {
    let batches = trial_gaps.par_chunks_mut(BATCH).enumerate().map(|(batch, trial_gaps)| {
        with_simd(
            #[inline(always)]
            || {
                let mut inertias = [[0.0; TILE]; TRIALS];
                for (tile, trials) in (batch * BATCH..).zip(trial_gaps) {
                    tiles.distances(tile, candidates, trials);
                    let (gap, weight) = (gaps[tile], weights[tile]);
                    for (trial, inertia) in trials.iter_mut().zip(&mut inertias) {
                        for lane in 0..TILE {
                            let new = trial[lane] * weight[lane];
                            let least = if gap[lane] < new { gap[lane] } else { new };
                            trial[lane] = least;
                            inertia[lane] += least.into();
                        }
                    }
                }
                inertias.map(|inertia: Column<f64>| sum(&inertia))
            },
        )
    });
    let batches: Vec<[f64; TRIALS]> = batches.collect();
    let inertia = |trial: usize| batches.iter().map(|batch| batch[trial]).sum::<f64>();
    (0..TRIALS).min_by(|&a, &b| inertia(a).total_cmp(&inertia(b))).unwrap_or(0)
}

/// Rows drawn in proportion to their odds; none if all odds are zero.
fn draw<T: Real>(odds: &[Column<T>], random: &mut Pcg64) -> Option<[usize; TRIALS]> {
    // A target in (0, total] never lands on a row whose odds are zero.
    let mut pick = |running: &[f64]| {
        let target = (1.0 - random.random::<f64>()) * running[running.len() - 1];
        running.partition_point(|&total| total < target)
    };
    let by_tile = running_totals(odds.iter().map(sum));
    (by_tile.last()? > &0.0).then(|| {
        [(); TRIALS].map(|()| {
            let tile = pick(&by_tile);
            tile * TILE + pick(&running_totals(odds[tile].map(Into::into)))
        })
    })
}

fn running_totals(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut total = 0.0;
    let add = |value| {
        total += value;
        total
    };
    values.into_iter().map(add).collect()
}

/// Adds in eight independent chains, which vectorise.
#[inline(always)]
fn sum<T: Real>(column: &Column<T>) -> f64 {
    let mut chains = [0.0; 8];
    for part in column.as_chunks::<8>().0 {
        for (chain, &entry) in chains.iter_mut().zip(part) {
            *chain += entry.into();
        }
    }
    chains.iter().sum()
}
