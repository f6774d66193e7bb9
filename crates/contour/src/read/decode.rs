use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageReader, RgbaImage};

use crate::{Error, error::check_limit};

/// The largest image that is decoded, in pixels.
pub const MOST_PIXELS: u64 = 100_000_000;

/// Decodes a PNG, JPEG, BMP or the first frame of a GIF, and turns it as its EXIF tag says.
///
/// The format is taken from the content. An image of more than [`MOST_PIXELS`] is refused from its
/// header.
pub fn decode_image(bytes: &[u8]) -> Result<RgbaImage, Error> {
    let fault = |error: image::ImageError| Error::Image(error.to_string());
    let format = image::guess_format(bytes)
        .map_err(|_| Error::Image("it is not a PNG, GIF, JPEG or BMP file".into()))?;
    let reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut decoder = reader.into_decoder().map_err(fault)?;
    let (width, height) = decoder.dimensions();
    check_limit("pixels", u64::from(width) * u64::from(height), MOST_PIXELS)?;
    let orientation = decoder.orientation().map_err(fault)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(fault)?;
    image.apply_orientation(orientation);
    Ok(image.into_rgba8())
}
