//! Files that appear whole or not at all.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use image::{ExtendedColorType, ImageEncoder, codecs::png::PngEncoder};
use shapeprint_mesh::{Material, Texture};
use tempfile::TempPath;

use crate::{Error, input};

pub(crate) type Output = BufWriter<File>;

/// Creates or replaces the file at `path` with what `fill` writes. If anything fails, or the
/// process is killed, `path` stays as it was.
///
/// A new file gets the usual permissions and a replaced one keeps its own. A symbolic link is
/// followed. A read-only file, a folder or a device is refused.
pub fn write_atomically(
    path: impl AsRef<Path>,
    fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> Result<(), Error> {
    let path = path.as_ref();
    replace(path, fill).map_err(|cause| Error::Io { path: path.into(), cause })
}

fn replace(path: &Path, fill: impl FnOnce(&mut Output) -> io::Result<()>) -> io::Result<()> {
    let old = match fs::metadata(path) {
        Ok(old) if !old.is_file() => return Err(input::not_regular()),
        Ok(old) if old.permissions().readonly() => {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        Ok(old) => Some(old.permissions()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let target = if old.is_some() { path.canonicalize()? } else { path.into() };
    let draft = draft_beside(&target, |out| {
        old.map_or(Ok(()), |permissions| out.get_ref().set_permissions(permissions))?;
        fill(out)
    })?;
    Ok(draft.persist(target)?)
}

/// A complete file in the folder of `path` that is deleted unless it is given a name.
fn draft_beside(
    path: &Path,
    fill: impl FnOnce(&mut Output) -> io::Result<()>,
) -> io::Result<TempPath> {
    let folder = path.parent().ok_or_else(input::not_regular)?;
    // `File::create_new` gives the usual permissions; a temporary file's are private.
    let draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    let (file, draft) = draft.into_parts();
    let mut out = BufWriter::with_capacity(1 << 16, file);
    fill(&mut out)?;
    out.into_inner()?.sync_all()?;
    Ok(draft)
}

/// The material and texture files of a model that is being written. Those that it created are
/// deleted again unless the model gets written too.
pub(crate) struct Neighbours<'a> {
    model: &'a Path,
    created: Vec<PathBuf>,
}

impl<'a> Neighbours<'a> {
    pub fn of(model: &'a Path) -> Self {
        Self { model, created: Vec::new() }
    }

    pub fn keep(mut self) {
        self.created.clear();
    }

    /// Stores `content` under the first name that is free or holds the same bytes already.
    pub fn add(&mut self, suffix: &str, extension: &str, content: &[u8]) -> io::Result<String> {
        let stem = plain_name(&self.model.file_stem().unwrap_or_default().to_string_lossy());
        let mut draft = draft_beside(self.model, |out| out.write_all(content))?;
        let mut name = format!("{stem}{suffix}.{extension}");
        for attempt in 2.. {
            let path = self.model.with_file_name(&name);
            if input::read_regular(&path, content.len() as u64).is_ok_and(|old| old == content) {
                break;
            }
            match draft.persist_noclobber(&path) {
                Ok(()) => {
                    self.created.push(path);
                    break;
                }
                Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => {
                    draft = taken.path;
                }
                Err(failure) => return Err(failure.error),
            }
            name = format!("{stem}{suffix}-{attempt}.{extension}");
        }
        Ok(name)
    }

    /// Stores each distinct texture as a PNG file, and returns each material's file name.
    pub fn add_textures(&mut self, palette: &[Material]) -> io::Result<Vec<Option<String>>> {
        let mut stored: Vec<(&Texture, String)> = Vec::new();
        let mut names = Vec::new();
        for texture in palette.iter().map(|material| material.texture.as_deref()) {
            let known = |texture| stored.iter().find(|(other, _)| std::ptr::eq(*other, texture));
            names.push(match texture.map(|texture| (texture, known(texture))) {
                None => None,
                Some((_, Some((_, name)))) => Some(name.clone()),
                Some((texture, None)) => {
                    let name = self.add(&format!("_{}", stored.len()), "png", &png(texture)?)?;
                    stored.push((texture, name.clone()));
                    Some(name)
                }
            });
        }
        Ok(names)
    }
}

impl Drop for Neighbours<'_> {
    fn drop(&mut self) {
        for path in &self.created {
            // The failure that led here is the one worth reporting.
            let _ = fs::remove_file(path);
        }
    }
}

/// A name that stays one word in an OBJ, MTL or PLY statement.
pub(crate) fn plain_name(name: &str) -> String {
    name.replace(|c: char| !c.is_alphanumeric() && !"-_.".contains(c), "_")
}

fn png(texture: &Texture) -> io::Result<Vec<u8>> {
    let (width, height) = (texture.width() as u32, texture.height() as u32);
    let mut bytes = Vec::new();
    PngEncoder::new(&mut bytes)
        .write_image(texture.pixels().as_flattened(), width, height, ExtendedColorType::Rgb8)
        .map_err(io::Error::other)?;
    Ok(bytes)
}
