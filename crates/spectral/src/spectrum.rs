//! Eigenpairs on the vertices of a mesh as the user numbered them.

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use shapeprint_mesh::Mesh;

use crate::{
    Eigenbasis, Error, Modes, PreparedShape, ShapeOptions, cholesky::check_rows, pieces::Pieces,
};

/// The lowest Laplace-Beltrami eigenpairs of a shape, in its own units and vertex numbers.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Spectrum {
    /// Ascending, in 1/length², starting with one exact zero for each component.
    pub values: Vec<f64>,
    /// A row for each vertex and a column for each value. Φᵀ · diag(`mass`) · Φ is the identity.
    pub vectors: Array2<f64>,
    /// The area that each vertex stands for. Coincident vertices share theirs. A loose vertex has
    /// none, and its row of `vectors` is that of the nearest vertex of the surface.
    pub mass: Vec<f64>,
    /// ‖Lφ − λMφ‖ of each pair, in the norm of M⁻¹.
    pub residuals: Vec<f64>,
    /// The number of connected components after welding.
    pub components: usize,
}

/// The lowest `count` eigenpairs of a mesh or a point cloud, or all of them if it has fewer.
///
/// The shape is repaired and gets the robust Laplacian; [`PreparedShape`] offers other choices.
pub fn spectrum(mesh: &Mesh, count: usize) -> Result<Spectrum, Error> {
    let shape = PreparedShape::new(mesh, &ShapeOptions::default())?;
    let laplacian = shape.laplacian()?;
    let pieces = Pieces::new(laplacian);
    let components = pieces.count();
    // The zeros are free, so only what lies beyond them is solved for.
    let beyond = count.saturating_sub(components - 1).max(count.min(1));
    let modes = Modes::of_pieces(laplacian, pieces, &shape.options().eigen(beyond))?;
    Spectrum::new(&shape, modes.into_eigenbasis(count), components)
}

/// The heat kernel kₜ(source, ·) at each vertex of a mesh or a point cloud, at any time.
///
/// `time` is in units of length squared. See [`HeatFlow`](crate::HeatFlow) for the accuracy, for
/// graphs, and to use one time for many sources.
pub fn heat_kernel(mesh: &Mesh, source: usize, time: f64) -> Result<Vec<f64>, Error> {
    PreparedShape::new(mesh, &ShapeOptions::default())?.heat_kernel(source, time)
}

impl PreparedShape {
    /// The [`eigenbasis`](Self::eigenbasis), with a row for each original vertex.
    pub fn spectrum(&self) -> Result<Spectrum, Error> {
        Spectrum::new(self, self.eigenbasis()?.clone(), self.modes()?.components())
    }
}

impl Spectrum {
    fn new(shape: &PreparedShape, basis: Eigenbasis, components: usize) -> Result<Self, Error> {
        let Eigenbasis { values, mut vectors, residuals, .. } = basis;
        if !shape.repaired().vertex_map.iter().copied().eq(0..vectors.nrows() as u32) {
            vectors = shape.to_original(vectors.view())?;
        }
        Ok(Self { values, vectors, mass: shape.original_mass()?, residuals, components })
    }

    /// The coefficients ΦᵀM · `functions`: a row for each eigenpair, a column for each function.
    pub fn project(&self, functions: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
        check_rows("function", functions, self.mass.len())?;
        let mass = ArrayView1::from(&self.mass).insert_axis(Axis(1));
        Ok(self.vectors.t().dot(&(&functions * &mass)))
    }

    /// The functions Φ · `coefficients`, with a row for each vertex.
    pub fn reconstruct(&self, coefficients: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
        check_rows("coefficient", coefficients, self.values.len())?;
        Ok(self.vectors.dot(&coefficients))
    }
}
