use ndarray::{Array2, ArrayView2};
use sprs::CsMat;

use crate::{EigenError, cholesky::check_rows};

/// The lowest eigenpairs of `L φ = λ M φ`.
///
/// The vectors are orthonormal under the mass matrix, `Φᵀ M Φ = I`, and not under the plain dot
/// product. [`project`](Self::project) and [`reconstruct`](Self::reconstruct) account for that.
#[derive(Debug, Clone, PartialEq)]
pub struct Eigenbasis {
    /// The k eigenvalues, ascending. One that rounding cannot tell from zero is exactly zero.
    pub values: Vec<f64>,
    /// n × k, one eigenvector in each column, signed so that its cubes have a positive integral.
    pub vectors: Array2<f64>,
    /// The mass matrix M.
    pub mass: CsMat<f64>,
    /// For each pair, `‖L φ − λ M φ‖` in the M⁻¹ norm, which bounds the error of λ.
    pub residuals: Vec<f64>,
}

impl Eigenbasis {
    /// The k × m coefficients `Φᵀ M F` of the m functions in the columns of the n × m `functions`.
    pub fn project(&self, functions: ArrayView2<f64>) -> Result<Array2<f64>, EigenError> {
        check_rows("function", functions, self.vectors.nrows())?;
        Ok(self.vectors.t().dot(&(&self.mass * &functions)))
    }

    /// The n × m functions `Φ C` that have the k × m `coefficients`.
    pub fn reconstruct(&self, coefficients: ArrayView2<f64>) -> Result<Array2<f64>, EigenError> {
        check_rows("coefficient", coefficients, self.values.len())?;
        Ok(self.vectors.dot(&coefficients))
    }
}
