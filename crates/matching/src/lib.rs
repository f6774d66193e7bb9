//! Point-to-point maps between surfaces: rigid, isometric and dense.

mod error;
mod point_map;
mod rigid;

pub use error::{Error, Side};
pub use point_map::PointMap;
pub use rigid::{Deviation, RigidAlignment, RigidOptions, align_rigidly, best_rigid_motion};
pub use shapeprint_assignment as assignment;
