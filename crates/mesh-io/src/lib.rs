//! Reads and writes mesh files without renumbering their vertices.
//!
//! [`read`] and [`write()`] choose a [`Format`] by the file's extension. [`read_with`] and
//! [`read_bytes`] take [`ReadOptions`] and return a [`Model`]: the mesh, and a [`Warning`] for
//! each thing that had to be left out, such as a missing texture. An [`Error`] names the file, the
//! [`Place`] and the cause. [`files_in`] lists a zip or 3MF file, whose members are read by paths
//! such as `kit.zip/lid.stl`. `docs/formats.md` in the repository says what each format holds.
//! The crate of [`Mesh`] and its colours is re-exported as [`mesh`].
//!
//! ```
//! use shapeprint_mesh_io::{Mesh, read, write};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("square.obj");
//! let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
//! write(&path, &Mesh::from_arrays(&corners, &[[0, 1, 2], [0, 2, 3]])?)?;
//!
//! let square = read(&path)?;
//! let positions: Vec<[f64; 3]> = square.positions().iter().map(|&point| point.into()).collect();
//! assert_eq!(positions, corners);
//! assert_eq!(square.triangles()[1], [0, 2, 3]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod archive;
mod arrays;
mod binary;
mod binvox;
mod colour;
mod context;
mod error;
mod format;
mod freesurfer;
mod gifti;
mod gltf;
mod input;
mod memory;
mod obj;
mod off;
mod output;
mod ply;
mod polygon;
mod stl;
mod text;
mod three_mf;
mod unit;
mod values;
mod vtk;
mod xml;
mod xyz;

use std::{
    fs::File,
    path::{Path, PathBuf},
};

pub use shapeprint_mesh::{self as mesh, Mesh};

use crate::context::Context;
pub use crate::{
    archive::{file_on_disk, files_in, is_archive},
    error::{Error, Place, Warning},
    format::{Format, has_extension},
    input::{read_file, read_file_up_to, real_path},
    output::write_atomically,
    unit::Unit,
};

/// How to read a file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct ReadOptions {
    /// What to do with texture images. By default they are decoded.
    pub textures: Textures,
}

impl ReadOptions {
    /// Reads everything but texture images.
    pub const WITHOUT_TEXTURES: Self = Self { textures: Textures::Skip };
}

/// What to do with texture images, which can take longer to decode than the geometry.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Textures {
    /// Decode them.
    #[default]
    Decode,
    /// Leave them unopened. Materials keep their flat colour.
    Skip,
}

/// What a file held.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Model {
    /// The shape.
    pub mesh: Mesh,
    /// The unit of its coordinates, if the file or its format states one.
    pub unit: Option<Unit>,
    /// What had to be left out.
    pub warnings: Vec<Warning>,
}

impl Model {
    /// The unit, unless the file at `path` is glTF. That is in metres by definition, but converters
    /// write it without changing the coordinates.
    pub fn stated_unit(&self, path: &Path) -> Option<Unit> {
        self.unit.filter(|_| !matches!(Format::from_path(path), Some(Format::Gltf | Format::Glb)))
    }
}

/// Reads a mesh or point cloud with its colour. Use [`read_with`] to see warnings too.
pub fn read(path: impl AsRef<Path>) -> Result<Mesh, Error> {
    Ok(read_with(path, &ReadOptions::default())?.mesh)
}

/// Reads a mesh or point cloud, and reports what had to be left out.
pub fn read_with(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Model, Error> {
    let path = path.as_ref();
    let folder_or = |error| if path.is_dir() { Error::Folder { path: path.into() } } else { error };
    read_path(path, options).map_err(folder_or)
}

fn read_path(path: &Path, options: &ReadOptions) -> Result<Model, Error> {
    let format = Format::require(path).or_else(|unknown| {
        let start = input::length_on_disk(path).and_then(|_| input::read_start(path, 3));
        by_content(&start.unwrap_or_default()).ok_or(unknown)
    })?;
    if format == Format::FreeSurfer
        && let Ok(length) = input::length_on_disk(path)
    {
        let file = File::open(path).map_err(|cause| Error::Io { path: path.into(), cause })?;
        let mut context = Context::new(path, options.textures);
        let mesh = freesurfer::read_in_pieces(file, length as usize, &mut context);
        return context.into_model(mesh);
    }
    read_bytes(&read_file(path)?, path, options)
}

/// Reads a file that is already in memory.
///
/// `path` is not opened. It gives the format, the name in messages, and the folder in which to
/// look for the materials, textures and buffers that the file names.
pub fn read_bytes(
    bytes: &[u8],
    path: impl AsRef<Path>,
    options: &ReadOptions,
) -> Result<Model, Error> {
    decode(bytes, path.as_ref(), Context::new(path.as_ref(), options.textures))
}

/// Like [`read_bytes`], but opens no file: whatever the model names counts as missing. For uploads.
pub fn read_alone(bytes: &[u8], name: impl AsRef<Path>) -> Result<Model, Error> {
    decode(bytes, name.as_ref(), Context::alone(name.as_ref()))
}

fn decode(bytes: &[u8], path: &Path, mut context: Context) -> Result<Model, Error> {
    let format = Format::require(path).or_else(|unknown| by_content(bytes).ok_or(unknown))?;
    let decode = match format {
        Format::Off => off::read,
        Format::Obj => obj::read,
        Format::Ply => ply::read,
        Format::Stl => stl::read,
        Format::Xyz => xyz::read,
        Format::Gltf | Format::Glb => gltf::read,
        Format::ThreeMf => three_mf::read,
        Format::Vtk => vtk::read,
        Format::Gifti => gifti::read,
        Format::FreeSurfer => freesurfer::read,
        Format::Binvox => binvox::read,
    };
    let mesh = input::check_content(bytes, format).and_then(|()| decode(bytes, &mut context));
    context.into_model(mesh)
}

/// A FreeSurfer surface may have any name.
fn by_content(bytes: &[u8]) -> Option<Format> {
    bytes.starts_with(freesurfer::MAGIC).then_some(Format::FreeSurfer)
}

/// The existing material libraries, images and buffers that the model in `bytes` names, sorted.
/// The geometry is not parsed, and a broken file simply names none.
pub fn side_files(path: impl AsRef<Path>, bytes: &[u8]) -> Vec<PathBuf> {
    let path = path.as_ref();
    let mut context = Context::new(path, Textures::Skip);
    let named = match Format::from_path(path) {
        Some(Format::Obj) => obj::side_files(bytes, &mut context),
        Some(Format::Ply) => ply::side_files(bytes, &context),
        Some(Format::Gltf | Format::Glb) => gltf::side_files(bytes, &context),
        _ => Vec::new(),
    };
    let mut files: Vec<_> = named.iter().map(|file| context.beside_model(file)).collect();
    files.sort();
    files.dedup();
    files.retain(|file| input::regular_length(file).is_ok());
    files
}

/// Writes a mesh in the format of the path's extension. The file appears whole or not at all.
///
/// Materials and textures go into files beside it, under names that nothing else has taken.
pub fn write(path: impl AsRef<Path>, mesh: &Mesh) -> Result<(), Error> {
    write_with_unit(path, mesh, None)
}

/// Like [`write()`], and states the unit if the format is PLY. The others have no place for one.
pub fn write_with_unit(
    path: impl AsRef<Path>,
    mesh: &Mesh,
    unit: Option<Unit>,
) -> Result<(), Error> {
    let path = path.as_ref();
    let refuse = |cause| Err(Error::Unwritable { path: path.into(), cause });
    let encode: &dyn Fn(&mut _, _, &mut _) -> _ = match Format::from_path(path) {
        _ if mesh.positions().is_empty() => return refuse("the mesh has no vertices"),
        Some(Format::Off) => &off::write,
        Some(Format::Obj) => &obj::write,
        Some(Format::Ply) => &|out, mesh, neighbours| ply::write(out, mesh, neighbours, unit),
        Some(Format::Stl) if mesh.is_point_cloud() => {
            return refuse("STL cannot hold a point cloud");
        }
        Some(Format::Stl) => &stl::write,
        Some(Format::Xyz) => &xyz::write,
        _ => return refuse("only off, obj, ply, stl and xyz can be written"),
    };
    let mut neighbours = output::Neighbours::of(path);
    write_atomically(path, |out| encode(out, mesh, &mut neighbours))?;
    neighbours.keep();
    Ok(())
}
