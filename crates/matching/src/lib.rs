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
//! ```
//! use shapeprint_matching::{Ruler, match_shapes};
//! use shapeprint_samples::{Creature, Species};
//!
//! // Two poses with the same vertex numbers, so that the true map is known.
//! let cat = Creature::new(Species::Cat, &Default::default())?;
//! let (source, target) = (cat.pose(1), cat.pose(2));
//! let map = match_shapes(&source, &target, &Default::default())?.map;
//!
//! let truth: Vec<_> = (0..map.source_count() as u32).map(|vertex| [vertex, vertex]).collect();
//! let errors = Ruler::new(&target)?.errors(&map, &truth)?;
//! assert!(errors.share_within(0.05) > 0.9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod animation;
mod collection;
mod colours;
mod dense;
mod error;
mod flood;
mod morphometrics;
mod partial;
mod point_map;
mod rigid;
mod scores;
mod sparse;
mod transfer;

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
pub use partial::{PartMatch, PartOptions, area_share, match_part};
pub use point_map::PointMap;
pub use rigid::{Deviation, RigidAlignment, RigidOptions, align_rigidly, best_rigid_motion};
pub use scores::Ruler;
pub use shapeprint_assignment as assignment;
pub use sparse::{
    LandmarkDistances, SparseMatcher, SparseMethod, SparseOptions, Trial, match_sparsely,
};
