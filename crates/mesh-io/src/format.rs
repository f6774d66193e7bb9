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
    /// The Stanford polygon format.
    Ply,
    /// Stereolithography facets.
    Stl,
    /// A point cloud as a table of numbers.
    Xyz,
    /// glTF 2.0 as JSON. It cannot be written.
    Gltf,
    /// glTF 2.0 in its binary container. It cannot be written.
    Glb,
}

impl Format {
    /// Every format that can be read.
    pub const ALL: &[Self] =
        &[Self::Off, Self::Obj, Self::Ply, Self::Stl, Self::Xyz, Self::Gltf, Self::Glb];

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
            Self::Ply => "ply",
            Self::Stl => "stl",
            Self::Xyz => "xyz",
            Self::Gltf => "gltf",
            Self::Glb => "glb",
        }
    }

    pub(crate) fn require(path: &Path) -> Result<Self, Error> {
        Self::from_path(path).ok_or_else(|| Error::UnknownFormat { path: path.into() })
    }

    pub(crate) fn list() -> String {
        Self::ALL.iter().map(|format| format.extension()).collect::<Vec<_>>().join(", ")
    }
}
