use ndarray::Array2;
use sprs::CsMat;

use crate::{AuctionOptions, Error, error::check_size, linear_assignment, sparse_assignment};

/// Solvers hold about 100 bytes for each candidate.
const MOST_CANDIDATES: usize = 1 << 25;

/// The pairs of a source and a target that may be matched. Scores follow their order.
#[derive(Debug, Clone, PartialEq)]
pub struct Candidates {
    pairs: Vec<[u32; 2]>,
    /// The place in `pairs` for each source (row) and target (column).
    places: CsMat<usize>,
}

impl Candidates {
    /// The given `[source, target]` pairs, in any order. At most 2²⁵.
    pub fn new(sources: usize, targets: usize, pairs: Vec<[u32; 2]>) -> Result<Self, Error> {
        check_size("candidates", pairs.len(), MOST_CANDIDATES)?;
        check_size("nodes", sources.max(targets), MOST_CANDIDATES)?;
        let is_outside = |&&[s, t]: &&[u32; 2]| s as usize >= sources || t as usize >= targets;
        if let Some(&pair) = pairs.iter().find(is_outside) {
            return Err(Error::OutOfRange { pair, sources, targets });
        }
        let mut order: Vec<usize> = (0..pairs.len()).collect();
        order.sort_unstable_by_key(|&place| pairs[place]);
        if let Some(twins) = order.windows(2).find(|twins| pairs[twins[0]] == pairs[twins[1]]) {
            return Err(Error::RepeatedCandidate { pair: pairs[twins[0]] });
        }
        let start = |source| order.partition_point(|&place| (pairs[place][0] as usize) < source);
        let starts = (0..=sources).map(start).collect();
        let columns = order.iter().map(|&place| pairs[place][1] as usize).collect();
        Ok(Self { places: CsMat::new((sources, targets), starts, columns, order), pairs })
    }

    /// Every source with every target: candidate `source * targets + target`.
    pub fn all(sources: usize, targets: usize) -> Result<Self, Error> {
        check_size("candidates", sources.max(1).saturating_mul(targets.max(1)), MOST_CANDIDATES)?;
        let pairs = (0..sources as u32).flat_map(|s| (0..targets as u32).map(move |t| [s, t]));
        Self::new(sources, targets, pairs.collect())
    }

    /// Each candidate's source and target.
    pub fn pairs(&self) -> &[[u32; 2]] {
        &self.pairs
    }

    /// The numbers of sources and of targets.
    pub fn sizes(&self) -> [usize; 2] {
        self.places.shape().into()
    }

    /// The place of a pair in the list.
    pub fn find(&self, [source, target]: [u32; 2]) -> Option<usize> {
        self.places.get(source as usize, target as usize).copied()
    }

    /// The one-to-one subset with the highest sum of `values`, by ascending source.
    pub(crate) fn round(&self, values: &[f64]) -> Result<Vec<usize>, Error> {
        let [sources, targets] = self.sizes();
        let largest = values.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let cost = |&place: &usize| -values[place].max(0.0) / largest;
        let assignment = if sources * targets <= 8 * self.pairs.len() {
            let mut costs = Array2::zeros((sources, targets));
            self.places.iter().for_each(|(place, at)| costs[at] = cost(place));
            linear_assignment(costs.view())?
        } else {
            sparse_assignment(self.places.map(cost).view(), &AuctionOptions::new(0.0))?
        };
        let places = assignment.pairs().filter_map(|pair| self.find(pair));
        Ok(places.filter(|&place| values[place] >= 0.0).collect())
    }
}
