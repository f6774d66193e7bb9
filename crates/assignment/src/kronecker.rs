//! Products with `D = Σ Aₜ ⊗ Bₜ` for sparse `Aₜ` and `Bₜ`, as `Σ Aₜ X Bₜᵀ`: n³ steps instead of n⁴.

use rayon::prelude::*;
use shapeprint_base::with_simd;

use crate::Candidates;

const LANES: usize = 32;
/// Smaller shares of the largest value are dropped, since subnormal numbers are slow.
const NEGLIGIBLE: f32 = 1e-15;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Lanes([f32; LANES]);

const ZERO: Lanes = Lanes([0.0; LANES]);

/// One square matrix for each term, stacked in compressed rows.
pub(crate) struct Factors {
    terms: usize,
    size: usize,
    starts: Vec<usize>,
    entries: Vec<(u32, f32)>,
}

impl Factors {
    /// Each item is a first term, a row and a column, with the entries of `N` successive terms.
    pub fn new<const N: usize>(terms: usize, size: usize, items: &[([u32; 3], [f32; N])]) -> Self {
        let slot = |[term, row, _]: [u32; 3], tap| (term as usize + tap) * size + row as usize;
        let mut starts = vec![0; terms * size + 1];
        for &(at, _) in items {
            (0..N).for_each(|tap| starts[slot(at, tap)] += 1);
        }
        (1..starts.len()).for_each(|slot| starts[slot] += starts[slot - 1]);
        let mut entries = vec![(0, 0.0); N * items.len()];
        for &(at, weights) in items {
            for (tap, weight) in weights.into_iter().enumerate() {
                let start = &mut starts[slot(at, tap)];
                *start -= 1;
                entries[*start] = (at[2], weight);
            }
        }
        Self { terms, size, starts, entries }
    }

    /// Adds one row of one term, times `table`, to `sum`.
    #[inline(always)]
    fn add_product(&self, term: usize, row: usize, table: &[Lanes], mut sum: Lanes) -> Lanes {
        let slot = term * self.size + row;
        for &(column, weight) in &self.entries[self.starts[slot]..self.starts[slot + 1]] {
            for (sum, value) in sum.0.iter_mut().zip(&table[column as usize].0) {
                *sum += weight * value;
            }
        }
        sum
    }
}

pub(crate) struct KroneckerSum {
    /// For the sources and for the targets.
    pub factors: [Factors; 2],
    pub scale: f64,
}

impl KroneckerSum {
    pub fn times(&self, candidates: &Candidates, x: &[f64]) -> Vec<f64> {
        let [sources, targets] = candidates.sizes();
        let pairs = candidates.pairs().iter().map(|pair| pair.map(|node| node as usize));
        let largest = x.iter().fold(f64::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
        let mut strips = vec![ZERO; targets.div_ceil(LANES) * sources];
        for ([source, target], value) in pairs.clone().zip(x) {
            let value = (value / largest) as f32;
            strips[target / LANES * sources + source].0[target % LANES] =
                if value.abs() < NEGLIGIBLE { 0.0 } else { value };
        }
        let band = |number: usize| {
            with_simd(
                #[inline(always)]
                || self.band(number * LANES, &strips),
            )
        };
        let bands: Vec<_> = (0..sources.div_ceil(LANES)).into_par_iter().map(band).collect();
        let scale = self.scale * largest;
        pairs.map(|[s, t]| scale * f64::from(bands[s / LANES][t].0[s % LANES])).collect()
    }

    /// For each target, the product at the sources from `first` on, one to a lane.
    #[inline(always)]
    fn band(&self, first: usize, strips: &[Lanes]) -> Vec<Lanes> {
        let [left, right] = &self.factors;
        let mut band = vec![ZERO; right.size];
        let mut half = vec![ZERO; right.size.next_multiple_of(LANES)];
        for term in 0..left.terms {
            for (strip, tile) in strips.chunks(left.size).zip(half.as_chunks_mut::<LANES>().0) {
                for lane in 0..LANES.min(left.size - first) {
                    let row = left.add_product(term, first + lane, strip, ZERO);
                    for (column, value) in tile.iter_mut().zip(row.0) {
                        column.0[lane] = value;
                    }
                }
            }
            for (target, sum) in band.iter_mut().enumerate() {
                *sum = right.add_product(term, target, &half, *sum);
            }
        }
        band
    }
}
