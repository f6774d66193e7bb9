//! Measures computed eigenvectors against the pencil itself, trusting nothing from the iteration.

use pulp::Simd;
use rayon::prelude::*;

use super::{
    pencil::{CoupledMass, Pencil},
    sweep::Found,
};
use crate::block::{Lanes, Row, WIDTH, dispatch};

/// The rounding error of a matrix-vector product, in units of its terms' magnitudes.
const ROUNDING: f64 = 8.0 * f64::EPSILON;

/// An eigenpair in the caller's units.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub value: f64,
    pub residual: f64,
    /// The residual that rounding alone may leave.
    pub floor: f64,
    /// Its column in [`Found::blocks`].
    pub column: usize,
    /// The factor that gives that column unit norm and the standard sign.
    pub factor: f64,
}

/// The pairs in ascending order, each with its Rayleigh quotient and true residual.
pub(super) fn measure(pencil: &Pencil, found: &Found) -> Vec<Pair> {
    let blocks = found.blocks.par_chunks_exact(pencil.length());
    let all: Vec<[Pair; WIDTH]> = blocks
        .with_min_len(crate::block::CHUNK.div_ceil(pencil.length()) * 2)
        .map_init(Default::default, |scratch, block| {
            dispatch!(measure_block(pencil, block, scratch))
        })
        .collect();
    let mut pairs: Vec<Pair> =
        found.columns.iter().map(|&column| Pair { column, ..all.as_flattened()[column] }).collect();
    pairs.sort_by(|a, b| a.value.total_cmp(&b.value));
    pairs
}

#[inline(always)]
fn measure_block<S: Simd, const N: usize>(
    _: Lanes<S, N>,
    pencil: &Pencil,
    block: &[Row],
    [image, weighed, solved, workspace]: &mut [Vec<Row>; 4],
) -> [Pair; WIDTH] {
    image.resize(block.len(), Row::ZERO);
    pencil.pattern.multiply(&pencil.stiffness, block, image);
    let weighed = pencil.weigh(block, weighed);
    let (norms, energies) = (dots(block, weighed), dots(block, image));
    let values: [f64; WIDTH] = std::array::from_fn(|c| energies[c] / norms[c]);

    let (mut cubes, mut value_error, mut residual_error) =
        ([0.0; WIDTH], [0.0; WIDTH], [0.0; WIDTH]);
    let by_row = pencil.scales.iter().zip(&pencil.magnitudes);
    for (((residual, x), weighed), (scale, magnitude)) in
        image.iter_mut().zip(block).zip(weighed).zip(by_row)
    {
        for c in 0..WIDTH {
            residual.0[c] -= values[c] * weighed.0[c];
            let square = x.0[c] * x.0[c];
            cubes[c] += square * x.0[c] * scale;
            value_error[c] += square * magnitude;
            residual_error[c] += square * magnitude * magnitude;
        }
    }
    let residuals = match &pencil.mass {
        None => dots(image, image),
        Some(CoupledMass { factors: None, least, .. }) => dots(image, image).map(|sum| sum / least),
        Some(CoupledMass { factors: Some(factors), .. }) => {
            solved.resize(block.len(), Row::ZERO);
            factors.solve(image, solved, workspace);
            dots(image, solved)
        }
    };
    std::array::from_fn(|c| {
        let (residual, error) =
            ((residuals[c] / norms[c]).abs().sqrt(), f64::EPSILON * value_error[c] / norms[c]);
        // A Rayleigh quotient is off by the residual squared over the gap.
        let is_zero =
            values[c].abs() <= 4.0 * error + (residual * residual / pencil.spacing).min(residual);
        let residual = if is_zero { residual.hypot(values[c]) } else { residual };
        Pair {
            value: if is_zero { 0.0 } else { values[c] * pencil.unit },
            residual: residual * pencil.unit,
            floor: ROUNDING * (residual_error[c] / norms[c]).sqrt() * pencil.unit,
            column: c,
            factor: norms[c].sqrt().recip().copysign(cubes[c]),
        }
    })
}

#[inline(always)]
fn dots(left: &[Row], right: &[Row]) -> [f64; WIDTH] {
    let mut sums = [0.0; WIDTH];
    for (left, right) in left.iter().zip(right) {
        for (c, sum) in sums.iter_mut().enumerate() {
            *sum += left.0[c] * right.0[c];
        }
    }
    sums
}
