//! A mixture of Gaussians with diagonal covariances, fitted by expectation maximisation.
//!
//! k-means puts a border halfway between two centres. A seat is far more uniform than legs are, so
//! that would give it the top of each leg.

use ndarray::{Array1, Array2, ArrayView2, Axis};

const ROUNDS: usize = 10;

/// A row for each cluster, from the largest to the smallest.
pub(super) struct Mixture {
    sizes: Array1<f32>,
    means: Array2<f32>,
    variances: Array2<f32>,
}

impl Mixture {
    /// Starts from a cluster below `count` for each row. `floor` is added to each variance.
    pub fn fit(rows: ArrayView2<f32>, clusters: &[u32], count: usize, floor: f32) -> Self {
        let is_member =
            |(row, cluster): (usize, usize)| f32::from(clusters[row] as usize == cluster);
        let mut mixture =
            Self::of(rows, &Array2::from_shape_fn((rows.nrows(), count), is_member), floor);
        for _ in 0..ROUNDS {
            let mut shares = mixture.scores(rows);
            for mut shares in shares.outer_iter_mut() {
                let highest = shares.fold(f32::MIN, |highest, &score| highest.max(score));
                // The floor keeps products of shares from being subnormal, which is slow.
                shares.mapv_inplace(|score| (score - highest).max(-30.0).exp());
                shares /= shares.sum();
            }
            mixture = Self::of(rows, &shares, floor);
        }
        mixture
    }

    fn of(rows: ArrayView2<f32>, shares: &Array2<f32>, floor: f32) -> Self {
        let sizes = shares.sum_axis(Axis(0)) + 1e-3;
        let mut order: Vec<_> = (0..sizes.len()).collect();
        order.sort_by(|&a, &b| sizes[b].total_cmp(&sizes[a]));
        let weights = (shares / &sizes).select(Axis(1), &order).reversed_axes();
        let means = weights.dot(&rows);
        let variances = weights.dot(&rows.pow2()) - means.pow2() + floor;
        Self { sizes: sizes.select(Axis(0), &order), means, variances }
    }

    /// The logarithm of each row's density in each cluster, up to a constant.
    pub fn scores(&self, rows: ArrayView2<f32>) -> Array2<f32> {
        let slopes = &self.means / &self.variances;
        let offsets = (&slopes * &self.means + self.variances.ln()).sum_axis(Axis(1));
        let squares = rows.pow2().dot(&self.variances.recip().t());
        rows.dot(&slopes.t()) - (squares + offsets) / 2.0 + self.sizes.ln()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_narrow_cluster_gives_back_what_belongs_to_a_wide_one() {
        let narrow = (0..200).map(|step| step as f32 / 2000.0);
        let rows: Array1<f32> =
            narrow.chain((0..300).map(|step| 1.0 + step as f32 / 50.0)).collect();
        let halfway: Vec<_> = rows.iter().map(|&x| u32::from(x < 2.5)).collect();
        let rows = rows.insert_axis(Axis(1));
        let mixture = Mixture::fit(rows.view(), &halfway, 2, 0.02);
        assert!((mixture.sizes[0] - 300.0).abs() < 5.0, "{}", mixture.sizes);
        assert!((mixture.means[[1, 0]] - 0.05).abs() < 0.01);
    }
}
