//! 2D outlines: tracing, features, elastic matching and means.

mod error;
mod level_set;
mod outline;
mod polygon;
mod read;

pub use error::Error;
pub use outline::Outline;
pub use read::{MOST_PIXELS, decode_image, is_silhouette};
