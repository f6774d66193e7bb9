//! Eigenvalues alone, as the measurements of a specimen.

use shapeprint_mesh::{Components, Edges, Mesh, repair};
use sprs::{CsMat, CsMatView};

use crate::{
    EigenOptions, Error, Laplacian, MeshLaplacian, PreparedShape, ShapeOptions,
    cotangent_laplacian, eigen::lowest_values, laplacian::consistent_mass, pieces::Pieces,
};

/// The error of a value is about the square of its residual.
const TOLERANCE: f64 = 1e-4;
/// At unit diagonal, a consistent mass has no eigenvalue below this: Wathen, "Realistic eigenvalue
/// bounds for the Galerkin mass matrix", 1987.
const LEAST_MASS: f64 = 0.5;
/// A volume below this share of the area to the power 3/2 is rounding.
const LEAST_VOLUME: f64 = 1e-9;

/// How the Laplace-Beltrami operator becomes a pair of matrices.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Discretisation {
    /// The [`robust_laplacian`](crate::robust_laplacian), or that of a point cloud.
    #[default]
    Robust,
    /// Plain cotangent weights with the consistent mass matrix: the linear finite elements of
    /// Reuter, Wolter and Peinecke, "Laplace-Beltrami spectra as 'Shape-DNA' of surfaces and
    /// solids", 2006. Zero-area triangles are an error.
    Cotangent,
}

/// What holds at the border of an open surface.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Boundary {
    /// It is free.
    #[default]
    Neumann,
    /// Eigenfunctions are zero on every edge that has one triangle.
    Dirichlet,
}

/// How size is taken out of the values.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Normalisation {
    /// It is not: values are in 1/length².
    #[default]
    None,
    /// They are multiplied by the area.
    Area,
    /// They are multiplied by the volume to the power 2/3. The surface must be closed.
    Volume,
}

/// Whether the growth of the values is taken out, so that the high ones do not rule a distance.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Reweighting {
    /// It is not.
    #[default]
    None,
    /// Each is divided by its place in the list, counted from 1 with the zeros.
    Index,
}

/// Options of [`eigenvalues()`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct EigenvalueOptions {
    /// How many values, the zeros included. Default: 100.
    pub count: usize,
    /// By default, robust.
    pub discretisation: Discretisation,
    /// By default, Neumann.
    pub boundary: Boundary,
    /// By default, none.
    pub normalisation: Normalisation,
    /// By default, none.
    pub reweighting: Reweighting,
}

impl Default for EigenvalueOptions {
    fn default() -> Self {
        let (discretisation, boundary, normalisation, reweighting) = Default::default();
        Self { count: 100, discretisation, boundary, normalisation, reweighting }
    }
}

/// The lowest eigenvalues of a shape.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Eigenvalues {
    /// As many as were asked for, or all there are. Each component that is not held at a border
    /// gives an exact zero.
    pub values: Vec<f64>,
    /// The number of connected components.
    pub components: usize,
    /// How many vertices a Dirichlet boundary holds; none on a closed surface.
    pub held_vertices: usize,
}

/// The lowest Laplace-Beltrami eigenvalues of a mesh or a point cloud.
///
/// The shape is repaired as for [`spectrum()`](crate::spectrum()). Only a closed mesh under
/// [`Discretisation::Cotangent`] is not: it has no seams, so sheets that touch stay apart.
///
/// ```
/// use shapeprint_spectral::mesh::primitives::square;
/// use shapeprint_spectral::{Boundary, EigenvalueOptions, eigenvalues};
///
/// // The lowest tone of a square drum is 2π².
/// let options = EigenvalueOptions { count: 5, boundary: Boundary::Dirichlet, ..Default::default() };
/// let lowest = eigenvalues(&square(30), &options)?.values[0];
/// assert!((lowest / (2.0 * std::f64::consts::PI.powi(2)) - 1.0).abs() < 0.002);
/// # Ok::<(), shapeprint_spectral::Error>(())
/// ```
pub fn eigenvalues(shape: &Mesh, options: &EigenvalueOptions) -> Result<Eigenvalues, Error> {
    options.check(shape)?;
    let is_plain = options.discretisation == Discretisation::Cotangent;
    if is_plain
        && has_no_seams(shape)
        && let Ok(laplacian) = cotangent_laplacian(shape)
        && laplacian.check_mass().is_ok()
    {
        return measure(shape, &laplacian, options);
    }
    let laplacian = if is_plain { MeshLaplacian::Cotangent } else { MeshLaplacian::Robust };
    let prepared = PreparedShape::new(shape, &ShapeOptions { laplacian, ..Default::default() })?;
    measure(prepared.mesh(), prepared.laplacian()?, options)
}

impl EigenvalueOptions {
    fn check(&self, shape: &Mesh) -> Result<(), Error> {
        if self.count == 0 {
            return Err(Error::BadOption { name: "count", value: 0.0, expected: "at least 1" });
        }
        let needs = [
            (self.discretisation == Discretisation::Cotangent, "the cotangent Laplacian"),
            (self.boundary == Boundary::Dirichlet, "a Dirichlet boundary"),
            (self.normalisation == Normalisation::Volume, "a volume"),
        ];
        match needs.into_iter().find(|need| need.0 && shape.is_point_cloud()) {
            Some((_, what)) => Err(Error::NeedsTriangles { what }),
            None => Ok(()),
        }
    }
}

fn measure(
    mesh: &Mesh,
    laplacian: &Laplacian,
    options: &EigenvalueOptions,
) -> Result<Eigenvalues, Error> {
    let size = match options.normalisation {
        Normalisation::None => 1.0,
        Normalisation::Area => laplacian.mass().iter().sum(),
        Normalisation::Volume => volume(mesh)?.powf(2.0 / 3.0),
    };
    let mass = match options.discretisation {
        Discretisation::Robust => laplacian.mass_matrix(),
        Discretisation::Cotangent => consistent_mass(mesh),
    };
    let solver = EigenOptions { count: options.count, tolerance: TOLERANCE, seed: 0 };
    let (mut values, held_vertices) = match options.boundary {
        Boundary::Neumann => {
            (lowest_values(laplacian.stiffness(), mass.view(), LEAST_MASS, &solver)?, 0)
        }
        Boundary::Dirichlet => {
            let places = interior_places(mesh);
            let [stiffness, mass] =
                [laplacian.stiffness(), mass.view()].map(|matrix| restricted(matrix, &places));
            if mass.rows() == 0 {
                return Err(Error::NoInterior);
            }
            let values = lowest_values(stiffness.view(), mass.view(), LEAST_MASS, &solver)?;
            (values, places.len() - mass.rows())
        }
    };
    for (value, place) in values.iter_mut().zip(1_u32..) {
        *value *= match options.reweighting {
            Reweighting::None => size,
            Reweighting::Index => size / f64::from(place),
        };
    }
    let components = match mesh.is_point_cloud() {
        true => Pieces::new(laplacian).count(),
        false => Components::new(mesh).count,
    };
    Ok(Eigenvalues { values, components, held_vertices })
}

/// Closed, though perhaps pinched. A sheet with a triangle for each of its sides is not.
fn has_no_seams(mesh: &Mesh) -> bool {
    let edges = Edges::new(mesh);
    let pinched = (0..edges.ends().len()).filter(|&edge| edges.sides(edge).len() > 2).count();
    edges.check_closed().is_ok() && 10 * pinched < edges.ends().len()
}

fn volume(mesh: &Mesh) -> Result<f64, Error> {
    Edges::new(mesh).check_closed()?;
    let volume = repair(mesh).mesh.volume();
    if volume > LEAST_VOLUME * mesh.area().powf(1.5) { Ok(volume) } else { Err(Error::NoVolume) }
}

/// For each vertex that is not on the border, its place among those.
fn interior_places(mesh: &Mesh) -> Vec<Option<usize>> {
    let (edges, mut places) = (Edges::new(mesh), vec![Some(0); mesh.positions().len()]);
    for (edge, ends) in edges.ends().iter().enumerate() {
        if edges.sides(edge).len() == 1 {
            ends.iter().for_each(|&end| places[end as usize] = None);
        }
    }
    places.iter_mut().flatten().zip(0..).for_each(|(place, number)| *place = number);
    places
}

/// The rows and columns that have a place.
fn restricted(matrix: CsMatView<f64>, places: &[Option<usize>]) -> CsMat<f64> {
    let (mut starts, mut columns, mut entries) = (vec![0], Vec::new(), Vec::new());
    for (row, _) in matrix.outer_iterator().zip(places).filter(|(_, place)| place.is_some()) {
        for (place, entry) in row.iter().filter_map(|(at, &entry)| Some((places[at]?, entry))) {
            columns.push(place);
            entries.push(entry);
        }
        starts.push(columns.len());
    }
    let size = starts.len() - 1;
    CsMat::new((size, size), starts, columns, entries)
}
