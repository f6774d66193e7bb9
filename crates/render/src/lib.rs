//! A CPU rasteriser for meshes and point clouds.
//!
//! [`thumbnail`] draws a shape in one call. For many views, prepare the shape once as a [`Scene`]
//! and keep a [`Renderer`], whose buffers are reused. Given a [`Camera`], it returns a [`View`],
//! which gives an [`Image`] of depth, silhouette, normals or shaded colour.
//!
//! Both sides of a triangle are drawn alike, so winding does not matter. A pixel belongs to a
//! triangle if its centre does, and a centre on a shared edge belongs to exactly one of the two.
//! Each renderer uses one thread; scenes can be shared between threads.
//!
//! ```
//! use shapeprint_mesh::{Vector, primitives};
//! use shapeprint_render::{Renderer, Scene, thumbnail};
//!
//! let sphere = primitives::sphere(3);
//! let picture = thumbnail(&sphere, &Default::default())?;
//! assert_eq!(picture.pixels().as_flattened().len(), 128 * 128 * 4);
//!
//! let scene = Scene::new(&sphere)?;
//! let mut renderer = Renderer::new(64, 64)?;
//! for side in [Vector::x(), Vector::y(), Vector::z()] {
//!     let depth = renderer.view(&scene, &scene.camera(side)?)?.depth();
//!     assert!((depth[[32, 32]] + 1.0).abs() < 0.01);
//! }
//! # Ok::<(), shapeprint_render::Error>(())
//! ```

mod camera;
mod error;
mod image;
mod projection;
mod renderer;
mod scene;
mod shading;
mod splats;
mod thumbnail;
mod tiles;
mod triangles;
mod view;
mod viewpoint;

pub use camera::Camera;
pub use error::Error;
pub use image::{Image, Rgba};
pub use renderer::Renderer;
pub use scene::Scene;
pub use thumbnail::{ThumbnailOptions, thumbnail, thumbnail_camera};
pub use view::View;
