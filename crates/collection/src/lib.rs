//! Co-alignment, consistent segmentation, fine-grained labels and style.

mod error;
mod minimise;
mod style;

pub use error::Error;
pub use style::{Piece, StyleMeasure, Triplet, agreement};
