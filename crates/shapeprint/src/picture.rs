//! A small picture of any kind of shape.

use std::fmt::Write;

use anyhow::Result;
use image::{ExtendedColorType, ImageEncoder, Rgba, RgbaImage, codecs::png::PngEncoder, imageops};
use shapeprint_contour::Outline;
use shapeprint_mesh::Mesh;
use shapeprint_render::{ThumbnailOptions, thumbnail};
use shapeprint_retrieval::{ShapeRef, shrunk_image};

/// Twice the size shown, for dense screens.
const PIXELS: usize = 256;
/// A pixel with no channel below this is lost on a white page.
const PALE: u8 = 200;
const BACKDROP: Rgba<u8> = Rgba([74, 81, 91, 255]);

pub struct Picture {
    pub media_type: &'static str,
    pub bytes: Vec<u8>,
}

impl Picture {
    pub fn of(shape: ShapeRef) -> Result<Self> {
        match shape {
            ShapeRef::Surface(mesh) => Self::of_surface(mesh, &Self::options()),
            ShapeRef::Outline(outline) => {
                Ok(Self { media_type: "image/svg+xml", bytes: filled(outline)?.into_bytes() })
            }
            ShapeRef::Image(image) => {
                let image = visible(shrunk_image(image));
                Self::png(&image, image.width(), image.height())
            }
        }
    }

    pub fn options() -> ThumbnailOptions {
        ThumbnailOptions { size: PIXELS, ..Default::default() }
    }

    pub fn of_surface(mesh: &Mesh, options: &ThumbnailOptions) -> Result<Self> {
        let view = thumbnail(mesh, options)?;
        Self::png(view.pixels().as_flattened(), view.width() as u32, view.height() as u32)
    }

    fn png(pixels: &[u8], width: u32, height: u32) -> Result<Self> {
        let mut bytes = Vec::new();
        PngEncoder::new(&mut bytes).write_image(pixels, width, height, ExtendedColorType::Rgba8)?;
        Ok(Self { media_type: "image/png", bytes })
    }
}

/// On a dark backdrop, if most of what is not transparent is pale.
fn visible(image: RgbaImage) -> RgbaImage {
    let lead = |&Rgba([red, green, blue, opacity]): &Rgba<u8>| {
        i64::from(opacity) * if red.min(green).min(blue) >= PALE { 1 } else { -1 }
    };
    if image.pixels().map(lead).sum::<i64>() <= 0 {
        return image;
    }
    let mut backed = RgbaImage::from_pixel(image.width(), image.height(), BACKDROP);
    imageops::overlay(&mut backed, &image, 0, 0);
    backed
}

/// An SVG silhouette, centred in a square.
fn filled(outline: &Outline) -> Result<String> {
    let along = |axis: usize| outline.points().iter().map(move |point| point[axis]);
    let [(left, right), (low, high)] = [0, 1].map(|axis| {
        (along(axis).fold(f64::INFINITY, f64::min), along(axis).fold(f64::NEG_INFINITY, f64::max))
    });
    let scale = 900.0 / (right - left).max(high - low);
    let mut path = String::new();
    for curve in [outline.points()].into_iter().chain(outline.holes().iter().map(Vec::as_slice)) {
        path.push('M');
        for [x, y] in curve {
            let (x, y) = (x - left.midpoint(right), low.midpoint(high) - y);
            write!(path, "{:.0},{:.0} ", x * scale, y * scale)?;
        }
        path.push('Z');
    }
    Ok(format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='-500 -500 1000 1000'>\
         <path fill='#4a515b' fill-rule='evenodd' d='{path}'/></svg>"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_pale_drawing_gets_a_backdrop() {
        let drawing = |ink| {
            RgbaImage::from_fn(4, 4, |x, _| Rgba([ink, ink, ink, if x == 0 { 255 } else { 0 }]))
        };
        assert_eq!(visible(drawing(20)), drawing(20));
        let backed = visible(drawing(255));
        assert_eq!((backed[(0, 0)], backed[(1, 0)]), (Rgba([255; 4]), BACKDROP));
    }
}
