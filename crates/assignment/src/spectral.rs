//! Spectral matching, after Leordeanu and Hebert, *A Spectral Technique for Correspondence Problems
//! Using Pairwise Constraints* (2005). The eigenvector is rounded by linear assignment, not greedily.

use crate::{Error, Problem};

/// In the sum of absolute changes; the factored products are no more precise.
const SETTLED: f64 = 1e-6;

impl Problem<'_> {
    /// The leading eigenvector of `D + diag(s)` by power iteration, scaled to a sum of 1.
    ///
    /// It says how strongly each candidate belongs to the main cluster of consistent ones.
    /// Negative entries are cut to zero at each step.
    pub fn leading_eigenvector(&self, iterations: usize) -> Result<Vec<f64>, Error> {
        self.iterate(iterations, |_| Ok(()))
    }

    /// Power iteration, with `adjust` applied to the normalised product at each step.
    pub(crate) fn iterate(
        &self,
        iterations: usize,
        mut adjust: impl FnMut(&mut [f64]) -> Result<(), Error>,
    ) -> Result<Vec<f64>, Error> {
        let mut x = vec![1.0 / self.scores.len() as f64; self.scores.len()];
        for _ in 0..iterations {
            let mut next = self.times(&x)?;
            for ((next, score), x) in next.iter_mut().zip(&self.scores).zip(&x) {
                *next = (*next + score * x).max(0.0);
            }
            if !normalise(&mut next) {
                break;
            }
            adjust(&mut next)?;
            let change: f64 = next.iter().zip(&x).map(|(new, old)| (new - old).abs()).sum();
            x = next;
            if change < SETTLED {
                break;
            }
        }
        Ok(x)
    }
}

/// Scales to a sum of 1, unless all are zero.
pub(crate) fn normalise(values: &mut [f64]) -> bool {
    let sum = ndarray::aview1(values).sum();
    if sum > 0.0 {
        values.iter_mut().for_each(|value| *value /= sum);
    }
    sum > 0.0
}
