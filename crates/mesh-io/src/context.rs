//! What a reader needs beside the bytes: the files that a model names, and a place for warnings.

use std::{
    fmt::Display,
    io,
    path::{Component, Path, PathBuf},
    sync::Arc,
};

use image::{ImageDecoder, ImageReader};
use rustc_hash::FxHashMap;
use shapeprint_mesh::{Mesh, Texture};
use zune_jpeg::{JpegDecoder, zune_core::options::DecoderOptions};

use crate::{
    Error, Model, Textures, Unit, Warning,
    error::{Parsed, quoted},
    input, memory,
};

const MAX_WARNINGS: usize = 100;
const MAX_IMAGE_BYTES: u64 = 1 << 30;
const MAX_IMAGE_PIXELS: u64 = 16_384 * 16_384;
const MAX_MODEL_PIXELS: u64 = 4 * MAX_IMAGE_PIXELS;

pub(crate) struct Context<'a> {
    path: &'a Path,
    textures: Textures,
    is_alone: bool,
    decoded: FxHashMap<PathBuf, Option<Arc<Texture>>>,
    pixels_left: u64,
    /// Set by a reader whose file states one.
    pub unit: Option<Unit>,
    warnings: Vec<Warning>,
}

impl<'a> Context<'a> {
    pub fn new(path: &'a Path, textures: Textures) -> Self {
        let (decoded, unit, warnings) = Default::default();
        Self {
            path,
            textures,
            is_alone: false,
            decoded,
            pixels_left: MAX_MODEL_PIXELS,
            unit,
            warnings,
        }
    }

    /// For a model that has no folder.
    pub fn alone(name: &'a Path) -> Self {
        Self { is_alone: true, ..Self::new(name, Textures::Decode) }
    }

    pub fn warn(&mut self, message: impl Display) {
        if self.warnings.len() < MAX_WARNINGS {
            let warning = Warning { path: self.path.into(), message: message.to_string() };
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
    }

    pub fn into_model(self, mesh: Parsed<Mesh>) -> Result<Model, Error> {
        let mesh = mesh.map_err(|fault| fault.in_file(self.path))?;
        Ok(Model { mesh, unit: self.unit, warnings: self.warnings })
    }

    pub fn wants_textures(&self) -> bool {
        self.textures == Textures::Decode
    }

    /// The full path of a file given relative to the model's folder. Without a folder it is the
    /// empty path, which names no file.
    pub fn beside_model(&self, relative: &Path) -> PathBuf {
        if self.is_alone { PathBuf::new() } else { self.path.with_file_name(relative) }
    }

    /// Finds a material library or an image that is named by a file in `folder`. Both `folder`
    /// and the answer are relative to the model's folder.
    ///
    /// Names often hold the folders and letter case of the author's machine, so the bare file
    /// name is tried too.
    pub fn find(&self, folder: &Path, name: &str) -> io::Result<PathBuf> {
        let name = name.trim_matches('"').replace('\\', "/");
        let bare = Path::new(name.rsplit('/').next().unwrap_or_default());
        let extension = bare.extension().unwrap_or_default();
        // One level up is where collections keep images that their models share.
        let confine = |name: &Path| confined(&folder.join(name), 1);
        let spellings = [
            Path::new(&name),
            bare,
            &bare.with_extension(extension.to_ascii_lowercase()),
            &bare.with_extension(extension.to_ascii_uppercase()),
            &PathBuf::from(bare.as_os_str().to_ascii_lowercase()),
        ];
        let mut candidates = spellings.iter().filter_map(|name| confine(name).ok());
        match candidates.find(|path| input::real_path(self.beside_model(path)).is_ok()) {
            Some(found) => Ok(found),
            None => confine(Path::new(&name)).and(Err(io::ErrorKind::NotFound.into())),
        }
    }

    /// The image that a file in `folder` names, or nothing and a warning.
    pub fn texture(&mut self, folder: &Path, name: &str) -> Option<Arc<Texture>> {
        if !self.wants_textures() {
            return None;
        }
        let label = quoted(name);
        let found = self.find(folder, name);
        let found = self.or_warn("texture", &label, found)?;
        if let Some(known) = self.decoded.get(&found) {
            return known.clone();
        }
        let bytes = input::read_regular(&self.beside_model(&found), MAX_IMAGE_BYTES);
        let texture = bytes.and_then(|bytes| self.decode_image(&bytes));
        let texture = self.or_warn("texture", &label, texture);
        self.decoded.insert(found, texture.clone());
        texture
    }

    pub fn or_warn<T>(&mut self, kind: &str, name: &str, result: io::Result<T>) -> Option<T> {
        let error = match result {
            Ok(value) => return Some(value),
            Err(error) => error,
        };
        match error.kind() {
            io::ErrorKind::NotFound => self.warn(format_args!("{kind} {name} is missing")),
            _ => self.warn(format_args!("{kind} {name} left out: {error}")),
        }
        None
    }

    pub fn decode_image(&mut self, bytes: &[u8]) -> io::Result<Arc<Texture>> {
        let reader = ImageReader::new(io::Cursor::new(bytes)).with_guessed_format()?;
        let decoder = reader.into_decoder().map_err(io::Error::other)?;
        let (width, height) = decoder.dimensions();
        self.spend_pixels(u64::from(width) * u64::from(height))?;
        // The decoder would abort the program where memory is short, whatever the file holds.
        memory::try_reserve::<u8>(decoder.total_bytes().try_into().unwrap_or(usize::MAX))
            .map(std::hint::black_box)?;
        check_jpeg_ending(bytes)?;
        let image = image::DynamicImage::from_decoder(decoder).map_err(io::Error::other)?;
        let pixels = image.into_rgb8().as_chunks().0.to_vec();
        Texture::new(width as usize, height as usize, pixels)
            .map(Arc::new)
            .map_err(io::Error::other)
    }

    pub fn spend_pixels(&mut self, pixels: u64) -> io::Result<()> {
        let limit = MAX_IMAGE_PIXELS.min(self.pixels_left);
        if pixels > limit {
            return Err(io::Error::other(format!("{pixels} pixels, with room for {limit}")));
        }
        self.pixels_left -= pixels;
        Ok(())
    }
}

/// Unless it is strict, the decoder paints what is missing grey and reports nothing.
fn check_jpeg_ending(bytes: &[u8]) -> io::Result<()> {
    const START: &[u8] = b"\xff\xd8";
    const END: &[u8] = b"\xff\xd9";
    if bytes.starts_with(START) && !bytes.ends_with(END) {
        let any_size =
            DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
        let options = any_size.set_strict_mode(true);
        let decoded = JpegDecoder::new_with_options(io::Cursor::new(bytes), options).decode();
        decoded.map_err(|_| io::Error::other("the file is cut short"))?;
    }
    Ok(())
}

/// Resolves `.` and `..` in a relative path that may climb at most `levels` folders, so that a
/// model from a stranger cannot pull in files from elsewhere on the machine.
pub(crate) fn confined(path: &Path, levels: usize) -> io::Result<PathBuf> {
    let mut inside = PathBuf::new();
    let mut climbed = 0;
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::Normal(name) => inside.push(name),
            Component::ParentDir if inside.pop() => {}
            Component::ParentDir if climbed < levels => climbed += 1,
            _ => return Err(io::Error::other("it lies outside the model's folder")),
        }
    }
    Ok(std::iter::repeat_n("..", climbed).collect::<PathBuf>().join(inside))
}
