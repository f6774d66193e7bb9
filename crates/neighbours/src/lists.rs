//! Each item's nearest others by the exact distance, in time proportional to the change.

use rayon::prelude::*;
use shapeprint_vectors::{Neighbour, NeighbourGraph, Reranking};

use crate::{Rows, Space, Stage, walk::Walk};

/// Items that search at once, among the lists as they were before.
const BATCH: usize = 2048;
/// An item follows the lists of this many of its nearest.
const FOLLOWED: usize = 16;
/// An item is offered to this many of its nearest, for their own lists.
const OFFERS: usize = 96;
const VACANT: Neighbour = Neighbour { index: u32::MAX, distance: f32::INFINITY };

/// Lists of one length, one after another.
#[derive(Clone, Copy)]
pub(crate) struct Lists<'a> {
    pub all: &'a [Neighbour],
    pub length: usize,
}

impl<'a> Lists<'a> {
    pub fn length_among(items: usize) -> usize {
        Reranking::NEIGHBOURS.min(items.saturating_sub(1))
    }

    /// Empty if there is no such item.
    pub fn of(self, item: u32) -> &'a [Neighbour] {
        let start = item as usize * self.length;
        self.all.get(start..start + self.length).unwrap_or_default()
    }
}

/// Completes the `earlier` lists. `seed` visits an item's candidates.
///
/// Each item with a vacancy first measures its candidates. Once all have lists, it follows those
/// of its nearest. Both times it also offers itself to the items that it met.
pub(crate) fn complete(
    rows: &Rows<f32>,
    space: &dyn Space,
    earlier: Option<(&NeighbourGraph, &[Option<u32>])>,
    seed: &(dyn Fn(&mut Walk, u32) + Sync),
    progress: &dyn Fn(Stage),
) -> Vec<Neighbour> {
    let (items, length) = (rows.len() as u32, Lists::length_among(rows.len()));
    let mut all = vec![VACANT; rows.len() * length];
    if length == 0 {
        return all;
    }
    earlier.inspect(|(graph, sources)| carry_over(graph, sources, &mut all, length));
    let is_due = |&item: &u32| all[(item as usize + 1) * length - 1] == VACANT;
    let due: Vec<_> = (0..items).filter(is_due).collect();
    progress(Stage::Begun(2 * due.len()));
    for follows in [false, true] {
        for batch in due.chunks(BATCH) {
            let lists = Lists { all: &all, length };
            let search = |&item: &u32| {
                let (mut walk, known) = (Walk::new(rows, space, rows.row(item)), lists.of(item));
                walk.skip(item);
                walk.recall(&known[..known.partition_point(|other| *other != VACANT)]);
                if follows {
                    walk.follow(lists, FOLLOWED);
                } else {
                    seed(&mut walk, item);
                    if walk.len() < length {
                        walk.visit((item..items).chain(0..item).take(length + 1));
                    }
                }
                walk.finish(OFFERS)
            };
            let found: Vec<_> = batch.par_iter().map(search).collect();
            record(batch, &found, &mut all, length);
            progress(Stage::Done(batch.len()));
        }
    }
    all
}

fn carry_over(
    graph: &NeighbourGraph,
    sources: &[Option<u32>],
    all: &mut [Neighbour],
    length: usize,
) {
    let mut places = vec![None; graph.len()];
    for (place, source) in (0..).zip(sources) {
        source.inspect(|&source| places[source as usize] = Some(place));
    }
    all.par_chunks_mut(length).zip(sources).for_each(|(list, source)| {
        for &Neighbour { index, distance } in source.map_or(&[][..], |item| graph.neighbours(item))
        {
            places[index as usize].inspect(|&index| offer(list, Neighbour { index, distance }));
        }
    });
}

/// Enters what each item of a batch has `found`, at both ends.
fn record(batch: &[u32], found: &[Vec<Neighbour>], all: &mut [Neighbour], length: usize) {
    let share = (all.len() / length).div_ceil(rayon::current_num_threads());
    all.par_chunks_mut(share * length).enumerate().for_each(|(part, lists)| {
        let mut offer_to = |item: u32, other| {
            if let Some(place) = (item as usize).checked_sub(part * share).filter(|&p| p < share) {
                offer(&mut lists[place * length..][..length], other);
            }
        };
        for (&item, found) in batch.iter().zip(found) {
            found.iter().take(length).for_each(|&other| offer_to(item, other));
            found
                .iter()
                .for_each(|other| offer_to(other.index, Neighbour { index: item, ..*other }));
        }
    });
}

fn offer(list: &mut [Neighbour], other: Neighbour) {
    if other < list[list.len() - 1] && list.iter().all(|kept| kept.index != other.index) {
        let place = list.partition_point(|kept| *kept < other);
        list[place..].rotate_right(1);
        list[place] = other;
    }
}
