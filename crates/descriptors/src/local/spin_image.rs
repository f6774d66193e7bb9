use std::f64::consts::SQRT_2;

use shapeprint_spectral::PreparedShape;

use super::{Neighbourhoods, area, between_bins, checked_radius, patches::Patches};
use crate::{Error, Units, error::check_range};

/// Patches across one bin.
const PATCHES_PER_BIN: f64 = 1.5;

/// Options of [`spin_images()`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SpinImageOptions {
    /// How far the image reaches from the normal's line, and above and below the vertex.
    /// Default 0.15.
    pub radius: f64,
    /// Bins across the radius: 2 to 32, and 8 by default.
    pub bins: usize,
    /// Of the radius. By default, unit area.
    pub units: Units,
}

impl Default for SpinImageOptions {
    fn default() -> Self {
        Self { radius: 0.15, bins: 8, units: Units::default() }
    }
}

/// How the area near each vertex is spread over height along its normal and distance from it.
///
/// Johnson and Hebert, "Using spin images for efficient object recognition in cluttered 3D scenes",
/// 1999. A row is an image of 2 `bins` − 1 heights, from below, by `bins` distances, and sums to 1.
/// Bins are `radius` / `bins` apart, and the vertex lies on the first of the middle height. Area is
/// shared bilinearly, and counted in place of vertices, so the meshing does not matter.
pub fn spin_images(
    shape: &PreparedShape,
    options: &SpinImageOptions,
) -> Result<Neighbourhoods<SpinImageOptions>, Error> {
    let bins = options.bins;
    check_range("bins", bins, 2..=32)?;
    let (radius, scale) =
        (checked_radius(area(shape)?, options.radius, options.units)?, bins as f64);
    // A border of bins takes the shares that fall outside the image.
    let width = bins + 2;
    let values = Patches::new(shape, radius, PATCHES_PER_BIN * scale, SQRT_2)?.describe(
        (2 * bins - 1) * bins,
        (2 * bins + 2) * width,
        #[inline(always)]
        |nearby, padded, image| {
            for ((x, y), z) in nearby.x.iter_mut().zip(&nearby.y).zip(&mut nearby.z) {
                *x = (*x * *x + y * y).sqrt().min(1.0) * scale;
                *z = (z.clamp(-1.0, 1.0) + 1.0) * scale;
            }
            for ((&distance, &height), area) in nearby.x.iter().zip(&nearby.z).zip(&nearby.area) {
                if distance < scale {
                    let [(column, inner), (_, outer)] = between_bins(distance);
                    for (line, share) in between_bins(height) {
                        let pair = &mut padded[line * width + column..][..2];
                        pair[0] += area * share * inner;
                        pair[1] += area * share * outer;
                    }
                }
            }
            for (line, padded) in image.chunks_mut(bins).zip(padded.chunks(width).skip(1)) {
                line.copy_from_slice(&padded[..bins]);
            }
            let total = image.iter().sum::<f64>().max(f64::MIN_POSITIVE);
            image.iter_mut().for_each(|value| *value /= total);
        },
    );
    Ok(Neighbourhoods { values, options: *options, radius })
}
