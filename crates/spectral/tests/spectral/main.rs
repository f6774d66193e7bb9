//! Tests of the public API.

mod eigensolver;
mod heat;
mod laplacians;
mod shapes;
mod spectra;
