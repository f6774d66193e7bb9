//! Triangle meshes and point clouds.
//!
//! [`Mesh`] is the one validated shape type of the workspace. A mesh without triangles is a point
//! cloud.

mod colour;
mod error;
mod mesh;
pub mod primitives;

pub use colour::{Colouring, Material, Materials, Rgb, Texture};
pub use error::Error;
pub use mesh::{Mesh, Point, Triangle, Vector};
