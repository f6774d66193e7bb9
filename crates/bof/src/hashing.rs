//! Similarity-sensitive hashing: short codes whose Hamming distance tells groups apart.

use nalgebra::DMatrix;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;

use crate::{
    Error, Real,
    error::check_count,
    real::checked_magnitude,
    whitening::{Grouped, to_array, to_matrix},
};

const MOST_BITS: usize = 16_384;
/// The most principal axes of the groups that the bits are made from.
const MOST_AXES: usize = 256;
/// Each axis is scaled by its variance to minus this power, so that the small differences between
/// like groups get bits too.
const EQUALISING: f64 = 0.15;
/// Rounds of iterative quantisation.
const ROUNDS: usize = 5;
/// Rows that are coded in one matrix product.
const BATCH: usize = 256;

/// How to learn a [`Hasher`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct HashOptions {
    /// The length of a code, from 1 to 16,384. Default 64.
    pub bits: usize,
    /// Fixes the rotations that learning starts from. Default 0.
    pub seed: u64,
}

impl Default for HashOptions {
    fn default() -> Self {
        Self { bits: 64, seed: 0 }
    }
}

/// Turns rows into bit strings: bit i is set where `row · directions[i] > thresholds[i]`.
///
/// ```
/// use shapeprint_bof::ndarray::array;
/// use shapeprint_bof::{HashOptions, Hasher};
///
/// // The first column is loud noise, and the second tells the groups apart.
/// let rows = array![[-9.0, 0.0], [8.0, 0.1], [1.0, 0.0], [9.0, 1.0], [-8.0, 1.1], [0.0, 1.0]];
/// let hasher = Hasher::fit(rows.view(), &[0, 0, 0, 1, 1, 1], &HashOptions::default())?;
///
/// // Codes of 64 bits are one word each.
/// let (codes, query) = (hasher.codes(rows.view())?, hasher.codes(array![[-9.0, 0.9]].view())?);
/// let differing_bits = |row: usize| (codes[[row, 0]] ^ query[[0, 0]]).count_ones();
/// assert!(differing_bits(3) < differing_bits(0));
///
/// // To search many codes, add the crate `shapeprint-vectors`.
/// let scanner = shapeprint_vectors::HammingScanner::new(codes.view())?;
/// assert!(scanner.nearest_batch(query.view(), 3)?[0].iter().all(|row| row.index >= 3));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Hasher {
    directions: Array2<f64>,
    thresholds: Array1<f64>,
}

impl Hasher {
    /// Learns bits that agree within groups and differ between them. `groups` has a number for each
    /// row: its class, or the item that it is a transformed copy of. At least two groups must differ.
    ///
    /// The rows are whitened as by [`Whitening`](crate::Whitening), and the groups' means are put on
    /// their principal axes, as in Strecha, Bronstein, Bronstein and Fua, "LDAHash: Improved Matching
    /// with Smaller Descriptors", 2012. The axes are then turned to keep the means away from every
    /// bit's boundary, as in Gong and Lazebnik, "Iterative Quantization", 2011. A code with more bits
    /// than there are axes takes several such rotations.
    pub fn fit<T: Real>(
        rows: ArrayView2<T>,
        groups: &[usize],
        options: &HashOptions,
    ) -> Result<Self, Error> {
        let HashOptions { bits, seed } = *options;
        if !(1..=MOST_BITS).contains(&bits) {
            let (name, requirement) = ("the number of bits".into(), "from 1 to 16,384");
            return Err(Error::Invalid { name, value: bits as f64, requirement });
        }
        let grouped = Grouped::new(rows, groups)?;
        let whitening = grouped.whitening()?;
        let centre = grouped.means.sum_axis(Axis(0)) / grouped.means.nrows() as f64;
        let means = (&grouped.means - &centre).dot(&whitening);
        let axes = principal_axes(&means, bits.min(MOST_AXES));
        let (count, places) = (axes.ncols(), means.dot(&axes));
        if count == 0 {
            let name = "the number of groups that differ".into();
            return Err(Error::Invalid { name, value: 1.0, requirement: "at least 2" });
        }
        let rotation = |number: usize| {
            let start = Pcg64::new(Pcg64::seed_from_u64(seed).random(), number as u128);
            quantising_rotation(&places, start)
        };
        let rotations: Vec<_> = (0..bits.div_ceil(count)).into_par_iter().map(rotation).collect();
        let turned = Array2::from_shape_fn((bits, count), |(bit, axis)| {
            rotations[bit / count][[axis, bit % count]]
        });
        let directions = turned.dot(&whitening.dot(&axes).t());
        let thresholds = directions.dot(&centre);
        Self::new(directions, thresholds)
    }

    /// Restores a hasher from its [`directions`](Self::directions) and
    /// [`thresholds`](Self::thresholds).
    pub fn new(directions: Array2<f64>, thresholds: Array1<f64>) -> Result<Self, Error> {
        checked_magnitude(directions.view())?;
        check_count("thresholds", directions.nrows(), thresholds.len())?;
        checked_magnitude(thresholds.view().insert_axis(Axis(1)))?;
        Ok(Self { directions, thresholds })
    }

    /// One row for each bit.
    pub fn directions(&self) -> ArrayView2<'_, f64> {
        self.directions.view()
    }

    /// One number for each bit.
    pub fn thresholds(&self) -> ArrayView1<'_, f64> {
        self.thresholds.view()
    }

    /// A code for each row. Bit i is bit `i % 64` of word `i / 64`, and unused bits are 0.
    pub fn codes<T: Real>(&self, rows: ArrayView2<T>) -> Result<Array2<u64>, Error> {
        check_count("columns", self.directions.ncols(), rows.ncols())?;
        checked_magnitude(rows)?;
        let mut codes = Array2::zeros((rows.nrows(), self.thresholds.len().div_ceil(64)));
        let batches =
            rows.axis_chunks_iter(Axis(0), BATCH).zip(codes.axis_chunks_iter_mut(Axis(0), BATCH));
        batches.collect::<Vec<_>>().into_par_iter().for_each(|(rows, mut codes)| {
            let heights = rows.mapv(Into::into).dot(&self.directions.t());
            for ((row, bit), &height) in heights.indexed_iter() {
                codes[[row, bit / 64]] |= u64::from(height > self.thresholds[bit]) << (bit % 64);
            }
        });
        Ok(codes)
    }
}

/// A column for each of the `most` leading axes along which centred rows vary.
fn principal_axes(rows: &Array2<f64>, most: usize) -> Array2<f64> {
    // A few rows span few axes, which their products with each other give at far less cost.
    let (count, are_few) = (rows.nrows() as f64, 2 * rows.nrows() <= rows.ncols());
    let products = if are_few { rows.dot(&rows.t()) } else { rows.t().dot(rows) };
    let eigen = to_matrix(&(products / count)).symmetric_eigen();
    let variances = &eigen.eigenvalues;
    // The rows are whitened, so a variance is to be compared with 1.
    let least = 1e-12 * variances.max().max(1.0);
    let mut order: Vec<_> = (0..variances.len()).filter(|&axis| variances[axis] > least).collect();
    order.sort_by(|&a, &b| variances[b].total_cmp(&variances[a]));
    order.truncate(most);
    let variances: Array1<f64> = order.iter().map(|&axis| variances[axis]).collect();
    let vectors = to_array(&eigen.eigenvectors).select(Axis(1), &order);
    let axes = if are_few { rows.t().dot(&vectors) / (&variances * count).sqrt() } else { vectors };
    axes * variances.powf(-EQUALISING)
}

/// A rotation that brings rows near the corners of a cube about the origin.
fn quantising_rotation(rows: &Array2<f64>, mut random: Pcg64) -> Array2<f64> {
    let nearest_rotation = |matrix: DMatrix<f64>| {
        let factors = matrix.svd_unordered(true, true);
        let (left, right) = factors.u.zip(factors.v_t).expect("both factors were asked for");
        to_array(&left).dot(&to_array(&right))
    };
    let start = DMatrix::from_fn(rows.ncols(), rows.ncols(), |_, _| random.random_range(-1.0..1.0));
    (0..ROUNDS).fold(nearest_rotation(start), |rotation, _| {
        let corners = rows.dot(&rotation).mapv_into(f64::signum);
        nearest_rotation(to_matrix(&rows.t().dot(&corners)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_rows_have_the_axes_of_many_copies_of_them() {
        let mut random = Pcg64::seed_from_u64(0);
        let rows = Array2::from_shape_simple_fn((4, 10), || random.random_range(-1.0..1.0));
        let copies = ndarray::concatenate(Axis(0), &[rows.view(); 3]).unwrap();
        let [few, many] = [rows, copies].map(|rows| principal_axes(&rows, 9).abs());
        assert_eq!(few.dim(), (10, 4));
        assert!((few - many).iter().all(|gap| gap.abs() < 1e-9));
    }
}
