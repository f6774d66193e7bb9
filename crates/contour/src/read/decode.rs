use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};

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
    if format == ImageFormat::Jpeg && is_cut_short(bytes) {
        return Err(Error::Image("the file is cut short".into()));
    }
    let reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut decoder = reader.into_decoder().map_err(fault)?;
    let (width, height) = decoder.dimensions();
    check_limit("pixels", u64::from(width) * u64::from(height), MOST_PIXELS)?;
    let orientation = decoder.orientation().map_err(fault)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(fault)?;
    image.apply_orientation(orientation);
    if let DynamicImage::ImageLuma16(grey) = &mut image
        && grey.iter().all(|&value| value < 256)
    {
        // A mask in 16 bits would round to black.
        grey.iter_mut().for_each(|value| *value *= 257);
    }
    Ok(image.into_rgba8())
}

/// The JPEG decoder paints whatever is missing grey, and reports nothing.
fn is_cut_short(jpeg: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
    // Headers are skipped whole, since a thumbnail among them has an end of its own.
    let mut rest = jpeg.get(2..).unwrap_or_default();
    while let [0xff, marker, high, low, ..] = *rest {
        let length = match marker {
            START_OF_SCAN => return !rest.windows(2).any(|pair| pair == END_OF_IMAGE),
            0xff => 1,
            _ => 2 + usize::from(u16::from_be_bytes([high, low])),
        };
        rest = rest.get(length..).unwrap_or_default();
    }
    false
}
