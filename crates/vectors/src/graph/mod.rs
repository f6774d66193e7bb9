mod descent;

use rayon::prelude::*;

use crate::{Error, Neighbour, Scanner, error::check_count, neighbour::Best};

/// Items whose distances to all others are held at once.
const ITEMS_AT_ONCE: usize = 64;

/// The nearest other items of every item, in memory proportional to their number.
///
/// Each list is nearest first, with equal distances in the order of the items. All but those of
/// [`Self::approximate`] are exact.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NeighbourGraph {
    items: usize,
    /// The length of a list when there are enough items.
    count: usize,
    lists: Vec<Neighbour>,
}

impl NeighbourGraph {
    /// The `count` nearest neighbours of each row. Fails only if a borrowed row is out of range.
    pub fn of_rows(rows: &Scanner, count: usize) -> Result<Self, Error> {
        let found = rows.nearest_to_rows(count.saturating_add(1))?;
        let others = |(item, list): (u32, Vec<Neighbour>)| {
            list.into_iter().filter(move |other| other.index != item).take(count)
        };
        Ok(Self { items: rows.len(), count, lists: (0..).zip(found).flat_map(others).collect() })
    }

    /// The `count` nearest neighbours of each of `items` items. `distance(a, b)` is called once
    /// for each pair, with `a < b`, from several threads.
    pub fn of_distances(
        items: u32,
        count: usize,
        distance: impl Fn(u32, u32) -> f32 + Sync,
    ) -> Self {
        Self { items: 0, count, lists: Vec::new() }.updated(&vec![None; items as usize], distance)
    }

    /// Takes the lists of all items, one after another, as [`Self::lists`] gives them.
    pub fn from_lists(items: usize, count: usize, lists: Vec<Neighbour>) -> Result<Self, Error> {
        let graph = Self { items, count, lists };
        check_count("neighbours", items.saturating_mul(graph.length()), graph.lists.len())?;
        for (item, list) in graph.lists.chunks(graph.length().max(1)).enumerate() {
            let is_other = |index: usize| index != item && index < items;
            let fault = if !list.iter().all(|other| is_other(other.index as usize)) {
                "are not all other items"
            } else if !list.iter().all(|other| other.distance >= 0.0) {
                "have a distance that is negative or not a number"
            } else if !list.is_sorted_by(|a, b| a < b) {
                "are out of order"
            } else {
                continue;
            };
            return Err(Error::BadList { item, fault });
        }
        Ok(graph)
    }

    /// The graph of a changed collection, in which item `i` used to be item `sources[i]`, or is
    /// new. Only new items, and those that lost a neighbour, are compared with the rest.
    ///
    /// If this graph is exact and the items that stay keep their order, the result equals
    /// [`Self::of_distances`]. Panics if a source is not an item of this graph.
    pub fn updated(
        &self,
        sources: &[Option<u32>],
        distance: impl Fn(u32, u32) -> f32 + Sync,
    ) -> Self {
        let mut places = vec![None; self.items];
        for (place, source) in (0..).zip(sources) {
            source.inspect(|&source| places[source as usize] = Some(place));
        }
        let carry_over = |source: &Option<u32>| {
            let mut best = Best::new(self.count);
            for &Neighbour { index, distance } in self.neighbours((*source)?) {
                best.offer(Neighbour { index: places[index as usize]?, distance });
            }
            Some(best)
        };
        let carried: Vec<_> = sources.iter().map(carry_over).collect();
        let is_due: Vec<_> = carried.iter().map(Option::is_none).collect();
        let due: Vec<u32> = (0..sources.len() as u32).filter(|&i| is_due[i as usize]).collect();
        let mut lists: Vec<_> =
            carried.into_iter().map(|best| best.unwrap_or(Best::new(self.count))).collect();

        let mut table = vec![[None; ITEMS_AT_ONCE]; if due.is_empty() { 0 } else { sources.len() }];
        for batch in due.chunks(ITEMS_AT_ONCE) {
            (&mut lists, &mut table).into_par_iter().enumerate().for_each(|(to, (list, row))| {
                for (&from, entry) in batch.iter().zip(row) {
                    // A pair of due items is measured in the turn of the first.
                    let is_ours = !is_due[to] || from < to as u32;
                    *entry = is_ours.then(|| distance(from.min(to as u32), from.max(to as u32)));
                    // A list that was carried over has already seen every old item.
                    if let Some(distance) = *entry
                        && (is_due[to] || sources[from as usize].is_none())
                    {
                        list.offer(Neighbour { index: from, distance });
                    }
                }
            });
            for (index, row) in (0..).zip(&table) {
                for (&from, entry) in batch.iter().zip(row) {
                    if let Some(distance) = *entry {
                        lists[from as usize].offer(Neighbour { index, distance });
                    }
                }
            }
        }
        let lists = lists.into_iter().flat_map(Best::into_sorted).collect();
        Self { items: sources.len(), count: self.count, lists }
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.items
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.items == 0
    }

    /// One item's list. Panics if there is no such item.
    pub fn neighbours(&self, item: u32) -> &[Neighbour] {
        &self.lists[item as usize * self.length()..][..self.length()]
    }

    /// Every item's list, one after another.
    pub fn lists(&self) -> &[Neighbour] {
        &self.lists
    }

    fn length(&self) -> usize {
        self.count.min(self.items.saturating_sub(1))
    }
}
