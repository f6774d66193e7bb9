//! Co-alignment, consistent segmentation, fine-grained labels and style.

mod align;
mod error;
mod minimise;
mod style;

pub use align::{CoAlignOptions, Placement, Reference, Sampled, co_align};
pub use error::Error;
pub use style::{Piece, StyleMeasure, Triplet, agreement};
