//! Persistence diagrams of functions on graphs, surfaces and grids, and their distances.
//!
//! A [`Complex`] says which vertices are joined. Given a value for each vertex, it returns a
//! [`Diagram`]: the levels at which components, loops and voids appear and vanish, and the
//! vertices where they do.
//!
//! All that takes a diagram takes plain `[birth, death]` rows, with true infinities.
//! [`bottleneck()`], [`wasserstein()`] and [`hausdorff()`] compare two diagrams. [`landscapes()`]
//! and [`image()`] turn one into a vector for fast search, and [`diagram_svg`] draws it.
//!
//! A function with several values at each vertex has a persistence [`Space`]: a diagram for each
//! of some [`Slices`]. [`matching_distance()`] compares two such functions to a chosen error.
//! Tables of values are those of [`ndarray`], which is re-exported.
//!
//! ```
//! use shapeprint_persistence::{Complex, Sweep, bottleneck};
//!
//! // A path of five vertices, with two valleys.
//! let path = Complex::graph(5, &[[0, 1], [1, 2], [2, 3], [3, 4]])?;
//! let diagram = path.diagram(&[2.0, 0.0, 3.0, 1.0, 4.0], Sweep::Sublevel)?;
//! assert_eq!(diagram.points, [[0.0, f64::INFINITY], [1.0, 3.0]]);
//! assert_eq!(diagram.vertices, [(1, None), (3, Some(2))]);
//!
//! let other = path.diagram(&[2.0, 0.0, 3.5, 1.0, 4.0], Sweep::Sublevel)?;
//! assert_eq!(bottleneck(&diagram.points, &other.points)?, 0.5);
//! # Ok::<(), shapeprint_persistence::Error>(())
//! ```

mod complex;
mod components;
mod cycles;
mod diagram;
mod distance;
mod error;
mod forest;
mod image;
mod landscapes;
mod plot;
mod space;

pub use complex::Complex;
pub use diagram::{Diagram, Sweep, clamped, without_infinite};
pub use distance::{Norm, WassersteinOptions, bottleneck, hausdorff, wasserstein};
pub use error::Error;
pub use image::{ImageOptions, image};
pub use landscapes::{LandscapeOptions, landscapes};
pub use ndarray;
pub use plot::diagram_svg;
pub use space::{MatchingDistance, MatchingOptions, Slice, Slices, Space, matching_distance};
