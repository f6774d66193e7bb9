//! Tests that span several crates.

mod real_spectra;
