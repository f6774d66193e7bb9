use ndarray::{Array2, s};
use shapeprint_mesh::{Vector, refine};
use shapeprint_spectral::{Modes, PreparedShape};

use super::{area, check_not_negative, smoothed, unit_length};
use crate::{Error, Hks, HksOptions, colour::vertex_colours, error::require, hks};

/// Edges are split down to this length on a shape of area 1, so that a coarse mesh shows its paint.
const LONGEST_EDGE: f64 = 0.04;
/// The most triangles that splitting may add.
const ADDED_TRIANGLES: usize = 40_000;

/// Options of [`colour_hks()`]. Lengths are in the units of `heat`.
#[derive(Debug, Clone, PartialEq)]
pub struct ColourHksOptions {
    /// The length that the step from black to white counts for. Default 0.1.
    pub weight: f64,
    /// How far along the surface colour is first averaged, since noise would add area. Default 0.02.
    pub smoothing: f64,
    /// The times, scaling and units.
    pub heat: HksOptions,
}

impl Default for ColourHksOptions {
    fn default() -> Self {
        Self { weight: 0.1, smoothing: 0.02, heat: HksOptions::default() }
    }
}

/// The colour heat kernel signature of each vertex.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ColourHks {
    /// The signature. Its area is that of the surface in six dimensions.
    pub heat: Hks,
    /// See [`ColourHksOptions::weight`].
    pub weight: f64,
    /// See [`ColourHksOptions::smoothing`].
    pub smoothing: f64,
}

/// The heat kernel signature of the surface with its CIELAB colour as three more coordinates, so
/// that heat is slow to cross a change of colour.
///
/// Kovnatsky, Bronstein, Bronstein and Kimmel, "Photometric heat kernel signatures", 2011, with the
/// robust Laplacian of the six-dimensional edge lengths in place of Gaussian weights. Vertex, face
/// and texture colours all serve. Only changes of colour count: a shape painted all over in one
/// colour has the plain signature. Fails if the shape has no colour.
pub fn colour_hks(shape: &PreparedShape, options: &ColourHksOptions) -> Result<ColourHks, Error> {
    let &ColourHksOptions { weight, smoothing, ref heat } = options;
    let (mesh, area) = (shape.mesh(), area(shape)?);
    let unit = unit_length(area, heat.units);
    let is_sensible = (0.0..=100.0).contains(&(weight * unit / area.sqrt()));
    require(is_sensible, "weight", weight, "from 0 to 100 times the root of the area")?;
    check_not_negative("smoothing", smoothing)?;
    mesh.colouring().ok_or(Error::NoColour)?;

    let fine = refine(mesh, LONGEST_EDGE * area.sqrt(), mesh.triangles().len() + ADDED_TRIANGLES)?;
    let fine = PreparedShape::new(&fine, shape.options())?;
    let mut colours = Array2::from(vertex_colours(fine.mesh()));
    if smoothing > 0.0 {
        colours = smoothed(fine.laplacian()?, colours, smoothing * unit)?;
    }
    let lifted = |[l, a, b]: [f64; 3]| Vector::new(l, a, b) * (weight * unit / 100.0);
    let lift: Vec<Vector> = colours.outer_iter().map(|c| lifted([c[0], c[1], c[2]])).collect();
    let solver = shape.options().eigen(shape.options().eigenpairs);
    let mut heat = hks(&Modes::new(&fine.lifted_laplacian(&lift)?, &solver)?, heat)?;
    // Refinement keeps the numbers of the vertices that were there.
    let rows = fine.to_original(heat.values.view())?;
    heat.values = rows.slice_move(s![..mesh.positions().len(), ..]);
    Ok(ColourHks { heat, weight, smoothing })
}
