//! Co-alignment, consistent segmentation, fine-grained labels and style.

mod error;

pub use error::Error;
