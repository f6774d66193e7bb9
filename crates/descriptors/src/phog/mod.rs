//! Colour and shape described by persistence, after Biasotti, Cerri, Giorgi and Spagnuolo, "PHOG:
//! Photometric and Geometric Functions for Textured Shape Retrieval", 2013.
//!
//! A [`Surface`] prepares a shape once for the three parts, each of which works alone:
//! [`Photometric`] for colour, [`Hybrid`] for paths that pay for changes of colour, and
//! [`Geometric`] for shape. Each gives a vector, to be compared by L1 distance. The geometric
//! one first needs [`Representatives`], chosen over a collection.
//!
//! This follows the paper's outline, with functions and parameters of its own. It departs from it
//! in smoothing the colours, and in comparing diagrams by their sorted lifetimes: the bottleneck
//! distance cannot tell 6 spots from 60, if both are compared with 5.
//!
//! ```
//! use shapeprint_descriptors::phog::{Photometric, Surface};
//! use shapeprint_descriptors::mesh::{Colouring, primitives};
//!
//! // A white ball with two black caps.
//! let ball = primitives::sphere(4);
//! let paint = ball.positions().iter().map(|p| if p.z.abs() > 0.6 { [0; 3] } else { [255; 3] });
//! let ball = ball.clone().with_colouring(Colouring::Vertex(paint.collect()))?;
//!
//! let colour = Photometric::new(&Surface::new(&ball, 2000)?)?;
//! let dark_patches = &colour.scales[0].channels[0][0];
//! assert_eq!(dark_patches.lifetimes().filter(|&contrast| contrast > 10.0).count(), 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod family;
mod geometric;
mod hybrid;
mod mean_geodesic;
mod mutual_distances;
mod photometric;
mod surface;

pub use family::{FUNCTIONS, family};
pub use geometric::{Geometric, Representatives};
pub use hybrid::{COLOUR_WEIGHT, Hybrid};
pub use mean_geodesic::mean_geodesic;
pub use mutual_distances::mutual_distances;
pub use photometric::{ColourDiagrams, Photometric};
use shapeprint_persistence::Diagram;
pub use surface::Surface;

/// The `count` longest lifetimes, with zeros where there are fewer. If a function moves by at most
/// ε, none moves by more than 2ε.
fn longest(diagram: &Diagram, count: usize) -> impl Iterator<Item = f64> {
    diagram.lifetimes().chain(std::iter::repeat(0.0)).take(count)
}
