use nalgebra::{Matrix3, Vector3};
use shapeprint_mesh::Vector;

use crate::{Camera, Error, Scene, tiles::TILE_SIDE};

/// Edge functions are areas, which fit an `i32` if everything lies in a square of this many steps.
const MAX_STEPS: f64 = 46_000.0;
/// Corners snap to between 1/4 and 1/256 of a pixel, as finely as that square allows.
const SUBPIXEL_BITS: std::ops::RangeInclusive<u32> = 2..=8;

/// From a scene's unit ball to column, row and depth. Pixel centres are at whole numbers.
#[derive(Debug, Clone)]
pub(crate) struct Projection {
    pub matrix: Matrix3<f32>,
    pub offset: Vector3<f32>,
    pub rotation: Matrix3<f32>,
    /// The radius of the unit ball in pixels, and in depth.
    pub pixels_per_unit: f32,
    pub depth_per_unit: f32,
    pub subpixel_bits: u32,
}

impl Projection {
    pub fn new(scene: &Scene, camera: &Camera, width: usize, height: usize) -> Result<Self, Error> {
        let zoom = scene.radius / camera.radius;
        let half = width.min(height) as f64 / 2.0;
        let to_pixels = Matrix3::from_diagonal(&Vector::new(half, -half, -1.0)) * camera.axes;
        let middle = Vector::new(width as f64 - 1.0, height as f64 - 1.0, 0.0) / 2.0;
        let offset = to_pixels * ((scene.centre - camera.target) / camera.radius) + middle;

        let reach = zoom * half + 1.0;
        let span = |centre: f64, side: usize| {
            (centre + reach).max((side + TILE_SIDE) as f64) - (centre - reach).min(0.0)
        };
        let pixels = span(offset.x, width).max(span(offset.y, height));
        let is_finite = offset.iter().all(|&coordinate| (coordinate as f32).is_finite());
        let subpixel_bits = SUBPIXEL_BITS
            .rev()
            .find(|bits| is_finite && pixels * f64::from(1 << bits) <= MAX_STEPS)
            .ok_or(Error::TooClose {
                pixels,
                limit: MAX_STEPS as usize >> SUBPIXEL_BITS.start(),
            })?;
        Ok(Self {
            matrix: (to_pixels * zoom).cast(),
            offset: offset.cast(),
            rotation: camera.axes.cast(),
            pixels_per_unit: (zoom * half) as f32,
            depth_per_unit: zoom as f32,
            subpixel_bits,
        })
    }

    pub fn apply(&self, point: &Vector3<f32>) -> Vector3<f32> {
        self.matrix * point + self.offset
    }
}
