//! Distributions of normals. A triangle counts for both of its sides, so winding does not matter.

use ndarray::Array2;
use serde::{Deserialize, Serialize};
use shapeprint_mesh::{Mesh, Vector};

use super::{
    aligned::from_harmonics,
    harmonics::{degrees_and_orders, harmonic_coefficients},
    surface::normalised,
};
use crate::Error;

/// The phase, in radians, of a plane at the root mean square radius.
const PHASE: f32 = 2.0;

/// Options of [`egi`] and [`complex_egi`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct EgiOptions {
    /// Harmonic degrees kept, at most 32. Default 12.
    pub degrees: usize,
}

impl Default for EgiOptions {
    fn default() -> Self {
        Self { degrees: 12 }
    }
}

/// The area that faces each direction, as harmonic coefficients: Horn, *Extended Gaussian Images*
/// (1984). A point cloud has none.
pub fn egi(shape: &Mesh, options: &EgiOptions) -> Result<Vec<f32>, Error> {
    gaussian_image(shape, options, |_| [1.0, 0.0])
}

/// Like [`egi`], with each area turned in the complex plane by its plane's distance from the
/// centroid: Kang and Ikeuchi, *The Complex EGI: A New Representation for 3-D Pose Determination*
/// (1993).
pub fn complex_egi(shape: &Mesh, options: &EgiOptions) -> Result<Vec<f32>, Error> {
    gaussian_image(shape, options, |offset| [(PHASE * offset).cos(), (PHASE * offset).sin()])
}

/// `weigh` takes the signed distance of a triangle's plane, and gives an even and an odd function
/// of it. Summed over both sides, the first has only even degrees and the second only odd ones.
fn gaussian_image(
    shape: &Mesh,
    options: &EgiOptions,
    weigh: impl Fn(f32) -> [f32; 2],
) -> Result<Vec<f32>, Error> {
    let shape = normalised(shape)?;
    if shape.is_point_cloud() {
        return Err(Error::NoSurface);
    }
    let (total, mut normals, mut masses) = (shape.area(), Vec::<Vector>::new(), Vec::new());
    for triangle in shape.triangles() {
        let mut normal = shape.area_vector(triangle);
        if let Some(area) = normal.try_normalize_mut(0.0) {
            let offset = normal.dot(&shape.corners(triangle)[0].coords);
            normals.push(normal);
            masses.push(weigh(offset as f32).map(|weight| weight * (area / total) as f32));
        }
    }
    let both = harmonic_coefficients(&normals, ndarray::aview2(&masses).t(), options.degrees)?;
    let mut image = Array2::zeros((1, both.ncols()));
    for ((column, value), (degree, _)) in image.iter_mut().enumerate().zip(degrees_and_orders()) {
        *value = both[[degree as usize % 2, column]];
    }
    Ok(from_harmonics(&image))
}
