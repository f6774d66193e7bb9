//! Measures of style, and the judgements that they learn from.

mod catalogue;
mod compatibility;
mod measure;
mod model;
mod scene;
mod similarity;
mod triplets;

pub use catalogue::{Catalogue, Item, Suggestion};
pub use compatibility::Compatibility;
pub use measure::{Piece, StyleMeasure};
pub use model::StyleModel;
pub use scene::scene_objects;
pub use similarity::{
    Description, Elements, Explanation, MatchedElement, Similarity, SimilarityOptions,
};
pub use triplets::{Triplet, agreement};
