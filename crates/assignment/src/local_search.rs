//! Exchanges of one or two matches, restarted from shaken copies of the best answer, after Stützle,
//! *Iterated Local Search for the Quadratic Assignment Problem* (2006).

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::{Error, Options, Problem, pairs::check_finite};

/// Random exchanges at a restart.
const SHAKES: usize = 3;
/// A gain below this share of the terms that make it up could be rounding, and could cycle.
const ROUNDING: f64 = 1e-10;

/// Up to four candidates, each with +1 if it comes in and -1 if it goes out.
type Exchange = [Option<(usize, f64)>; 4];

/// A one-to-one subset, with the gradient of the score there.
#[derive(Clone)]
pub(crate) struct Selection<'a, 'm> {
    problem: &'a Problem<'m>,
    /// The candidate that holds each source, and each target.
    holders: [Vec<Option<usize>>; 2],
    gradient: Vec<f64>,
    /// The largest magnitude that the gradient has had at a candidate that came or went.
    magnitude: f64,
    total: f64,
}

impl Problem<'_> {
    pub(crate) fn search_from(
        &self,
        chosen: &[usize],
        options: &Options,
    ) -> Result<Vec<usize>, Error> {
        let mut best = Selection::new(self, chosen);
        best.descend()?;
        let mut random = Pcg64Mcg::seed_from_u64(options.seed);
        for _ in 0..if self.scores.is_empty() { 0 } else { options.restarts } {
            let mut trial = best.clone();
            for _ in 0..SHAKES {
                trial.apply(trial.exchange(random.random_range(0..self.scores.len())));
            }
            trial.descend()?;
            if trial.total > best.total + ROUNDING * trial.magnitude {
                best = trial;
            }
        }
        Ok(best.chosen())
    }
}

impl<'a, 'm> Selection<'a, 'm> {
    pub fn new(problem: &'a Problem<'m>, chosen: &[usize]) -> Self {
        let holders = problem.candidates.sizes().map(|size| vec![None; size]);
        let gradient = problem.scores.clone();
        let mut selection = Self { problem, holders, gradient, magnitude: 0.0, total: 0.0 };
        chosen.iter().for_each(|&place| selection.apply([Some((place, 1.0)), None, None, None]));
        selection
    }

    fn chosen(&self) -> Vec<usize> {
        self.holders[0].iter().flatten().copied().collect()
    }

    /// Drops a chosen candidate. Another displaces its rivals, whose freed nodes pair up if they may.
    fn exchange(&self, place: usize) -> Exchange {
        let candidates = &self.problem.candidates;
        let pairs = candidates.pairs();
        let [first, second] = [0, 1].map(|side| self.holders[side][pairs[place][side] as usize]);
        if first == Some(place) {
            return [Some((place, -1.0)), None, None, None];
        }
        let freed =
            first.zip(second).and_then(|(a, b)| candidates.find([pairs[b][0], pairs[a][1]]));
        let signed = |place: Option<usize>, sign| place.map(|place| (place, sign));
        [signed(first, -1.0), signed(second, -1.0), Some((place, 1.0)), signed(freed, 1.0)]
    }

    /// What the score would gain, and the size of the terms in that sum.
    fn gain(&self, exchange: Exchange) -> (f64, f64) {
        let (mut gain, mut size) = (0.0, self.magnitude);
        for (rank, &(a, sign)) in exchange.iter().flatten().enumerate() {
            let earlier = exchange.iter().flatten().take(rank);
            let shared: f64 = earlier.map(|&(b, other)| other * self.problem.entry(a, b)).sum();
            let term = sign * (self.gradient[a] + 2.0 * shared) + self.problem.entry(a, a);
            (gain, size) = (gain + term, size + term.abs() + shared.abs());
        }
        (gain, size)
    }

    fn apply(&mut self, exchange: Exchange) {
        let Problem { candidates, matrix, .. } = self.problem;
        self.total += self.gain(exchange).0;
        for (place, sign) in exchange.into_iter().flatten() {
            matrix.add_column(candidates, place, 2.0 * sign, &mut self.gradient);
            self.magnitude = self.magnitude.max(self.gradient[place].abs());
            for (holders, node) in self.holders.iter_mut().zip(candidates.pairs()[place]) {
                holders[node as usize] = (sign > 0.0).then_some(place);
            }
        }
    }

    fn descend(&mut self) -> Result<(), Error> {
        let count = self.gradient.len();
        let (mut place, mut unchanged) = (0, 0);
        while unchanged < count {
            let exchange = self.exchange(place);
            let (gain, size) = self.gain(exchange);
            if gain > ROUNDING * size {
                self.apply(exchange);
                unchanged = 0;
            } else {
                (place, unchanged) = ((place + 1) % count, unchanged + 1);
            }
        }
        check_finite(&self.gradient)
    }

    /// Drops the weakest match for as long as it adds less than `share` of what the median adds.
    pub fn without_outliers(mut self, share: f64) -> Vec<usize> {
        loop {
            let support = |place| (-self.gain(self.exchange(place)).0, place);
            let mut supports: Vec<(f64, usize)> = self.chosen().into_iter().map(support).collect();
            supports.sort_by(|a, b| a.0.total_cmp(&b.0));
            match supports.first() {
                Some(&(least, place)) if least < share * supports[supports.len() / 2].0 => {
                    self.apply(self.exchange(place));
                }
                _ => return self.chosen(),
            }
        }
    }
}
