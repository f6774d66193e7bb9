use image::{RgbaImage, imageops};

use super::tones::{ALPHA, Tones};
use crate::{
    Error, Outline,
    level_set::Grid,
    polygon::{self, Point},
};

const LEAST_PIXELS: usize = 12;
/// A shape that is everywhere thinner than this, in pixels, and this many times as long as it is
/// wide, is a drawn line.
const STROKE_WIDTH: usize = 5;
const STROKE_ELONGATION: f64 = 15.0;
/// A hole below this share of the shape's area is a speck.
const LEAST_HOLE: f64 = 0.002;
const MOST_HOLES: usize = 64;
/// A frame spans this share of the image's width and height, and fills this share of its bounds.
const FRAME_SPAN: f64 = 0.9;
const FRAME_FILL: f64 = 0.99;
/// The least share of a frame's area that its picture takes.
const LEAST_PICTURE: f64 = 0.05;

impl Outline {
    /// Traces the largest shape in a silhouette: dark on light, light on dark, or by alpha.
    ///
    /// The curve runs anticlockwise where the tone is half way between shape and background, so
    /// anti-aliased edges are placed to a fraction of a pixel. Units are pixels from the lower left
    /// corner, and a shape that touches the border is closed along it. Smaller shapes are left out,
    /// as are holes below 0.2% of the area and all but the 64 largest. A picture in a
    /// frame is [refused](Error::Framed), since either could be meant.
    pub fn trace(image: &RgbaImage) -> Result<Self, Error> {
        let tones = Tones::of(image).ok_or(Error::Blank)?;
        let (mut outer, mut area, mut holes) = (Vec::new(), 0.0, Vec::new());
        let grid = coverage(image, &tones);
        grid.for_each_boundary(|curve| {
            let enclosed = polygon::signed_area(curve);
            if enclosed > area {
                (outer, area) = (curve.to_vec(), enclosed);
            } else if -enclosed >= (LEAST_HOLE * area).max(LEAST_PIXELS as f64) {
                holes.push((-enclosed, curve.to_vec()));
            }
        });
        if area < LEAST_PIXELS as f64 {
            return Err(Error::Speck { pixels: area.ceil() as usize, least: LEAST_PIXELS });
        }
        let length = polygon::perimeter(&outer) / 2.0;
        let width = area / length;
        if width < (STROKE_WIDTH - 1) as f64
            && length > STROKE_ELONGATION * width
            && !grid.covers_a_square(STROKE_WIDTH)
        {
            return Err(Error::Stroke { width });
        }
        holes.retain(|hole| hole.0 >= LEAST_HOLE * area);
        holes.sort_by(|a, b| b.0.total_cmp(&a.0));
        if let Some(inside) = inside_of_frame(image, &outer) {
            let is_hollow = holes.first().is_some_and(|hole| hole.0 >= LEAST_PICTURE * area);
            if is_hollow
                || (tones.channel == ALPHA
                    && Tones::of(&inside).is_some_and(|tones| tones.channel != ALPHA))
            {
                return Err(Error::Framed);
            }
        }
        let holes: Vec<Vec<Point>> = (holes.into_iter().map(|hole| hole.1))
            .filter(|hole| polygon::contains(&outer, hole[0]))
            .take(MOST_HOLES)
            .collect();
        Self::new(outer)?.with_holes(holes)
    }
}

/// What lies within `outer`, if that is an upright rectangle that nearly fills the image.
fn inside_of_frame(image: &RgbaImage, outer: &[Point]) -> Option<RgbaImage> {
    let [low, high] = polygon::bounds(outer);
    let [width, height] = polygon::minus(high, low);
    let is_frame = width >= FRAME_SPAN * f64::from(image.width())
        && height >= FRAME_SPAN * f64::from(image.height())
        && polygon::signed_area(outer) >= FRAME_FILL * width * height;
    let [left, top] = [low[0], f64::from(image.height()) - high[1]].map(|edge| edge as u32 + 2);
    let [width, height] = [width, height].map(|side| (side - 4.0) as u32);
    is_frame.then(|| imageops::crop_imm(image, left, top, width, height).to_image())
}

/// How much of each pixel the shape covers, bottom row first.
fn coverage(image: &RgbaImage, tones: &Tones) -> Grid {
    let (background, shape) = (f32::from(tones.background), f32::from(tones.shape));
    let covered: [u8; 256] = std::array::from_fn(|value| {
        (255.0 * (value as f32 - background) / (shape - background)).round() as u8
    });
    let (width, height) = (image.width() as usize, image.height() as usize);
    let mut grid = Grid::empty(width, height);
    for (y, pixels) in image.as_chunks::<4>().0[..width * height].rchunks(width).enumerate() {
        for (cell, pixel) in grid.row_mut(y).iter_mut().zip(pixels) {
            *cell = covered[usize::from(pixel[tones.channel])];
        }
    }
    grid
}
