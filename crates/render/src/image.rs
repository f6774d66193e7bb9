use std::ops::Index;

/// An sRGB colour and its opacity, which is not multiplied in.
pub type Rgba = [u8; 4];

/// A rectangle of pixels. `image[[row, column]]` counts rows from the top.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Image<T> {
    width: usize,
    pixels: Vec<T>,
}

impl<T> Image<T> {
    pub(crate) fn new(width: usize, pixels: Vec<T>) -> Self {
        Self { width, pixels }
    }

    /// `pixel` takes the row and the column.
    pub(crate) fn from_fn(
        width: usize,
        height: usize,
        mut pixel: impl FnMut([usize; 2]) -> T,
    ) -> Self {
        let mut pixels = Vec::with_capacity(width * height);
        for row in 0..height {
            pixels.extend((0..width).map(|column| pixel([row, column])));
        }
        Self { width, pixels }
    }

    /// Pixels across.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Pixels down.
    pub fn height(&self) -> usize {
        self.pixels.len() / self.width
    }

    /// The pixels in rows from the top.
    pub fn pixels(&self) -> &[T] {
        &self.pixels
    }

    /// The pixels in rows from the top.
    pub fn into_pixels(self) -> Vec<T> {
        self.pixels
    }
}

impl<T> Index<[usize; 2]> for Image<T> {
    type Output = T;

    fn index(&self, [row, column]: [usize; 2]) -> &T {
        &self.pixels[row * self.width..][..self.width][column]
    }
}
