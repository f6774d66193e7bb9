//! From a descriptor at each vertex to a bag of words for the shape.

use nalgebra::DMatrix;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use serde::{Deserialize, Serialize};
use shapeprint_bof::{Error, KMeansOptions, Quantisation, Vocabulary, kmeans};

use super::check_fitted_length;
use crate::MethodError;

/// Rows that a vocabulary is learned from, for each word.
const ROWS_PER_WORD: usize = 200;
/// A descriptor that varies less than this over the sample varies by meshing, not by shape.
const LEAST_SPREAD: f32 = 0.02;
/// The width of soft quantisation, over the root mean square distance from a row to its word.
const SOFTNESS: f64 = 0.3;

/// A descriptor at each vertex, and the share of the area that the vertex stands for.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PointDescriptors {
    pub(super) rows: Array2<f32>,
    pub(super) shares: Vec<f32>,
}

impl PointDescriptors {
    pub(super) fn new(rows: ArrayView2<f64>, mass: &[f64]) -> Self {
        let area: f64 = mass.iter().sum();
        Self {
            rows: Array2::from_shape_fn(rows.dim(), |place| rows[place] as f32),
            shares: mass.iter().map(|mass| (mass / area) as f32).collect(),
        }
    }

    /// The shares, as pooling takes them.
    pub(super) fn weights(&self) -> Vec<f64> {
        self.shares.iter().map(|&share| share.into()).collect()
    }

    /// The same without the first `count` columns.
    pub(super) fn after(&self, count: usize) -> Self {
        let rows = self.rows.view().split_at(Axis(1), count.min(self.rows.ncols())).1.to_owned();
        Self { rows, shares: self.shares.clone() }
    }

    /// `count` rows at equal steps of area.
    fn evenly(&self, count: usize) -> impl Iterator<Item = ArrayView1<'_, f32>> {
        let mut passed = 0.5;
        self.rows.outer_iter().zip(&self.shares).flat_map(move |(row, &share)| {
            let before = passed as usize;
            passed += f64::from(share) * count as f64;
            std::iter::repeat_n(row, passed as usize - before)
        })
    }
}

/// A vocabulary, and the coordinates in which it was learned.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Codebook {
    projection: Array2<f32>,
    words: Array2<f32>,
    sigma: f64,
}

impl Codebook {
    /// Learns `words` words, or as many as the sample has distinct rows.
    pub(super) fn fit(sample: &[&PointDescriptors], words: usize) -> Result<Self, MethodError> {
        Self::fit_on_axes(sample, words, None)
    }

    /// The same, on the `axes` leading principal axes alone if that is given.
    pub(super) fn fit_on_axes(
        sample: &[&PointDescriptors],
        words: usize,
        axes: Option<usize>,
    ) -> Result<Self, MethodError> {
        let rows = sample_rows(sample, words)?;
        let mut projection = whitening(&rows, 0.25);
        if let Some(count) = axes {
            let variances = rows.dot(&projection).var_axis(Axis(0), 0.0);
            let mut falling = Vec::from_iter(0..variances.len());
            falling.sort_by(|&a, &b| variances[b].total_cmp(&variances[a]));
            falling.truncate(count);
            projection = projection.select(Axis(1), &falling);
        }
        let rows = rows.dot(&projection);
        let cluster = |words| {
            kmeans(rows.view(), &KMeansOptions { tolerance: 1e-3, ..KMeansOptions::new(words) })
        };
        let clustering = at_most(words, cluster)?;
        // The floor serves samples so uniform that every row is a word.
        let sigma = SOFTNESS * (clustering.inertia / rows.nrows() as f64).sqrt().max(0.25);
        Ok(Self { projection, words: clustering.vocabulary.words().to_owned(), sigma })
    }

    /// The square root of each word's share of the area: a unit vector.
    pub(super) fn bag(&self, shape: &PointDescriptors) -> Result<Vec<f32>, MethodError> {
        let (rows, shares) = (self.projected(shape)?, shape.weights());
        let bag = Vocabulary::new(self.words.clone())?.bag(
            rows.view(),
            Some(&shares),
            Quantisation::Soft { sigma: self.sigma },
        )?;
        Ok(bag.iter().map(|share| share.sqrt() as f32).collect())
    }

    /// Each row's share in each word, and each row's share of the area.
    pub(super) fn codes(
        &self,
        shape: &PointDescriptors,
    ) -> Result<(Array2<f32>, Vec<f64>), MethodError> {
        let (rows, shares) = (self.projected(shape)?, shape.weights());
        Ok((Vocabulary::new(self.words.clone())?.soft_codes(rows.view(), self.sigma)?, shares))
    }

    /// For each word and axis, how the mean and the variance of the rows near it deviate from the
    /// word's, times the square root of its share. It is the vector of Perronnin and Dance, "Fisher
    /// kernels on visual vocabularies for image categorization", 2007, for round words of one size.
    pub(super) fn deviations(&self, shape: &PointDescriptors) -> Result<Vec<f32>, MethodError> {
        /// As [`SOFTNESS`].
        const WIDTH: f64 = 0.5;
        /// Words with less of the area than this count for little.
        const SMALL_SHARE: f32 = 0.003;
        let (rows, spread) = (self.projected(shape)?, self.sigma / SOFTNESS);
        let codes = Vocabulary::new(self.words.clone())?.soft_codes(rows.view(), WIDTH * spread)?;
        let weights = codes * ArrayView1::from(&shape.shares).insert_axis(Axis(1));
        let shares = weights.sum_axis(Axis(0)).insert_axis(Axis(1));
        let (sums, squares) = (weights.t().dot(&rows), weights.t().dot(&rows.pow2()));
        let offsets = sums - &self.words * &shares;
        let squares = squares - (2.0 * &offsets + &self.words * &shares) * &self.words;
        let spread = spread as f32;
        let scales = shares.mapv(|share| (share + SMALL_SHARE).sqrt());
        let variances = (squares / spread.powi(2) - shares / rows.ncols() as f32) / &scales;
        Ok((offsets / spread / scales).into_iter().chain(variances).collect())
    }

    fn projected(&self, shape: &PointDescriptors) -> Result<Array2<f32>, MethodError> {
        check_fitted_length(shape.rows.ncols(), self.projection.nrows())?;
        Ok(shape.rows.dot(&self.projection))
    }
}

/// Learns `count` words or atoms, or as many as there are distinct rows.
pub(super) fn at_most<T>(
    count: usize,
    learn: impl Fn(usize) -> Result<T, Error>,
) -> Result<T, Error> {
    match learn(count) {
        Err(Error::TooFewRows { distinct, .. }) => learn(distinct),
        outcome => outcome,
    }
}

/// Rows enough to learn `words` words from: equally from each shape, and evenly by area.
pub(super) fn sample_rows(
    sample: &[&PointDescriptors],
    words: usize,
) -> Result<Array2<f32>, MethodError> {
    let first = sample.first().ok_or("a vocabulary needs at least one shape")?;
    let per_shape = words.clamp(1, 10_000).saturating_mul(ROWS_PER_WORD).div_ceil(sample.len());
    let mut rows = Array2::zeros((0, first.rows.ncols()));
    for row in sample.iter().flat_map(|shape| shape.evenly(per_shape)) {
        rows.push_row(row)?;
    }
    Ok(rows)
}

/// Scales each column to variance 1, then divides each principal axis by its variance to a `power`.
/// Descriptors at neighbouring scales repeat each other; a power of ½ undoes that, but magnifies noise.
pub(super) fn whitening(rows: &Array2<f32>, power: f64) -> Array2<f32> {
    let (count, columns) = rows.dim();
    let centred = rows - rows.sum_axis(Axis(0)) / count as f32;
    let covariance = centred.t().dot(&centred) / count as f32;
    let spreads: Array1<f32> = covariance.diag().mapv(|variance| variance.sqrt().max(LEAST_SPREAD));
    let correlation = |i, j| f64::from(covariance[[i, j]] / (spreads[i] * spreads[j]));
    let axes = DMatrix::from_fn(columns, columns, correlation).symmetric_eigen();
    Array2::from_shape_fn((columns, columns), |(column, axis)| {
        let gain = (axes.eigenvalues[axis].max(0.0) + 0.02).powf(-power);
        (axes.eigenvectors[(column, axis)] * gain) as f32 / spreads[column]
    })
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use ndarray::array;

    use super::*;

    #[test]
    fn deviations_are_the_first_two_moments_about_each_word() {
        // The spread is 2, and the words are too far apart to share a row.
        let words = array![[1.0, 2.0], [90.0, 0.0]];
        let codebook = Codebook { projection: Array2::eye(2), words, sigma: 2.0 * SOFTNESS };
        let shape = PointDescriptors::new(array![[3.0, 4.0], [3.0, 0.0]].view(), &[1.0, 1.0]);
        let expected = [1.0, 0.0, 0.0, 0.0, 0.5, 0.5, 0.0, 0.0].map(|x| x / 1.003_f32.sqrt());
        assert_abs_diff_eq!(codebook.deviations(&shape).unwrap()[..], expected[..], epsilon = 1e-4);
    }

    #[test]
    fn a_codebook_on_one_axis_keeps_what_the_columns_share() {
        let alike = |(row, column)| (row % 10) as f64 + 0.5 * (column * (row / 10)) as f64;
        let shape = PointDescriptors::new(Array2::from_shape_fn((20, 2), alike).view(), &[1.0; 20]);
        let axis = Codebook::fit_on_axes(&[&shape], 4, Some(1)).unwrap().projection;
        assert_eq!(axis.dim(), (2, 1));
        assert_abs_diff_eq!(axis[[0, 0]] / axis[[1, 0]], 1.0, epsilon = 0.01);
    }
}
