//! Nearest-neighbour descent: a neighbour's neighbour is likely to be a neighbour.
//!
//! Dong, Charikar and Li, "Efficient K-Nearest Neighbor Graph Construction for Generic Similarity
//! Measures", 2011. Here each item improves only its own list, from the lists of the round before,
//! so that the threads share nothing.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::NeighbourGraph;
use crate::{Neighbour, neighbour::Best};

/// The first stage follows only this many neighbours, since random lists have little to tell.
const NARROW: usize = 8;
/// A stage ends when a round changes less than one neighbour in this many.
const SETTLED: [usize; 2] = [20, 500];

impl NeighbourGraph {
    /// Like [`Self::of_distances`], but with about a thousand calls for each item however many there
    /// are. A list can miss some true neighbours, the more so the higher the data's own dimension.
    pub fn approximate(
        items: u32,
        count: usize,
        distance: impl Fn(u32, u32) -> f32 + Sync,
    ) -> Self {
        let measure = |from: u32, index: u32| Neighbour {
            index,
            distance: distance(from.min(index), from.max(index)),
        };
        let mut graph = Self { items: items as usize, count, lists: Vec::new() };
        let (length, others) = (graph.length(), u64::from(items.saturating_sub(1)));
        if length == 0 {
            return graph;
        }
        let scattered = |item: u32| {
            let start = u64::from(item).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
            let offset = |place| 1 + (start + place * others / length as u64) % others;
            let other = |place| ((u64::from(item) + offset(place)) % u64::from(items)) as u32;
            let mut list: Vec<_> = (0..length as u64).map(|p| measure(item, other(p))).collect();
            list.sort_unstable();
            list
        };
        graph.lists = (0..items).into_par_iter().flat_map_iter(scattered).collect();
        for (width, settled) in [NARROW, length].into_iter().zip(SETTLED) {
            let mut known = vec![Vec::new(); graph.items];
            loop {
                let links = graph.links(width.min(length));
                let changes = graph.improve(&links, &known, &measure);
                if changes * settled <= graph.lists.len() {
                    break;
                }
                known = links;
            }
        }
        graph
    }

    /// Each item's `width` nearest, and the `width` nearest of those that count it among theirs.
    fn links(&self, width: usize) -> Vec<Vec<u32>> {
        let mut admirers = vec![Best::new(width); self.items];
        for item in 0..self.items as u32 {
            for &Neighbour { index, distance } in &self.neighbours(item)[..width] {
                admirers[index as usize].offer(Neighbour { index: item, distance });
            }
        }
        let both_ways = |(item, admirers): (usize, Best)| {
            let (own, admirers) = (&self.neighbours(item as u32)[..width], admirers.into_sorted());
            let mut links: Vec<_> = own.iter().chain(&admirers).map(|link| link.index).collect();
            links.sort_unstable();
            links.dedup();
            links
        };
        admirers.into_par_iter().enumerate().map(both_ways).collect()
    }

    /// Tries every item that is one or two `links` away, unless it was as near by the `known` links
    /// of the last round. Returns how many neighbours changed.
    fn improve(
        &mut self,
        links: &[Vec<u32>],
        known: &[Vec<u32>],
        measure: &(impl Fn(u32, u32) -> Neighbour + Sync),
    ) -> usize {
        fn around(links: &[Vec<u32>], item: usize) -> impl Iterator<Item = u32> {
            let beyond = links[item].iter().flat_map(|&link| &links[link as usize]);
            links[item].iter().chain(beyond).copied()
        }
        let length = self.length();
        let lists = self.lists.par_chunks_mut(length).enumerate();
        let changes = lists.map_init(FxHashSet::default, |tried, (item, list)| {
            tried.clear();
            tried.extend(list.iter().map(|other| other.index).chain([item as u32]));
            tried.extend(around(known, item));
            let mut changes = 0;
            for other in around(links, item).filter(|&other| tried.insert(other)) {
                let other = measure(item as u32, other);
                if other < list[length - 1] {
                    let place = list.partition_point(|kept| *kept < other);
                    list[place..].rotate_right(1);
                    (list[place], changes) = (other, changes + 1);
                }
            }
            changes
        });
        changes.sum()
    }
}
