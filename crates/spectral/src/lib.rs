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
//! Unoptimised builds run many times slower. Use `--release`, or put `opt-level = 2` under
//! `[profile.dev]` in your `Cargo.toml`.
//!
//! ```
//! use shapeprint_spectral::{heat_kernel, mesh::primitives, spectrum};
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
//!
//! # Your own data
//!
//! [`Mesh::from_arrays`] takes positions and triangles, and `shapeprint-mesh-io` reads files. The
//! crates whose types appear here are re-exported as [`mesh`], [`ndarray`] and [`sprs`].
//!
//! ```
//! use shapeprint_spectral::{EigenOptions, Mesh, lowest_eigenpairs, spectrum, sprs};
//!
//! let corners = [[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]];
//! let tetrahedron = Mesh::from_arrays(&corners, &[[0, 1, 2], [0, 3, 1], [0, 2, 3], [1, 3, 2]])?;
//! assert!((spectrum(&tetrahedron, 2)?.values[1] - 2.0 / 3.0).abs() < 1e-9);
//!
//! // A string of 199 unit masses between two walls. Both halves of the matrix are given.
//! let mut springs = sprs::TriMat::new((199, 199));
//! for i in 0..199 {
//!     springs.add_triplet(i, i, 2.0);
//!     if i > 0 {
//!         springs.add_triplet(i, i - 1, -1.0);
//!         springs.add_triplet(i - 1, i, -1.0);
//!     }
//! }
//! let (stiffness, mass) = (springs.to_csr::<usize>(), sprs::CsMat::eye(199));
//! let options = EigenOptions { count: 3, ..EigenOptions::default() };
//! let lowest = lowest_eigenpairs(stiffness.view(), mass.view(), &options)?.values[0];
//! assert!((lowest - (2.0 - 2.0 * (std::f64::consts::PI / 200.0).cos())).abs() < 1e-10);
//! # Ok::<(), Box<dyn std::error::Error>>(())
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
pub use ndarray;
pub use prepared::{MeshLaplacian, PreparedShape, ShapeOptions};
pub use shapeprint_mesh::{self as mesh, Mesh};
pub use spectrum::{Spectrum, heat_kernel, spectrum};
pub use sprs;
