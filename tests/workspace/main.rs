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
mod sets;
mod sparse_maps;
mod specimens;
mod style;
