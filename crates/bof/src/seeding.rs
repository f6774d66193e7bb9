//! Greedy k-means++ (Arthur and Vassilvitskii, "k-means++: The Advantages of Careful Seeding",
//! 2007): draw a few rows with odds proportional to their squared distance from the words so far,
//! and keep the one that lowers the inertia most.

use pulp::Arch;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;

use crate::{
    Error, Real,
    tiles::{Column, TILE, Tiles},
};

/// Candidates for each word.
const TRIALS: usize = 8;
/// Tiles in one parallel task.
const BATCH: usize = 64;

/// The first words, scaled like `tiles`, in row-major order.
pub(crate) fn seed<T: Real>(tiles: &Tiles<T>, count: usize, seed: u64) -> Result<Vec<T>, Error> {
    let mut random = Pcg64::seed_from_u64(seed);
    // Squared distances to the nearest word; zero in the padding, which is then never drawn.
    let mut gaps = vec![[T::narrow(f64::INFINITY); TILE]; tiles.count()];
    gaps.as_flattened_mut()[tiles.rows..].fill(T::zeroed());
    let mut trial_gaps = vec![[[T::zeroed(); TILE]; TRIALS]; tiles.count()];
    let mut words = Vec::new();
    let mut drawn = [random.random_range(0..tiles.rows); TRIALS];
    for chosen in 1..=count {
        let candidates: Vec<T> = drawn.iter().flat_map(|&row| tiles.row(row)).collect();
        let best = best_trial(tiles, &candidates, &gaps, &mut trial_gaps);
        words.extend(tiles.row(drawn[best]));
        if chosen == count {
            break;
        }
        let mut total = 0.0;
        let running: Vec<f64> = (gaps.iter_mut().zip(&trial_gaps))
            .map(|(gap, trials)| {
                *gap = trials[best];
                total += sum(gap);
                total
            })
            .collect();
        if total == 0.0 {
            return Err(Error::TooFewRows { words: count, distinct: chosen });
        }
        drawn = drawn.map(|_| draw(&gaps, &running, &mut random));
    }
    Ok(words)
}

/// The candidate that leaves the least inertia. `trial_gaps` gets the gaps that each would leave.
fn best_trial<T: Real>(
    tiles: &Tiles<T>,
    candidates: &[T],
    gaps: &[Column<T>],
    trial_gaps: &mut [[Column<T>; TRIALS]],
) -> usize {
    let batches = trial_gaps.par_chunks_mut(BATCH).enumerate().map(|(batch, trial_gaps)| {
        Arch::new().dispatch(
            #[inline(always)]
            || {
                let mut inertias = [[0.0; TILE]; TRIALS];
                for (tile, trials) in (batch * BATCH..).zip(trial_gaps) {
                    tiles.distances(tile, candidates, trials);
                    let gap = gaps[tile];
                    for (trial, inertia) in trials.iter_mut().zip(&mut inertias) {
                        for lane in 0..TILE {
                            let least =
                                if gap[lane] < trial[lane] { gap[lane] } else { trial[lane] };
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

/// A row drawn in proportion to its gap. `running` is the running total of the gaps, tile by tile.
fn draw<T: Real>(gaps: &[Column<T>], running: &[f64], random: &mut Pcg64) -> usize {
    // A target in (0, total] never lands on a row whose gap is zero.
    let mut pick = |running: &[f64]| {
        let target = (1.0 - random.random::<f64>()) * running[running.len() - 1];
        running.partition_point(|&total| total < target)
    };
    let tile = pick(running);
    let mut total = 0.0;
    tile * TILE
        + pick(&gaps[tile].map(|gap| {
            total += gap.into();
            total
        }))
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
