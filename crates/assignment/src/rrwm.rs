//! After Cho, Lee and Lee, *Reweighted Random Walks for Graph Matching* (2010).

use crate::{Error, Problem, spectral::normalise};

/// The weight of the walk against the jump.
const WALK: f64 = 0.2;
/// How sharply the jump prefers strong candidates.
const INFLATION: f64 = 30.0;
const SINKHORN_ROUNDS: usize = 10;

impl Problem<'_> {
    pub(crate) fn random_walk(&self, iterations: usize) -> Result<Vec<f64>, Error> {
        let mut jump = vec![0.0; self.scores.len()];
        self.iterate(iterations, |walk| {
            let largest = walk.iter().copied().fold(0.0, f64::max);
            for (jump, walk) in jump.iter_mut().zip(&*walk) {
                *jump = (INFLATION * (walk / largest - 1.0)).exp();
            }
            self.balance(&mut jump);
            normalise(&mut jump);
            for (walk, jump) in walk.iter_mut().zip(&jump) {
                *walk = WALK * *walk + (1.0 - WALK) * jump;
            }
        })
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
