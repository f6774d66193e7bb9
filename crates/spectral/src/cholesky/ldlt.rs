//! Sparse `L D Lᵀ` without pivoting, on the supernodes that faer finds.

use faer::{
    dyn_stack::{MemBuffer, MemStack},
    sparse::linalg::{
        SymbolicSupernodalParams,
        cholesky::{simplicial, supernodal},
    },
};

use super::{
    Pattern,
    elimination::eliminate,
    schedule::Schedule,
    substitution::substitute,
    tree::{SMALLEST_TO_SHARE, Symbolic, Tree},
};
use crate::{
    EigenError,
    block::{Row, extend, reserve},
};

/// When to merge supernodes, as (columns, share of zeros). Tighter than faer's default, since every
/// stored zero is read again by each solve.
const RELAXATION: &[(usize, f64)] = &[(4, 0.7), (8, 0.35), (16, 0.15), (usize::MAX, 0.03)];

/// The factors of one matrix at a time, among those that share a pattern.
pub(crate) struct Ldlt {
    symbolic: Symbolic,
    tree: Tree,
    schedule: Schedule,
    values: Vec<f64>,
}

/// The row at which elimination met a pivot that is zero or not finite.
pub(crate) struct Breakdown(pub usize);

impl Ldlt {
    /// Finds the structure of the factor; [`Self::factor`] fills it in.
    pub fn analyse(pattern: &Pattern) -> Result<Self, EigenError> {
        let (size, structure) = (pattern.size(), pattern.symbolic());
        let mut scratch = MemBuffer::new(
            simplicial::prefactorize_symbolic_cholesky_scratch::<u32>(
                size,
                structure.compute_nnz(),
            )
            .or(supernodal::factorize_supernodal_symbolic_cholesky_scratch::<u32>(size)),
        );
        let stack = MemStack::new(&mut scratch);
        let (mut parents, mut counts) = (vec![0; size], vec![0; size]);
        let tree =
            simplicial::prefactorize_symbolic_cholesky(&mut parents, &mut counts, structure, stack);
        let relax = SymbolicSupernodalParams { relax: Some(RELAXATION) };
        let symbolic = supernodal::factorize_supernodal_symbolic_cholesky(
            structure, tree, &counts, stack, relax,
        )
        .map_err(|_| EigenError::TooLarge { size })?;
        let mut values = Vec::new();
        reserve(&mut values, symbolic.len_val())?;
        let plan = || {
            let tree = Tree::new(&symbolic);
            (Schedule::new(&symbolic, &tree), tree)
        };
        let mut clear = || extend(&mut values, 0.0, symbolic.len_val());
        let ((schedule, tree), ()) = match symbolic.len_val() < SMALLEST_TO_SHARE {
            true => (plan(), clear()),
            false => rayon::join(plan, clear),
        };
        Ok(Self { symbolic, tree, schedule, values })
    }

    /// Factors the matrix with the analysed `pattern` and these `values`, and counts the negative
    /// pivots, which are as many as its negative eigenvalues.
    pub fn factor(&mut self, pattern: &Pattern, values: &[f64]) -> Result<usize, Breakdown> {
        eliminate(&self.symbolic, &self.tree, pattern, values, &mut self.values);
        self.pivots().enumerate().try_fold(0, |negative, (row, pivot)| match pivot.is_normal() {
            true => Ok(negative + usize::from(pivot < 0.0)),
            false => Err(Breakdown(row)),
        })
    }

    /// Factors a matrix that must be positive definite; the error names a row in the caller's numbers.
    pub fn factor_definite(&mut self, pattern: &Pattern, values: &[f64]) -> Result<(), usize> {
        let fault = match self.factor(pattern, values) {
            Ok(0) => None,
            Ok(_) => self.pivots().position(|pivot| pivot < 0.0),
            Err(Breakdown(row)) => Some(row),
        };
        let original = |row| pattern.place.iter().position(|&place| place as usize == row);
        fault.and_then(original).map_or(Ok(()), Err)
    }

    /// The diagonal of `D`.
    fn pivots(&self) -> impl Iterator<Item = f64> {
        let factor = supernodal::SupernodalLdltRef::new(&self.symbolic, &self.values);
        (0..self.symbolic.n_supernodes()).flat_map(move |node| {
            factor.supernode(node).val().diagonal().column_vector().iter().copied()
        })
    }

    /// `solution = A⁻¹ block`. `scratch` is kept between calls to save allocation.
    pub fn solve(&self, block: &[Row], solution: &mut [Row], scratch: &mut Vec<Row>) {
        substitute(&self.schedule, &self.values, block, solution, scratch);
    }
}
