//! Outlines from images and tables.

mod decode;
mod table;
mod tones;
mod trace;

pub use decode::{MOST_PIXELS, decode_image};
pub use tones::is_silhouette;
