//! Pictures cut into patches.

use std::collections::BTreeMap;

use image::RgbImage;

use super::PATCH;

pub(super) const PATCH_LENGTH: usize = 3 * PATCH * PATCH;
/// Patches on a side of a square whose background is merged.
const MERGED: usize = 4;
/// ImageNet's mean and standard deviation of each channel.
const MEANS: [f32; 3] = [0.485, 0.456, 0.406];
const DEVIATIONS: [f32; 3] = [0.229, 0.224, 0.225];

/// A picture as the network takes it: squares of [`PATCH`] pixels, each of which costs one token.
#[derive(Debug, Clone, PartialEq)]
pub struct Patches {
    /// Rows and columns of the whole picture.
    grid: [usize; 2],
    /// Each token's row and column, and how many patches it stands for.
    places: Vec<[f32; 2]>,
    sizes: Vec<f32>,
    /// By token, row, column and channel.
    pub(super) pixels: Vec<u8>,
}

impl Patches {
    /// All whole patches, in rows from the top. Pixels left over at the right and bottom are unused.
    pub fn new(picture: &RgbImage) -> Self {
        Self::cut(picture, None)
    }

    /// The same, but the patches that are all `background` share one token in each square of four
    /// by four. Those come last.
    ///
    /// Attention counts such a token as often as it has patches: the proportional attention of Bolya
    /// et al., "Token Merging: Your ViT But Faster", 2023.
    pub fn merging(picture: &RgbImage, background: [u8; 3]) -> Self {
        Self::cut(picture, Some(background))
    }

    /// How many tokens there are, besides the class token.
    pub fn count(&self) -> usize {
        self.places.len()
    }

    /// The binary logarithm of how many patches each token stands for, the class token first.
    pub(super) fn log_sizes(&self) -> impl Iterator<Item = f32> {
        [1.0].iter().chain(&self.sizes).map(|size| size.log2())
    }

    /// For each patch, its rows and columns in a position embedding with `learned` places a side.
    pub(super) fn taps(&self, learned: usize) -> impl Iterator<Item = [[(usize, f32); 4]; 2]> {
        let along =
            move |place: &[f32; 2], axis: usize| taps(place[axis], self.grid[axis], learned);
        self.places.iter().map(move |place| [along(place, 0), along(place, 1)])
    }

    fn cut(picture: &RgbImage, background: Option<[u8; 3]>) -> Self {
        let (width, height) = (picture.width() as usize, picture.height() as usize);
        let grid = [height / PATCH, width / PATCH];
        let blank = background.map(|colour| colour.repeat(PATCH * PATCH));
        let (mut places, mut pixels, mut squares) = (Vec::new(), Vec::new(), BTreeMap::new());
        for [row, column] in (0..grid[0] * grid[1]).map(|at| [at / grid[1], at % grid[1]]) {
            let (start, place) = (pixels.len(), [row as f32, column as f32]);
            for y in row * PATCH..(row + 1) * PATCH {
                pixels.extend(&picture.as_raw()[3 * (y * width + column * PATCH)..][..3 * PATCH]);
            }
            if blank.as_deref() == Some(&pixels[start..]) {
                pixels.truncate(start);
                let sums = squares.entry([row / MERGED, column / MERGED]).or_insert([0.0; 3]);
                *sums = [sums[0] + place[0], sums[1] + place[1], sums[2] + 1.0];
            } else {
                places.push(place);
            }
        }
        let mut sizes = vec![1.0; places.len()];
        for [rows, columns, size] in squares.into_values() {
            places.push([rows / size, columns / size]);
            sizes.push(size);
            pixels.extend(blank.iter().flatten());
        }
        Self { grid, places, sizes, pixels }
    }
}

/// What turns each channel's bytes into the network's input.
pub(super) fn offsets_and_gains() -> [[f32; 2]; 3] {
    [0, 1, 2].map(|at| [255.0 * MEANS[at], 1.0 / (255.0 * DEVIATIONS[at])])
}

/// The learned places and weights that make up one of `count` places along an axis: Keys's cubic
/// convolution with a = −¾, between pixel centres, as PyTorch resizes.
fn taps(place: f32, count: usize, learned: usize) -> [(usize, f32); 4] {
    const A: f32 = -0.75;
    let source = (place + 0.5) * learned as f32 / count as f32 - 0.5;
    [-1.0, 0.0, 1.0, 2.0].map(|offset| {
        let tap = source.floor() + offset;
        let gap = (source - tap).abs();
        let weight = if gap <= 1.0 {
            ((A + 2.0) * gap - (A + 3.0)) * gap * gap + 1.0
        } else {
            A * (((gap - 5.0) * gap + 8.0) * gap - 4.0)
        };
        ((tap as usize).min(learned - 1), weight)
    })
}
