//! Local descriptors that need more of a shape than its spectrum.

mod charts;
mod colour_hks;
mod curvature;
mod intrinsic_shape_context;
mod patches;
mod shape_context;
mod solid_cells;
mod spin_image;
mod volumetric_hks;

pub use colour_hks::{ColourHks, ColourHksOptions, colour_hks};
pub use curvature::{CurvatureOptions, curvatures};
pub use intrinsic_shape_context::{IntrinsicContextOptions, intrinsic_shape_contexts};
use ndarray::Array2;
pub use shape_context::{ShapeContextOptions, shape_contexts};
use shapeprint_spectral::{HeatFlow, Laplacian, PreparedShape};
pub use spin_image::{SpinImageOptions, spin_images};
pub use volumetric_hks::{VolumetricHks, VolumetricHksOptions, volumetric_hks};

use crate::{Error, Units, error::require};

/// Angular frequencies that the shape contexts keep, from 0.
const HARMONICS: usize = 4;

/// A description of the surface around each vertex, and what made it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Neighbourhoods<Options> {
    /// A row for each vertex of the repaired copy; see [`PreparedShape::to_original`].
    pub values: Array2<f64>,
    /// The options as given.
    pub options: Options,
    /// The radius of the neighbourhoods in the units of the shape's coordinates.
    pub radius: f64,
}

/// A cloud has an area only through its Laplacian.
fn area(shape: &PreparedShape) -> Result<f64, Error> {
    let mesh = shape.mesh();
    let area =
        if mesh.is_point_cloud() { shape.laplacian()?.mass().iter().sum() } else { mesh.area() };
    require((1e-120..1e120).contains(&area), "area", area, "from 1e-120 to 1e120")?;
    Ok(area)
}

/// The length, in the shape's coordinates, that counts as 1.
fn unit_length(area: f64, units: Units) -> f64 {
    if units == Units::UnitArea { area.sqrt() } else { 1.0 }
}

/// A neighbourhood's radius in the shape's coordinates.
fn checked_radius(area: f64, radius: f64, units: Units) -> Result<f64, Error> {
    let length = radius * unit_length(area, units);
    let is_sensible = (1e-4..=100.0).contains(&(length / area.sqrt()));
    require(is_sensible, "radius", radius, "from 0.0001 to 100 times the root of the area")?;
    Ok(length)
}

fn check_not_negative(name: &'static str, value: f64) -> Result<(), Error> {
    require(value >= 0.0 && value.is_finite(), name, value, "finite and not negative")
}

/// Diffuses each column until heat on a plane has gone a root mean square distance of `radius`.
fn smoothed(laplacian: &Laplacian, values: Array2<f64>, radius: f64) -> Result<Array2<f64>, Error> {
    Ok(HeatFlow::new(laplacian, radius * radius / 4.0)?.diffuse(values.view())?)
}

/// The two bins between which a place, 0 or more, is shared, and their shares.
#[inline(always)]
fn between_bins(place: f64) -> [(usize, f64); 2] {
    let low = place as u32;
    let share = place - f64::from(low);
    [(low as usize, 1.0 - share), (low as usize + 1, share)]
}

/// The real and imaginary parts of (x + iy)ᵐ for each harmonic m.
#[inline(always)]
fn powers(x: f64, y: f64) -> [f64; 2 * HARMONICS] {
    let (real, imaginary) = (x * x - y * y, 2.0 * x * y);
    [1.0, 0.0, x, y, real, imaginary, real * x - imaginary * y, real * y + imaginary * x]
}
