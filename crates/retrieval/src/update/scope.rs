//! Dividing an update among machines.

use std::{
    collections::BTreeSet,
    path::{self, Path, PathBuf},
};

use rusqlite::Connection;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    report::Observer,
    walk::{self, Walk},
};
use crate::{folders::outermost, index::entry::encode_path};

/// How much of an update to do.
///
/// To share the work, run [`Scope::Model`] on the index. Then let each machine
/// [borrow](crate::Index::borrow_model) its model into a new index, a *shard*, and update that
/// with the same paths and a part of the files. [Merging](crate::Index::merge) the shards into the
/// index gives the names, signatures and rankings of one whole update.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope<'a> {
    /// Everything.
    #[default]
    All,
    /// Hash the files and fit the method as a whole update would, but describe no shape and store
    /// no label. [`Report::pending`](crate::Report::pending) lists what is left.
    Model,
    /// Add only these files, and build no graph. The paths of the update are not walked, but give
    /// the files their names.
    Files(&'a [PathBuf]),
    /// Add only a share of the files, chosen by a hash of their names, and build no graph.
    Share {
        /// Which share, from 1.
        number: u32,
        /// Of how many.
        count: u32,
    },
}

impl Scope<'_> {
    pub(super) fn is_shard(self) -> bool {
        matches!(self, Self::Files(_) | Self::Share { .. })
    }

    pub(super) fn walk(
        self,
        roots: &BTreeSet<PathBuf>,
        ignored: &[PathBuf],
        database: &Connection,
        observer: &Observer,
    ) -> rusqlite::Result<Walk> {
        if let Self::Files(files) = self {
            let absolute = |file: &PathBuf| path::absolute(file).unwrap_or_else(|_| file.clone());
            let mut walk = Walk::default();
            walk.files.extend(files.iter().map(absolute));
            return Ok(walk);
        }
        let mut walk = walk::walk(roots, ignored, observer);
        walk.open_archives(roots, database, observer)?;
        if let Self::Share { number, count } = self {
            // Machines may mount the roots in different places.
            let share_of = |file: &Path| {
                let root = outermost(roots, file).and_then(Path::parent);
                let name = root.and_then(|root| file.strip_prefix(root).ok()).unwrap_or(file);
                xxh3_64(encode_path(name)) % u64::from(count.max(1)) + 1
            };
            walk.files.retain(|file| share_of(file) == u64::from(number));
        }
        Ok(walk)
    }
}
