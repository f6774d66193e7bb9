//! The rows that an atlas was made from, together with those that came and went since.

use crate::{
    CandidateVector, Rows, Space,
    row_cache::{Row, RowCache},
};

/// Added rows are numbered after the original ones, and a removed one keeps its number.
#[derive(Clone, Copy)]
pub(crate) struct Items<'a> {
    pub original: &'a Rows<f32>,
    /// Of the original rows.
    pub cache: Option<&'a RowCache>,
    pub added: &'a Rows<f32>,
    /// Ascending.
    pub removed: &'a [u32],
    pub space: &'a dyn Space,
}

impl<'a> Items<'a> {
    /// The removed ones count too.
    pub fn len(&self) -> u32 {
        (self.original.len() + self.added.len()) as u32
    }

    pub fn is_present(&self, item: u32) -> bool {
        self.removed.binary_search(&item).is_err()
    }

    #[inline]
    pub fn row(&self, item: u32) -> Row<'a> {
        match self.cache {
            Some(cache) if (item as usize) < self.original.len() => {
                Row::Cached(cache.row(self.original, item))
            }
            _ => Row::InPlace(row_among(self.original, self.added, item)),
        }
    }

    pub fn vectors(&self, item: u32) -> Vec<CandidateVector> {
        self.space.candidate_vectors(&self.row(item))
    }
}

#[inline]
pub(crate) fn row_among<'a>(original: &'a Rows<f32>, added: &'a Rows<f32>, item: u32) -> &'a [f32] {
    match item.checked_sub(original.len() as u32) {
        None => original.row(item),
        Some(later) => added.row(later),
    }
}
