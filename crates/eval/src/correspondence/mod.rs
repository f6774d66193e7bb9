//! Scores of a map between two surfaces, and the files that hold maps and their ground truth.
//!
//! A map gives each source vertex a target vertex, or none. Distances come from a callback, which
//! is handed pairs of vertices on one surface and returns the geodesic distance of each pair.

mod files;
mod scores;

pub use files::{Numbering, read_map, read_vertex_pairs, read_vts};
pub use scores::{GeodesicErrors, coverage, distortion, geodesic_errors};
