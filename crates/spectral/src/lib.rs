//! Laplacians, a sparse symmetric eigensolver and the heat kernel.

mod block;
mod cholesky;
mod eigen;

pub use cholesky::Cholesky;
pub use eigen::{EigenError, EigenOptions, Eigenbasis, lowest_eigenpairs};
