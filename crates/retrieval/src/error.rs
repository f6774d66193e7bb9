use std::{
    io,
    path::{Path, PathBuf},
};

use crate::{Kind, MethodError};

/// Why an index could not be opened, updated or searched. A bad shape file does not stop an update:
/// it becomes a [`Skipped`](crate::Skipped).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error("{path}: {cause}")]
    Io { path: PathBuf, cause: io::Error },
    #[error("{path}: {cause}")]
    Database { path: PathBuf, cause: Box<dyn std::error::Error + Send + Sync> },
    #[error("{path}: not a shapeprint index")]
    NotAnIndex { path: PathBuf },
    #[error("{path}: index format {found} is newer than format {supported}; upgrade shapeprint")]
    NewerFormat { path: PathBuf, found: i32, supported: i32 },
    #[error("{path}: the index is read-only")]
    ReadOnly { path: PathBuf },
    #[error("{path}: another process is updating this index")]
    Busy { path: PathBuf },
    #[error("{path}: no shape is named {name:?}")]
    UnknownName { path: PathBuf, name: String },
    #[error("{path}: the index has no signatures yet")]
    Empty { path: PathBuf },
    #[error("{path}: the index has no {method} signatures, only {}", held.join(", "))]
    MethodNotIndexed { path: PathBuf, method: String, held: Vec<String> },
    #[error("{path}: method {method} is unknown here, or from a later release; upgrade shapeprint")]
    UnknownMethod { path: PathBuf, method: String },
    #[error("{path}: its {method} signatures are from an earlier version and need an update")]
    Stale { path: PathBuf, method: String },
    #[error(
        "{path}: its {method} model came from another index and is from an earlier version; \
         borrow it again (--model-from), or fit one here (--method)"
    )]
    BorrowedStale { path: PathBuf, method: &'static str },
    #[error("method {method} learns from labels of two classes or more, but {found}")]
    TooFewLabels { method: &'static str, found: &'static str },
    #[error("{path}: method {method} does not take {kind}s")]
    WrongKind { path: PathBuf, method: String, kind: Kind },
    #[error("{path}: pictures in this format are not read; save it as PNG or JPEG")]
    PictureFormat { path: PathBuf },
    #[error("a text search may have up to {limit} characters")]
    LongText { limit: usize },
    #[error("{text:?} is not {expected}")]
    BadSize { text: String, expected: &'static str },
    #[error("{name}: has no {method} signature")]
    NoSignature { name: String, method: String },
    #[error("method {method} knows no regions; use the method parts")]
    NoRegions { method: String },
    #[error("{path}: no indexed shape is a right answer to the query")]
    NoRightAnswer { path: PathBuf },
    #[error("{path}: {name:?} is not a surface")]
    NotASurface { path: PathBuf, name: String },
    #[error("{path}: duplicates are sought among meshes and point clouds, and it holds none")]
    NoSurfaces { path: PathBuf },
    #[error("{path}: the stored copy of {name:?} is damaged")]
    DamagedCopy { path: PathBuf, name: String },
    #[error("{path}: {name:?} was imported as a signature, and has no shape")]
    Imported { path: PathBuf, name: String },
    #[error(
        "{path}: its {method} model is not that of {other}; index with --model-from to share one"
    )]
    OtherModel { path: PathBuf, method: String, other: PathBuf },
    #[error("{path}: its {method} signatures differ in length from those of {other}")]
    OtherLength { path: PathBuf, method: String, other: PathBuf },
    #[error(
        "{path}: has no model for these signatures; name the index that made them \
         (--model-from), or compare them as plain vectors (--method vectors)"
    )]
    NoModel { path: PathBuf },
    #[error(
        "{path}: a new {method} model would discard the imported signatures; \
         remove them first, or use another index"
    )]
    KeepsImported { path: PathBuf, method: String },
    #[error("{path}: row {row} (from 0): {cause}")]
    BadRow { path: PathBuf, row: usize, cause: String },
    #[error(transparent)]
    Write(#[from] shapeprint_mesh_io::Error),
    #[error("method {method} cannot start: {cause}")]
    Unavailable { method: &'static str, cause: MethodError },
    #[error("method {method}: {cause}")]
    Method { method: &'static str, cause: MethodError },
    #[error("{path}: {cause}")]
    Scoring { path: PathBuf, cause: shapeprint_eval::Error },
}

/// Turns a library's error into one that names the file.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T, Error>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T, Error> {
        self.map_err(|cause| Error::Io { path: path.into(), cause })
    }
}

impl<T> At<T> for rusqlite::Result<T> {
    fn at(self, path: &Path) -> Result<T, Error> {
        self.map_err(|cause| match cause.sqlite_error_code() {
            Some(rusqlite::ErrorCode::NotADatabase) => Error::NotAnIndex { path: path.into() },
            Some(rusqlite::ErrorCode::ReadOnly) => Error::ReadOnly { path: path.into() },
            _ => Error::Database { path: path.into(), cause: cause.into() },
        })
    }
}
