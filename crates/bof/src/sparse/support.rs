//! The atoms that one code uses, and a factor of the inverse of their Gram matrix.
//!
//! With H = (G + ridge·I)⁻¹ over those atoms, the factor is any square R with RᵀR = H. An atom joins
//! as one more row and leaves by one reflection, so there is no triangular solve, and rounding
//! errors grow only with the square root of the condition number.

use pulp::Simd;

use super::{
    basis::Basis,
    table::{LINE, Padded, Table, add_multiple, dot},
};

/// The place of an atom among those in use is its slot.
pub(super) struct Support {
    pub atoms: Vec<usize>,
    /// What [`Self::solve`] reads: one number for each slot.
    pub right_side: Padded,
    /// What [`Self::solve`] writes.
    pub solution: Padded,
    /// A column for each slot, and zeros to the end of the last line in use.
    factor: Table,
    mixture: Vec<f64>,
}

impl Support {
    pub fn new(basis: &Basis) -> Self {
        let count = basis.count();
        Self {
            atoms: Vec::new(),
            right_side: Padded::zeros(count),
            solution: Padded::zeros(count),
            // One more line keeps rows from all falling into the same few cache sets.
            factor: Table::zeros(0, count + LINE),
            mixture: vec![0.0; count],
        }
    }

    #[inline(always)]
    fn width(&self) -> usize {
        self.atoms.len().next_multiple_of(LINE)
    }

    /// Sets the solution to H times the right side, and returns the dot product of the two.
    #[inline(always)]
    pub fn solve<S: Simd>(&mut self, simd: S) -> f64 {
        let (width, mut product) = (self.width(), 0.0);
        let (mixture, right_side) =
            (&mut self.mixture[..self.atoms.len()], &self.right_side[..width]);
        for (row, share) in mixture.iter_mut().enumerate() {
            *share = dot(simd, self.factor.row(row), right_side);
            product += *share * *share;
        }
        let terms = mixture.iter().copied().enumerate();
        self.factor.combine(simd, None, terms, &mut self.solution[..width]);
        product
    }

    /// Sets the solution to the combination of the atoms in use that is closest to `atom`. Returns
    /// the pivot: the squared length of what is left of `atom`, kept just above zero.
    #[inline(always)]
    pub fn project<S: Simd>(&mut self, simd: S, basis: &Basis, ridge: f64, atom: usize) -> f64 {
        let overlaps = basis.gram.row(atom);
        for (entry, &other) in self.right_side.iter_mut().zip(&self.atoms) {
            *entry = overlaps[other];
        }
        let own = overlaps[atom] + ridge;
        (own - self.solve(simd)).max(f64::EPSILON * own)
    }

    /// Gives the next slot to the atom that [`Self::project`] was last called for.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, simd: S, atom: usize, pivot: f64) {
        let (slot, scale) = (self.atoms.len(), pivot.sqrt().recip());
        if slot == self.factor.rows {
            self.factor.add_row();
        }
        if slot % LINE == 0 {
            (0..=slot).for_each(|row| self.factor.row_mut(row)[slot..][..LINE].fill(0.0));
        }
        let solution = S::as_simd_f64s(&self.solution[..self.width()]).0;
        let row = self.factor.row_mut(slot);
        for (entry, &share) in S::as_mut_simd_f64s(row).0.iter_mut().zip(solution) {
            *entry = simd.mul_f64s(share, simd.splat_f64s(-scale));
        }
        row[slot] = scale;
        self.atoms.push(atom);
    }

    /// Frees a slot, which the atom in the last slot takes over. Spoils the solution.
    #[inline(always)]
    pub fn swap_remove<S: Simd>(&mut self, simd: S, slot: usize) {
        let (last, width) = (self.atoms.len() - 1, self.width());
        // A Householder reflection gathers the slot's column into the last row, which then goes.
        let (normal, mut square) = (&mut self.mixture[..=last], 0.0);
        for (row, entry) in normal.iter_mut().enumerate() {
            *entry = self.factor.row(row)[slot];
            square += *entry * *entry;
        }
        let length = square.sqrt().copysign(normal[last]);
        normal[last] += length;
        let gain = -1.0 / (length * normal[last]);
        let mirrored = &mut self.solution[..width];
        self.factor.combine(simd, None, normal.iter().copied().enumerate(), mirrored);
        for (row, share) in normal[..last].iter().enumerate() {
            let row = self.factor.row_mut(row);
            add_multiple(simd, row, gain * share, mirrored);
            row[slot] = row[last];
            row[last] = 0.0;
        }
        self.atoms.swap_remove(slot);
    }
}
