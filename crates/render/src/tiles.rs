use crate::Image;

pub(crate) const TILE_SIDE: usize = 4;
/// The pixels of a tile: one cache line, and one or two vector registers.
pub(crate) const LANES: usize = TILE_SIDE * TILE_SIDE;

#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Tile<T>(pub [T; LANES]);

/// The nearest depth at each pixel, and the triangle or point that has it.
#[derive(Debug, Clone)]
pub(crate) struct Target {
    pub width: usize,
    pub height: usize,
    pub tiles_across: usize,
    pub depths: Vec<Tile<f32>>,
    /// Stale wherever the depth is infinite.
    pub owners: Vec<Tile<u32>>,
}

impl Target {
    pub fn new(width: usize, height: usize) -> Self {
        let tiles_across = width.div_ceil(TILE_SIDE);
        let tiles = tiles_across * height.div_ceil(TILE_SIDE);
        let (depths, owners) = (vec![Tile([0.0; LANES]); tiles], vec![Tile([0; LANES]); tiles]);
        Self { width, height, tiles_across, depths, owners }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.depths.fill(Tile([f32::INFINITY; LANES]));
    }

    /// The tile and the lane of a pixel.
    #[inline(always)]
    pub fn locate(&self, [row, column]: [usize; 2]) -> (usize, usize) {
        let tile = row / TILE_SIDE * self.tiles_across + column / TILE_SIDE;
        (tile, row % TILE_SIDE * TILE_SIDE + column % TILE_SIDE)
    }

    pub fn owner(&self, pixel: [usize; 2]) -> Option<usize> {
        let (tile, lane) = self.locate(pixel);
        (self.depths[tile].0[lane] < f32::INFINITY).then(|| self.owners[tile].0[lane] as usize)
    }

    /// A function of the depths, in rows.
    pub fn map_depths<T: Copy>(&self, convert: impl Fn(f32) -> T) -> Image<T> {
        let mut runs = Vec::with_capacity(self.tiles_across * self.height);
        for row in 0..self.height {
            let tiles = &self.depths[row / TILE_SIDE * self.tiles_across..][..self.tiles_across];
            let run = |tile: &Tile<f32>| tile.0.as_chunks::<TILE_SIDE>().0[row % TILE_SIDE];
            runs.extend(tiles.iter().map(|tile| run(tile).map(&convert)));
        }
        let (mut pixels, padded) = (runs.into_flattened(), self.tiles_across * TILE_SIDE);
        if padded > self.width {
            for row in 1..self.height {
                pixels.copy_within(row * padded..row * padded + self.width, row * self.width);
            }
            pixels.truncate(self.width * self.height);
        }
        Image::new(self.width, pixels)
    }
}
