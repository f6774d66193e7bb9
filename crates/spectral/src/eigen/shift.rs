//! The operator `(L − σ M)⁻¹ M`, and the choice of its shift σ.
//!
//! The negative pivots of `L − σ M` count the eigenvalues below σ (Sylvester's law of inertia). That
//! places the shift inside the wanted part of the spectrum, where Lanczos converges from both
//! sides and needs a third fewer vectors than with a shift below it.

use std::ops::RangeInclusive;

use super::pencil::Pencil;
use crate::{EigenError, block::Row, cholesky::Ldlt};

/// The share of the wanted eigenvalues that is best left below the shift.
const BEST_SHARE: f64 = 0.61;
/// Shares close enough that another factorisation would cost more than it saves.
const GOOD_SHARES: RangeInclusive<f64> = 0.45..=0.78;
const MOST_FACTORISATIONS: usize = 200;

pub(super) struct ShiftInvert<'a> {
    pub pencil: &'a Pencil,
    pub shift: f64,
    factors: Ldlt,
    /// The values of `L − σ M`, kept only where solves are refined.
    shifted: Option<Vec<f64>>,
    scratch: [Vec<Row>; 4],
}

/// Where to put the shift among the eigenvalues that are still missing.
#[derive(Clone, Copy)]
pub(super) enum Aim {
    /// Inside the lowest so many.
    Among(usize),
    /// Just below the lowest, which then converges whatever the spectrum is like.
    BelowLowest,
}

impl<'a> ShiftInvert<'a> {
    /// With `refine`, each solve is corrected once, which undoes the harm of a small pivot.
    pub fn new(pencil: &'a Pencil, refine: bool) -> Result<Self, EigenError> {
        let factors = Ldlt::analyse(&pencil.pattern)?;
        Ok(Self {
            pencil,
            shift: 0.0,
            factors,
            shifted: refine.then(Vec::new),
            scratch: Default::default(),
        })
    }

    /// Factors at `shift`, or just below where that breaks down, and counts the eigenvalues under
    /// it that are not among `found`.
    pub fn count_missing(&mut self, shift: f64, found: &[f64]) -> Option<usize> {
        let nudge = 1e-12 * shift.abs().max(self.pencil.spacing);
        [0.0, 1.0, 1e3, 1e6].into_iter().find_map(|steps| {
            self.shift = shift - steps * nudge;
            let values = self.pencil.shifted(self.shift);
            let below = self.factors.factor(&self.pencil.pattern, &values).ok()?;
            if let Some(kept) = &mut self.shifted {
                *kept = values;
            }
            Some(below.saturating_sub(found.iter().filter(|&&value| value < self.shift).count()))
        })
    }

    /// Moves the shift to `aim`, and returns the number of missing eigenvalues below it. `jitter`,
    /// near 1, keeps a second try from repeating an unlucky shift.
    pub fn aim(&mut self, aim: Aim, found: &[f64], jitter: f64) -> Option<usize> {
        // A cluster may make the count jump over the good range; `patience` bisections then suffice.
        let (wanted, patience) = match aim {
            Aim::Among(wanted) => (wanted as f64, 6),
            Aim::BelowLowest => (0.0, 60),
        };
        let target = BEST_SHARE * wanted.max(1.0);
        let known = found.len() as f64;
        let top = found.iter().copied().fold(0.0, f64::max);
        let spacing = if top > 0.0 && known > 8.0 { top / known } else { self.pencil.spacing };
        let first = (known + target) * spacing * jitter;

        let (mut low, mut high) = ((f64::NEG_INFINITY, 0), (f64::INFINITY, usize::MAX));
        let (mut shift, mut stride, mut unchanged) = (first, first, 0);
        for attempt in 0..MOST_FACTORISATIONS {
            let missing = self.count_missing(shift, found)?;
            let share = missing as f64 / wanted;
            if GOOD_SHARES.contains(&share) {
                return Some(missing);
            }
            let end = if missing == 0 || share < BEST_SHARE { &mut low } else { &mut high };
            unchanged = if end.1 == missing { unchanged + 1 } else { 0 };
            *end = (shift, missing);

            let (low, high) = (low.0, high.0);
            let width = high - low;
            let narrow = width <= 1e-8 * low.abs().max(self.pencil.spacing);
            if width.is_finite() && (unchanged >= patience || narrow) {
                return self.count_missing(low, found);
            }
            let in_proportion = shift * (known + target) / (known + missing as f64).max(0.5);
            shift = if attempt < 3 && low < in_proportion && in_proportion < high {
                in_proportion
            } else if width.is_finite() {
                between(low, high)
            } else if high.is_finite() && high > 1e-12 * first {
                // Most pencils have no negative values, so close in on zero before crossing it.
                unchanged = 0;
                high / 4.0_f64.powi(attempt as i32 / 2 + 1)
            } else {
                unchanged = 0;
                stride *= 1.5_f64.powi(attempt as i32);
                if low.is_finite() { low + stride } else { high - stride }
            };
        }
        None
    }

    pub fn is_refined(&self) -> bool {
        self.shifted.is_some()
    }

    /// `M block`, for the block that was last given to [`apply`](Self::apply).
    pub fn weighed<'b>(&'b self, block: &'b [Row]) -> &'b [Row] {
        if self.pencil.mass.is_some() { &self.scratch[0] } else { block }
    }

    /// `image = (L − σ M)⁻¹ M block`
    pub fn apply(&mut self, block: &[Row], image: &mut [Row]) {
        let [weighed, workspace, defect, correction] = &mut self.scratch;
        let side = self.pencil.weigh(block, weighed);
        self.factors.solve(side, image, workspace);
        if let Some(shifted) = &self.shifted {
            let subtract = |from: &mut [Row], rows: &[Row]| {
                let from = from.iter_mut().flat_map(|row| &mut row.0);
                from.zip(rows.iter().flat_map(|row| row.0)).for_each(|(from, term)| *from -= term);
            };
            defect.resize(block.len(), Row::ZERO);
            correction.resize(block.len(), Row::ZERO);
            self.pencil.pattern.multiply(shifted, image, defect);
            subtract(defect, side);
            self.factors.solve(defect, correction, workspace);
            subtract(image, correction);
        }
    }
}

/// A point that halves the bracket, in magnitude where its ends are far apart. It is a little off
/// centre, so that it does not land on the round eigenvalues of a regular matrix.
fn between(low: f64, high: f64) -> f64 {
    if low > 0.0 && high > 4.0 * low || high < 0.0 && low < 4.0 * high {
        (low.abs().sqrt() * high.abs().sqrt()).copysign(low)
    } else {
        low + 0.4937 * (high - low)
    }
}
