//! What every measure of style offers.

use serde::{Serialize, de::DeserializeOwned};
use shapeprint_mesh::Mesh;

use super::Triplet;
use crate::Error;

/// A shape and its object type.
#[derive(Debug, Clone, Copy)]
pub struct Piece<'a> {
    /// In any units, position and orientation.
    pub mesh: &'a Mesh,
    /// Such as `chair`; empty if it is not known.
    pub kind: &'a str,
}

/// A distance between the styles of shapes, which may be of different types.
pub trait StyleMeasure: Sized + Sync + Serialize + DeserializeOwned {
    /// What the measure keeps of a shape. Only the measure that made it can use it.
    type Summary: Send + Sync + Serialize + DeserializeOwned;

    /// Learns from triplets that number the `pieces`, and summarises each piece.
    ///
    /// Without triplets the result is the measure's unlearned version.
    fn train(pieces: &[Piece], triplets: &[Triplet]) -> Result<(Self, Vec<Self::Summary>), Error>;

    /// Summarises a further shape, whose type may be unknown or new.
    fn summarise(&self, piece: Piece) -> Result<Self::Summary, Error>;

    /// Symmetric and not negative. The smaller, the better the two styles agree.
    fn distance(&self, a: &Self::Summary, b: &Self::Summary) -> f32;

    /// Orders shapes about as the distance does, and is quicker. A search draws its shortlist by it.
    fn estimate(&self, a: &Self::Summary, b: &Self::Summary) -> f32 {
        self.distance(a, b)
    }
}
