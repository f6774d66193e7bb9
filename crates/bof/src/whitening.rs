//! Linear maps that play down the differences within groups of rows.

use std::collections::HashMap;

use nalgebra::DMatrix;
use ndarray::{Array2, ArrayView2, Axis};

use crate::{
    Error, Real,
    error::{check_count, check_positive},
    real::checked_magnitude,
};

/// The variance that every direction is taken to have, over the mean variance within groups.
const RIDGE: f64 = 0.2;
/// Its limit over the median variance of a column, so that a few loud columns do not drown the rest.
const MOST_RIDGE: f64 = 2.0;
/// Where groups have no spread of their own, this share of the whole spread stands in for it.
const LEAST_SPREAD: f64 = 1e-6;

/// Within-class covariance normalisation: rows times [`Self::map`] differ little where the rows of
/// a group do.
///
/// From Hatch, Kajarekar and Stolcke, "Within-class covariance normalization for SVM-based speaker
/// recognition", 2006.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Whitening {
    /// A square matrix M with M Mᵀ = (I + C / v)⁻¹, for the covariance C of the differences and a
    /// variance v. It lengthens no distance.
    pub map: Array2<f64>,
}

impl Whitening {
    /// From differences that should not count, one in each row, of which there may be none. A
    /// direction in which they have the variance `halving` keeps half its squared length.
    pub fn of_differences<T: Real>(
        differences: ArrayView2<T>,
        halving: f64,
    ) -> Result<Self, Error> {
        check_positive("the halving variance", halving)?;
        if !differences.is_empty() {
            checked_magnitude(differences)?;
        }
        let scale = (halving * differences.nrows().max(1) as f64).sqrt().recip();
        let scaled = differences.mapv(|entry| entry.into() * scale);
        let mut inverse = DMatrix::identity(scaled.ncols(), scaled.ncols());
        let factor = (to_matrix(&scaled.t().dot(&scaled)) + &inverse).cholesky();
        let factor =
            factor.filter(|factor| factor.l_dirty().sum().is_finite()).ok_or(Error::Invalid {
                name: "the halving variance".into(),
                value: halving,
                requirement: "above the rounding error of the differences' variance",
            })?;
        // The inverse is triangular too, which spares two thirds of the work.
        for first in 0..inverse.ncols() {
            let corner = factor.l_dirty().view_range(first.., first..);
            corner.solve_lower_triangular_mut(&mut inverse.view_range_mut(first.., first));
        }
        Ok(Self { map: to_array(&inverse.transpose()) })
    }

    /// From the differences between each row and the mean of its group. `groups` has a number for
    /// each row, and v is a fifth of the mean variance of those differences, or twice the median
    /// over the columns if that is less.
    pub fn of_groups<T: Real>(rows: ArrayView2<T>, groups: &[usize]) -> Result<Self, Error> {
        let grouped = Grouped::new(rows, groups)?;
        Self::of_differences(grouped.differences.view(), grouped.halving)
    }
}

/// Rows split into the means of their groups and what is left.
pub(crate) struct Grouped {
    pub means: Array2<f64>,
    differences: Array2<f64>,
    halving: f64,
}

impl Grouped {
    pub fn new<T: Real>(rows: ArrayView2<T>, groups: &[usize]) -> Result<Self, Error> {
        let magnitude = checked_magnitude(rows)?;
        check_count("groups", rows.nrows(), groups.len())?;
        let (mut places, mut members) = (HashMap::new(), Vec::new());
        for (row, group) in groups.iter().enumerate() {
            let place = *places.entry(group).or_insert(members.len());
            members.resize(members.len().max(place + 1), Vec::new());
            members[place].push(row);
        }
        let mut differences: Array2<f64> = rows.mapv(Into::into);
        let spread = differences.var_axis(Axis(0), 0.0).sum() / rows.ncols() as f64;
        let mut means = Array2::zeros((members.len(), rows.ncols()));
        for (mut mean, members) in means.outer_iter_mut().zip(&members) {
            members.iter().for_each(|&row| mean += &differences.row(row));
            mean /= members.len() as f64;
            members.iter().for_each(|&row| differences.row_mut(row).scaled_add(-1.0, &mean));
        }
        let mut within = differences.var_axis(Axis(0), 0.0).to_vec();
        let mean = within.iter().sum::<f64>() / within.len() as f64;
        within.retain(|&variance| variance > 0.0);
        within.sort_by(f64::total_cmp);
        let median = within.get(within.len() / 2).unwrap_or(&0.0);
        // The last two terms keep rounding error from passing for a difference.
        let floor = LEAST_SPREAD * spread + (1e-8 * magnitude).powi(2) + f64::MIN_POSITIVE;
        Ok(Self { means, differences, halving: (RIDGE * mean).min(MOST_RIDGE * median) + floor })
    }

    /// The map of [`Whitening::of_groups`], scaled so that groups have a spread of about 1.
    pub fn whitening(&self) -> Result<Array2<f64>, Error> {
        Ok(Whitening::of_differences(self.differences.view(), self.halving)?.map
            / self.halving.sqrt())
    }
}

pub(crate) fn to_matrix(array: &Array2<f64>) -> DMatrix<f64> {
    DMatrix::from_fn(array.nrows(), array.ncols(), |row, column| array[[row, column]])
}

pub(crate) fn to_array(matrix: &DMatrix<f64>) -> Array2<f64> {
    Array2::from_shape_fn(matrix.shape(), |place| matrix[place])
}
