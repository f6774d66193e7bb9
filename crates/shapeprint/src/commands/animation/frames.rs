//! Puts the files of an animation in the order of time.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use shapeprint_mesh_io::Format;

use crate::{
    console,
    files::{directly_in, is_hidden},
};

/// The files given, with each folder replaced by the shapes directly in it.
pub fn list(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut paths = paths.to_vec();
    // A shell's wildcard puts frame10 before frame2.
    if paths.is_sorted() && !paths.is_sorted_by_key(|path| counting_order(path)) {
        console::note("taking the frames in the order of the numbers in their names");
        paths.sort_by_cached_key(|path| counting_order(path));
    }
    let mut files = Vec::new();
    for path in paths {
        let name = || path.display().to_string();
        if !fs::metadata(&path).with_context(name)?.is_dir() {
            files.push(path);
            continue;
        }
        let mut shapes = directly_in(&path)?;
        shapes
            .retain(|file| file.is_file() && Format::from_path(file).is_some() && !is_hidden(file));
        ensure!(!shapes.is_empty(), "{}: holds no mesh or point cloud", name());
        shapes.sort_by_cached_key(|file| counting_order(file));
        files.extend(shapes);
    }
    Ok(files)
}

/// Compares runs of digits as numbers, and letters without their case.
fn counting_order(path: &Path) -> Vec<(usize, Vec<u8>)> {
    let name = path.as_os_str().as_encoded_bytes().to_ascii_lowercase();
    let key = |run: &[u8]| {
        let digits: Vec<_> = run.iter().copied().skip_while(|&byte| byte == b'0').collect();
        (if run[0].is_ascii_digit() { digits.len() } else { usize::MAX }, digits)
    };
    name.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(key).collect()
}
