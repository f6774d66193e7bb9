//! The distances between all samples of two views, for both mirror images at once.

use pulp::{Simd, bytemuck};

use super::{
    edits::Edits,
    view::{self, COLUMNS, EVEN_COLUMNS, Line, Packed, ROUNDER, SAMPLES},
};

const ROWS_AT_ONCE: usize = 4;

#[repr(C, align(64))]
pub(super) struct Costs {
    views: [[Line; COLUMNS]; 2],
    /// With the first view as it is, and mirrored.
    pub edits: [Edits; 2],
    /// Over all pairs of samples and both images.
    pub mean: f32,
}

impl Default for Costs {
    fn default() -> Self {
        Self { views: [[[0.0; _]; _]; 2], edits: [Edits::EMPTY; 2], mean: 0.0 }
    }
}

impl Costs {
    #[inline(always)]
    pub fn fill<S: Simd>(&mut self, simd: S, pair: [&Packed; 2]) {
        let mut squares = [[0.0; SAMPLES]; 2];
        for side in 0..2 {
            view::unpack(pair[side], &mut self.views[side]);
            for column in &self.views[side] {
                for (sum, value) in squares[side].iter_mut().zip(column) {
                    *sum += value * value;
                }
            }
        }
        let [a, b] = &self.views;
        let mut sums = [0_u32; SAMPLES];
        for first in (0..SAMPLES).step_by(ROWS_AT_ONCE) {
            let even = products(simd, &a[..EVEN_COLUMNS], &b[..EVEN_COLUMNS], first);
            let odd = products(simd, &a[EVEN_COLUMNS..], &b[EVEN_COLUMNS..], first);
            for (row, (even, odd)) in (first..).zip(even.iter().zip(&odd)) {
                for (side, sign, place) in [(0, 1.0, row), (1, -1.0, SAMPLES - 1 - row)] {
                    let mut costs = [0; SAMPLES];
                    for k in 0..SAMPLES {
                        let squared =
                            squares[0][row] + squares[1][k] - 2.0 * (even[k] + sign * odd[k]);
                        let cost = (squared.sqrt() + ROUNDER).to_bits() & 0xffff;
                        sums[k] += cost;
                        costs[k] = cost as u16;
                    }
                    self.edits[side].set_row(place, &costs);
                }
            }
        }
        self.mean = sums.iter().sum::<u32>() as f32 / (2 * SAMPLES * SAMPLES) as f32;
    }
}

/// The inner products of a few samples of `a`, from `first` on, with every sample of `b`.
#[inline(always)]
fn products<S: Simd>(simd: S, a: &[Line], b: &[Line], first: usize) -> [Line; ROWS_AT_ONCE] {
    let lanes = S::F32_LANES;
    let mut products = [[0.0; SAMPLES]; ROWS_AT_ONCE];
    for start in (0..SAMPLES).step_by(2 * lanes) {
        let mut sums = [[simd.splat_f32s(0.0); 2]; ROWS_AT_ONCE];
        for (a, b) in a.iter().zip(b) {
            let b: [S::f32s; 2] =
                bytemuck::pod_read_unaligned(bytemuck::cast_slice(&b[start..][..2 * lanes]));
            for (sums, &a) in sums.iter_mut().zip(&a[first..][..ROWS_AT_ONCE]) {
                for (sum, b) in sums.iter_mut().zip(b) {
                    *sum = simd.mul_add_e_f32s(simd.splat_f32s(a), b, *sum);
                }
            }
        }
        for (line, sums) in products.iter_mut().zip(&sums) {
            line[start..][..2 * lanes].copy_from_slice(bytemuck::cast_slice(sums));
        }
    }
    products
}
