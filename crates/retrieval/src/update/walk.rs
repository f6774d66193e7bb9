//! Finding the shape files under the given paths.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs, io,
    path::{Path, PathBuf},
};

use rusqlite::Connection;
use shapeprint_mesh_io::{file_on_disk, files_in, is_archive, real_path};

use super::{listings, report::Observer};
use crate::{
    Error, Kind,
    error::At,
    folders::{items_under, outermost},
};

/// The absolute form of a path given by the user. A link to a file keeps its own name.
pub(super) fn absolute_root(path: &Path) -> Result<PathBuf, Error> {
    let disk = file_on_disk(path);
    if let Some(inner) = path.strip_prefix(disk).ok().filter(|_| disk != path) {
        let holds_it = files_in(disk).into_iter().flatten().any(|member| member.starts_with(path));
        if !holds_it {
            let elsewhere = || io::Error::other("the archive lists it under another path");
            return Err(real_path(path).err().unwrap_or_else(elsewhere)).at(path);
        }
        return Ok(absolute_root(disk)?.join(inner));
    }
    let is_folder = fs::metadata(path).at(path)?.is_dir();
    let absolute = std::path::absolute(path).at(path)?;
    match (absolute.parent(), absolute.file_name()) {
        (Some(folder), Some(name)) if !is_folder => fs::canonicalize(folder).map(|f| f.join(name)),
        _ => fs::canonicalize(path),
    }
    .at(path)
}

#[derive(Default)]
pub(super) struct Walk {
    pub files: BTreeSet<PathBuf>,
    archives: Vec<PathBuf>,
    pub unsupported: BTreeMap<String, usize>,
}

impl Walk {
    /// Puts the files in each archive in its place, if they are under the `roots`.
    pub fn open_archives(
        &mut self,
        roots: &BTreeSet<PathBuf>,
        database: &Connection,
        observer: &Observer,
    ) -> rusqlite::Result<()> {
        self.archives.dedup();
        let members = listings::members(&std::mem::take(&mut self.archives), database, observer)?;
        for member in members.into_iter().filter(|member| outermost(roots, member).is_some()) {
            match Kind::of_file(&member) {
                [] => self.pass_over(&member),
                _ => drop(self.files.insert(member)),
            }
        }
        Ok(())
    }

    /// Whether some file could hold this kind.
    pub fn found(&self, kind: Kind) -> bool {
        self.files.iter().any(|path| Kind::of_file(path).contains(&kind))
    }

    /// Takes each file that is `known` or can hold a wanted kind. The others count as unsupported.
    pub fn take(
        &mut self,
        mut known: BTreeMap<PathBuf, Kind>,
        is_wanted: impl Fn(Kind) -> bool,
    ) -> BTreeMap<PathBuf, Kind> {
        for path in std::mem::take(&mut self.files) {
            match Kind::of_file(&path).iter().rfind(|&&kind| is_wanted(kind)) {
                _ if known.contains_key(&path) => {}
                Some(&kind) if !Kind::is_other_table(&path) => drop(known.insert(path, kind)),
                _ => self.pass_over(&path),
            }
        }
        known
    }

    fn pass_over(&mut self, path: &Path) {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        *self.unsupported.entry(extension).or_default() += 1;
    }
}

pub(super) fn walk(roots: &BTreeSet<PathBuf>, ignored: &[PathBuf], observer: &Observer) -> Walk {
    let mut found = Walk::default();
    let mut entered = roots.clone();
    for root in roots.iter().filter(|root| outermost(roots, root) == Some(root)) {
        if file_on_disk(root) != root {
            found.archives.push(file_on_disk(root).into());
            continue;
        }
        for item in items_under(root, &mut entered) {
            match item {
                Ok(item) if item.file_type().is_dir() => {}
                Ok(item) if ignored.iter().any(|path| path == item.path()) => {}
                Ok(item) if item.file_type().is_file() && is_archive(item.path()) => {
                    found.archives.push(item.into_path());
                }
                Ok(item) if Kind::of_file(item.path()).is_empty() => found.pass_over(item.path()),
                Ok(item) if item.file_type().is_file() => {
                    found.files.insert(item.into_path());
                }
                Ok(item) => observer.skip(item.path(), "not a regular file"),
                Err(failure) => {
                    if let Some(cause) = failure.io_error() {
                        observer.skip(failure.path().unwrap_or(root), cause);
                    }
                }
            }
        }
    }
    found
}
