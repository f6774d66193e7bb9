//! The iteration that brings pairwise matchings into agreement.

use ndarray::Array2;
use rayon::prelude::*;
use shapeprint_base::with_simd;

use super::{CORE, GroupMatching, GroupOptions};
use crate::{Cycle, Error, cycle::circular_distance, least};

/// A round that lowers the pairs' energies by less than this share is the last.
const LEAST_GAIN: f64 = 1e-3;

impl GroupMatching {
    /// How far apart a sample lands when it goes to another shape directly and through a third, as
    /// a share of the perimeter: the mean over all samples and triples. It is 0 without a triple.
    /// In a group of more than 20, the third shapes are 20 at even steps.
    pub fn inconsistency(&self) -> f64 {
        let (count, taken) = (self.contours.len(), self.contours.len().min(CORE));
        let thirds: Vec<_> = (0..taken).map(|k| k * count / taken).collect();
        let of_pair = |pair: [usize; 2]| {
            let gaps = (0..self.samples(pair[0])).flat_map(|sample| {
                let share = sample as f64 / self.samples(pair[0]) as f64;
                let direct = self.function(pair).at(share);
                self.detours(pair, &thirds, share)
                    .map(move |detour| circular_distance(direct, detour))
            });
            gaps.sum::<f64>() / self.samples(pair[0]) as f64
        };
        let sums: Vec<_> =
            self.pairs().into_par_iter().map(|[a, b]| of_pair([a, b]) + of_pair([b, a])).collect();
        let triples = taken * (count - 1) * count.saturating_sub(2);
        if triples == 0 { 0.0 } else { sums.iter().sum::<f64>() / triples as f64 }
    }

    /// Solves `pairs` again and again, and returns the number of rounds.
    pub(super) fn reconcile(
        &mut self,
        pairs: &[[usize; 2]],
        options: &GroupOptions,
    ) -> Result<usize, Error> {
        // Pairs with no shape in common share no triple, so they can be solved side by side.
        let count = self.contours.len();
        let mut batches = vec![Vec::new(); count];
        pairs.iter().for_each(|&[a, b]| batches[(a + b) % count].push([a, b]));
        for round in 1..=options.rounds {
            let (mut total, mut gain) = (0.0, 0.0);
            for batch in &batches {
                let solve = |&pair: &[usize; 2]| {
                    let costs = self.costs_with_detours(pair, options.consistency);
                    let cycle = Cycle::cheapest(costs.view())?;
                    let energies = [self.between(pair), &cycle].map(|c| c.energy(costs.view()));
                    Ok((cycle, energies))
                };
                let solved = batch.par_iter().map(solve).collect::<Result<Vec<_>, Error>>()?;
                for (&pair, (cycle, [before, after])) in batch.iter().zip(solved) {
                    (total, gain) = (total + before, gain + before - after);
                    self.set(pair, cycle);
                }
            }
            if gain <= LEAST_GAIN * total {
                return Ok(round);
            }
        }
        Ok(options.rounds)
    }

    /// Where a share of the source lands on the target through each third shape.
    fn detours(
        &self,
        [source, target]: [usize; 2],
        thirds: &[usize],
        share: f64,
    ) -> impl Iterator<Item = f64> {
        let thirds = thirds.iter().filter(move |&&k| k != source && k != target);
        thirds.map(move |&k| self.function([k, target]).at(self.function([source, k]).at(share)))
    }

    /// Both directions count alike, so that neither shape of a pair is favoured.
    pub(super) fn costs_with_detours(&self, [a, b]: [usize; 2], weight: f64) -> Array2<f32> {
        let thirds = self.core.iter().filter(|&&k| k != a && k != b).count();
        let weight = (weight / (2 * thirds) as f64) as f32;
        let mut costs = self.costs([a, b]);
        costs.scaled_add(weight, &self.distances_to_detours([a, b]));
        costs.scaled_add(weight, &self.distances_to_detours([b, a]).t());
        costs
    }

    fn distances_to_detours(&self, pair: [usize; 2]) -> Array2<f32> {
        let [rows, columns] = pair.map(|shape| self.samples(shape));
        let targets: Vec<_> = (0..columns).map(|k| k as f32 / columns as f32).collect();
        let mut sums = vec![0.0; rows * columns];
        with_simd(
            #[inline(always)]
            || {
                for (sample, row) in sums.chunks_mut(columns).enumerate() {
                    for detour in self.detours(pair, &self.core, sample as f64 / rows as f64) {
                        for (sum, target) in row.iter_mut().zip(&targets) {
                            let gap = (target - detour as f32).abs();
                            *sum += least(gap, 1.0 - gap);
                        }
                    }
                }
            },
        );
        Array2::from_shape_vec((rows, columns), sums).expect("the size was chosen so")
    }
}
