//! Local and global shape descriptors.
//!
//! Each spectral descriptor is one function of a shape's [`Modes`](spectral::Modes), which a
//! [`PreparedShape`] computes once and lends to all of them.
//! [`hks()`], [`scale_invariant_hks()`] and [`wks()`] give a row for each vertex, and [`shape_dna()`] one
//! row for the shape. None depends on pose, winding or numbering, nor by default on units. Each
//! result holds the parameters that made it.
//!
//! [`local`] holds the descriptors of a vertex that need the shape itself: curvatures, spin images,
//! shape contexts, and the colour and volumetric HKS. [`stable_points()`] finds feature points.
//!
//! Three more measure what the spectrum misses: [`relief()`] (curvature and thickness at several
//! scales), the [`inner_radii`] behind it, and the [`prominences`] of any function's peaks.
//! [`views`] describes any polygon soup or point cloud by its depth views.
//! [`phog`] describes colour and shape by persistence, and a [`ShapeComplex`] gives the persistence
//! diagram of any function on a shape.
//! [`colour`] turns vertex, face or texture colour into CIELAB values on one surface, and
//! describes them.
//! [`global`] holds the classical descriptors of rigid shapes, which take any polygon soup.
//!
//! [`Mesh::from_arrays`] takes your own positions and triangles, and `shapeprint-mesh-io` reads
//! files. The crates whose types appear here are re-exported as [`mesh`], [`spectral`],
//! [`persistence`] and [`ndarray`], and those whose errors an [`Error`] may hold as [`geodesic`],
//! [`render`] and [`vectors`].
//!
//! Unoptimised builds run many times slower. Use `--release`, or put `opt-level = 2` under
//! `[profile.dev]` in your `Cargo.toml`.
//!
//! ```
//! use shapeprint_descriptors::{HksOptions, PreparedShape, Times, hks, mesh::primitives};
//!
//! let shape = PreparedShape::new(&primitives::cube(8), &Default::default())?;
//! let options = HksOptions { times: Times::Automatic { count: 16 }, ..HksOptions::default() };
//! let signature = hks(shape.modes()?, &options)?;
//!
//! // A row for each vertex of the mesh as it was given. Heat lingers at vertex 0, a corner.
//! let rows = shape.to_original(signature.values.view())?;
//! assert_eq!(rows.dim(), (386, 16));
//! assert!(rows[[0, 0]] > 1.2 * rows.column(0).mean().unwrap());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod colour;
mod error;
pub mod global;
mod hks;
pub mod local;
pub mod phog;
mod prominence;
mod relief;
mod scale_invariant_hks;
mod shape_complex;
mod shape_dna;
mod smoother;
mod source;
mod stable_points;
mod thickness;
pub mod views;
mod wks;

pub use error::Error;
pub use hks::{HeatScaling, Hks, HksOptions, Times, hks};
pub use ndarray;
pub use prominence::{Peak, peaks, prominences};
pub use relief::relief;
pub use scale_invariant_hks::{
    ScaleInvariantHks, ScaleInvariantOptions, Window, scale_invariant_hks,
};
pub use shape_complex::ShapeComplex;
pub use shape_dna::{ShapeDna, ShapeDnaOptions, shape_dna};
pub use shapeprint_geodesic as geodesic;
pub use shapeprint_mesh::{self as mesh, Mesh};
pub use shapeprint_persistence as persistence;
pub use shapeprint_render as render;
pub use shapeprint_spectral::{self as spectral, PreparedShape, ShapeOptions};
pub use shapeprint_vectors as vectors;
pub use source::{Source, Units};
pub use stable_points::{StablePointOptions, StablePoints, stable_points};
pub use thickness::inner_radii;
pub use wks::{Energies, Wks, WksOptions, wks};
