//! How well damaged queries still find their matches.

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;
use shapeprint_eval::average_precision;
use shapeprint_mesh::Mesh;
use shapeprint_samples::{Distortion, transform};

use crate::{Error, Searcher};

/// Average precision, from 0 to 1, by distortion and strength.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Robustness {
    /// How many queries the scores are the mean of.
    pub queries: usize,
    /// The score of the queries as they were given.
    pub untouched: f64,
    /// For each distortion, the score at each strength from 1 to 5.
    pub rows: Vec<(Distortion, [f64; 5])>,
    /// Copies that could not be made or described. Each scores 0.
    pub failures: usize,
}

impl Searcher {
    /// Searches for a query and for its copies at every strength of each distortion.
    ///
    /// `is_right` tells the wanted [entries](Self::entries) by position. Distances are not
    /// re-ranked, and among equal ones the wrong shapes come first. A copy depends only on the
    /// query, the seed, the distortion and the strength.
    pub fn robustness(
        &self,
        query: &Mesh,
        is_right: impl Fn(usize) -> bool + Sync,
        distortions: &[Distortion],
        seed: u64,
    ) -> Result<Robustness, Error> {
        let ranker = self.ranker(None);
        let score = |shape: &Mesh| {
            let distances = ranker.query_distances(shape)?;
            let results = distances.into_iter().enumerate().map(|(at, far)| (far, is_right(at)));
            average_precision(results).ok_or(Error::NoRightAnswer { path: self.index_path.clone() })
        };
        let untouched = score(query)?;
        let score_copy = |number: usize| {
            let (distortion, strength) = (distortions[number / 5], (number % 5) as u8 + 1);
            let stream = (distortion as u128) << 8 | u128::from(strength);
            let seed = Pcg64::new(Pcg64::seed_from_u64(seed).random(), stream).random();
            let copy = transform(query, &[distortion.at(strength, query).ok()?], seed).ok()?;
            score(&copy.mesh).ok()
        };
        let scores: Vec<_> = (0..5 * distortions.len()).into_par_iter().map(score_copy).collect();
        let rows = scores.as_chunks::<5>().0.iter().map(|row| row.map(Option::unwrap_or_default));
        Ok(Robustness {
            queries: 1,
            untouched,
            rows: distortions.iter().copied().zip(rows).collect(),
            failures: scores.iter().filter(|score| score.is_none()).count(),
        })
    }
}

impl Robustness {
    /// The mean over all their queries; `None` if there are none, or their distortions differ.
    pub fn pooled(parts: &[Self]) -> Option<Self> {
        let kinds = |part: &Self| part.rows.iter().map(|row| row.0).collect::<Vec<_>>();
        let distortions = kinds(parts.first()?);
        let queries = parts.iter().map(|part| part.queries).sum();
        let mean = |score: &dyn Fn(&Self) -> f64| {
            parts.iter().map(|part| score(part) * part.queries as f64).sum::<f64>() / queries as f64
        };
        let row = |row: usize| std::array::from_fn(|at| mean(&|part| part.rows[row].1[at]));
        parts.iter().all(|part| kinds(part) == distortions).then(|| Self {
            queries,
            untouched: mean(&|part| part.untouched),
            rows: distortions.iter().copied().zip((0..).map(row)).collect(),
            failures: parts.iter().map(|part| part.failures).sum(),
        })
    }

    /// The mean over the distortions at each strength.
    pub fn by_strength(&self) -> [f64; 5] {
        let sum = |at: usize| self.rows.iter().map(|row| row.1[at]).sum::<f64>();
        std::array::from_fn(|at| sum(at) / self.rows.len() as f64)
    }

    /// The mean over all distortions and strengths. The untouched queries have no part in it.
    pub fn overall(&self) -> f64 {
        self.by_strength().iter().sum::<f64>() / 5.0
    }
}
