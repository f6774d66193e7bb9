//! Co-alignment, consistent segmentation, fine-grained labels and style.
//!
//! All of it works on the shapes of one broad class, such as chairs. A [`Sampled`] shape is the
//! little that needs to stay in memory. [`co_align`] gives each a [`Placement`] in a common frame,
//! where a [`Reference`] can place more. A [`Labeller`] then spreads a few labels over the whole
//! collection, for which the shapes must be [`Viewed`] too. Its [`Labelling`] points out those that
//! look wrong, and [`label`] does both steps.
//! A [`Segmenter`] divides every shape into the same [`Parts`], from a few [`Example`]s or none.
//!
//! ```
//! use shapeprint_collection::{CoAlignOptions, Viewed, label};
//! use shapeprint_mesh::{Point, primitives};
//!
//! // Rings and blocks by turns, each longer than the last.
//! let mut shapes = Vec::new();
//! for number in 0..16 {
//!     let shape = if number % 2 == 0 { primitives::torus(12) } else { primitives::cube(1) };
//!     let length = 1.0 + 0.05 * f64::from(number);
//!     shapes.push(Viewed::new(&shape.map_positions(|p| Point::new(p.x * length, p.y, p.z))?)?);
//! }
//! let found = label(&shapes, &[(0, "ring"), (1, "block")], &CoAlignOptions::default())?;
//! assert_eq!(found.classes[found.assigned[14][0].class].name, "ring");
//! # Ok::<(), shapeprint_collection::Error>(())
//! ```

mod align;
mod choice;
mod error;
mod labelling;
mod minimise;
mod segmentation;
mod style;

pub use align::{CoAlignOptions, Placement, Reference, Sampled, co_align};
pub use error::Error;
pub use labelling::{Assigned, Class, Labeller, Labelling, Suspect, Viewed, label};
pub use segmentation::{Example, Guidance, Parts, Segmenter, parts_from_edges};
pub use style::{
    Catalogue, Compatibility, Description, Elements, Explanation, Item, MatchedElement, Piece,
    Similarity, SimilarityOptions, StyleMeasure, StyleModel, Suggestion, Triplet, agreement,
    scene_objects,
};
