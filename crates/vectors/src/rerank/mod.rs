//! Re-ranking a query's results by how well the collection links them to it.

mod affinity;
mod spread;

use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;

use self::affinity::Affinities;
use crate::{Error, Neighbour, NeighbourGraph, error::check_count, nearest_of};

/// A distance is divided by (1 + `GAIN` · warmth) ^ `POWER`, which is at most 32.
const GAIN: f64 = 100.0;
const POWER: f64 = 0.75;

/// A way to spread warmth from a query, held at 1, over the graph of its nearest results.
///
/// Each result's distance is then divided by a factor that grows with its warmth. A distance of 0
/// stays 0, so a copy of the query stays first, and a result that no warmth reaches keeps its
/// distance.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reranking {
    /// The steady state when every item also loses a little warmth: the chance that a walk from the
    /// item reaches the query before it is absorbed.
    ///
    /// After Wu, Li, So, Wright and Chang, "Learning with Partially Absorbing Random Walks", 2012.
    #[default]
    Diffusion,
    /// A fixed number of rounds in which every item takes the mean warmth of its neighbours.
    ///
    /// Bai, Yang, Latecki, Liu and Tu, "Learning Context-Sensitive Shape Similarity by Graph
    /// Transduction", 2010.
    Transduction,
}

impl Reranking {
    /// How many neighbours of each item are used.
    pub const NEIGHBOURS: usize = 24;

    /// This re-ranking with a choice of reach.
    pub fn within(self, reach: Reach) -> Reranker {
        Reranker { how: self, reach }
    }
}

/// How far from the query its relatives are sought.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Reach {
    /// Among 256 results. An item's scale is its mean distance to 8 neighbours.
    #[default]
    Near,
    /// Among 1,024 results, with scales from 16 neighbours and weights that fall off later. It suits
    /// classes that fall into tight groups far apart, as silhouettes from different sides do.
    Wide,
}

impl Reach {
    /// How many results are re-ranked, which bounds the cost whatever the collection's size.
    pub const fn shortlist(self) -> usize {
        match self {
            Self::Near => 256,
            Self::Wide => 1024,
        }
    }

    fn scale_neighbours(self) -> usize {
        match self {
            Self::Near => 8,
            Self::Wide => 16,
        }
    }

    /// The width of an edge's Gaussian, in scales.
    fn width(self) -> f32 {
        match self {
            Self::Near => 0.5,
            Self::Wide => 0.6,
        }
    }
}

/// A [`Reranking`] with its [`Reach`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Reranker {
    how: Reranking,
    reach: Reach,
}

impl Reranker {
    /// Sorts `results`, which are distinct items, and re-ranks the first [`Reach::shortlist`].
    ///
    /// `itself` is the query's own item, if it has one; an item at distance 0 is taken for it
    /// otherwise. `neighbours` gives an item's list in a [`NeighbourGraph`].
    pub fn apply<List: AsRef<[Neighbour]>>(
        self,
        results: &mut [Neighbour],
        itself: Option<u32>,
        neighbours: impl Fn(u32) -> List,
    ) -> Result<(), Error> {
        check_distances(results.iter().copied())?;
        results.sort_unstable();
        let copy = results.first().filter(|first| first.distance == 0.0).map(|first| first.index);
        let itself = itself.or(copy);
        let length = results.len().min(self.reach.shortlist());
        let shortlist = &mut results[..length];
        let takes_part = |item: &Neighbour| Some(item.index) != itself && item.distance.is_finite();
        let members: Vec<_> = shortlist.iter().copied().filter(takes_part).collect();
        let affinities = Affinities::new(&members, itself, self.reach, neighbours);
        let warmth = match self.how {
            Reranking::Diffusion => spread::diffuse(&affinities),
            Reranking::Transduction => spread::transduce(&affinities),
        };
        for (item, warmth) in shortlist.iter_mut().filter(|item| takes_part(item)).zip(warmth) {
            item.distance /= (1.0 + GAIN * warmth.clamp(0.0, 1.0)).powf(POWER) as f32;
        }
        shortlist.sort_unstable();
        Ok(())
    }

    /// Like [`Self::apply`], on the distances from a query to every item in turn.
    pub fn apply_to_row<List: AsRef<[Neighbour]>>(
        self,
        row: &mut [f32],
        itself: Option<u32>,
        neighbours: impl Fn(u32) -> List,
    ) -> Result<(), Error> {
        check_distances((0..).zip(&*row).map(|(index, &distance)| Neighbour { index, distance }))?;
        let mut shortlist = nearest_of(row.iter().copied(), self.reach.shortlist());
        self.apply(&mut shortlist, itself, neighbours)?;
        shortlist.iter().for_each(|item| row[item.index as usize] = item.distance);
        Ok(())
    }

    /// Re-ranks each row of a square matrix of distances, which need not be symmetric. Nor is the
    /// result.
    pub fn apply_to_matrix(self, distances: ArrayView2<f32>) -> Result<Array2<f32>, Error> {
        let items = distances.nrows();
        check_count("columns", items, distances.ncols())?;
        let row = |item: usize| distances.index_axis(Axis(0), item).to_vec();
        let lists = (0..items).into_par_iter().map(|i| neighbours_in_row(&row(i), i as u32));
        let lists = lists.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>, _>>()?;
        let graph = NeighbourGraph::from_lists(items, Reranking::NEIGHBOURS, lists.concat())?;

        let mut entries: Vec<_> = distances.iter().copied().collect();
        let outcomes = entries.par_chunks_mut(items.max(1)).enumerate().map(|(item, row)| {
            self.apply_to_row(row, Some(item as u32), |other| graph.neighbours(other))
        });
        outcomes.collect::<Vec<_>>().into_iter().collect::<Result<(), _>>()?;
        Ok(Array2::from_shape_vec((items, items), entries).expect("the size has not changed"))
    }
}

/// [`Reranker::apply_to_matrix`], with the default reach.
pub fn rerank_matrix(distances: ArrayView2<f32>, how: Reranking) -> Result<Array2<f32>, Error> {
    how.within(Reach::default()).apply_to_matrix(distances)
}

fn neighbours_in_row(row: &[f32], item: u32) -> Result<Vec<Neighbour>, Error> {
    let mut list = nearest_of(row.iter().copied(), Reranking::NEIGHBOURS + 1);
    list.retain(|other| other.index != item);
    list.truncate(Reranking::NEIGHBOURS);
    check_distances(list.iter().copied())?;
    Ok(list)
}

fn check_distances(mut items: impl Iterator<Item = Neighbour>) -> Result<(), Error> {
    match items.find(|item| item.distance < 0.0 || item.distance.is_nan()) {
        Some(item) => Err(Error::NotADistance { item: item.index, value: item.distance }),
        None => Ok(()),
    }
}
