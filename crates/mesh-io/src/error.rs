use std::{
    fmt, io,
    path::{Path, PathBuf},
};

use shapeprint_mesh::Mesh;

use crate::Format;

pub(crate) const EXPORT_A_MESH: &str =
    "a CAD file holds no triangles; export a mesh (STL, 3MF or OBJ) from your CAD program";

/// Why a file could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    /// The file system refused.
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    /// The extension is not that of a [`Format`].
    #[error("{}: unsupported extension (supported: {})", path.display(), Format::list())]
    UnknownFormat { path: PathBuf },
    /// The file is a CAD model, such as STEP or IGES.
    #[error("{}: {EXPORT_A_MESH}", path.display())]
    NotTessellated { path: PathBuf },
    /// The file is a zip file, where one model was expected. [`files_in`](crate::files_in) lists it.
    #[error("{0}: is an archive; name a file in it, as in {0}/part.stl", path.display())]
    Archive { path: PathBuf },
    /// The path is a folder, where one model was expected.
    #[error("{}: is a folder, and one shape file is needed", path.display())]
    Folder { path: PathBuf },
    /// The content is broken, past a limit, or needs a feature that is not supported.
    #[error("{}: {}{cause}", path.display(), place.map(|p| format!("{p}: ")).unwrap_or_default())]
    Invalid { path: PathBuf, place: Option<Place>, cause: String },
    /// The mesh cannot be written in this format.
    #[error("{}: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: &'static str },
}

impl Error {
    /// The file that it is about.
    pub fn path(&self) -> &Path {
        let (Self::Io { path, .. }
        | Self::UnknownFormat { path }
        | Self::NotTessellated { path }
        | Self::Archive { path }
        | Self::Folder { path }
        | Self::Invalid { path, .. }
        | Self::Unwritable { path, .. }) = self;
        path
    }
}

/// Where in a file a fault lies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// A line of text, counted from 1.
    Line(usize),
    /// An offset into a binary file.
    Byte(usize),
    /// A kind of item, such as "vertex" or "accessor", and its number, counted from 0.
    Item(&'static str, usize),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Line(line) => write!(f, "line {line}"),
            Self::Byte(offset) => write!(f, "byte {offset}"),
            Self::Item(kind, number) => write!(f, "{kind} {number}"),
        }
    }
}

/// Something that was left out of a mesh that could otherwise be read.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// The file that was being read.
    pub path: PathBuf,
    /// What was left out, and why.
    pub message: String,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.path.display(), self.message)
    }
}

/// An [`Error::Invalid`] that lacks its path. Boxed, so that results stay in registers.
#[derive(Debug)]
pub(crate) struct Fault(Box<(Option<Place>, String)>);

pub(crate) type Parsed<T> = Result<T, Fault>;

impl Fault {
    #[cold]
    pub fn new(cause: impl Into<String>) -> Self {
        Self(Box::new((None, cause.into())))
    }

    /// Adds a place, unless a more exact one is known already.
    #[cold]
    pub fn at(mut self, place: Place) -> Self {
        self.0.0.get_or_insert(place);
        self
    }

    #[cold]
    pub fn truncated(declared: usize, what: &str, complete: usize) -> Self {
        Self::new(format!("truncated: {declared} {what} declared, {complete} complete"))
    }

    #[cold]
    pub fn index_out_of_range(index: impl fmt::Display, vertices: usize) -> Self {
        Self::new(format!("index {index} out of range for {vertices} vertices"))
    }

    #[cold]
    pub fn not_finite() -> Self {
        Self::new("coordinate is not finite")
    }

    pub fn in_file(self, path: &Path) -> Error {
        let (place, cause) = *self.0;
        Error::Invalid { path: path.into(), place, cause }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &*self.0 {
            (Some(place), cause) => write!(f, "{place}: {cause}"),
            (None, cause) => f.write_str(cause),
        }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::new(error.to_string())
    }
}

impl From<shapeprint_mesh::Error> for Fault {
    fn from(error: shapeprint_mesh::Error) -> Self {
        match error {
            shapeprint_mesh::Error::NotFinite { vertex } => {
                Self::not_finite().at(Place::Item("vertex", vertex))
            }
            other => Self::new(other.to_string()),
        }
    }
}

/// Refuses counts past the limits of a [`Mesh`], before anything is allocated for them.
pub(crate) fn check_limits(vertices: usize, triangles: usize) -> Parsed<()> {
    for (what, count, limit) in
        [("vertices", vertices, Mesh::MAX_VERTICES), ("triangles", triangles, Mesh::MAX_TRIANGLES)]
    {
        if count > limit {
            return Err(shapeprint_mesh::Error::TooLarge { what, count, limit }.into());
        }
    }
    Ok(())
}

/// Refuses a header that declares more vertices than the rest of the file has `room` for.
pub(crate) fn check_room(vertices: usize, room: usize) -> Parsed<()> {
    if vertices > room {
        return Err(Fault::new(format!("{vertices} vertices declared, file too short")));
    }
    Ok(())
}

/// A piece of a file, made short and printable for a message.
pub(crate) fn quoted(bytes: impl AsRef<[u8]>) -> String {
    const LONGEST: usize = 100;
    let bytes = bytes.as_ref();
    let shown = String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST)]);
    let more = if bytes.len() > LONGEST { "…" } else { "" };
    format!("'{}{more}'", shown.replace(char::is_control, "\u{fffd}"))
}
