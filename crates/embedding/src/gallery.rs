//! Search among many signatures: pooled views find candidates, and their views are then matched.

use std::sync::Arc;

use ndarray::{Array2, aview1};
use rayon::prelude::*;
use shapeprint_vectors::{Metric, Neighbour, Scanner, nearest_of};

use crate::{
    Error,
    signature::{AXES, pooled, signature_distance},
};

/// A search for n shapes re-scores this many times n candidates, and at least [`FEWEST_CANDIDATES`].
const CANDIDATES_PER_RESULT: usize = 8;
const FEWEST_CANDIDATES: usize = 512;
/// The fewest comparisons worth handing to another thread.
const CHUNK: usize = 128;

/// Signatures of one [`ViewSpace`](crate::ViewSpace), ready to be searched.
pub struct Gallery {
    signatures: Vec<Arc<[f32]>>,
    /// The numbers of the signatures of each kind.
    shapes: Vec<u32>,
    pictures: Vec<u32>,
    /// A row for each of `shapes`.
    pooled: Scanner<'static>,
}

impl Gallery {
    /// The signatures may be of shapes and of pictures.
    pub fn new(signatures: Vec<Arc<[f32]>>) -> Result<Self, Error> {
        let (mut shapes, mut pictures, mut rows) =
            (Vec::new(), Vec::new(), Array2::zeros((0, AXES)));
        for (number, signature) in (0..).zip(&signatures) {
            let Some(row) = pooled(signature) else {
                pictures.push(number);
                continue;
            };
            shapes.push(number);
            rows.push_row(aview1(&row)).expect("rows have one length");
        }
        Ok(Self { signatures, shapes, pictures, pooled: Scanner::new(rows, Metric::Euclidean)? })
    }

    /// The [`signature_distance`] to each signature.
    pub fn distances(&self, query: &[f32]) -> Vec<f32> {
        let all = self.signatures.par_iter().with_min_len(CHUNK);
        all.map(|other| signature_distance(query, other)).collect()
    }

    /// The `count` nearest signatures, nearest first.
    ///
    /// A shape is compared with every picture, but only with the shapes whose mean views are nearest
    /// to its own: eight times `count` of them, or 512 if that is more. A picture is compared with all.
    pub fn nearest(&self, query: &[f32], count: usize) -> Result<Vec<Neighbour>, Error> {
        let wanted = count.saturating_mul(CANDIDATES_PER_RESULT).max(FEWEST_CANDIDATES);
        let Some(row) = pooled(query).filter(|_| wanted < self.shapes.len()) else {
            return Ok(nearest_of(self.distances(query), count));
        };
        let near = self.pooled.nearest(&row, wanted)?;
        let shapes = near.iter().map(|shape| self.shapes[shape.index as usize]);
        let candidates: Vec<u32> = shapes.chain(self.pictures.iter().copied()).collect();
        let rescored = candidates.into_par_iter().with_min_len(CHUNK).map(|index| Neighbour {
            index,
            distance: signature_distance(query, &self.signatures[index as usize]),
        });
        let mut found: Vec<_> = rescored.collect();
        found.sort_unstable();
        found.truncate(count);
        Ok(found)
    }
}
