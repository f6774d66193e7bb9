//! Vectors of any length as 128 bytes.

use std::io::{self, Write};

use bytemuck::{Pod, Zeroable};
use ndarray::{Array1, Array2, Axis};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_base::with_simd;

use crate::{Array, SectionWriter, Sections};

pub(crate) const CODE_LENGTH: usize = 128;
/// Rounds of subspace iteration. Axes of like variance serve alike, so a few are enough.
const ROUNDS: usize = 4;
/// All but one coordinate in this many get at most [`USUAL_LIMIT`]. A byte holds up to 127.
const CLIPPED: usize = 200;
const USUAL_LIMIT: f64 = 90.0;

/// Two cache lines. One would lose too much of signatures that have been whitened.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Code(pub [i8; CODE_LENGTH]);

// SAFETY: it holds nothing but bytes.
unsafe impl Zeroable for Code {}
// SAFETY: it holds nothing but bytes, and a multiple of its alignment, so it has no padding.
unsafe impl Pod for Code {}

/// A projection on the principal subspace, turned at random so that every byte has a like range.
#[derive(Clone)]
pub(crate) struct Quantiser {
    centre: Array<f32>,
    /// What one unit of each coordinate adds to a code.
    steps: Array<[f32; CODE_LENGTH]>,
}

impl Quantiser {
    /// Vectors that are not as long as the first are passed over.
    pub fn fit(sample: &[Vec<f32>]) -> Self {
        let length = sample.first().map_or(0, Vec::len);
        let sample: Vec<_> = sample.iter().filter(|vector| vector.len() == length).collect();
        let mut table =
            Array2::from_shape_fn((sample.len(), length), |(i, j)| f64::from(sample[i][j]));
        let centre: Array1<f64> =
            table.columns().into_iter().map(|c| quantile(c.to_vec(), 2)).collect();
        table -= &centre;

        let mut random = Pcg64::seed_from_u64(0);
        let mut noise =
            |rows| Array2::from_shape_fn((CODE_LENGTH, rows), |_| random.random::<f64>() - 0.5);
        let mut axes = noise(length);
        // The ridge keeps directions in which the sample happens not to vary.
        let ridge = 1e-7 * table.iter().map(|x| x * x).sum::<f64>() + f64::MIN_POSITIVE.sqrt();
        for _ in 0..ROUNDS {
            axes = orthonormal(axes.dot(&table.t()).dot(&table) / ridge + axes);
        }
        let axes = axes.t().dot(&orthonormal(noise(CODE_LENGTH)));
        let sizes = table.dot(&axes).into_iter().map(f64::abs).filter(|&size| size > 0.0);
        let scale = USUAL_LIMIT / quantile(sizes.collect(), CLIPPED);
        let steps =
            axes.rows().into_iter().map(|row| std::array::from_fn(|i| (row[i] * scale) as f32));
        Self { centre: centre.iter().map(|&x| x as f32).collect(), steps: steps.collect() }
    }

    /// None if the vector has another length than those of the fit.
    pub fn encode(&self, vector: &[f32]) -> Option<Code> {
        let (centre, steps) = (&self.centre[..], &self.steps[..]);
        (vector.len() == centre.len()).then(|| {
            with_simd(
                #[inline(always)]
                || {
                    let mut sums = [0.0; CODE_LENGTH];
                    for ((value, centre), steps) in vector.iter().zip(centre).zip(steps) {
                        for (sum, step) in sums.iter_mut().zip(steps) {
                            *sum += (value - centre) * step;
                        }
                    }
                    Code(sums.map(|sum: f32| sum.round_ties_even() as i8))
                },
            )
        })
    }

    pub fn save(&self, out: &mut SectionWriter<impl Write>) -> io::Result<()> {
        out.array(&self.centre)?;
        out.array(&self.steps)
    }

    pub fn load(file: &mut Sections) -> Option<Self> {
        Some(Self { centre: file.array()?, steps: file.array()? })
    }
}

/// The value that one in `share` exceeds; 1 if there is none.
fn quantile(mut values: Vec<f64>, share: usize) -> f64 {
    let Some(last) = values.len().checked_sub(1) else { return 1.0 };
    *values.select_nth_unstable_by(last - last / share, f64::total_cmp).1
}

/// Gram-Schmidt on the rows. Those beyond the number of columns become zero.
fn orthonormal(mut rows: Array2<f64>) -> Array2<f64> {
    for number in 0..rows.nrows() {
        let is_surplus = number >= rows.ncols();
        let (done, mut rest) = rows.view_mut().split_at(Axis(0), number);
        let mut row = rest.row_mut(0);
        for earlier in done.rows() {
            let shared = row.dot(&earlier);
            row.scaled_add(-shared, &earlier);
        }
        let factor = if is_surplus { 0.0 } else { row.dot(&row).sqrt().recip() };
        row *= factor;
    }
    rows
}
