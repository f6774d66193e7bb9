//! What an update tells its caller, on the way and at the end.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    path::{Path, PathBuf},
    sync::Mutex,
};

use shapeprint_eval::Matching;

/// What an update did.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The shapes now in the index.
    pub shapes: usize,
    /// New entries.
    pub added: usize,
    /// Entries whose file has new contents.
    pub changed: usize,
    /// Entries whose file was found under another path.
    pub moved: usize,
    /// Entries whose file is gone or spoilt, now or since an earlier update.
    pub missing: usize,
    /// Times that a method had to start from a shape: the costly step.
    pub computed: usize,
    /// The methods whose model was fitted, for the first time or again.
    pub fitted: Vec<&'static str>,
    /// The shapes that [`UpdateOptions::labels`](crate::UpdateOptions::labels) found, if given.
    pub labels: Option<Matching>,
    /// After [`Scope::Model`](crate::Scope::Model), the files that remain to be described, sorted.
    pub pending: Vec<PathBuf>,
    /// The files that could not be read or described, by path.
    pub skipped: Vec<Skipped>,
    /// The files, just described by a method that [uses colour](crate::Method::uses_colour), that
    /// have none. They are compared by geometry.
    pub without_colour: BTreeSet<PathBuf>,
    /// How many files were passed over for each extension, in lower case; `""` for none.
    pub unsupported: BTreeMap<String, usize>,
}

/// A file that could not be read or described.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Skipped {
    /// The file.
    pub path: PathBuf,
    /// Names the file, the place and the cause.
    pub message: String,
}

/// Sent from any thread while an update runs.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Progress<'a> {
    /// Of a file that a method needs, this many bytes out of this many have arrived.
    Downloading(&'a str, u64, u64),
    /// This many new or touched files are about to be hashed.
    Hashing(usize),
    /// A method is about to describe this many shapes.
    Describing(&'a str, usize),
    /// This many indexes are about to be merged.
    Merging(usize),
    /// One of those files, shapes or indexes is done, or a row has been imported.
    Step,
    /// This many shapes are about to join a method's neighbour graph.
    Linking(&'a str, usize),
    /// Work on one of those has begun. Few or none are sent where all are linked at once.
    Linked,
    /// A file is left out.
    Skipped(&'a Skipped),
}

/// Passes progress on, and remembers each skipped file once.
pub(super) struct Observer<'a> {
    pub notify: &'a (dyn Fn(Progress) + Sync),
    skipped: Mutex<BTreeMap<PathBuf, Skipped>>,
}

impl<'a> Observer<'a> {
    pub fn new(notify: &'a (dyn Fn(Progress) + Sync)) -> Self {
        Self { notify, skipped: Mutex::default() }
    }

    /// For a cause that does not name the file.
    pub fn skip(&self, path: &Path, cause: impl fmt::Display) {
        self.skip_with_message(path, format!("{}: {cause}", path.display()));
    }

    pub fn skip_with_message(&self, path: &Path, message: String) {
        let skipped = Skipped { path: path.into(), message };
        let mut all = super::lock(&self.skipped);
        if !all.contains_key(path) {
            (self.notify)(Progress::Skipped(&skipped));
            all.insert(path.into(), skipped);
        }
    }

    pub fn skipped(&self) -> Vec<Skipped> {
        super::lock(&self.skipped).values().cloned().collect()
    }
}
