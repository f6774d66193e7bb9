//! After Cho, Lee and Lee, *Reweighted Random Walks for Graph Matching* (2010).

use crate::{Error, Problem, spectral::normalise};

/// The weight of the walk against the jump.
const WALK: f64 = 0.2;
/// How sharply the jump prefers strong candidates.
const INFLATION: f64 = 30.0;
const SINKHORN_ROUNDS: usize = 10;

impl Problem<'_> {
    /// The best of the subsets that the steps round to; the paper rounds only the last.
    pub(crate) fn random_walk(&self, iterations: usize) -> Result<Vec<usize>, Error> {
        let mut jump = vec![0.0; self.scores.len()];
        let mut best = (Vec::new(), f64::NEG_INFINITY);
        let mut consider = |x: &[f64]| {
            let chosen = self.candidates.round(x)?;
            let total =
                if chosen == best.0 && best.1.is_finite() { best.1 } else { self.total(&chosen)? };
            if total > best.1 {
                best = (chosen, total);
            }
            Ok(())
        };
        let last = self.iterate(iterations, |walk| {
            consider(walk)?;
            let largest = walk.iter().copied().fold(0.0, f64::max);
            for (jump, walk) in jump.iter_mut().zip(&*walk) {
                *jump = (INFLATION * (walk / largest - 1.0)).exp();
            }
            self.balance(&mut jump);
            normalise(&mut jump);
            for (walk, jump) in walk.iter_mut().zip(&jump) {
                *walk = WALK * *walk + (1.0 - WALK) * jump;
            }
            Ok(())
        })?;
        consider(&last)?;
        Ok(best.0)
    }

    /// Sinkhorn's scaling of the smaller side and the larger in turn.
    fn balance(&self, values: &mut [f64]) {
        let (pairs, sizes) = (self.candidates.pairs(), self.candidates.sizes());
        let sides = if sizes[0] <= sizes[1] { [0, 1] } else { [1, 0] };
        let mut scales = sizes.map(|size| vec![1.0; size]);
        for side in sides.into_iter().cycle().take(2 * SINKHORN_ROUNDS) {
            let mut sums = vec![0.0; sizes[side]];
            for (pair, value) in pairs.iter().zip(&*values) {
                sums[pair[side] as usize] += value * scales[1 - side][pair[1 - side] as usize];
            }
            scales[side] = sums.into_iter().map(f64::recip).collect();
        }
        for (&[source, target], value) in pairs.iter().zip(values) {
            *value *= scales[0][source as usize] * scales[1][target as usize];
        }
    }
}
