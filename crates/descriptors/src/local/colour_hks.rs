use nalgebra::Matrix3;
use ndarray::{Array2, s};
use shapeprint_mesh::{Colouring, Mesh, Rgb, Vector, refine};
use shapeprint_spectral::{Modes, PreparedShape};

use super::{area, check_not_negative, smoothed, unit_length};
use crate::{Error, Hks, HksOptions, error::require, hks};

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
    let colours = vertex_colours(fine.mesh()).into_iter().map(cielab);
    let mut colours = Array2::from(colours.collect::<Vec<_>>());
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

/// Linear RGB at each vertex, or its mean over the nearest third of each triangle.
fn vertex_colours(mesh: &Mesh) -> Vec<Vector> {
    let intensities: [f64; 256] = std::array::from_fn(|level| match level as f64 / 255.0 {
        dark @ ..0.04045 => dark / 12.92,
        light => ((light + 0.055) / 1.055).powf(2.4),
    });
    let linear = |colour: Rgb| Vector::from(colour.map(|level| intensities[usize::from(level)]));
    if let Some(Colouring::Vertex(colours)) = mesh.colouring() {
        return colours.iter().copied().map(linear).collect();
    }
    let mut sums = vec![(Vector::zeros(), f64::MIN_POSITIVE); mesh.positions().len()];
    for (number, triangle) in mesh.triangles().iter().enumerate() {
        let area = mesh.area_vector(triangle).norm();
        for (corner, &vertex) in triangle.iter().enumerate() {
            for mut weights in
                [[0.8, 0.1, 0.1], [0.5, 0.4, 0.1], [0.5, 0.1, 0.4], [0.5, 0.25, 0.25]]
            {
                weights.rotate_right(corner);
                let (sum, total) = &mut sums[vertex as usize];
                *sum += linear(mesh.colour_at(number, weights).unwrap_or_default()) * area;
                *total += area;
            }
        }
    }
    sums.into_iter().map(|(sum, total)| sum / total).collect()
}

/// CIE 1976 L*a*b* of linear sRGB, whose white has L* = 100.
fn cielab(colour: Vector) -> [f64; 3] {
    const TO_XYZ: Matrix3<f64> =
        Matrix3::new(0.4124, 0.3576, 0.1805, 0.2126, 0.7152, 0.0722, 0.0193, 0.1192, 0.9505);
    const KNEE: f64 = 6.0 / 29.0;
    let compress = |share: f64| {
        if share > KNEE.powi(3) { share.cbrt() } else { share / (3.0 * KNEE * KNEE) + 4.0 / 29.0 }
    };
    let f = (TO_XYZ * colour).component_div(&TO_XYZ.column_sum()).map(compress);
    [116.0 * f.y - 16.0, 500.0 * (f.x - f.y), 200.0 * (f.y - f.z)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cielab_has_the_standard_values() {
        let known = [
            ([0.0; 3], [0.0; 3]),
            ([1.0; 3], [100.0, 0.0, 0.0]),
            ([1.0, 0.0, 0.0], [53.24, 80.09, 67.20]),
            ([0.0, 0.0, 1.0], [32.30, 79.19, -107.86]),
        ];
        for (colour, expected) in known {
            approx::assert_abs_diff_eq!(cielab(colour.into())[..], expected[..], epsilon = 0.05);
        }
    }
}
