use std::path::Path;

use crate::Error;

/// A file format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Geomview's Object File Format.
    Off,
    /// Wavefront OBJ.
    Obj,
}

impl Format {
    /// Every format that can be read.
    pub const ALL: &[Self] = &[Self::Off, Self::Obj];

    /// The format that a path's extension stands for, in any letter case.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        let extension = path.as_ref().extension()?;
        Self::ALL.iter().copied().find(|format| extension.eq_ignore_ascii_case(format.extension()))
    }

    /// The extension, in lower case and without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Obj => "obj",
        }
    }

    pub(crate) fn require(path: &Path) -> Result<Self, Error> {
        Self::from_path(path).ok_or_else(|| Error::UnknownFormat { path: path.into() })
    }

    pub(crate) fn list() -> String {
        Self::ALL.iter().map(|format| format.extension()).collect::<Vec<_>>().join(", ")
    }
}
