//! Block Lanczos on the shift-inverted operator, with full reorthogonalisation.
//!
//! After Grimes, Lewis and Simon, "A shifted block Lanczos algorithm for solving sparse symmetric
//! generalized eigenproblems", 1994. An eigenvalue θ of the operator is `λ = σ + 1/θ` of the pencil.

use faer::Mat;

use super::{
    dense::symmetric_eigen,
    orthonormal::{Orthonormaliser, Small, to_small, to_square},
    shift::{BEST_SHARE, ShiftInvert},
};
use crate::block::{Row, Square, WIDTH, ZERO_SQUARE, combine_in_place, subtract_product};

/// What one run should find: the lowest `wanted` pairs that the basis lacks.
#[derive(Clone, Copy)]
pub(super) struct Goal {
    pub wanted: usize,
    /// How many of them lie below the shift.
    pub below: usize,
    /// The residual allowed, relative to the largest eigenvalue.
    pub tolerance: f64,
    /// The largest magnitude among the eigenvalues found before.
    pub scale: f64,
}

impl Goal {
    /// The steps that a surface's spectrum takes, as fitted to measurements.
    fn expected_steps(&self) -> usize {
        let off_centre = self.below as f64 / self.wanted as f64 - BEST_SHARE;
        let steps = 1.5 * self.wanted as f64 / WIDTH as f64 - 1.75 * self.tolerance.log10();
        (steps * (1.0 + 3.3 * off_centre.powi(2)).min(1.5)).ceil() as usize
    }

    /// The most blocks that a run adds to the basis.
    pub fn most_blocks(&self, size: usize) -> usize {
        (self.expected_steps() * 3 / 2).min(size.div_ceil(WIDTH) + 1) + 1
    }
}

/// The recurrence `S Vⱼ = Vⱼ₋₁ Bⱼ₋₁ᵀ + Vⱼ Aⱼ + Vⱼ₊₁ Bⱼ`.
#[derive(Default)]
struct Recurrence {
    diagonal: Vec<Small>,
    below: Vec<Small>,
}

/// The wanted pairs of the projected problem that have converged.
struct Ritz {
    values: Vec<f64>,
    /// For each, its coordinates in the Lanczos basis, the newest block included.
    coordinates: Vec<Vec<f64>>,
    /// How many times too large the worst residual is, of those that more steps can improve.
    excess: f64,
}

/// Appends the converged wanted eigenvectors to `basis` in whole blocks, padded with zero columns,
/// and returns their eigenvalues. `basis` holds the eigenvectors found so far, and has room.
pub(super) fn run(
    operator: &mut ShiftInvert,
    orthonormaliser: &mut Orthonormaliser,
    basis: &mut Vec<Row>,
    goal: Goal,
) -> Vec<f64> {
    let (size, length, first) = (operator.pencil.size(), operator.pencil.length(), basis.len());
    let ritz = iterate(operator, orthonormaliser, basis, goal);
    let Some(Ritz { values, coordinates, .. }) = ritz else {
        basis.truncate(first);
        return Vec::new();
    };
    let combinations: Vec<_> = coordinates.chunks(WIDTH).map(negated_squares).collect();
    debug_assert!(values.len() <= size);
    combine_in_place(&mut basis[first..], length, &combinations);
    basis.truncate(first + combinations.len() * length);
    values
}

fn iterate(
    operator: &mut ShiftInvert,
    orthonormaliser: &mut Orthonormaliser,
    basis: &mut Vec<Row>,
    goal: Goal,
) -> Option<Ritz> {
    let (size, length) = (operator.pencil.size(), operator.pencil.length());
    let grow = |basis: &mut Vec<Row>| {
        basis.resize(basis.len() + length, Row::ZERO);
        basis.len() - length
    };

    // One application smooths the start, which keeps the rounding of stiff rows out of the basis.
    let mut noise = vec![Row::ZERO; length];
    orthonormaliser.randomise(&mut noise, 0..WIDTH);
    let end = grow(basis);
    let (found, start) = basis.split_at_mut(end);
    operator.apply(&noise, start);
    drop(noise);
    orthonormaliser.orthonormalise(found, start)?;

    let last_step = goal.most_blocks(size) - 1;
    // A check solves a dense eigenproblem. Beside a large matrix that is cheap, so it starts early.
    let early = (size / (200 * WIDTH * goal.expected_steps().isqrt())).min(3);
    let mut next_check = goal.expected_steps().saturating_sub(early).min(last_step);
    let mut recurrence = Recurrence::default();
    for step in 1.. {
        let end = grow(basis);
        let (known, new) = basis.split_at_mut(end);
        let current = &known[end - length..];
        operator.apply(current, new);
        let diagonal = orthonormaliser.coordinates(current, new)[0];
        let previous = recurrence.below.last().map(|below| to_square(&below.transpose()));
        let local: Vec<Square> = previous.into_iter().chain([diagonal]).collect();
        subtract_product(new, &known[end - local.len() * length..], &local);
        let below = orthonormaliser.orthonormalise(known, new)?;
        recurrence.diagonal.push(to_small(&diagonal));
        recurrence.below.push(below);

        let is_last = step == last_step || new.iter().all(|row| *row == Row::ZERO);
        if step == next_check || is_last {
            let ritz = recurrence.ritz(operator.shift, goal)?;
            if std::env::var_os("EIG").is_some() {
                eprintln!(
                    "n {size} wanted {} below {} expected {} step {step} excess {:.1e} conv {}",
                    goal.wanted,
                    goal.below,
                    goal.expected_steps(),
                    ritz.excess,
                    ritz.values.len()
                );
            }
            if ritz.excess <= 1.0 || is_last {
                return Some(ritz);
            }
            // Residuals fall about fivefold in a step.
            next_check = step + ritz.excess.log(5.0).ceil().min(8.0) as usize;
        }
    }
    None
}

impl Recurrence {
    fn ritz(&self, shift: f64, goal: Goal) -> Option<Ritz> {
        let order = self.diagonal.len() * WIDTH;
        let projected = Mat::from_fn(order, order, |row, column| {
            let at = (row % WIDTH, column % WIDTH);
            match (row / WIDTH).checked_sub(column / WIDTH) {
                Some(0) => self.diagonal[row / WIDTH][at]
                    .midpoint(self.diagonal[row / WIDTH][(at.1, at.0)]),
                Some(1) => self.below[column / WIDTH][at],
                _ => 0.0,
            }
        });
        let (thetas, vectors) = symmetric_eigen(&projected)?;
        let rounding = 4.0 * f64::EPSILON * thetas[0].abs().max(thetas[order - 1].abs());
        let negative = (0..goal.below.min(order)).rev().filter(|&i| thetas[i] < -rounding);
        let positive =
            (0..order).rev().take(goal.wanted - goal.below).filter(|&i| thetas[i] > rounding);
        let last = self.below.last()?;
        // `S x − θ x` lies in the newest block, with these coordinates.
        let candidates: Vec<_> = negative
            .chain(positive)
            .map(|i| {
                (
                    i,
                    thetas[i],
                    last * nalgebra::SVector::<f64, WIDTH>::from_fn(|r, _| {
                        vectors[(order - WIDTH + r, i)]
                    }),
                )
            })
            .collect();
        let settled = candidates.iter().filter(|(_, theta, tail)| tail.norm() <= 0.1 * theta.abs());
        let scale =
            settled.map(|(_, theta, _)| (shift + theta.recip()).abs()).fold(goal.scale, f64::max);

        let excess = if candidates.len() < goal.wanted { f64::INFINITY } else { 0.0 };
        let mut ritz = Ritz { values: Vec::new(), coordinates: Vec::new(), excess };
        for (i, theta, tail) in candidates {
            // The vector returned is `S x / θ`, one free step better than `x`. Its residual in the
            // pencil is `‖tail‖ / θ²`, and it departs from orthogonality by `(‖tail‖ / θ)²`.
            let allowed = goal.tolerance * theta.abs() * (scale * theta.abs()).min(10.0);
            let excess = tail.norm() / allowed.max(rounding);
            ritz.excess = ritz.excess.max(excess);
            let reach = scale.max(shift.abs());
            if excess <= 1.0 && rounding <= goal.tolerance.max(1e-11) * reach * theta * theta {
                let tail = tail / theta;
                let whole = vectors.col_as_slice(i).iter().chain(&tail);
                ritz.coordinates.push(whole.copied().collect());
                ritz.values.push(shift + theta.recip());
            }
        }
        Some(ritz)
    }
}

/// Up to [`WIDTH`] coordinate vectors as the columns of squares. Pairs near the shift converge
/// early, so their last squares are negligible and left off.
fn negated_squares(columns: &[Vec<f64>]) -> Vec<Square> {
    let mut squares = vec![ZERO_SQUARE; columns[0].len() / WIDTH];
    for (c, column) in columns.iter().enumerate() {
        squares.iter_mut().flatten().zip(column).for_each(|(row, value)| row.0[c] = -value);
    }
    while squares.pop_if(|square| to_small(square).amax() < 1e-14).is_some() {}
    squares
}
