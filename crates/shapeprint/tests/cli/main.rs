//! Tests that run the binary.

mod ambiguities;
mod animation;
mod archives;
mod collections;
mod comparison;
mod conventions;
mod duplicates;
mod folder;
mod geometry;
mod labelling;
mod matching;
mod models;
mod outlines;
mod persistence;
mod regions;
mod retrieval;
mod robustness;
mod segmentation;
mod server;
mod shapes;
mod sharing;
mod sizes;
mod specimens;
mod style;
#[cfg(target_os = "linux")]
mod survival;
mod textured;
mod views;
