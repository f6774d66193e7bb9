//! Measures of style, and the judgements that they learn from.

mod measure;
mod triplets;

pub use measure::{Piece, StyleMeasure};
pub use triplets::{Triplet, agreement};
