//! Distances on surfaces and farthest-point sampling.
//!
//! [`EdgePaths`] prepares a mesh or point cloud once. It then gives the distance to the nearest of
//! some sources, a table with a row for each of many sources, and evenly spread vertices.
//! Distances carry the mesh's units, and are infinite where no path leads.
//!
//! ```
//! use shapeprint_geodesic::{EdgePaths, Links};
//! use shapeprint_mesh::primitives::sphere;
//!
//! let paths = EdgePaths::new(&sphere(3), Links::Unfolded)?;
//! let samples = paths.farthest_points(8, 0)?.vertices;
//! let table = paths.table(&samples)?;
//! // The second sample lies opposite the first, half a circle away.
//! assert!((table[[0, samples[1] as usize]] - std::f32::consts::PI).abs() < 0.05);
//! # Ok::<(), shapeprint_geodesic::Error>(())
//! ```

mod dijkstra;
mod edge_paths;
mod error;
mod farthest_points;
mod sweeps;

pub use dijkstra::{Search, edge_distances};
pub use edge_paths::{EdgePaths, Links};
pub use error::Error;
pub use farthest_points::FarthestPoints;
