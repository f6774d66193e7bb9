//! Functions of one number and sums along a row, in forms that compile to SIMD.

use super::tiles::LINE;

/// Adding this to a small float leaves the nearest whole number in its low bits.
pub(super) const ROUNDER: f32 = 12_582_912.0;

/// Folds a row whose length is a multiple of [`LINE`], one lane at a time.
#[inline(always)]
pub(super) fn reduce(
    row: &[f32],
    start: f32,
    term: impl Fn(f32) -> f32,
    join: impl Fn(f32, f32) -> f32,
) -> f32 {
    let mut lanes = [start; LINE];
    for line in row.as_chunks::<LINE>().0 {
        for lane in 0..LINE {
            lanes[lane] = join(lanes[lane], term(line[lane]));
        }
    }
    // Left in sight of the final steps, the loop would be vectorised only two at a time.
    let mut lanes = std::hint::black_box(lanes);
    for half in [8, 4, 2, 1] {
        for lane in 0..half {
            lanes[lane] = join(lanes[lane], lanes[lane + half]);
        }
    }
    lanes[0]
}

/// One instruction, where `f32::max` must handle NaN.
#[inline(always)]
pub(super) fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
pub(super) fn smaller(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
fn polynomial<const N: usize>(x: f32, highest_first: [f32; N]) -> f32 {
    let mut sum = highest_first[0];
    for coefficient in &highest_first[1..] {
        sum = sum * x + coefficient;
    }
    sum
}

/// 2ˣ to six digits, for x within ±100. Beyond that it stays level.
#[inline(always)]
pub(super) fn exp2(x: f32) -> f32 {
    let x = smaller(larger(x, -100.0), 100.0);
    let rounded = x + ROUNDER;
    let rest = x - (rounded - ROUNDER);
    let power =
        polynomial(rest, [0.0013267018, 0.009675507, 0.05550743, 0.2402212, 0.69314694, 1.0000001]);
    f32::from_bits(power.to_bits().wrapping_add(rounded.to_bits() << 23))
}

/// x Φ(x), good to 1e-5. The polynomial is a fit to the binary logarithm of the normal tail.
#[inline(always)]
pub(super) fn gelu(x: f32) -> f32 {
    let size = smaller(x.abs(), 6.0);
    larger(x, 0.0)
        - size
            * exp2(polynomial(
                size,
                [-0.00045043358, 0.006923175, -0.051416747, -0.46045372, -1.150566, -1.0000724],
            ))
}

#[inline(always)]
pub(super) fn silu(x: f32) -> f32 {
    x / (1.0 + exp2(-std::f32::consts::LOG2_E * x))
}

/// Layer normalisation.
#[derive(Debug)]
pub(super) struct Norm {
    pub gains: Vec<f32>,
    pub biases: Vec<f32>,
    pub epsilon: f32,
}

impl Norm {
    pub fn apply(&self, rows: &[f32], output: &mut [f32]) {
        let width = self.gains.len();
        shapeprint_mesh::with_simd(
            #[inline(always)]
            || {
                for (row, output) in rows.chunks(width).zip(output.chunks_mut(width)) {
                    let mean = reduce(row, 0.0, |x| x, |a, b| a + b) / width as f32;
                    let squares = reduce(row, 0.0, |x| (x - mean) * (x - mean), |a, b| a + b);
                    let scale = (squares / width as f32 + self.epsilon).sqrt().recip();
                    let affine = self.gains.iter().zip(&self.biases);
                    for ((output, x), (gain, bias)) in output.iter_mut().zip(row).zip(affine) {
                        *output = (x - mean) * scale * gain + bias;
                    }
                }
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use approx::{assert_abs_diff_eq, assert_relative_eq};

    use super::*;

    #[test]
    fn the_approximations_keep_their_bounds() {
        // The normal distribution function, by the midpoint rule.
        let (step, mut area) = (1e-3_f64, 0.0);
        for x in (-12_000..12_000).map(|at| f64::from(at) * step) {
            assert_abs_diff_eq!(gelu(x as f32), (x * area) as f32, epsilon = 1e-5);
            area += step * (-(x + step / 2.0).powi(2) / 2.0).exp() / std::f64::consts::TAU.sqrt();
            let x = 8.0 * x as f32;
            assert_relative_eq!(exp2(x), x.exp2(), max_relative = 1e-6, epsilon = 0.0);
        }
    }
}
