//! Distinctive regions of surfaces, and priority-driven search.
//!
//! [`Regions`] describes the balls of four sizes around sites on a shape. A [`Basis`], learned
//! without labels, compresses them into a [`Signature`]. A [`Collection`] holds signatures, their
//! classes where known, and the [`NeighbourLists`] of their regions, which follow every change. It
//! gives each shape's [`Distinction`]: how well each region retrieves the shape's class. A
//! [`Predictor`] estimates that for a shape outside the collection.
//!
//! A [`Matcher`] keeps a few sites of each shape, chosen by a [`Criterion`], and ranks the shapes
//! by their best [`Match`] with a query. A [`Part`] finds the shapes that contain a piece like it.
//! [`simplify_with_emphasis`] and [`icon_side`] put distinction or [`saliency()`] to use.
//!
//! ```
//! use shapeprint_distinction::{Basis, Collection, MatchOptions, Matcher, Regions};
//! use shapeprint_mesh::primitives::{cube, torus};
//!
//! let meshes = [cube(1), cube(2), torus(8), torus(12)];
//! let regions = meshes.iter().map(|mesh| Regions::new(mesh, &Default::default()));
//! let regions = regions.collect::<Result<Vec<_>, _>>()?;
//! let basis = Basis::fit(&regions.iter().collect::<Vec<_>>())?;
//! let shapes = regions.iter().map(|shape| basis.signature(shape)).collect::<Result<_, _>>()?;
//! let collection = Collection::new(shapes, vec![Some(0), Some(0), Some(1), Some(1)])?;
//!
//! let ring = &collection.shapes()[2];
//! let at_vertices = collection.distinction(2, None)?.at(ring, None, meshes[2].positions())?;
//! assert!(at_vertices.iter().all(|&value| value > 0.9));
//!
//! let matcher = Matcher::new(&collection, &MatchOptions::default())?;
//! let found = matcher.query(ring, Some(2)).search(2)?;
//! assert_eq!((found[1].shape, found[1].pairs.len()), (3, 3));
//! # Ok::<(), shapeprint_distinction::Error>(())
//! ```

mod basis;
mod collection;
mod cover_tree;
mod descriptor;
mod distinction;
mod emphasis;
mod error;
mod icon;
mod keys;
mod matcher;
mod neighbours;
mod part;
mod peers;
mod prediction;
mod priority;
mod regions;
mod saliency;
mod selection;
mod signature;
mod surface;

pub use basis::Basis;
pub use collection::Collection;
pub use cover_tree::CoverTree;
pub use descriptor::Descriptor;
pub use distinction::Distinction;
pub use emphasis::simplify_with_emphasis;
pub use error::Error;
pub use icon::{icon_side, shown};
pub use keys::SharedWords;
pub use matcher::{Match, MatchOptions, Matcher, Query, Weights};
pub use neighbours::{MOST_SHAPES, NeighbourLists, NeighbourSearch};
pub use part::{Cut, Part, Placement};
pub use prediction::Predictor;
pub use regions::{RADII, RegionOptions, Regions, SCALES, Sites};
pub use saliency::saliency;
pub use selection::{Criterion, SelectionOptions, select};
pub use signature::Signature;
