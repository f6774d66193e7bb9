//! Chosen eigenpairs of the banded projected matrix, eight at a time in the lanes of a register.
//!
//! Bisection on the pivot count finds the values and inverse iteration the vectors. That is several
//! times cheaper than a dense decomposition, and cheap enough to watch convergence with. It cannot
//! separate nearly equal values, so the result is checked and the dense method stands behind it.

use faer::Mat;
use pulp::Simd;

use super::dense::symmetric_eigen;
use crate::block::{Held, Lanes, Row, WIDTH, dispatch, inner_products};

/// Bisection searches magnitudes from the matrix's norm down to this share of it.
const RANGE: f64 = 1e-7;
/// Enough to find a value in that range to one part in a million.
const BISECTIONS: usize = 24;

/// A symmetric matrix with [`WIDTH`] diagonals on each side, as its columns from the diagonal down.
#[derive(Default)]
pub(super) struct Band {
    pub columns: Vec<[f64; WIDTH + 1]>,
}

/// Eigenvalues, and their vectors in blocks.
pub(super) struct BandPairs {
    pub values: Vec<f64>,
    pub blocks: Vec<Row>,
}

/// A pivot's reciprocal and the entries under it, for eight shifts.
type Eliminated = [Row; WIDTH + 1];

impl Band {
    pub fn order(&self) -> usize {
        self.columns.len()
    }

    /// An estimate of the largest eigenvalue's magnitude, and never below it.
    pub fn norm(&self) -> f64 {
        let row_sum = |i: usize| {
            let left = (1..=WIDTH.min(i)).map(|d| self.columns[i - d][d].abs());
            left.chain(self.columns[i].map(f64::abs)).sum::<f64>()
        };
        (0..self.order()).map(row_sum).fold(0.0, f64::max)
    }

    /// The pairs at `ranks` in ascending order, unchecked, and their largest residual. Ranks under
    /// `negative` are sought among the negative values, the others among the positive.
    pub fn estimate(&self, ranks: &[usize], negative: usize) -> (BandPairs, f64) {
        let (norm, order) = (self.norm(), self.order());
        let mut pairs = BandPairs { values: Vec::new(), blocks: Vec::new() };
        let mut factor = vec![[Row::ZERO; WIDTH + 1]; order + WIDTH];
        let mut worst = 0.0_f64;
        for group in ranks.chunks(WIDTH) {
            let ranks = std::array::from_fn(|lane| group[lane.min(group.len() - 1)]);
            let (values, residuals, vectors) =
                dispatch!(find(self, ranks, negative, norm, &mut factor));
            pairs.values.extend(&values.0[..group.len()]);
            pairs.blocks.extend(&vectors[WIDTH..][..order]);
            // Written so that NaN, from a zero pivot, counts as the worst.
            worst = residuals
                .0
                .iter()
                .fold(worst, |worst, &r| if r.is_nan() { f64::INFINITY } else { worst.max(r) });
        }
        (pairs, worst / norm)
    }

    /// The pairs at the distinct `ranks`, accurate and orthonormal.
    pub fn solve(&self, ranks: &[usize], negative: usize) -> Option<BandPairs> {
        let (pairs, residual) = self.estimate(ranks, negative);
        if residual <= 1e-13 && self.is_orthogonal(&pairs) {
            return Some(pairs);
        }
        let order = self.order();
        let entry =
            |row: usize, column: usize| self.columns[column].get(row.wrapping_sub(column)).copied();
        let (values, vectors) =
            symmetric_eigen(&Mat::from_fn(order, order, |r, c| entry(r, c).unwrap_or(0.0)))?;
        let blocks =
            super::dense::to_blocks(ranks.iter().map(|&rank| vectors.col_as_slice(rank)), order);
        Some(BandPairs { values: ranks.iter().map(|&rank| values[rank]).collect(), blocks })
    }

    fn is_orthogonal(&self, pairs: &BandPairs) -> bool {
        pairs.blocks.chunks_exact(self.order()).enumerate().all(|(index, block)| {
            let products = inner_products(&pairs.blocks[..(index + 1) * self.order()], block);
            let columns = index * WIDTH..pairs.values.len().min((index + 1) * WIDTH);
            columns.into_iter().all(|column| {
                products.as_flattened()[..column]
                    .iter()
                    .all(|row| row.0[column % WIDTH].abs() <= 1e-9)
            })
        })
    }
}

/// The values, the residuals, and the vectors with [`WIDTH`] rows of zeros at each end.
#[inline(always)]
fn find<S: Simd, const N: usize>(
    lanes: Lanes<S, N>,
    band: &Band,
    ranks: [usize; WIDTH],
    negative: usize,
    norm: f64,
    factor: &mut [Eliminated],
) -> (Row, Row, Vec<Row>) {
    // Bisects the logarithm, since the values fall off as 1 / rank.
    let mut shifts =
        Row(ranks.map(|rank| if rank < negative { -norm } else { norm } * RANGE.sqrt()));
    let mut step = RANGE.sqrt().recip();
    for _ in 0..BISECTIONS {
        step = step.sqrt();
        let below = eliminate(lanes, band, &shifts, factor);
        for (lane, shift) in shifts.0.iter_mut().enumerate() {
            let is_too_high = below.0[lane] > ranks[lane] as f64;
            *shift *= if is_too_high == (*shift < 0.0) { step } else { step.recip() };
        }
    }

    let order = band.order();
    let mut vectors = vec![Row::ZERO; order + 2 * WIDTH];
    // Any start without a pattern will do.
    for (i, row) in vectors[WIDTH..][..order].iter_mut().enumerate() {
        *row = Row([(0.754_877_666 * (i * i + 1) as f64).fract() - 0.5; WIDTH]);
    }
    let mut residuals = Row::ZERO;
    for _ in 0..2 {
        eliminate(lanes, band, &shifts, factor);
        for _ in 0..2 {
            inverse_step(lanes, factor, &mut vectors);
        }
        let (corrections, squares) = rayleigh(lanes, band, &shifts, &vectors);
        for lane in 0..WIDTH {
            shifts.0[lane] += corrections.0[lane];
            residuals.0[lane] = squares.0[lane].sqrt();
        }
    }
    (shifts, residuals, vectors)
}

/// Factors `T − shift` into `factor`, after [`WIDTH`] zero columns, and counts negative pivots.
#[inline(always)]
fn eliminate<S: Simd, const N: usize>(
    lanes: Lanes<S, N>,
    band: &Band,
    shifts: &Row,
    factor: &mut [Eliminated],
) -> Row {
    // Keeps the last pivot from being exactly zero when the shift is an eigenvalue.
    let tiny = lanes.scaled(1e-30, lanes.load(shifts));
    let mut negative = lanes.zero();
    for (i, entries) in band.columns.iter().enumerate() {
        let window = &mut factor[i..][..=WIDTH];
        let mut column = [lanes.zero(); WIDTH + 1];
        for d in 0..WIDTH + 1 {
            column[d] = lanes.splat(entries[d]);
        }
        column[0] = lanes.sub_scaled(column[0], 1.0, lanes.load(shifts));
        // Spelt out, since the compiler leaves a triangular loop rolled and the column in memory.
        update::<S, N, 8>(lanes, &mut column, window);
        update::<S, N, 7>(lanes, &mut column, window);
        update::<S, N, 6>(lanes, &mut column, window);
        update::<S, N, 5>(lanes, &mut column, window);
        update::<S, N, 4>(lanes, &mut column, window);
        update::<S, N, 3>(lanes, &mut column, window);
        update::<S, N, 2>(lanes, &mut column, window);
        update::<S, N, 1>(lanes, &mut column, window);
        column[0] = lanes.reciprocal(lanes.add_scaled(column[0], 1.0, tiny));
        negative = lanes.count_negative(negative, column[0]);
        for d in 0..WIDTH + 1 {
            window[WIDTH][d] = lanes.store(column[d]);
        }
    }
    lanes.store(negative)
}

/// Subtracts from `column` the term of the column `BACK` places before it.
#[inline(always)]
fn update<S: Simd, const N: usize, const BACK: usize>(
    lanes: Lanes<S, N>,
    column: &mut [Held<S, N>; WIDTH + 1],
    window: &[Eliminated],
) {
    let earlier = &window[WIDTH - BACK];
    let multiplier = lanes.product(lanes.load(&earlier[BACK]), lanes.load(&earlier[0]));
    for d in 0..WIDTH + 1 - BACK {
        column[d] = lanes.sub_product(column[d], multiplier, lanes.load(&earlier[BACK + d]));
    }
}

/// `vectors = (T − shift)⁻¹ vectors`, normalised.
#[inline(always)]
fn inverse_step<S: Simd, const N: usize>(
    lanes: Lanes<S, N>,
    factor: &[Eliminated],
    vectors: &mut [Row],
) {
    for i in WIDTH..factor.len() {
        let mut sum = lanes.load(&vectors[i]);
        for back in (1..WIDTH + 1).rev() {
            sum = lanes.sub_product(
                sum,
                lanes.load(&factor[i - back][back]),
                lanes.load(&vectors[i - back]),
            );
        }
        vectors[i] = lanes.store(lanes.product(sum, lanes.load(&factor[i][0])));
    }
    let mut norms = lanes.zero();
    for i in (WIDTH..factor.len()).rev() {
        let mut sum = lanes.zero();
        for d in (1..WIDTH + 1).rev() {
            sum = lanes.sub_product(sum, lanes.load(&factor[i][d]), lanes.load(&vectors[i + d]));
        }
        let entry = lanes.add_product(lanes.load(&vectors[i]), sum, lanes.load(&factor[i][0]));
        norms = lanes.add_product(norms, entry, entry);
        vectors[i] = lanes.store(entry);
    }
    let scales = lanes.load(&Row(lanes.store(norms).0.map(|norm| norm.sqrt().recip())));
    for row in vectors {
        *row = lanes.store(lanes.product(lanes.load(row), scales));
    }
}

/// `xᵀ r` and `rᵀ r` for the residual `r = (T − shift) x`.
#[inline(always)]
fn rayleigh<S: Simd, const N: usize>(
    lanes: Lanes<S, N>,
    band: &Band,
    shifts: &Row,
    vectors: &[Row],
) -> (Row, Row) {
    let (mut along, mut square) = (lanes.zero(), lanes.zero());
    for (i, (entries, near)) in band.columns.iter().zip(vectors.windows(2 * WIDTH + 1)).enumerate()
    {
        let own = lanes.load(&near[WIDTH]);
        let mut residual =
            lanes.sub_product(lanes.scaled(entries[0], own), lanes.load(shifts), own);
        for d in 1..WIDTH + 1 {
            let mirrored = i.checked_sub(d).map_or(0.0, |column| band.columns[column][d]);
            residual = lanes.add_scaled(residual, entries[d], lanes.load(&near[WIDTH + d]));
            residual = lanes.add_scaled(residual, mirrored, lanes.load(&near[WIDTH - d]));
        }
        along = lanes.add_product(along, own, residual);
        square = lanes.add_product(square, residual, residual);
    }
    (lanes.store(along), lanes.store(square))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn band(entry: impl Fn(usize, usize) -> f64) -> Band {
        let column = |i: usize| std::array::from_fn(|d| if i + d < 64 { entry(i, d) } else { 0.0 });
        Band { columns: (0..64).map(column).collect() }
    }

    #[test]
    fn bisection_agrees_with_the_dense_method() {
        let band = band(|i, d| ((i * 31 + d * d * 17) as f64).sin());
        let dense = Mat::from_fn(64, 64, |r, c| {
            band.columns[c].get(r.wrapping_sub(c)).copied().unwrap_or(0.0)
        });
        let (values, vectors) = symmetric_eigen(&dense).unwrap();
        let ranks = [0, 1, 2, 5, 9, 50, 57, 60, 62, 63];
        let (pairs, residual) = band.estimate(&ranks, 10);
        assert!(residual < 1e-13, "{residual}");
        for (i, rank) in ranks.into_iter().enumerate() {
            assert!((pairs.values[i] - values[rank]).abs() < 1e-12);
            let overlap: f64 = (0..64)
                .map(|r| vectors[(r, rank)] * pairs.blocks[i / WIDTH * 64 + r].0[i % WIDTH])
                .sum();
            assert!((overlap.abs() - 1.0).abs() < 1e-12);
        }
    }

    #[test]
    fn equal_values_get_orthogonal_vectors() {
        let band = band(|i, d| if d == 0 { (i / 2 + 1) as f64 } else { 0.0 });
        let pairs = band.solve(&[60, 61, 62, 63], 0).unwrap();
        assert_eq!(pairs.values, [31.0, 31.0, 32.0, 32.0]);
        assert!(band.is_orthogonal(&pairs));
    }
}
