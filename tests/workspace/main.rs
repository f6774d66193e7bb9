//! Tests that span several crates.

mod alignment;
mod animation;
mod collections;
mod dense_maps;
mod distinction;
mod labelling;
mod outlines;
mod part_maps;
mod real_retrieval;
mod real_spectra;
mod segmentation;
mod sparse_maps;
mod specimens;
mod style;

use std::path::PathBuf;

/// The folder of a benchmark set.
fn data(set: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("SHAPEPRINT_DATA").expect("SHAPEPRINT_DATA is set")).join(set)
}
