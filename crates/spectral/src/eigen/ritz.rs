//! The approximate eigenpairs that a Lanczos recurrence holds, and whether they have converged.

use nalgebra::SVector;

use super::{
    band::{Band, BandPairs},
    orthonormal::{Small, to_small},
};
use crate::block::{Square, WIDTH, ZERO_SQUARE};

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

/// The recurrence `S Vⱼ = Vⱼ₋₁ Bⱼ₋₁ᵀ + Vⱼ Aⱼ + Vⱼ₊₁ Bⱼ` for `S = (L − σ M)⁻¹ M`, whose eigenvalue θ
/// is `λ = σ + 1/θ` of the pencil.
pub(super) struct Recurrence {
    band: Band,
    /// The newest `B`, which leads out of the band.
    pub last: Small,
    shift: f64,
    goal: Goal,
}

/// The wanted pairs that have converged.
pub(super) struct Converged {
    /// Ascending.
    pub values: Vec<f64>,
    /// For each block of them, its negated coordinates in the Lanczos blocks, the newest included.
    pub combinations: Vec<Vec<Square>>,
    /// How many times too large the worst residual is, of those that more steps can improve.
    pub excess: f64,
}

struct Verdict {
    /// The coordinates of `S x / θ − x`, which lies in the newest block.
    tail: SVector<f64, WIDTH>,
    excess: f64,
    /// Whether it lies near enough to the shift to stand out from rounding error.
    is_resolved: bool,
}

impl Recurrence {
    pub fn new(shift: f64, goal: Goal) -> Self {
        Self { band: Band::default(), last: Small::zeros(), shift, goal }
    }

    /// Adds a step's `A` and its upper triangular `B`.
    pub fn push(&mut self, diagonal: &Small, below: Small) {
        for (c, column) in self.band.columns.iter_mut().rev().take(WIDTH).rev().enumerate() {
            (0..=c).for_each(|r| column[WIDTH + r - c] = self.last[(r, c)]);
        }
        let entry = |r: usize, c: usize| {
            if r < WIDTH { diagonal[(r, c)].midpoint(diagonal[(c, r)]) } else { 0.0 }
        };
        self.band.columns.extend((0..WIDTH).map(|c| std::array::from_fn(|d| entry(c + d, c))));
        self.last = below;
    }

    /// The excess of the pairs farthest from the shift on each side, which converge last.
    pub fn watch(&self) -> f64 {
        let ranks = self.ranks();
        let (lowest, rest) = ranks.split_at(ranks.len().min(WIDTH / 2));
        let ranks = [lowest, &rest[rest.len().saturating_sub(WIDTH / 2)..]].concat();
        let verdicts = self.judge(&self.band.estimate(&ranks, self.goal.below).0);
        verdicts.iter().fold(0.0, |worst, verdict| worst.max(verdict.excess))
    }

    pub fn converged(&self) -> Option<Converged> {
        let (ranks, order) = (self.ranks(), self.band.order());
        let pairs = self.band.solve(&ranks, self.goal.below)?;
        let mut converged = Converged { values: Vec::new(), combinations: Vec::new(), excess: 0.0 };
        for (i, verdict) in self.judge(&pairs).into_iter().enumerate() {
            let is_on_its_side = (pairs.values[i] < 0.0) == (ranks[i] < self.goal.below);
            converged.excess =
                converged.excess.max(if is_on_its_side { verdict.excess } else { f64::INFINITY });
            if verdict.excess <= 1.0 && verdict.is_resolved && is_on_its_side {
                let lane = converged.values.len() % WIDTH;
                if lane == 0 {
                    converged.combinations.push(vec![ZERO_SQUARE; order / WIDTH + 1]);
                }
                let inner =
                    pairs.blocks[i / WIDTH * order..][..order].iter().map(|row| &row.0[i % WIDTH]);
                let rows = converged.combinations.last_mut()?.iter_mut().flatten();
                rows.zip(inner.chain(&verdict.tail)).for_each(|(row, value)| row.0[lane] = -value);
                converged.values.push(self.shift + pairs.values[i].recip());
            }
        }
        // Pairs near the shift converge early, so their last coordinates are negligible.
        for squares in &mut converged.combinations {
            while squares.pop_if(|square| to_small(square).amax() < 1e-14).is_some() {}
        }
        Some(converged)
    }

    /// The ranks of the wanted θ among the band's eigenvalues, in ascending order of λ.
    fn ranks(&self) -> Vec<usize> {
        let (order, Goal { wanted, below, .. }) = (self.band.order(), self.goal);
        let below = below.min(order);
        (0..below).rev().chain((below..order).rev()).take(wanted).collect()
    }

    fn judge(&self, pairs: &BandPairs) -> Vec<Verdict> {
        let (order, tolerance) = (self.band.order(), self.goal.tolerance);
        let tails = pairs.values.iter().enumerate().map(|(i, &theta)| {
            let ends = &pairs.blocks[(i / WIDTH + 1) * order - WIDTH..];
            (theta, self.last * SVector::<f64, WIDTH>::from_fn(|r, _| ends[r].0[i % WIDTH]) / theta)
        });
        let settled = tails.clone().filter(|(_, tail)| tail.norm() <= 0.1);
        let scale = settled
            .map(|(theta, _)| (self.shift + theta.recip()).abs())
            .fold(self.goal.scale, f64::max);
        let (rounding, reach) =
            (2.0 * f64::EPSILON * self.band.norm(), scale.max(self.shift.abs()));
        // The vector returned is `S x / θ`, one free step better than `x`. Its residual in the
        // pencil is `‖tail‖ / θ`, and it departs from orthogonality by `‖tail‖²`.
        let verdict = |(theta, tail): (f64, SVector<f64, WIDTH>)| {
            let allowed = (tolerance * (scale * theta.abs()).min(10.0)).max(rounding / theta.abs());
            let is_resolved = rounding <= tolerance.max(1e-11) * reach * theta * theta;
            Verdict {
                tail,
                excess: tail.norm() / allowed,
                is_resolved: is_resolved && theta.abs() > 1e3 * rounding,
            }
        };
        tails.map(verdict).collect()
    }
}
