//! The iteration that brings pairwise matchings into agreement.

use ndarray::Array2;
use rayon::prelude::*;
use shapeprint_base::with_simd;

use super::GroupMatching;
use crate::{Cycle, Error, cycle::circular_distance, least, polygon::sample_shares};

/// A round that lowers the pairs' energies by less than this share is the last.
const LEAST_GAIN: f64 = 1e-3;

impl GroupMatching {
    /// How far apart a sample lands when it goes to another shape directly and through a third, as
    /// a share of the perimeter: the mean over all samples and triples. It is 0 without a triple.
    /// In a group of more than 20, it covers the pairs that are held, and third shapes of the core.
    pub fn inconsistency(&self) -> f64 {
        let gaps = |pair: [usize; 2]| {
            let (samples, direct) = (self.samples(pair[0]), self.function(pair));
            let direct: Vec<_> = sample_shares(samples).map(|share| direct.at(share)).collect();
            let detours = self.detours(pair).into_iter().zip(direct.iter().cycle());
            detours.map(|(detour, &direct)| circular_distance(direct, detour)).sum::<f64>()
                / samples as f64
        };
        let pairs = self.pairs();
        let sums: Vec<_> = pairs.par_iter().map(|&[a, b]| gaps([a, b]) + gaps([b, a])).collect();
        let triples: usize = pairs.iter().map(|&pair| 2 * self.thirds(pair).count()).sum();
        if triples == 0 { 0.0 } else { sums.iter().sum::<f64>() / triples as f64 }
    }

    /// Solves `pairs` again and again, and returns the number of rounds.
    pub(super) fn reconcile(
        &mut self,
        pairs: &[[usize; 2]],
        rounds: usize,
    ) -> Result<usize, Error> {
        // Pairs with no shape in common share no triple, so they can be solved side by side.
        let count = self.contours.len();
        let mut batches = vec![Vec::new(); count];
        pairs.iter().for_each(|&[a, b]| batches[(a + b) % count].push([a, b]));
        for round in 1..=rounds {
            let (mut total, mut gain) = (0.0, 0.0);
            for batch in &batches {
                let solve = |&pair: &[usize; 2]| {
                    let costs = self.costs_with_detours(pair);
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
        Ok(rounds)
    }

    fn thirds(&self, pair: [usize; 2]) -> impl Iterator<Item = usize> {
        self.core.iter().copied().filter(move |shape| !pair.contains(shape))
    }

    /// Where the source's samples land on the target, through one third shape after another.
    fn detours(&self, [source, target]: [usize; 2]) -> Vec<f64> {
        let shares: Vec<_> = sample_shares(self.samples(source)).collect();
        let mut detours = Vec::with_capacity(self.core.len() * shares.len());
        for third in self.thirds([source, target]) {
            let [there, onward] =
                [[source, third], [third, target]].map(|pair| self.function(pair));
            detours.extend(shares.iter().map(|&share| onward.at(there.at(share))));
        }
        detours
    }

    /// Both directions count alike, so that neither shape of a pair is favoured.
    pub(super) fn costs_with_detours(&self, [a, b]: [usize; 2]) -> Array2<f32> {
        let weight = (self.consistency / (2 * self.thirds([a, b]).count()) as f64) as f32;
        let mut costs = self.costs([a, b]);
        costs.scaled_add(weight, &self.distances_to_detours([a, b]));
        costs.scaled_add(weight, &self.distances_to_detours([b, a]).t());
        costs
    }

    /// For each sample of the source and of the target, the sum over the third shapes.
    fn distances_to_detours(&self, pair: [usize; 2]) -> Array2<f32> {
        const LANES: usize = 64;
        let [rows, columns] = pair.map(|shape| self.samples(shape));
        let detours: Vec<_> = self.detours(pair).iter().map(|&detour| detour as f32).collect();
        let mut table = vec![0.0; rows * columns];
        for first in (0..columns).step_by(LANES) {
            let width = LANES.min(columns - first);
            let targets: [_; LANES] =
                std::array::from_fn(|lane| (first + lane) as f32 / columns as f32);
            with_simd(
                #[inline(always)]
                || {
                    for (sample, row) in table.chunks_mut(columns).enumerate() {
                        let mut sums = [0.0; LANES];
                        for detours in detours.chunks_exact(rows) {
                            for (sum, target) in sums.iter_mut().zip(&targets) {
                                let gap = (target - detours[sample]).abs();
                                *sum += least(gap, 1.0 - gap);
                            }
                        }
                        row[first..first + width].copy_from_slice(&sums[..width]);
                    }
                },
            );
        }
        Array2::from_shape_vec((rows, columns), table).expect("the size was chosen so")
    }
}
