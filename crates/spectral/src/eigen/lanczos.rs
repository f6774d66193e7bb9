//! Block Lanczos on the shift-inverted operator, reorthogonalised at every other step.
//!
//! After Grimes, Lewis and Simon, "A shifted block Lanczos algorithm for solving sparse symmetric
//! generalized eigenproblems", 1994.

use super::{
    orthonormal::{Orthonormaliser, Small, to_small, to_square},
    ritz::{Converged, Goal, Recurrence},
    shift::ShiftInvert,
};
use crate::block::{
    Row, WIDTH, combine_in_place, inner_products, multiply_in_place, subtract_product,
};

/// Residuals fall by less than this factor in a step, so checks can be skipped accordingly.
const FASTEST_FALL: f64 = 30.0;

/// The most blocks that a run adds to the basis: half as many again as a surface needs.
pub(super) fn most_blocks(wanted: usize, tolerance: f64, size: usize) -> usize {
    let steps = 2.25 * wanted as f64 / WIDTH as f64 - 2.5 * tolerance.log10();
    (steps.ceil() as usize).min(size.div_ceil(WIDTH) + 1) + 1
}

/// Appends the converged wanted eigenvectors to `basis` in whole blocks, padded with zero columns,
/// and returns their eigenvalues. `basis` holds the eigenvectors found so far, and has room.
pub(super) fn run(
    operator: &mut ShiftInvert,
    orthonormaliser: &mut Orthonormaliser,
    basis: &mut Vec<Row>,
    goal: Goal,
) -> Vec<f64> {
    let (length, first) = (operator.pencil.length(), basis.len());
    let Some(Converged { values, combinations, .. }) =
        iterate(operator, orthonormaliser, basis, goal)
    else {
        basis.truncate(first);
        return Vec::new();
    };
    combine_in_place(&mut basis[first..], length, &combinations);
    basis.truncate(first + combinations.len() * length);
    if operator.is_refined() {
        purify(operator, &mut basis[first..], &values);
    }
    values
}

/// Applies the operator once more, which damps the rounding that summing the basis left in the
/// highest modes. Only a badly graded pencil notices it.
fn purify(operator: &mut ShiftInvert, blocks: &mut [Row], values: &[f64]) {
    let distances: Vec<f64> = values.iter().map(|value| value - operator.shift).collect();
    // It also magnifies the error along the pair nearest the shift.
    let nearest = distances.iter().fold(f64::INFINITY, |least, distance| least.min(distance.abs()));
    let length = operator.pencil.length();
    let mut copy = vec![Row::ZERO; length];
    for (block, distances) in blocks.chunks_exact_mut(length).zip(distances.chunks(WIDTH)) {
        if distances.iter().all(|distance| distance.abs() <= 1e5 * nearest) {
            let factors = Small::from_partial_diagonal(distances);
            copy.copy_from_slice(block);
            operator.apply(&copy, block);
            multiply_in_place(block, &to_square(&factors));
        }
    }
}

fn iterate(
    operator: &mut ShiftInvert,
    orthonormaliser: &mut Orthonormaliser,
    basis: &mut Vec<Row>,
    goal: Goal,
) -> Option<Converged> {
    let (size, length) = (operator.pencil.size(), operator.pencil.length());

    // One application smooths the start, which keeps the rounding of stiff rows out of the basis.
    let mut noise = vec![Row::ZERO; length];
    orthonormaliser.randomise(&mut noise, 0..WIDTH);
    let (found, start) = grow(basis, length);
    operator.apply(&noise, start);
    drop(noise);
    orthonormaliser.orthonormalise(found, start)?;
    let first = found.len();

    let last_step = most_blocks(goal.wanted, goal.tolerance, size) - 1;
    let mut next_check = last_step / 2;
    let mut recurrence = Recurrence::new(operator.shift, goal);
    // The recurrence multiplies the last block's loss of orthogonality by the operator's norm, but
    // only carries over that of the block before. So cleaning every other block holds it in check,
    // for as long as both the new rounding error and the measured loss stay under `drift`.
    let drift = 4e-3 * goal.tolerance.min(1e-6);
    let (mut may_skip, mut norm, mut loss) = (false, 0.0_f64, 0.0);
    for step in 1.. {
        let (known, new) = grow(basis, length);
        let current = &known[known.len() - length..];
        operator.apply(current, new);
        let diagonal = inner_products(operator.weighed(current), new)[0];
        let local = &[to_square(&recurrence.last.transpose()), diagonal][usize::from(step == 1)..];
        subtract_product(new, &known[known.len() - local.len() * length..], local);

        let diagonal = to_small(&diagonal);
        norm = norm.max(diagonal.amax()).max(recurrence.last.amax());
        let mut below = Small::identity();
        if may_skip {
            below = orthonormaliser.orthonormalise(&known[..first], new)?;
        }
        let carried = 0.25 * loss * recurrence.last.amax();
        if may_skip && 1e2 * f64::EPSILON * norm + carried <= drift * below.diagonal().amin() {
            may_skip = false;
        } else {
            below = orthonormaliser.orthonormalise(known, new)? * below;
            loss = orthonormaliser.overlap / norm;
            may_skip = !may_skip && loss <= drift;
        }
        recurrence.push(&diagonal, below);

        if step == last_step || new.iter().all(|row| *row == Row::ZERO) {
            return recurrence.converged();
        }
        if step >= next_check && step * WIDTH >= goal.wanted {
            let mut excess = recurrence.watch();
            if excess <= 1.0 {
                let converged = recurrence.converged()?;
                if converged.excess <= 1.0 {
                    return Some(converged);
                }
                excess = converged.excess;
            }
            next_check = step + excess.log(FASTEST_FALL).ceil().min(4.0) as usize;
        }
    }
    None
}

/// Adds a block of zeros, and returns the earlier blocks and the new one.
fn grow(basis: &mut Vec<Row>, length: usize) -> (&mut [Row], &mut [Row]) {
    let end = basis.len();
    crate::block::extend(basis, Row::ZERO, length);
    basis.split_at_mut(end)
}
