//! Triangle meshes and point clouds.
//!
//! [`Mesh`] is the one validated shape type of the workspace. A mesh without triangles is a point
//! cloud. Nothing changes a mesh in place: [`repair()`], [`refine()`] and [`simplify()`] return a
//! copy, and say where the original vertices went. [`Edges`], [`Components`] and [`Defects`]
//! describe how triangles are joined, and [`KdTree`], [`RayCaster`] and [`Proximity`] answer
//! spatial queries. [`align()`] lays one shape on another, and measures how far they differ.
//! [`OrientedBox`] and [`enclosed_volume`] give sizes that do not depend on the pose.
//!
//! ```
//! use shapeprint_mesh::{Components, Mesh, primitives, repair};
//!
//! // A cube as an STL file holds it, with three vertices of its own for each triangle.
//! let cube = primitives::cube(8);
//! let corners = cube.triangles().iter().flat_map(|t| cube.corners(t)).collect();
//! let soup = Mesh::new(corners, (0..768).map(|t| [3 * t, 3 * t + 1, 3 * t + 2]).collect())?;
//! assert_eq!(Components::new(&soup).count, 768);
//!
//! let solid = repair(&soup).mesh;
//! assert_eq!(Components::new(&solid).count, 1);
//! assert!((solid.volume() - 1.0).abs() < 1e-12);
//! # Ok::<(), shapeprint_mesh::Error>(())
//! ```

mod align;
mod box_tree;
mod colour;
mod components;
mod curvature;
mod defects;
mod edges;
mod enclosed;
mod error;
mod frame;
mod kd_tree;
mod measure;
mod mesh;
mod normals;
mod oriented_box;
pub mod primitives;
mod proximity;
mod rays;
mod refine;
mod repair;
mod sample;
mod simplify;
mod solid;
mod voxels;

pub use align::{
    AlignOptions, Alignable, Alignment, Alignments, Contact, Handedness, Motion, Remnant, Size,
    align, icp, icp_step, largest_deviation, remnants,
};
pub use colour::{Colouring, Material, Materials, Rgb, Texture};
pub use components::{Components, DisjointSets};
pub use curvature::{Curvature, curvatures};
pub use defects::Defects;
pub use edges::Edges;
pub use enclosed::enclosed_volume;
pub use error::Error;
pub use frame::Frame;
pub use kd_tree::{KdTree, Neighbours, nearest_neighbours};
pub use measure::Bounds;
pub use mesh::{Mesh, Point, Triangle, Vector};
pub use nalgebra;
pub use normals::{plane_across, plane_normals, surface_normals};
pub use oriented_box::OrientedBox;
pub use proximity::{Closest, Proximity};
pub use rays::{Hit, RayCaster};
pub use refine::{refine, split_edges, subdivide};
pub use repair::{Repaired, repair};
pub use sample::{SurfacePoint, sample_surface};
pub use shapeprint_base::{Groups, brief, prefetch, with_simd};
pub use simplify::{Simplified, SimplifyOptions, Stop, Topology, simplify};
pub use solid::{Occupancy, voxelise_solid};
pub use voxels::{VoxelGrid, voxelise};
