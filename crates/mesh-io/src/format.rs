use std::path::Path;

use crate::{Error, archive};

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
    /// glTF 2.0 as JSON. Neither this nor any format below can be written.
    Gltf,
    /// glTF 2.0 in its binary container.
    Glb,
    /// The 3D Manufacturing Format.
    ThreeMf,
    /// VTK's legacy format.
    Vtk,
    /// A GIFTI surface.
    Gifti,
    /// A FreeSurfer surface.
    FreeSurfer,
    /// A binvox grid, read as the surface of its voxels.
    Binvox,
}

/// FreeSurfer has no extension: it names a file after the surface in it.
const FREESURFER_SURFACES: [&str; 5] = ["pial", "white", "inflated", "sphere", "smoothwm"];
/// These mean other things too, so they count only after `lh.` or `rh.`.
const HEMISPHERE_SURFACES: [&str; 8] =
    ["orig", "reg", "nofix", "preaparc", "t1", "t2", "graymid", "midthickness"];
/// CAD formats, which hold exact surfaces and no triangles.
const CAD: [&str; 10] =
    ["step", "stp", "iges", "igs", "sldprt", "ipt", "catpart", "f3d", "fcstd", "x_t"];

impl Format {
    /// Every format that can be read.
    pub const ALL: &[Self] = &[
        Self::Off,
        Self::Obj,
        Self::Ply,
        Self::Stl,
        Self::Xyz,
        Self::Gltf,
        Self::Glb,
        Self::ThreeMf,
        Self::Vtk,
        Self::Gifti,
        Self::FreeSurfer,
        Self::Binvox,
    ];

    /// The format that a path's extension stands for, in any letter case.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        let path = path.as_ref();
        let name = path.file_name()?.as_encoded_bytes();
        let is_hemisphere = name.starts_with(b"lh.") || name.starts_with(b"rh.");
        let is_freesurfer = has_extension(path, &FREESURFER_SURFACES)
            || (is_hemisphere && has_extension(path, &HEMISPHERE_SURFACES));
        let is_named = |format: &Self| has_extension(path, &[format.extension()]);
        Self::ALL.iter().copied().find(is_named).or(is_freesurfer.then_some(Self::FreeSurfer))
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
            Self::ThreeMf => "3mf",
            Self::Vtk => "vtk",
            Self::Gifti => "gii",
            Self::FreeSurfer => "surf",
            Self::Binvox => "binvox",
        }
    }

    /// Like [`Self::from_path`], with an error that says what to do.
    pub fn require(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::from_path(path).ok_or_else(|| match path.to_owned() {
            path if has_extension(&path, &CAD) => Error::NotTessellated { path },
            path if archive::is_zip(&path) => Error::Archive { path },
            path => Error::UnknownFormat { path },
        })
    }

    pub(crate) fn list() -> String {
        let extensions = Self::ALL.iter().map(|format| format.extension());
        extensions.chain(FREESURFER_SURFACES).collect::<Vec<_>>().join(", ")
    }
}

/// Whether a path ends in one of these extensions, in any letter case.
pub fn has_extension(path: &Path, any_of: &[&str]) -> bool {
    path.extension().is_some_and(|own| any_of.iter().any(|known| own.eq_ignore_ascii_case(known)))
}
