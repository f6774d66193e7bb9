//! Walking folders that may hold links.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use walkdir::{DirEntry, WalkDir};

/// The regular files under a folder, by name, as an update walks it. An error names its path.
pub fn files_under(folder: &Path) -> Vec<Result<PathBuf, walkdir::Error>> {
    let mut entered = BTreeSet::from_iter(fs::canonicalize(folder));
    let items = items_under(folder, &mut entered);
    let files = items.filter(|item| item.as_ref().map_or(true, |item| item.file_type().is_file()));
    files.map(|item| item.map(DirEntry::into_path)).collect()
}

/// Follows links, except to folders that lead back to `root` or lie in those `entered`, which are
/// real paths.
pub(crate) fn items_under(
    root: &Path,
    entered: &mut BTreeSet<PathBuf>,
) -> impl Iterator<Item = Result<DirEntry, walkdir::Error>> {
    let real_root = fs::canonicalize(root).unwrap_or_else(|_| root.into());
    let walker = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    let items = walker.filter_entry(move |item| {
        !(item.depth() > 0 && item.path_is_symlink() && item.file_type().is_dir())
            || fs::canonicalize(item.path()).is_ok_and(|target| {
                !real_root.starts_with(&target)
                    && outermost(entered, &target).is_none()
                    && entered.insert(target)
            })
    });
    // The files in a loop are found by the direct way.
    items.filter(|item| item.as_ref().err().is_none_or(|fault| fault.loop_ancestor().is_none()))
}

/// The outermost of `roots` that is `path` or holds it.
pub(crate) fn outermost<'a>(roots: &BTreeSet<PathBuf>, path: &'a Path) -> Option<&'a Path> {
    path.ancestors().filter(|ancestor| roots.contains(*ancestor)).last()
}
