//! Pictures cut into patches, and the first tokens made of those.

use std::collections::BTreeMap;

use candle_core::Result;
use candle_nn::VarBuilder;
use image::RgbImage;

use super::{
    PATCH,
    block::{add, numbers},
    config::Config,
    linear::Linear,
};

const PATCH_LENGTH: usize = 3 * PATCH * PATCH;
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
    pub(crate) sizes: Vec<f32>,
    /// By token, row, column and channel.
    pixels: Vec<u8>,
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

#[derive(Debug)]
pub(super) struct PatchEmbedding {
    projection: Linear,
    /// With its position embedding added.
    class_token: Vec<f32>,
    /// A row for each place of a square grid.
    positions: Vec<f32>,
    grid: usize,
}

impl PatchEmbedding {
    pub fn load(file: &VarBuilder, config: &Config) -> Result<Self> {
        let (width, grid) = (config.hidden_size, config.grid());
        let convolution = file.pp("patch_embeddings.projection");
        let weights = convolution.get((width, 3, PATCH, PATCH), "weight")?.permute((0, 2, 3, 1))?;
        let biases = numbers(&convolution.get(width, "bias")?)?;
        let positions = file.get((1, 1 + grid * grid, width), "position_embeddings")?;
        let class_token = file.get((1, 1, width), "cls_token")? + positions.narrow(1, 0, 1)?;
        Ok(Self {
            projection: Linear::new(&numbers(&weights)?, biases, None),
            class_token: numbers(&class_token?)?,
            positions: numbers(&positions.narrow(1, 1, grid * grid)?)?,
            grid,
        })
    }

    /// Appends the class token and a token for each patch.
    pub fn append(&self, patches: &Patches, state: &mut Vec<f32>) {
        let width = self.class_token.len();
        state.extend(&self.class_token);
        let start = state.len();
        state.resize(start + patches.count() * width, 0.0);
        for (token, place) in state[start..].chunks_mut(width).zip(&patches.places) {
            let [rows, columns] = [0, 1].map(|axis| self.taps(place[axis], patches.grid[axis]));
            for (row, row_weight) in rows {
                for (column, column_weight) in columns {
                    let position = &self.positions[(row * self.grid + column) * width..];
                    let weight = row_weight * column_weight;
                    token.iter_mut().zip(position).for_each(|(sum, x)| *sum += weight * x);
                }
            }
        }
        let mut rows = Vec::with_capacity(patches.count() * PATCH_LENGTH);
        let (gains, offsets) = (DEVIATIONS.map(|d| 1.0 / (255.0 * d)), MEANS.map(|m| 255.0 * m));
        for rgb in patches.pixels.as_chunks::<3>().0 {
            rows.extend([0, 1, 2].map(|at| (f32::from(rgb[at]) - offsets[at]) * gains[at]));
        }
        self.projection.apply(&rows, &mut state[start..], &mut Default::default(), add);
    }

    /// The learned places and weights that make up one of `count` places along an axis: Keys's cubic
    /// convolution with a = −¾, between pixel centres, as PyTorch resizes.
    fn taps(&self, place: f32, count: usize) -> [(usize, f32); 4] {
        const A: f32 = -0.75;
        let source = (place + 0.5) * self.grid as f32 / count as f32 - 0.5;
        [-1.0, 0.0, 1.0, 2.0].map(|offset| {
            let tap = source.floor() + offset;
            let gap = (source - tap).abs();
            let weight = if gap <= 1.0 {
                ((A + 2.0) * gap - (A + 3.0)) * gap * gap + 1.0
            } else {
                A * (((gap - 5.0) * gap + 8.0) * gap - 4.0)
            };
            ((tap as usize).min(self.grid - 1), weight)
        })
    }
}
