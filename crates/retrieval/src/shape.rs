//! The three kinds of thing that an index holds, and reading them from files.

use std::{fmt, io, path::Path};

use image::RgbaImage;
use serde::Serialize;
use shapeprint_contour::{Outline, decode_image, is_silhouette};
use shapeprint_mesh::Mesh;
use shapeprint_mesh_io::{
    Error as ReadError, Format, ReadOptions, Unit, has_extension, read_bytes, read_file,
    read_file_up_to,
};

use crate::MethodError;

/// What a file is taken to hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// A mesh or a point cloud.
    Surface,
    /// A closed curve, from a silhouette or a table of points.
    Outline,
    /// A photograph or a drawing.
    Image,
}

impl Kind {
    /// The kinds that a file with this extension can hold, the likelier first.
    pub fn of_file(path: &Path) -> &'static [Self] {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str() {
            _ if Format::from_path(path).is_some() => &[Self::Surface],
            Some("png" | "gif" | "jpg" | "jpeg" | "bmp") => &[Self::Outline, Self::Image],
            Some("csv") => &[Self::Outline],
            _ => &[],
        }
    }

    /// Whether the extension is that of a picture in a format that is not read.
    pub(crate) fn is_other_picture(path: &Path) -> bool {
        has_extension(path, &["avif", "heic", "heif", "svg", "tif", "tiff", "webp"])
    }

    /// Whether this is a CSV file with text but no coordinates, such as the labels of a folder.
    pub fn is_other_table(path: &Path) -> bool {
        let lacks_points = |bytes: Vec<u8>| {
            !bytes.trim_ascii().is_empty()
                && matches!(
                    Outline::from_csv(&bytes),
                    Err(shapeprint_contour::Error::NoCoordinates)
                )
        };
        Self::of_file(path) == [Self::Outline] && read_shape_file(path).is_ok_and(lacks_points)
    }

    /// `surface`, `outline` or `image`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Surface => "surface",
            Self::Outline => "outline",
            Self::Image => "image",
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        [Self::Surface, Self::Outline, Self::Image].into_iter().find(|kind| kind.name() == name)
    }

    /// The error of a method that is given a kind that it does not take.
    pub fn refusal(self) -> MethodError {
        format!("it does not take {self}s").into()
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// Anything that can be indexed or searched for.
#[derive(Debug, Clone)]
#[allow(missing_docs, reason = "Kind describes them")]
pub enum Shape {
    Surface(Mesh),
    Outline(Outline),
    Image(RgbaImage),
}

/// A borrowed [`Shape`]. A reference to a mesh, an outline or an image converts to one.
#[derive(Debug, Clone, Copy)]
#[allow(missing_docs, reason = "Kind describes them")]
pub enum ShapeRef<'a> {
    Surface(&'a Mesh),
    Outline(&'a Outline),
    Image(&'a RgbaImage),
}

impl Shape {
    /// Reads a file as this kind. An outline comes from a `.csv` file, or else from a silhouette.
    pub fn read(path: impl AsRef<Path>, kind: Kind) -> Result<Self, ReadError> {
        let path = path.as_ref();
        Self::from_bytes(&read_shape_file(path)?, path, kind)
    }

    /// Like [`Self::read`], for a file that is already in memory.
    pub fn from_bytes(bytes: &[u8], path: &Path, kind: Kind) -> Result<Self, ReadError> {
        Ok(Self::with_unit(bytes, path, kind)?.0)
    }

    /// Like [`Self::from_bytes`], with the unit that the file states.
    pub(crate) fn with_unit(
        bytes: &[u8],
        path: &Path,
        kind: Kind,
    ) -> Result<(Self, Option<Unit>), ReadError> {
        let flat = match kind {
            Kind::Surface => {
                let model = read_bytes(bytes, path, &ReadOptions::default())?;
                return Ok((Self::Surface(model.mesh), model.unit));
            }
            Kind::Outline => outline(bytes, path).map(Self::Outline),
            Kind::Image => decode_image(bytes).map(Self::Image).map_err(Into::into),
        };
        Ok((flat.map_err(|cause| unreadable(path, cause))?, None))
    }
}

/// The bytes of a file, unless it is past the limit for what its extension says that it holds.
pub(crate) fn read_shape_file(path: &Path) -> Result<Vec<u8>, ReadError> {
    const MAX_IMAGE_BYTES: u64 = 1 << 30;
    match Kind::of_file(path) {
        [Kind::Outline] => read_file_up_to(path, Outline::MAX_CSV_BYTES),
        [.., Kind::Image] => read_file_up_to(path, MAX_IMAGE_BYTES),
        _ => read_file(path),
    }
}

fn unreadable(path: &Path, cause: MethodError) -> ReadError {
    ReadError::Io { path: path.into(), cause: io::Error::other(cause) }
}

fn outline(bytes: &[u8], path: &Path) -> Result<Outline, MethodError> {
    if !Kind::of_file(path).contains(&Kind::Image) {
        return Ok(Outline::from_csv(bytes)?);
    }
    let image = decode_image(bytes)?;
    // Traced first, so that a blank image is called blank.
    let outline = Outline::trace(&image)?;
    if is_silhouette(&image) { Ok(outline) } else { Err("the image is not a silhouette".into()) }
}

impl ShapeRef<'_> {
    /// Which of the three it is.
    pub fn kind(self) -> Kind {
        match self {
            Self::Surface(_) => Kind::Surface,
            Self::Outline(_) => Kind::Outline,
            Self::Image(_) => Kind::Image,
        }
    }
}

impl<'a> From<&'a Shape> for ShapeRef<'a> {
    fn from(shape: &'a Shape) -> Self {
        match shape {
            Shape::Surface(mesh) => mesh.into(),
            Shape::Outline(outline) => outline.into(),
            Shape::Image(image) => image.into(),
        }
    }
}

impl<'a> From<&'a Mesh> for ShapeRef<'a> {
    fn from(mesh: &'a Mesh) -> Self {
        Self::Surface(mesh)
    }
}

impl<'a> From<&'a Outline> for ShapeRef<'a> {
    fn from(outline: &'a Outline) -> Self {
        Self::Outline(outline)
    }
}

impl<'a> From<&'a RgbaImage> for ShapeRef<'a> {
    fn from(image: &'a RgbaImage) -> Self {
        Self::Image(image)
    }
}
