//! A descriptor of rigid shapes from depth views, for polygon soups and point clouds alike.
//!
//! [`ViewHistograms`] turns a shape to its own axes and records which way depth changes in each
//! part of 18 views. A [`ViewBasis`], learned from a collection without labels, compresses those
//! into a signature. [`view_distance`] compares two signatures in the best of the 48 ways to swap
//! and reverse three axes. Position, orientation, handedness, units, winding and numbering play no
//! part.
//!
//! ```
//! use shapeprint_descriptors::views::{ViewBasis, ViewHistograms, view_distance};
//! use shapeprint_descriptors::mesh::primitives::{cube, torus};
//!
//! let (ring, block) = (ViewHistograms::new(&torus(12))?, ViewHistograms::new(&cube(1))?);
//! let basis = ViewBasis::fit(&[&ring, &block]);
//!
//! let query = basis.signature(&ViewHistograms::new(&torus(20))?)?;
//! let to_ring = view_distance(&query, &basis.signature(&ring)?);
//! assert!(to_ring < 0.3 * view_distance(&query, &basis.signature(&block)?));
//! # Ok::<(), shapeprint_descriptors::Error>(())
//! ```

mod basis;
mod distance;
mod gradients;
mod histograms;
mod poses;
mod symmetry;

pub use basis::ViewBasis;
pub use distance::{is_view_signature, view_distance, view_invariants};
pub use histograms::ViewHistograms;
pub use poses::{framed, squared_up};
