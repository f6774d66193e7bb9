//! Laplacians, a sparse symmetric eigensolver and the heat kernel.
//!
//! [`spectrum()`] and [`heat_kernel`] take any mesh or point cloud, however untidy, and answer in its
//! own units and vertex numbers. Both go through a [`PreparedShape`], which repairs a copy and
//! lends its [`Laplacian`], its [`Eigenbasis`] and the [`Modes`] that descriptors are made from.
//! [`eigenvalues()`] gives the values alone, with the choices that shape statistics needs.
//! The parts also work with no mesh: [`lowest_eigenpairs`] on any sparse symmetric pencil, and
//! [`HeatFlow`] on a [`graph_laplacian`].
//!
//! Laplacians are positive semi-definite, eigenvalues ascend, and eigenvectors are orthonormal
//! under the mass matrix.
//!
//! ```
//! use shapeprint_mesh::primitives;
//! use shapeprint_spectral::{heat_kernel, spectrum};
//!
//! // The unit sphere has the eigenvalue l (l + 1), repeated 2 l + 1 times.
//! let sphere = primitives::sphere(3);
//! let lowest = spectrum(&sphere, 9)?;
//! let rounded: Vec<f64> = lowest.values.iter().map(|value| value.round()).collect();
//! assert_eq!(rounded, [0.0, 2.0, 2.0, 2.0, 6.0, 6.0, 6.0, 6.0, 6.0]);
//!
//! // Heat spreads from vertex 0, and none is lost.
//! let kernel = heat_kernel(&sphere, 0, 0.01)?;
//! let heat: f64 = kernel.iter().zip(&lowest.mass).map(|(k, mass)| k * mass).sum();
//! assert!((heat - 1.0).abs() < 1e-9);
//! # Ok::<(), shapeprint_spectral::Error>(())
//! ```

mod block;
mod cholesky;
mod eigen;
mod eigenvalues;
mod error;
mod heat;
mod laplacian;
mod modes;
mod pieces;
mod prepared;
mod spectrum;

pub use cholesky::Cholesky;
pub use eigen::{EigenError, EigenOptions, Eigenbasis, lowest_eigenpairs};
pub use eigenvalues::{
    Boundary, Discretisation, EigenvalueOptions, Eigenvalues, Normalisation, Reweighting,
    eigenvalues,
};
pub use error::Error;
pub use heat::HeatFlow;
pub use laplacian::{
    CloudOptions, IntrinsicSurface, IntrinsicTriangle, Laplacian, cotangent_laplacian,
    graph_laplacian, point_cloud_laplacian, robust_laplacian,
};
pub use modes::Modes;
pub use prepared::{MeshLaplacian, PreparedShape, ShapeOptions};
pub use spectrum::{Spectrum, heat_kernel, spectrum};
