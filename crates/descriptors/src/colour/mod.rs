//! Colour as a function on a surface.
//!
//! A [`ColouredSurface`] is one welded mesh with a [`Lab`] value at each vertex, whether the file
//! had vertex colours, face colours or textures. Its [`appearance()`] is a vector to search by.

mod appearance;
mod lab;
mod surface;

pub use appearance::{Appearance, appearance};
pub use lab::Lab;
pub use surface::ColouredSurface;
pub(crate) use surface::vertex_colours;
