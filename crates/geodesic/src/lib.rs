//! Distances on surfaces and farthest-point sampling.
//!
//! [`Geodesics`] prepares any mesh or point cloud, however untidy, for one [`Method`]: exact, fast
//! marching, heat or edge paths. It then gives the distance to the nearest of some sources, or a
//! table with a row for each of many. [`geodesic_distances`] does both steps in one call.
//!
//! [`EdgePaths`] is the bare graph, for algorithms that work on a clean mesh and need very many rough
//! distances, small neighbourhoods or evenly spread vertices.
//!
//! Distances carry the mesh's units, and are infinite where no path leads.
//!
//! ```
//! use shapeprint_geodesic::{Geodesics, Method, geodesic_distances};
//! use shapeprint_mesh::primitives::{cube, sphere};
//!
//! // Between opposite corners of a cube, the shortest way crosses two faces.
//! let distances = geodesic_distances(&cube(1), &[0], Method::Exact)?;
//! assert!(distances.iter().any(|distance| (distance - 5_f64.sqrt()).abs() < 1e-12));
//!
//! let heat = Geodesics::new(&sphere(3), Method::Heat)?;
//! let samples = heat.farthest_points(8, 0)?;
//! let table = heat.table(&samples)?;
//! // The second sample lies opposite the first, half a circle away.
//! assert!((table[[0, samples[1] as usize]] - std::f64::consts::PI).abs() < 0.1);
//! # Ok::<(), shapeprint_geodesic::Error>(())
//! ```

mod dijkstra;
mod edge_paths;
mod error;
mod exact;
mod farthest_points;
mod fast_marching;
mod geodesics;
mod heat_method;
mod lifted;
mod queue;
mod sweeps;

pub use dijkstra::{Search, edge_distances};
pub use edge_paths::{EdgePaths, Links};
pub use error::Error;
pub use farthest_points::FarthestPoints;
pub use geodesics::{Geodesics, Method, geodesic_distances};
