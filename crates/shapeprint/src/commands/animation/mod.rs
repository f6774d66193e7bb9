//! The commands for animations, and the files that they share.

mod frames;
mod reconstruct;
mod scan;

pub use reconstruct::Reconstruct;
pub use scan::Scan;

use std::path::{Path, PathBuf};

/// `folder/STEM-007.EXTENSION`, padded so that all `count` names sort in the order of their numbers.
fn numbered(folder: &Path, stem: &str, [number, count]: [usize; 2], extension: &str) -> PathBuf {
    let width = count.to_string().len().max(3);
    folder.join(format!("{stem}-{number:0width$}.{extension}"))
}
