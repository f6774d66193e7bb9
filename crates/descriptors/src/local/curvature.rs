use ndarray::Array2;
use shapeprint_spectral::PreparedShape;

use super::{Neighbourhoods, area, check_not_negative, smoothed, unit_length};
use crate::{Error, Units};

/// Options of [`curvatures()`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CurvatureOptions {
    /// How far along the surface each column is averaged; 0 for not at all. Default 0.01.
    pub radius: f64,
    /// Of the radius and of the values. By default, unit area.
    pub units: Units,
}

impl Default for CurvatureOptions {
    fn default() -> Self {
        Self { radius: 0.01, units: Units::default() }
    }
}

/// Four columns: the larger and the smaller principal curvature, the mean and the Gaussian.
///
/// They are those of [`shapeprint_mesh::curvatures`], positive on a ball, each averaged by heat
/// diffusion. Only the Gaussian curvature survives bending.
pub fn curvatures(
    shape: &PreparedShape,
    options: &CurvatureOptions,
) -> Result<Neighbourhoods<CurvatureOptions>, Error> {
    check_not_negative("radius", options.radius)?;
    let unit = unit_length(area(shape)?, options.units);
    let rows = shapeprint_mesh::curvatures(shape.mesh())?
        .into_iter()
        .map(|at| [at.max * unit, at.min * unit, at.mean() * unit, at.gaussian * unit * unit]);
    let (mut values, radius) = (Array2::from(rows.collect::<Vec<_>>()), options.radius * unit);
    if radius > 0.0 {
        values = smoothed(shape.laplacian()?, values, radius)?;
    }
    Ok(Neighbourhoods { values, options: *options, radius })
}
