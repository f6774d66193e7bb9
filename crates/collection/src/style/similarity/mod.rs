//! Style similarity: Lun, Kalogerakis and Sheffer, "Elements of style: learning perceptual shape
//! style similarity", 2015.
//!
//! The paper aligns all pairs of patches on 20,000 points. Here a patch keeps 16 points and
//! descriptors that its own frame normalises, so that a pair of shapes takes microseconds.

mod alignment;
mod creases;
mod cut;
mod distances;
mod embedding;
mod explanation;
mod kernel;
mod likelihood;
mod matching;
mod patch;
pub(super) mod profile;
mod saliency;
pub(super) mod samples;
mod segmentation;
mod stance;
pub(super) mod surface;
mod training;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use shapeprint_mesh::with_simd;

pub use self::explanation::{Explanation, MatchedElement};
use self::{
    distances::{TERMS, Terms},
    embedding::{Direction, Embedding, separation},
    matching::{Matcher, Pair},
    patch::Patch,
    profile::Profile,
    saliency::{CUES, Cell},
    segmentation::{MAX_ATOMS, Segmentation},
    surface::Surface,
};
use super::{Piece, StyleMeasure, Triplet};
use crate::{Error, error::all_in_order};

/// Options of [`Similarity::learn`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SimilarityOptions {
    /// The weight of the L1 penalty, against the mean loss of a triplet. Default: 0.0001.
    pub sparsity: f64,
    /// Whether to add a learned embedding of whole shapes to the paper's terms. Default: true.
    pub embedding: bool,
}

impl Default for SimilarityOptions {
    fn default() -> Self {
        Self { sparsity: 1e-4, embedding: true }
    }
}

/// Shapes are alike in style if they share salient elements, such as legs or rails, that are alike
/// but for an affine map. It needs no object types.
///
/// The distance is the sum over matched elements of saliency × element distance, plus a penalty
/// for the saliency that is left unmatched, plus the distance in a learned embedding.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Similarity {
    matcher: Matcher,
    /// Of the terms as they are measured; so are those of the cues.
    weights: Terms,
    term_scales: Terms,
    cue_weights: [f64; CUES],
    cue_scales: [f64; CUES],
    embedding: Embedding,
    embedding_weight: f32,
}

/// What [`Similarity`] needs of a shape, whatever it learns: about 20 kB.
pub struct Description {
    patches: Vec<Patch>,
    cells: Vec<Cell>,
    profile: Profile,
}

/// A shape's patches, their saliency and its place in the embedding: about 10 kB.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Elements {
    patches: Vec<Patch>,
    saliency: [f32; MAX_ATOMS],
    direction: Direction,
}

impl Description {
    /// Fails for a shape without area.
    pub fn new(shape: &shapeprint_mesh::Mesh) -> Result<Self, Error> {
        let surface = Surface::new(shape)?;
        Ok(Self::of(&surface, &Segmentation::new(&surface)))
    }

    fn of(surface: &Surface, segmentation: &Segmentation) -> Self {
        let patch = |&atoms| Patch::new(surface, segmentation, atoms);
        Self {
            patches: segmentation.patches.iter().map(patch).collect(),
            cells: saliency::cells(surface, segmentation),
            profile: Profile::new(surface),
        }
    }
}

impl Similarity {
    /// Like [`train`](StyleMeasure::train), for shapes that are already described.
    pub fn learn(
        shapes: &[Description],
        triplets: &[Triplet],
        options: &SimilarityOptions,
    ) -> Result<Self, Error> {
        if shapes.is_empty() {
            return Err(Error::TooFewShapes { found: 0, least: 1 });
        }
        if !(0.0..=1.0).contains(&options.sparsity) {
            let (name, expected) = ("sparsity", "from 0 to 1");
            return Err(Error::BadOption { name, value: options.sparsity, expected });
        }
        Triplet::total_confidence(triplets, shapes.len())?;
        let weighty: Vec<_> = triplets.iter().filter(|t| t.confidence > 0.0).copied().collect();
        Ok(training::train(shapes, &weighty, options))
    }

    /// Like [`summarise`](StyleMeasure::summarise), for a shape that is already described.
    pub fn elements(&self, shape: &Description) -> Elements {
        Elements {
            patches: shape.patches.clone(),
            saliency: saliency::shares(&shape.cells, &self.cue_weights).map(|share| share as f32),
            direction: self.embedding.direction(&shape.profile),
        }
    }

    /// The terms of the distance by name, each with its weight for a value at its 90th percentile.
    pub fn distance_weights(&self) -> Vec<(&'static str, f64)> {
        let weight = |term: usize| f64::from(self.weights.0[term] / self.term_scales.0[term]);
        let terms = (0..TERMS).map(|term| (distances::NAMES[term], weight(term)));
        terms.chain([("embedding", self.embedding_weight.into())]).collect()
    }

    /// The same for the cues of saliency, whose weights may be negative.
    pub fn saliency_weights(&self) -> Vec<(&'static str, f64)> {
        let weight = |cue: usize| self.cue_weights[cue] / self.cue_scales[cue];
        (0..CUES).map(|cue| (saliency::NAMES[cue], weight(cue))).collect()
    }

    /// The terms of each atom of each shape, against the other shape.
    fn costs(&self, a: &[Patch], b: &[Patch]) -> [[Terms; MAX_ATOMS]; 2] {
        [(a, b), (b, a)].map(|(from, to)| {
            matching::costs(from, self.matcher.elements(from, to).into_iter().flatten())
        })
    }

    fn total(&self, shapes: [&Elements; 2], costs: [[Terms; MAX_ATOMS]; 2]) -> f32 {
        let [first, second] = [0, 1].map(|side| -> f32 {
            let atoms = shapes[side].saliency.iter().zip(&costs[side]);
            atoms.map(|(saliency, terms)| saliency * terms.dot(&self.weights)).sum()
        });
        (first + second) / 2.0 + self.embedded(shapes)
    }

    fn embedded(&self, [a, b]: [&Elements; 2]) -> f32 {
        self.embedding_weight * separation(&a.direction, &b.direction)
    }
}

impl StyleMeasure for Similarity {
    type Summary = Elements;

    fn train(pieces: &[Piece], triplets: &[Triplet]) -> Result<(Self, Vec<Elements>), Error> {
        let described = pieces
            .par_iter()
            .enumerate()
            .map(|(shape, piece)| Description::new(piece.mesh).map_err(|error| error.on(shape)));
        let shapes = all_in_order(described)?;
        let measure = Self::learn(&shapes, triplets, &SimilarityOptions::default())?;
        let summaries = shapes.par_iter().map(|shape| measure.elements(shape)).collect();
        Ok((measure, summaries))
    }

    fn summarise(&self, piece: Piece) -> Result<Elements, Error> {
        Ok(self.elements(&Description::new(piece.mesh)?))
    }

    fn distance(&self, a: &Elements, b: &Elements) -> f32 {
        self.total([a, b], self.costs(&a.patches, &b.patches))
    }

    /// Pairs each patch with its partner, and aligns nothing.
    fn estimate(&self, a: &Elements, b: &Elements) -> f32 {
        let costs = [(a, b), (b, a)].map(|(own, other)| {
            let pairs = own.patches.iter().enumerate().filter_map(|(from, patch)| {
                let (to, terms) = with_simd(
                    #[inline(always)]
                    || self.matcher.partner(patch, &other.patches),
                )?;
                Some(Pair { from, to, terms })
            });
            matching::costs(&own.patches, pairs)
        });
        self.total([a, b], costs)
    }
}
