//! Photographs and sketches, framed for the network.

use image::{
    GenericImageView, Rgb, RgbImage, RgbaImage,
    imageops::{self, FilterType},
};
use ndarray::Array2;

use crate::{
    Error, PATCH,
    drawing::{MARGIN, SIDE},
    sketch::filled_sketch,
};

/// Larger pictures are first averaged down to this many pixels on their longer side.
const LARGEST: u32 = 4 * SIDE as u32;
/// No side has more patches than this, however long the picture.
const MOST_PATCHES: f64 = 64.0;
/// A picture in which no pixel differs from the background by this much is blank.
const FAINTEST: u8 = 6;
/// A background is plain if this share of the border is unmarked.
const PLAIN_BORDER: f64 = 0.9;
/// The share of marks that may be cut off each side as specks.
const SPECKS: f64 = 0.001;

/// Two looks at a picture, the second of them mirrored.
///
/// On a plain background, both are of the square around the subject, and a line drawing has its
/// outlines filled. Otherwise one is of the whole picture, and one of the square in its middle.
/// Transparent pixels are white, or black if the rest would vanish on white.
pub fn frame_picture(picture: &RgbaImage) -> Result<[RgbImage; 2], Error> {
    let marked =
        [255, 0].into_iter().find_map(|backdrop| Marks::find(flattened(picture, backdrop)));
    let marks = marked.ok_or(Error::BlankPicture)?;
    let (whole, middle) = match marks.subject() {
        Some(subject) => (subject.clone(), subject),
        None => {
            let (width, height) = marks.picture.dimensions();
            let side = width.min(height);
            let middle = marks.picture.view((width - side) / 2, (height - side) / 2, side, side);
            (resized(&marks.picture), resized(&middle.to_image()))
        }
    };
    Ok([whole, imageops::flip_horizontal(&middle)])
}

fn flattened(picture: &RgbaImage, backdrop: u32) -> RgbImage {
    let flat = RgbImage::from_fn(picture.width(), picture.height(), |x, y| {
        let [red, green, blue, opacity] = picture[(x, y)].0.map(u32::from);
        Rgb([red, green, blue]
            .map(|own| ((own * opacity + backdrop * (255 - opacity)) / 255) as u8))
    });
    let longest = flat.width().max(flat.height());
    if longest <= LARGEST {
        return flat;
    }
    let shrunk = |side: u32| (u64::from(side) * u64::from(LARGEST)).div_ceil(longest.into()) as u32;
    imageops::thumbnail(&flat, shrunk(flat.width()), shrunk(flat.height()))
}

/// To whole patches, about as many as a view has.
fn resized(picture: &RgbImage) -> RgbImage {
    let stretch = (f64::from(picture.width()) / f64::from(picture.height())).sqrt();
    let [width, height] = [stretch, stretch.recip()].map(|factor| {
        ((SIDE / PATCH) as f64 * factor).round().clamp(1.0, MOST_PATCHES) as u32 * PATCH as u32
    });
    imageops::resize(picture, width, height, FilterType::CatmullRom)
}

/// What stands out from the background, which is the median colour of the border.
struct Marks {
    picture: RgbImage,
    background: Rgb<u8>,
    /// A pixel is marked if it differs from the background by more than this.
    threshold: u8,
}

impl Marks {
    /// None if the picture is blank.
    fn find(picture: RgbImage) -> Option<Self> {
        picture.pixels().next()?;
        let background = Rgb([0, 1, 2].map(|channel| {
            let mut levels: Vec<u8> = border(&picture).map(|pixel| pixel[channel]).collect();
            let middle = levels.len() / 2;
            *levels.select_nth_unstable(middle).1
        }));
        let strongest = picture.pixels().map(|pixel| difference(pixel, &background)).max()?;
        (strongest >= FAINTEST).then_some(Self { picture, background, threshold: strongest / 6 })
    }

    /// The square around the marks, if the background is plain.
    fn subject(&self) -> Option<RgbImage> {
        let Self { picture, background, threshold } = self;
        let is_marked = |pixel: &Rgb<u8>| difference(pixel, background) > *threshold;
        let clear = border(picture).filter(|pixel| !is_marked(pixel)).count();
        if (clear as f64) < PLAIN_BORDER * border(picture).count() as f64 {
            return None;
        }
        let marked = picture.enumerate_pixels().filter(|(_, _, pixel)| is_marked(pixel));
        let (columns, rows): (Vec<_>, Vec<_>) = marked.map(|(x, y, _)| (x, y)).unzip();
        let [(left, right), (top, bottom)] = [columns, rows].map(|mut places| {
            places.sort_unstable();
            let specks = (SPECKS * places.len() as f64) as usize;
            (i64::from(places[specks]), i64::from(places[places.len() - 1 - specks]) + 1)
        });
        let side = ((right - left).max(bottom - top) as f64 * MARGIN).ceil() as i64;
        let mut square = RgbImage::from_pixel(side as u32, side as u32, *background);
        imageops::replace(
            &mut square,
            picture,
            (side - left - right).div_euclid(2),
            (side - top - bottom).div_euclid(2),
        );

        let square = resized(&square);
        let ink = |(row, column)| difference(&square[(column as u32, row as u32)], background);
        Some(filled_sketch(Array2::from_shape_fn((SIDE, SIDE), ink).view()).unwrap_or(square))
    }
}

fn border(picture: &RgbImage) -> impl Iterator<Item = &Rgb<u8>> {
    let (right, bottom) = (picture.width() - 1, picture.height() - 1);
    let rows = (0..=right).flat_map(move |x| [(x, 0), (x, bottom)]);
    rows.chain((0..=bottom).flat_map(move |y| [(0, y), (right, y)])).map(|at| &picture[at])
}

fn difference(a: &Rgb<u8>, b: &Rgb<u8>) -> u8 {
    a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1])).max(a[2].abs_diff(b[2]))
}
