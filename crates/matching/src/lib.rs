//! Point-to-point maps between surfaces: rigid, isometric and dense.

mod error;
mod point_map;

pub use error::{Error, Side};
pub use point_map::PointMap;
pub use shapeprint_assignment as assignment;
