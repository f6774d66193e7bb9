//! What to ask of a sparse match.

use crate::{Error, MatchOptions, Mirror};

/// Each adds a row and a column to the tables of distances.
const MOST_LANDMARKS: usize = 512;
const MOST_TRIALS: usize = 10_000;

/// How a trial picks its landmarks.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum SparseMethod {
    /// From the leading eigenvector of the agreement among likely pairs. It draws nothing at random.
    Spectral,
    /// One pair after another, each drawn in proportion to its likelihood.
    Ransac,
    /// Up to five trials are planned by looking ahead from likely pairs. The rest draw as RANSAC
    /// does, but next comes the keypoint whose match has the lowest entropy.
    #[default]
    Planned,
}

/// How far the distances to landmarks are trusted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum LandmarkDistances {
    /// All alike, with Gaussian errors.
    Plain,
    /// Near landmarks count more, and one whose distance is far off is ignored. A hole or a false
    /// contact then spoils only the distances that pass through it.
    #[default]
    Robust,
}

/// Options of [`match_sparsely`](super::match_sparsely).
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct SparseOptions {
    /// By default, planned.
    pub method: SparseMethod,
    /// By default, robust.
    pub distances: LandmarkDistances,
    /// From 1 to 10,000. By default 4 for spectral matching, 100 for RANSAC and 32 when planned.
    pub trials: Option<usize>,
    /// Up to 512 source vertices with their target vertices. Each trial starts from them, and they
    /// are part of the map.
    pub landmarks: Vec<[u32; 2]>,
    /// By default, forbidden.
    pub mirror: Mirror,
    /// By default, 0.
    pub seed: u64,
}

impl SparseOptions {
    pub(super) fn trial_count(&self) -> usize {
        self.trials.unwrap_or(match self.method {
            SparseMethod::Spectral => 4,
            SparseMethod::Ransac => 100,
            SparseMethod::Planned => 32,
        })
    }

    /// Returns the distinct landmarks.
    pub(super) fn check(&self, vertex_counts: [usize; 2]) -> Result<Vec<[u32; 2]>, Error> {
        let mut landmarks = self.landmarks.clone();
        landmarks.sort_unstable();
        landmarks.dedup();
        let bad =
            |name, count: usize, expected| Error::BadOption { name, value: count as f64, expected };
        if !(1..=MOST_TRIALS).contains(&self.trial_count()) {
            return Err(bad("the number of trials", self.trial_count(), "from 1 to 10,000"));
        }
        if landmarks.len() > MOST_LANDMARKS {
            return Err(bad("the number of landmarks", landmarks.len(), "at most 512"));
        }
        let shared = MatchOptions { landmarks, ..MatchOptions::default() };
        shared.check(vertex_counts)?;
        Ok(shared.landmarks)
    }
}
