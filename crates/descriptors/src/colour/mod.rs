//! Colour as a function on a surface.
//!
//! A [`ColouredSurface`] is one welded mesh with a [`Lab`] value at each vertex, whether the file
//! had vertex colours, face colours or textures.

mod lab;
mod surface;

pub use lab::{Lab, cielab};
pub use surface::ColouredSurface;
pub(crate) use surface::vertex_colours;
