//! After Leordeanu, Hebert and Sukthankar, *An Integer Projected Fixed Point Method for Graph
//! Matching and MAP Inference* (2009).

use crate::{Error, Problem, dot};

/// A step that promises less than this share of the score ends the search.
const SETTLED: f64 = 1e-6;

impl Problem<'_> {
    /// The best of the subsets met, which include `x` itself if it is one.
    pub(crate) fn ipfp(&self, mut x: Vec<f64>, iterations: usize) -> Result<Vec<usize>, Error> {
        let mut product = self.times(&x)?;
        let mut best = (Vec::new(), 0.0);
        if x.iter().all(|&value| value == 0.0 || value == 1.0) {
            let chosen: Vec<usize> = (0..x.len()).filter(|&place| x[place] == 1.0).collect();
            let total = self.total(&chosen)?;
            best = if total >= 0.0 { (chosen, total) } else { best };
        }
        for _ in 0..iterations {
            let gradient: Vec<f64> =
                self.scores.iter().zip(&product).map(|(s, dx)| s + 2.0 * dx).collect();
            let chosen = self.candidates.round(&gradient)?;
            let (corner, total) = (self.indicator(&chosen), self.total(&chosen)?);
            if total >= best.1 {
                best = (chosen, total);
            }
            let direction = difference(&corner, &x);
            let slope = dot(&gradient, &direction);
            if slope <= SETTLED * total.abs() {
                break;
            }
            let change = difference(&self.times(&corner)?, &product);
            let curvature = dot(&direction, &change);
            let step = if curvature < 0.0 { (-slope / (2.0 * curvature)).min(1.0) } else { 1.0 };
            x.iter_mut().zip(&direction).for_each(|(x, direction)| *x += step * direction);
            product.iter_mut().zip(&change).for_each(|(dx, change)| *dx += step * change);
        }
        Ok(best.0)
    }
}

fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}
