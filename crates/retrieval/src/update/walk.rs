//! Finding the shape files under the given paths.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use shapeprint_mesh_io::Format;
use walkdir::WalkDir;

use super::report::Observer;
use crate::{Error, error::At};

/// The absolute form of a path given by the user. A link to a file keeps its own name.
pub(super) fn absolute_root(path: &Path) -> Result<PathBuf, Error> {
    let is_folder = fs::metadata(path).at(path)?.is_dir();
    let absolute = std::path::absolute(path).at(path)?;
    match (absolute.parent(), absolute.file_name()) {
        (Some(folder), Some(name)) if !is_folder => fs::canonicalize(folder).map(|f| f.join(name)),
        _ => fs::canonicalize(path),
    }
    .at(path)
}

/// The outermost of `roots` that is `path` or holds it.
pub(super) fn outermost<'a>(roots: &BTreeSet<PathBuf>, path: &'a Path) -> Option<&'a Path> {
    path.ancestors().filter(|ancestor| roots.contains(*ancestor)).last()
}

#[derive(Default)]
pub(super) struct Walk {
    pub files: BTreeSet<PathBuf>,
    pub unsupported: BTreeMap<String, usize>,
}

/// Follows links, except to folders that are walked anyway or that lead back to a root.
pub(super) fn walk(roots: &BTreeSet<PathBuf>, ignored: &[PathBuf], observer: &Observer) -> Walk {
    let mut found = Walk::default();
    let mut entered = roots.clone();
    for root in roots.iter().filter(|root| outermost(roots, root) == Some(root)) {
        let walker = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
        let walker = walker.filter_entry(|item| {
            !(item.path_is_symlink() && item.file_type().is_dir())
                || fs::canonicalize(item.path()).is_ok_and(|target| {
                    !root.starts_with(&target)
                        && outermost(&entered, &target).is_none()
                        && entered.insert(target)
                })
        });
        for item in walker {
            match item {
                Ok(item) if item.file_type().is_dir() => {}
                Ok(item) if ignored.iter().any(|path| path == item.path()) => {}
                Ok(item) if Format::from_path(item.path()).is_none() => {
                    let extension = item.path().extension().unwrap_or_default();
                    let extension = extension.to_string_lossy().to_lowercase();
                    *found.unsupported.entry(extension).or_default() += 1;
                }
                Ok(item) if item.file_type().is_file() => {
                    found.files.insert(item.into_path());
                }
                Ok(item) => observer.skip(item.path(), "not a regular file"),
                Err(failure) => {
                    // Without an I/O error it is a loop, whose files are found by the direct way.
                    if let Some(cause) = failure.io_error() {
                        observer.skip(failure.path().unwrap_or(root), cause);
                    }
                }
            }
        }
    }
    found
}
