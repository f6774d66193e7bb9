//! The compact copy of each shape, for thumbnails and for refitting when the file is gone.
//!
//! These encodings are part of the index format: changing one needs a new format version.

mod surface;

use std::io::Cursor;

use image::{ImageFormat, RgbaImage, imageops};
use rusqlite::{Connection, OptionalExtension};
use shapeprint_contour::{Outline, decode_image};

use super::entry::ContentHash;
use crate::{Kind, MethodError, Shape};

/// Larger images shrink to this many pixels along their longer side.
const IMAGE_PIXELS: u32 = 256;

type Curve = Vec<[f64; 2]>;

pub(crate) fn encode(shape: &Shape) -> Result<Vec<u8>, MethodError> {
    match shape {
        Shape::Surface(mesh) => surface::encode(mesh),
        Shape::Outline(outline) => Ok(postcard::to_stdvec(&(outline.points(), outline.holes()))?),
        Shape::Image(image) => encode_image(image),
    }
}

/// An image as an index keeps it: with at most 256 pixels along its longer side.
pub fn shrunk_image(image: &RgbaImage) -> RgbaImage {
    let longer = image.width().max(image.height()).max(IMAGE_PIXELS);
    let shrunk = |side: u32| (u64::from(side) * u64::from(IMAGE_PIXELS)).div_ceil(longer.into());
    imageops::thumbnail(image, shrunk(image.width()) as u32, shrunk(image.height()) as u32)
}

fn encode_image(image: &RgbaImage) -> Result<Vec<u8>, MethodError> {
    let mut png = Cursor::new(Vec::new());
    shrunk_image(image).write_to(&mut png, ImageFormat::Png)?;
    Ok(png.into_inner())
}

/// None if the bytes are damaged.
fn decode(bytes: &[u8], kind: Kind) -> Option<Shape> {
    Some(match kind {
        Kind::Surface => Shape::Surface(surface::decode(bytes)?),
        Kind::Outline => {
            let (points, holes): (Curve, Vec<Curve>) = postcard::from_bytes(bytes).ok()?;
            Shape::Outline(Outline::new(points).ok()?.with_holes(holes).ok()?)
        }
        Kind::Image => Shape::Image(decode_image(bytes).ok()?),
    })
}

/// None if the copy is absent or damaged.
pub(crate) fn load(
    database: &Connection,
    hash: ContentHash,
    kind: Kind,
) -> rusqlite::Result<Option<Shape>> {
    let mut statement = database.prepare_cached("SELECT copy FROM copies WHERE hash = ?")?;
    let copy = statement.query_row([hash], |row| Ok(decode(row.get_ref(0)?.as_blob()?, kind)));
    Ok(copy.optional()?.flatten())
}
