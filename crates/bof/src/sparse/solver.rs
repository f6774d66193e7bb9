//! The lasso and orthogonal matching pursuit for one row, on the atoms' Gram matrix.
//!
//! The lasso follows the active-set method of Osborne, Presnell and Turlach ("On the LASSO and its
//! dual", 2000), with the steps of Goldfarb and Idnani ("A numerically stable dual method for solving
//! strictly convex quadratic programs", 1983): an atom that breaks the optimality conditions
//! grows until it meets them, and any atom that reaches zero on the way leaves. That also settles
//! atoms that depend on those in use. Correlations are computed afresh at each step, so the
//! stopping test is a true check of the conditions.

use pulp::Simd;

use super::{
    Penalty,
    basis::Basis,
    dictionary::{MAX_ATOMS, OmpOptions},
    support::Support,
    table::{Padded, dot},
};

/// The error allowed in the optimality conditions, over the row's length times the longest atom's.
const TOLERANCE: f64 = 1e-11;
/// The rounding error of a correlation, over the sum of the magnitudes of its terms.
const ROUNDING: f64 = 16.0 * f64::EPSILON;
/// Matching pursuit takes no atom whose part outside the others' span is this small, squared.
const DEPENDENT: f64 = 1e-12;

/// What a code minimises.
#[derive(Debug, Clone, Copy)]
pub(super) enum Problem {
    Lasso(Penalty),
    Omp(OmpOptions),
}

/// Working memory for coding rows one after another.
pub(super) struct Solver<'a> {
    basis: &'a Basis,
    problem: Problem,
    /// The input.
    pub row: Padded,
    /// The output: atoms, and a value for each.
    pub support: Support,
    pub values: Vec<f64>,
    signs: Vec<f64>,
    /// Of each atom with the row, and with the residual.
    row_correlations: Padded,
    correlations: Padded,
    /// A factor on each atom's correlation when the next one is chosen: 0 while it is in use.
    appeal: Padded,
    /// Each atom's number as the bits of a float.
    numbers: Padded,
}

impl<'b> Solver<'b> {
    pub fn new(basis: &'b Basis, problem: Problem) -> Self {
        let [row_correlations, correlations, mut appeal, mut numbers] =
            [(); 4].map(|()| Padded::zeros(basis.count()));
        for atom in 0..basis.count() {
            appeal[atom] = problem.appeal(basis, atom);
            numbers[atom] = f64::from_bits(atom as u64);
        }
        let (row, support) = (Padded::zeros(basis.atoms.columns), Support::new(basis));
        let (values, signs) = (Vec::new(), Vec::new());
        Self {
            basis,
            problem,
            row,
            support,
            values,
            signs,
            row_correlations,
            correlations,
            appeal,
            numbers,
        }
    }

    /// Codes the row. False if rounding errors or overflow keep the optimum out of reach.
    pub fn solve(&mut self) -> bool {
        struct Job<'a, 'b>(&'a mut Solver<'b>);
        impl pulp::WithSimd for Job<'_, '_> {
            type Output = bool;

            #[inline(always)]
            fn with_simd<S: Simd>(self, simd: S) -> bool {
                self.0.start(simd);
                match self.0.problem {
                    Problem::Lasso(penalty) => self.0.lasso(simd, penalty),
                    Problem::Omp(options) => self.0.omp(simd, options),
                }
            }
        }
        pulp::Arch::new().dispatch(Job(self)) && self.values.iter().all(|value| value.is_finite())
    }

    #[inline(always)]
    fn start<S: Simd>(&mut self, simd: S) {
        for atom in self.support.atoms.drain(..) {
            self.appeal[atom] = self.problem.appeal(self.basis, atom);
        }
        self.values.clear();
        self.signs.clear();
        let terms = self.row[..self.basis.atoms.columns].iter().copied().enumerate();
        self.basis.transposed.combine(simd, None, terms, &mut self.row_correlations);
    }

    #[inline(always)]
    fn lasso<S: Simd>(&mut self, simd: S, Penalty { l1, l2 }: Penalty) -> bool {
        let allowance = TOLERANCE * dot(simd, &self.row, &self.row).sqrt();
        for _ in 0..1000 + 20 * self.basis.count() {
            let tolerance = self.basis.longest * (allowance + ROUNDING * self.magnitude());
            // An atom lowers the objective by the square of its excess over its distance from those
            // in use. The distance from one of them is a cheap guess at that, and saves most drops.
            let anchor = self.support.atoms.first().copied();
            if let Some(atom) = self.most_correlated(simd, l1 + tolerance, anchor) {
                self.admit(simd, atom, l1, l2);
                continue;
            }
            let mut is_optimal = true;
            for (slot, &atom) in self.support.atoms.iter().enumerate() {
                let error =
                    self.correlations[atom] - l2 * self.values[slot] - l1 * self.signs[slot];
                self.support.right_side[slot] = error;
                is_optimal &= error.abs() <= tolerance;
            }
            if is_optimal {
                return true;
            }
            // Nearly parallel atoms have let rounding errors build up: refine.
            self.support.solve(simd);
            self.slide(simd, -1.0, 1.0);
        }
        false
    }

    /// Grows `atom` from zero until its correlation has fallen to `l1`.
    #[inline(always)]
    fn admit<S: Simd>(&mut self, simd: S, atom: usize, l1: f64, l2: f64) {
        let sign = self.correlations[atom].signum();
        let (mut excess, mut size) = (self.correlations[atom].abs() - l1, 0.0);
        loop {
            let pivot = self.support.project(simd, self.basis, l2, atom);
            let needed = excess.max(0.0) / pivot;
            let Some(step) = self.slide(simd, sign, needed) else {
                self.signs.push(sign);
                return self.push(simd, atom, pivot, sign * (size + needed));
            };
            size += step;
            excess -= step * pivot;
        }
    }

    /// Subtracts `limit × sign` times the support's solution from the values. If a value would change
    /// sign, stops there instead, drops its atom, and returns how far it went.
    #[inline(always)]
    fn slide<S: Simd>(&mut self, simd: S, sign: f64, limit: f64) -> Option<f64> {
        let (mut step, mut blocker) = (limit, None);
        let slots = self.values.iter().zip(&self.signs).zip(&*self.support.solution);
        for (slot, ((value, own_sign), share)) in slots.enumerate() {
            let (size, rate) = ((value * own_sign).max(0.0), sign * own_sign * share);
            if rate * step > size {
                (step, blocker) = (size / rate, Some(slot));
            }
        }
        self.shift(sign * step);
        let slot = blocker?;
        self.appeal[self.support.atoms[slot]] = 1.0;
        self.support.swap_remove(simd, slot);
        self.values.swap_remove(slot);
        self.signs.swap_remove(slot);
        Some(step)
    }

    /// Pati, Rezaiifar and Krishnaprasad, "Orthogonal matching pursuit: recursive function
    /// approximation with applications to wavelet decomposition", 1993.
    #[inline(always)]
    fn omp<S: Simd>(&mut self, simd: S, options: OmpOptions) -> bool {
        let mut squared_residual = dot(simd, &self.row, &self.row);
        let negligible = TOLERANCE * squared_residual.sqrt();
        let most = options.atoms.min(self.basis.atoms.columns);
        let enough = if options.residual > 0.0 { options.residual.powi(2) } else { f64::MIN };
        while self.values.len() < most && squared_residual > enough {
            let Some(atom) = self.most_correlated(simd, negligible, None) else { break };
            let pivot = self.support.project(simd, self.basis, 0.0, atom);
            if pivot <= DEPENDENT * self.basis.lengths[atom].powi(2) {
                break;
            }
            let value = self.correlations[atom] / pivot;
            squared_residual -= value * self.correlations[atom];
            self.shift(value);
            self.push(simd, atom, pivot, value);
        }
        true
    }

    #[inline(always)]
    fn shift(&mut self, step: f64) {
        for (value, share) in self.values.iter_mut().zip(&*self.support.solution) {
            *value -= step * share;
        }
    }

    #[inline(always)]
    fn push<S: Simd>(&mut self, simd: S, atom: usize, pivot: f64, value: f64) {
        self.appeal[atom] = 0.0;
        self.values.push(value);
        self.support.push(simd, atom, pivot);
    }

    /// The summed lengths of the code's terms.
    #[inline(always)]
    fn magnitude(&self) -> f64 {
        let terms = self.support.atoms.iter().zip(&self.values);
        terms.map(|(&atom, value)| value.abs() * self.basis.lengths[atom]).sum()
    }

    /// Updates the correlations. Returns the unused atom whose correlation, times its appeal,
    /// exceeds `threshold` most, if any does. An `anchor` weighs those excesses by its leverage.
    #[inline(always)]
    fn most_correlated<S: Simd>(
        &mut self,
        simd: S,
        threshold: f64,
        anchor: Option<usize>,
    ) -> Option<usize> {
        const NUMBER_BITS: u64 = MAX_ATOMS as u64 - 1;
        let terms =
            self.support.atoms.iter().zip(&self.values).map(|(&atom, value)| (atom, -value));
        self.basis.gram.combine(simd, Some(&self.row_correlations), terms, &mut self.correlations);

        // With the atom's number in its lowest bits, one maximum finds both.
        let keep = simd.splat_f64s(f64::from_bits(!NUMBER_BITS));
        let (zero, threshold) = (simd.splat_f64s(0.0), simd.splat_f64s(threshold));
        let leverage = self.basis.leverage.row(anchor.unwrap_or(self.basis.count()));
        let [correlations, appeals, leverage, numbers] =
            [&self.correlations, &self.appeal, leverage, &self.numbers]
                .map(|row| S::as_simd_f64s(row).0);
        let mut best = zero;
        for (((&correlation, &appeal), &lever), &number) in
            correlations.iter().zip(appeals).zip(leverage).zip(numbers)
        {
            let excess =
                simd.sub_f64s(simd.mul_f64s(simd.abs_f64s(correlation), appeal), threshold);
            let score = simd.and_f64s(simd.mul_f64s(simd.max_f64s(excess, zero), lever), keep);
            best = simd.max_f64s(best, simd.or_f64s(score, number));
        }
        let best = simd.reduce_max_f64s(best).to_bits();
        (best > NUMBER_BITS).then_some((best & NUMBER_BITS) as usize)
    }
}

impl Problem {
    /// Matching pursuit goes by angle, whatever an atom's length.
    #[inline(always)]
    fn appeal(&self, basis: &Basis, atom: usize) -> f64 {
        match self {
            Self::Lasso(_) => 1.0,
            Self::Omp(_) if basis.lengths[atom] > 0.0 => basis.lengths[atom].recip(),
            Self::Omp(_) => 0.0,
        }
    }
}
