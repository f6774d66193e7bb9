//! What an atlas needs to know of a distance.

use shapeprint_vectors::Metric;

/// A stand-in for an item, under Euclidean distance.
#[derive(Debug, Clone, PartialEq)]
pub struct CandidateVector {
    /// Counted from 0. Only vectors of one aspect are compared, and they have one length.
    pub aspect: usize,
    /// Finite numbers.
    pub numbers: Vec<f32>,
}

/// A distance between rows, and a guide to it.
pub trait Space: Sync {
    /// Symmetric, and neither negative nor NaN.
    fn distance(&self, a: &[f32], b: &[f32]) -> f32;

    /// Where two rows are near, some vector of one should be near one of the other. A row may have
    /// several of one aspect, such as one for each pose, and none of another.
    fn candidate_vectors(&self, row: &[f32]) -> Vec<CandidateVector>;
}

/// Each row stands for itself.
impl Space for Metric {
    fn distance(&self, a: &[f32], b: &[f32]) -> f32 {
        Metric::distance(*self, a, b)
    }

    fn candidate_vectors(&self, row: &[f32]) -> Vec<CandidateVector> {
        vec![CandidateVector { aspect: 0, numbers: row.into() }]
    }
}
