//! Finding the files in folders and archives.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use shapeprint_mesh_io::{Format, files_in, has_extension, real_path};
use shapeprint_retrieval::{Kind, files_under};

use crate::console;

/// The files that were named, and the shape files in the folders and archives that were.
pub fn shape_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if real_path(path).with_context(|| path.display().to_string())?.is_dir() {
            files.extend(names_of_kind(path, Kind::Surface).iter().map(|name| path.join(name)));
        } else {
            let is_wanted = |file: &PathBuf| file == path || Format::from_path(file).is_some();
            files.extend(members(path).filter(is_wanted));
        }
    }
    Ok(files)
}

/// The files under a folder that could hold this kind, relative to it.
pub fn names_of_kind(folder: &Path, kind: Kind) -> Vec<PathBuf> {
    files_under(folder)
        .into_iter()
        .filter_map(|file| file.map_err(console::skip).ok())
        .flat_map(|file| members(&file))
        .filter(|file| Kind::of_file(file).contains(&kind) && !Kind::is_other_table(file))
        .filter_map(|file| Some(file.strip_prefix(folder).ok()?.to_owned()))
        .collect()
}

/// What lies in a folder itself, sorted.
pub fn directly_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let items = fs::read_dir(folder).and_then(|items| items.map(|item| Ok(item?.path())).collect());
    let mut paths: Vec<_> = items.with_context(|| folder.display().to_string())?;
    paths.sort();
    Ok(paths)
}

pub fn is_array(file: &Path) -> bool {
    has_extension(file, &["npy"])
}

pub fn is_hidden(file: &Path) -> bool {
    file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// The files in an archive, or else the file itself.
fn members(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    files_in(path).into_iter().filter_map(|file| file.map_err(console::skip).ok())
}
