//! Heczko, Keim, Saupe and Vranić, *Methods for Similarity Search on 3D Databases* (2002).

use std::f32::consts::TAU;

use ndarray::Array2;
use serde::{Deserialize, Serialize};
use shapeprint_mesh::{Mesh, Vector};
use shapeprint_render::{Camera, Image, Renderer, Scene};

use super::{
    aligned::Aligned,
    surface::{Ball, normalised},
};
use crate::{Error, error::check_range};

/// Options of [`depth_buffer`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DepthBufferOptions {
    /// Pixels along each side of an image, from 16 to 1,024. Default 128.
    pub resolution: usize,
    /// Frequencies kept along each side, at most half the resolution. Default 8.
    pub frequencies: usize,
}

impl Default for DepthBufferOptions {
    fn default() -> Self {
        Self { resolution: 128, frequencies: 8 }
    }
}

/// The square roots of the low Fourier magnitudes of six depth images, taken from both ends of each
/// principal axis. Fails for a shape too thin to cover a pixel.
pub fn depth_buffer(shape: &Mesh, options: &DepthBufferOptions) -> Result<Vec<f32>, Error> {
    describe(&normalised(shape)?, options)
}

fn describe(shape: &Mesh, options: &DepthBufferOptions) -> Result<Vec<f32>, Error> {
    let DepthBufferOptions { resolution, frequencies } = *options;
    check_range("resolution", resolution, 16..=1024)?;
    check_range("frequencies", frequencies, 1..=resolution / 2)?;
    let (scene, mut renderer) = (Scene::new(shape)?, Renderer::new(resolution, resolution)?);
    let waves = Array2::from_shape_fn((2 * frequencies, resolution), |(wave, pixel)| {
        let (sin, cos) = (TAU * (wave / 2 * pixel) as f32 / resolution as f32).sin_cos();
        [cos, sin][wave % 2]
    });

    let mut signature = Aligned::default();
    for axis in 0..3 {
        let (side, up) = (Vector::ith(axis, 1.0), Vector::ith((axis + 1) % 3, 1.0));
        let mut spectrum = |side| -> Result<_, Error> {
            let camera = Camera::new(Ball::WHOLE.centre, side, up, Ball::WHOLE.radius)?;
            Ok(magnitudes(&renderer.view(&scene, &camera)?.depth(), &waves))
        };
        // Mirroring this axis swaps the two images, and mirroring another swaps the diagonals. The
        // image from behind is itself mirrored.
        let (along, across) = (1 << axis, 7 - (1 << axis));
        for ([a, b], [d, c]) in spectrum(side)?.into_iter().zip(spectrum(-side)?) {
            signature.push(0, a + b + c + d);
            signature.push(along, a + b - c - d);
            signature.push(across, a - b + c - d);
            signature.push(along | across, a - b - c + d);
        }
    }
    let signature = signature.finish();
    if signature.iter().all(|&value| value == 0.0) { Err(Error::Invisible) } else { Ok(signature) }
}

/// For each pair of frequencies (p, q), the roots of the magnitudes at (p, q) and (p, -q).
fn magnitudes(depths: &Image<f32>, waves: &Array2<f32>) -> Vec<[f32; 2]> {
    let heights = Array2::from_shape_fn((depths.height(), depths.width()), |(row, column)| {
        (1.0 - depths[[row, column]]).clamp(0.0, 2.0)
    });
    let products = waves.dot(&heights).dot(&waves.t());
    let of_block = |block: ndarray::ArrayView2<f32>| {
        let [cc, cs, sc, ss] = [[0, 0], [0, 1], [1, 0], [1, 1]].map(|place| block[place]);
        [(cc - ss).hypot(cs + sc), (cc + ss).hypot(cs - sc)].map(f32::sqrt)
    };
    products.exact_chunks((2, 2)).into_iter().map(of_block).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::global::aligned::tests::assert_mirrorings_match;

    #[test]
    fn depth_images_match_under_every_mirroring() {
        assert_mirrorings_match(|shape| describe(shape, &Default::default()).unwrap());
    }
}
