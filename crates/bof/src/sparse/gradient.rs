//! Differentiation through the lasso: Mairal, Bach and Ponce, "Task-driven dictionary learning", 2012.
//!
//! On its support S a code is the solution of a linear system in the atoms. So if a loss has the
//! gradient g by the code z of a row x, and β = (G_S + l2·I)⁻¹ g_S, its gradient by atom a is
//! β_a (x − zD) − z_a βD.

use super::{
    basis::Basis,
    support::Support,
    table::{Padded, Table, add_multiple},
};

/// A gradient by the atoms, summed over rows.
pub(super) struct Gradient<'a> {
    basis: &'a Basis,
    ridge: f64,
    /// The input.
    pub row: Padded,
    pub sum: Table,
    support: Support,
    residual: Padded,
    response: Padded,
}

impl<'b> Gradient<'b> {
    pub fn new(basis: &'b Basis, ridge: f64) -> Self {
        let [row, residual, response] = [(); 3].map(|()| Padded::zeros(basis.atoms.columns));
        let sum = Table::zeros(basis.count(), basis.atoms.columns);
        Self { basis, ridge, row, sum, support: Support::new(basis), residual, response }
    }

    /// Adds the part of one row with its code, where the gradient by the code is `weight × slope`.
    pub fn add(&mut self, (atoms, values): (&[usize], &[f64]), weight: f64, slope: &[f64]) {
        struct Job<'a, 'b>(&'a mut Gradient<'b>, &'a [usize], &'a [f64], f64, &'a [f64]);
        impl pulp::WithSimd for Job<'_, '_> {
            type Output = ();

            #[inline(always)]
            fn with_simd<S: pulp::Simd>(self, simd: S) {
                let Job(gradient, atoms, values, weight, slope) = self;
                let Gradient { basis, ridge, row, sum, support, residual, response } = gradient;
                support.atoms.clear();
                for &atom in atoms {
                    let pivot = support.project(simd, basis, *ridge, atom);
                    support.push(simd, atom, pivot);
                }
                for (entry, &atom) in support.right_side.iter_mut().zip(atoms) {
                    *entry = weight * slope[atom];
                }
                support.solve(simd);

                let code = atoms.iter().zip(values).map(|(&atom, value)| (atom, -value));
                let beta = atoms.iter().copied().zip(support.solution.iter().copied());
                basis.atoms.combine(simd, Some(row), code, residual);
                basis.atoms.combine(simd, None, beta.clone(), response);
                for ((atom, beta), value) in beta.zip(values) {
                    add_multiple(simd, sum.row_mut(atom), beta, residual);
                    add_multiple(simd, sum.row_mut(atom), -value, response);
                }
            }
        }
        pulp::Arch::new().dispatch(Job(self, atoms, values, weight, slope));
    }
}
