//! Discrete Laplacians of meshes, point clouds and graphs.

mod assembly;
mod cloud;
mod cotangent;
mod delaunay;
mod fan;
mod graph;
mod intrinsic;
mod robust;
mod surface;
mod tufted;

use sprs::{CsMat, CsMatView};

pub(crate) use cloud::distinct_points_laplacian;
pub use cloud::{CloudOptions, point_cloud_laplacian};
pub(crate) use cotangent::consistent_mass;
pub use cotangent::cotangent_laplacian;
pub use graph::graph_laplacian;
pub(crate) use robust::lifted_mesh_laplacian;
pub use robust::robust_laplacian;
pub use surface::{IntrinsicSurface, IntrinsicTriangle};

use crate::{Error, error::check_length};

/// A triangle lower than this share of its longest side has no area, to the precision of files.
pub(crate) const FLAT: f64 = 1e-7;

/// Triangles per parallel task: smaller meshes are not worth waking a thread for.
const PARALLEL_GRAIN: usize = 16_384;

/// A stiffness matrix L and a diagonal mass matrix M, with M⁻¹L approximating −Δ.
///
/// L is symmetric and positive semi-definite, and its rows sum to zero. On a surface L has no
/// units, and M holds areas. A vertex that no triangle uses has a zero row and no mass.
#[derive(Debug, Clone, PartialEq)]
pub struct Laplacian {
    stiffness: CsMat<f64>,
    mass: Vec<f64>,
}

impl Laplacian {
    /// L in compressed rows, with both triangles and the whole diagonal stored.
    pub fn stiffness(&self) -> CsMatView<'_, f64> {
        self.stiffness.view()
    }

    /// The diagonal of M.
    pub fn mass(&self) -> &[f64] {
        &self.mass
    }

    /// L and the diagonal of M, without a copy.
    pub fn into_parts(self) -> (CsMat<f64>, Vec<f64>) {
        (self.stiffness, self.mass)
    }

    /// M as a sparse matrix.
    pub fn mass_matrix(&self) -> CsMat<f64> {
        let n = self.mass.len();
        CsMat::new((n, n), (0..=n).collect(), (0..n).collect(), self.mass.clone())
    }

    /// The same L with another mass: one positive number for each vertex.
    pub fn with_mass(self, mass: Vec<f64>) -> Result<Self, Error> {
        check_length("masses", mass.len(), self.mass.len())?;
        let changed = Self { mass, ..self };
        changed.check_mass()?;
        Ok(changed)
    }

    pub(crate) fn check_mass(&self) -> Result<(), Error> {
        match self.mass.iter().position(|mass| !(mass.is_normal() && *mass > 0.0)) {
            Some(vertex) => Err(Error::BadMass { vertex, mass: self.mass[vertex] }),
            None => Ok(()),
        }
    }
}
