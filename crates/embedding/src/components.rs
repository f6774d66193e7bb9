//! Principal components of the network's features.

use nalgebra::DMatrix;
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis};
use shapeprint_vectors::{SubspaceIteration, leading_axes};

const EFFORT: SubspaceIteration = SubspaceIteration { rounds: 4, spare_axes: 16 };
/// Added to every variance, as shares of their sum: this much, and this much over the number of
/// rows. Small or uniform samples then leave room for shapes unlike them, and do not magnify noise.
const LEAST_VARIANCE: f64 = 5e-4;
const UNSEEN_VARIANCE: f64 = 0.5;

pub(crate) struct Components {
    /// Orthonormal columns. Those that the sample has no use for are random.
    pub axes: Array2<f32>,
    /// Along each axis, as a share of the sum over all directions; never near zero.
    pub variances: Array1<f32>,
}

impl Components {
    /// By subspace iteration. `centred` is not empty, and has `count` columns and some to spare.
    pub fn fit(centred: ArrayView2<f32>, count: usize) -> Self {
        let (samples, size) = centred.dim();
        let scatter = to_matrix(&centred.t().dot(&centred));
        let floor = LEAST_VARIANCE + UNSEEN_VARIANCE / samples as f64;
        let share = scatter.trace().max(f64::MIN_POSITIVE).recip();
        let covariance = scatter * share + DMatrix::identity(size, size) * floor;

        let (variances, axes) = leading_axes(&covariance, count, EFFORT);
        let variances = variances.into_iter().map(|variance| variance as f32).collect();
        Self { axes: to_array(&axes), variances }
    }
}

/// Subtracts the mean row, and returns it.
pub(crate) fn centre(mut rows: ArrayViewMut2<f32>) -> Array1<f32> {
    // As if there were one more row, of zeros, so that rows which are all alike differ from it.
    let mean = rows.sum_axis(Axis(0)) / (rows.nrows() + 1) as f32;
    rows -= &mean;
    mean
}

pub(crate) fn to_matrix(array: &Array2<f32>) -> DMatrix<f64> {
    DMatrix::from_fn(array.nrows(), array.ncols(), |row, column| array[[row, column]].into())
}

pub(crate) fn to_array(matrix: &DMatrix<f64>) -> Array2<f32> {
    Array2::from_shape_fn(matrix.shape(), |place| matrix[place] as f32)
}

/// Scales each row to length 1, unless it is zero, and returns the lengths that they had.
pub(crate) fn normalise(rows: &mut Array2<f32>) -> Array1<f32> {
    let lengths = rows.map_axis(Axis(1), |row| row.dot(&row).sqrt().max(1e-20));
    *rows /= &lengths.view().insert_axis(Axis(1));
    lengths
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn the_axes_of_a_cross_are_its_arms() {
        // Arms of length 30, 29, ... along the coordinate axes.
        let arm = |(row, axis): (usize, usize)| {
            if row / 2 == axis { (30 - axis) as f32 * [1.0, -1.0][row % 2] } else { 0.0 }
        };
        let found = Components::fit(Array2::from_shape_fn((60, 30), arm).view(), 3);
        let total: f32 = (1..=30_u8).map(|length| f32::from(length).powi(2)).sum();
        for axis in 0..3 {
            assert_abs_diff_eq!(found.axes[[axis, axis]].abs(), 1.0, epsilon = 1e-3);
            let floor = (LEAST_VARIANCE + UNSEEN_VARIANCE / 60.0) as f32;
            let expected = ((30 - axis) as f32).powi(2) / total + floor;
            assert_abs_diff_eq!(found.variances[axis], expected, epsilon = 1e-4);
        }
    }
}
