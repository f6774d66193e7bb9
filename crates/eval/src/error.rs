use std::{
    io,
    path::{Path, PathBuf},
};

/// Why labels or distances could not be read, written or scored.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: String },
    #[error("{}: line {line}: {cause}", path.display())]
    Line { path: PathBuf, line: usize, cause: String },
    #[error("{name:?} cannot stand in a .cla file: {cause}")]
    NotWritable { name: String, cause: &'static str },
    #[error("the matrix is {rows} × {columns}, but the labels are for {shapes} shapes")]
    WrongSize { rows: usize, columns: usize, shapes: usize },
    #[error("the distance in row {row}, column {column} (counted from 0) is not a number")]
    NotANumber { row: usize, column: usize },
    #[error("nothing to score: no class has 3 or more shapes (shapes with a label: {labelled})")]
    NoQueries { labelled: usize },
    #[error("nothing to score: every labelled shape is in class {class:?}, so no result is wrong")]
    OneClass { class: String },
    #[error(
        "nothing to grade: no two classes are of one family; name them like \"cat/spots\" and \
         \"cat/stripes\", or give them one parent in a .cla file"
    )]
    NoFamilies,
    #[error("the map cannot be scored: {cause}")]
    Map { cause: String },
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        |cause| Self::Io { path: path.into(), cause }
    }

    pub(crate) fn file(path: &Path, cause: impl Into<String>) -> Self {
        Self::File { path: path.into(), cause: cause.into() }
    }

    pub(crate) fn line(path: &Path, line: usize, cause: impl Into<String>) -> Self {
        Self::Line { path: path.into(), line, cause: cause.into() }
    }
}
