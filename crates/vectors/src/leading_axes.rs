use nalgebra::DMatrix;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

/// How hard [`leading_axes`] works.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SubspaceIteration {
    /// Each multiplies by the covariance twice.
    pub rounds: usize,
    /// Further axes that are carried along, so that the last wanted ones converge too.
    pub spare_axes: usize,
}

/// About the `count` largest variances of a positive definite `covariance`, falling, and their axes
/// as orthonormal columns. There are no more than it has rows.
///
/// A few rounds suffice where axes of like variance serve alike.
pub fn leading_axes(
    covariance: &DMatrix<f64>,
    count: usize,
    effort: SubspaceIteration,
) -> (Vec<f64>, DMatrix<f64>) {
    let mut random = Pcg64::seed_from_u64(0);
    let start = |_, _| random.random::<f64>() - 0.5;
    let mut axes = DMatrix::from_fn(covariance.nrows(), count + effort.spare_axes, start);
    for _ in 0..effort.rounds {
        axes = (covariance * (covariance * axes)).qr().q();
    }
    let within = (axes.transpose() * (covariance * &axes)).symmetric_eigen();
    let mut order: Vec<usize> = (0..axes.ncols()).collect();
    order.sort_by(|&i, &j| within.eigenvalues[j].total_cmp(&within.eigenvalues[i]));
    order.truncate(count);
    let variances = order.iter().map(|&axis| within.eigenvalues[axis]).collect();
    (variances, axes * within.eigenvectors.select_columns(&order))
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use nalgebra::DVector;

    use super::*;

    #[test]
    fn the_axes_are_those_of_the_largest_variances() {
        let turn = DMatrix::from_fn(12, 12, |i, j| ((i * i + 7 * i * j + j) as f64).sin()).qr().q();
        let halving = DVector::from_fn(12, |axis, _| 0.5_f64.powi(axis as i32));
        let covariance = &turn * DMatrix::from_diagonal(&halving) * turn.transpose();
        let effort = SubspaceIteration { rounds: 3, spare_axes: 4 };
        let (variances, axes) = leading_axes(&covariance, 3, effort);
        assert_abs_diff_eq!(variances[..], [1.0, 0.5, 0.25][..], epsilon = 1e-9);
        for axis in 0..3 {
            assert_abs_diff_eq!(
                axes.column(axis).dot(&turn.column(axis)).abs(),
                1.0,
                epsilon = 1e-9
            );
        }
    }
}
