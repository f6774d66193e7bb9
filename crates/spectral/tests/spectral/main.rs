//! Tests of the public API.

mod heat;
mod laplacians;
mod shapes;
mod spectra;
