//! Tests of the public API.

mod eigensolver;
mod eigenvalues;
mod heat;
mod laplacians;
mod shapes;
mod spectra;
