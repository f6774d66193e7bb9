//! Co-alignment, consistent segmentation, fine-grained labels and style.

mod align;
mod error;
mod labelling;
mod minimise;
mod style;

pub use align::{CoAlignOptions, Placement, Reference, Sampled, co_align};
pub use error::Error;
pub use labelling::{Assigned, Class, Labeller, Labelling, Suspect, label};
pub use style::{
    Catalogue, Description, Elements, Explanation, Item, MatchedElement, Piece, Similarity,
    SimilarityOptions, StyleMeasure, StyleModel, Suggestion, Triplet, agreement, scene_objects,
};
