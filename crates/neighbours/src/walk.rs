//! Exact distances from one query: to its candidates, and on along their lists of neighbours.

use rustc_hash::FxHashSet;
use shapeprint_vectors::Neighbour;

use crate::{array::prefetch_all, items::Items, patched::Table};

/// How many rows ahead of the one being measured are fetched.
const LOOK_AHEAD: usize = 4;

pub(crate) struct Walk<'a> {
    items: Items<'a>,
    query: &'a [f32],
    seen: FxHashSet<u32>,
    measured: Vec<Neighbour>,
}

impl<'a> Walk<'a> {
    pub fn new(items: Items<'a>, query: &'a [f32]) -> Self {
        let seen = FxHashSet::with_capacity_and_hasher(400, Default::default());
        Self { items, query, seen, measured: Vec::with_capacity(400) }
    }

    /// Keeps an item out of the results.
    pub fn skip(&mut self, item: u32) {
        self.seen.insert(item);
    }

    /// Takes up items whose distance is known.
    pub fn recall(&mut self, known: &[Neighbour]) {
        self.measured.extend(known.iter().filter(|other| self.seen.insert(other.index)));
    }

    pub fn len(&self) -> usize {
        self.measured.len()
    }

    /// Measures those of `items` that are new.
    pub fn visit(&mut self, items: impl IntoIterator<Item = u32>) {
        let exists = |item: &u32| *item < self.items.len();
        let new = items.into_iter().filter(exists).filter(|&item| self.seen.insert(item));
        let new: Vec<_> = new.collect();
        let new: Vec<_> = new.into_iter().map(|item| (item, self.items.row(item))).collect();
        new.iter().take(LOOK_AHEAD).for_each(|(_, row)| prefetch_all(row));
        for (place, &(index, ref row)) in new.iter().enumerate() {
            new.get(place + LOOK_AHEAD).inspect(|(_, row)| prefetch_all(row));
            self.measured
                .push(Neighbour { index, distance: self.items.space.distance(self.query, row) });
        }
    }

    /// Visits the neighbours of the `width` nearest items, until all of those have been followed.
    pub fn follow(&mut self, lists: &Table<Neighbour>, width: usize) {
        let mut followed = FxHashSet::default();
        loop {
            let nearest = self.nearest(width).iter().map(|other| other.index);
            let due: Vec<_> = nearest.filter(|&item| followed.insert(item)).collect();
            if due.is_empty() {
                return;
            }
            due.iter().for_each(|&item| prefetch_all(lists.row(item)));
            self.visit(due.into_iter().flat_map(|item| lists.row(item)).map(|other| other.index));
        }
    }

    /// In no order.
    fn nearest(&mut self, count: usize) -> &[Neighbour] {
        if count < self.measured.len() {
            return self.measured.select_nth_unstable(count).0;
        }
        &self.measured
    }

    /// The `count` nearest of the measured items, nearest first.
    pub fn finish(mut self, count: usize) -> Vec<Neighbour> {
        let mut nearest = self.nearest(count).to_vec();
        nearest.sort_unstable();
        nearest
    }
}
