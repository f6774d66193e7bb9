//! Point-to-point maps between surfaces: rigid, isometric and dense.
//!
//! [`match_shapes`] finds a dense map between two poses of a shape, with no landmarks and no common
//! frame. To match one shape with many, prepare each once as a [`Matchable`]. The result is a
//! [`PointMap`], which runs from source to target, may say "no match", and carries values either
//! way. A [`Ruler`] scores it. [`align_rigidly`] lays one rigid shape on another.
//! [`match_sparsely`] finds a map from the geodesic distances among a few hundred samples alone.
//! [`match_part`] places a cut, holed or scanned piece on the whole, and [`match_collection`] finds
//! consistent maps among many shapes, from which come [`Landmarks`] and their [`Procrustes`] analysis.
//! [`reconstruct`] makes one mesh and its poses from partial scans of a deforming object.
//!
//! [`Mesh::from_arrays`] takes your own positions and triangles, and `shapeprint-mesh-io` reads
//! files. Some examples generate their shapes with `shapeprint-samples`. The crates whose types
//! appear here are re-exported as [`mesh`], [`eval`], [`assignment`] and [`ndarray`], and those whose
//! errors an [`Error`] may hold as [`spectral`], [`geodesic`] and [`descriptors`].
//!
//! Unoptimised builds run many times slower. Use `--release`, or put `opt-level = 2` under
//! `[profile.dev]` in your `Cargo.toml`.
//!
//! ```
//! use shapeprint_matching::mesh::{Point, primitives::sphere};
//! use shapeprint_matching::{Ruler, match_shapes};
//!
//! // A lopsided body, straight and bent. Both have the same vertex numbers, so the true map is known.
//! let straight = sphere(3).map_positions(|p| {
//!     let lump = |at: [f64; 3], size: f64| size * (-8.0 * (p - Point::from(at)).norm_squared()).exp();
//!     let radius = 1.0 + lump([0.6, 0.8, 0.0], 1.0) + lump([-0.6, 0.0, 0.8], 0.6);
//!     Point::new(3.0 * p.x, radius * p.y, radius * p.z)
//! })?;
//! let bent = straight.map_positions(|p| {
//!     let (sin, cos) = (p.x / 5.0).sin_cos();
//!     Point::new((5.0 + p.z) * sin, p.y, (5.0 + p.z) * cos)
//! })?;
//! let map = match_shapes(&straight, &bent, &Default::default())?.map;
//!
//! let truth: Vec<_> = (0..map.source_count() as u32).map(|vertex| [vertex, vertex]).collect();
//! let errors = Ruler::new(&bent)?.errors(&map, &truth)?;
//! assert!(errors.share_within(0.05) > 0.9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod animation;
mod collection;
mod colours;
mod conjugate_gradients;
mod dense;
mod error;
mod flood;
mod median;
mod morphometrics;
mod partial;
mod point_map;
mod rigid;
mod scores;
mod sparse;
mod transfer;
mod vec3;

pub use animation::{
    FrameTruth, Omission, PosedFrame, ReconstructOptions, Reconstruction, ReconstructionScores,
    reconstruct,
};
pub use collection::{
    Collection, CollectionMethod, CollectionOptions, Member, PairMap, PairReport, Verdict,
    match_collection, match_pairs, synchronise,
};
pub use colours::{guide_colours, vertex_colours};
pub use dense::{DenseMethod, Match, MatchOptions, Matchable, Mirror, Sharing, match_shapes};
pub use error::{Error, Side};
pub use morphometrics::{LandmarkFile, Landmarks, MOST_LANDMARKS, Procrustes};
pub use ndarray;
pub use partial::{PartMatch, PartOptions, area_share, match_part};
pub use point_map::PointMap;
pub use rigid::{Deviation, RigidAlignment, RigidOptions, align_rigidly, best_rigid_motion};
pub use scores::Ruler;
pub use shapeprint_assignment as assignment;
pub use shapeprint_descriptors as descriptors;
pub use shapeprint_eval as eval;
pub use shapeprint_geodesic as geodesic;
pub use shapeprint_mesh::{self as mesh, Mesh};
pub use shapeprint_spectral as spectral;
pub use sparse::{
    LandmarkDistances, SparseMatcher, SparseMethod, SparseOptions, Trial, match_sparsely,
};
