//! Each item's nearest others by the exact distance, in time proportional to the change.

use rayon::prelude::*;
use shapeprint_vectors::{Neighbour, NeighbourGraph, Reranking};

use crate::{Stage, items::Items, patched::Patched, walk::Walk};

/// Items that search at once, among the lists as they were before.
const BATCH: usize = 2048;
/// An item follows the lists of this many of its nearest.
const FOLLOWED: usize = 16;
/// An item is offered to this many of its nearest, for their own lists.
const OFFERS: usize = 96;
const VACANT: Neighbour = Neighbour { index: u32::MAX, distance: f32::INFINITY };

pub(crate) type Lists = Patched<Neighbour>;

/// A list for each item, holding what is left of its `earlier` one.
pub(crate) fn carried_over(
    items: usize,
    earlier: Option<(&NeighbourGraph, &[Option<u32>])>,
) -> Lists {
    let length = Reranking::NEIGHBOURS.min(items.saturating_sub(1));
    let mut all = vec![VACANT; items * length];
    if let Some((graph, sources)) = earlier.filter(|_| length > 0) {
        let mut places = vec![None; graph.len()];
        for (place, source) in (0..).zip(sources) {
            source.inspect(|&source| places[source as usize] = Some(place));
        }
        all.par_chunks_mut(length).zip(sources).for_each(|(list, source)| {
            let old = source.map_or(&[][..], |item| graph.neighbours(item));
            let kept = old.iter().filter_map(|other| {
                Some(Neighbour { index: places[other.index as usize]?, ..*other })
            });
            list.iter_mut().zip(kept).for_each(|(slot, other)| *slot = other);
            list.sort_unstable();
        });
    }
    Patched::new(all.into(), length)
}

pub(crate) fn has_vacancy(list: &[Neighbour]) -> bool {
    list.last() == Some(&VACANT)
}

/// Gives the added items empty lists, and strikes the `gone` ones from all others. Returns the items
/// that then have a vacancy.
pub(crate) fn make_room(lists: &mut Lists, items: Items, first_new: u32, gone: &[u32]) -> Vec<u32> {
    lists.close(items.len() as usize, VACANT);
    let mut due = Vec::new();
    if !gone.is_empty() {
        let mut marks = vec![false; items.len() as usize];
        gone.iter().for_each(|&item| marks[item as usize] = true);
        let is_gone = |other: &Neighbour| marks.get(other.index as usize) == Some(&true);
        lists.original.expect_scan();
        let table = lists.table();
        let is_due = |&item: &u32| table.row(item).iter().any(is_gone) && items.is_present(item);
        due = (0..first_new).into_par_iter().filter(is_due).collect();
        for &item in &due {
            let list = lists.row_mut(item);
            list.iter_mut().filter(|other| is_gone(other)).for_each(|other| *other = VACANT);
            list.sort_unstable();
        }
    }
    due.extend(first_new..items.len());
    due
}

/// Fills the lists of the `due` items. `seed` visits an item's candidates. Returns the items whose
/// lists took a new neighbour, ascending.
///
/// Each first measures its candidates. Once all have lists, it follows those of its nearest. Both
/// times it also offers itself to the items that it met.
pub(crate) fn complete(
    lists: &mut Lists,
    items: Items,
    due: &[u32],
    seed: &(dyn Fn(&mut Walk, u32) + Sync),
    progress: &dyn Fn(Stage),
) -> Vec<u32> {
    let (length, mut has_changed) = (lists.width(), vec![false; items.len() as usize]);
    progress(Stage::Begun(2 * due.len()));
    for follows in [false, true] {
        for batch in due.chunks(BATCH) {
            let table = lists.table();
            let search = |&item: &u32| {
                let (row, known) = (items.row(item), table.row(item));
                let mut walk = Walk::new(items, &row);
                walk.skip(item);
                walk.recall(&known[..known.partition_point(|other| *other != VACANT)]);
                if follows {
                    walk.follow(&table, FOLLOWED);
                } else {
                    seed(&mut walk, item);
                    if walk.len() < length {
                        let any = (item..items.len()).chain(0..item);
                        walk.visit(any.filter(|&other| items.is_present(other)).take(length + 1));
                    }
                }
                walk.finish(OFFERS)
            };
            let found: Vec<_> = batch.par_iter().map(search).collect();
            for (&item, found) in batch.iter().zip(found) {
                let own = found.iter().take(length).map(|&other| (item, other));
                let theirs =
                    found.iter().map(|other| (other.index, Neighbour { index: item, ..*other }));
                for (to, other) in own.chain(theirs) {
                    has_changed[to as usize] |= offer(lists, to, other);
                }
            }
            progress(Stage::Done(batch.len()));
        }
    }
    (0..items.len()).filter(|&item| has_changed[item as usize]).collect()
}

/// Returns whether the item's list took it.
fn offer(lists: &mut Lists, item: u32, other: Neighbour) -> bool {
    let list = lists.table().row(item);
    let is_taken = list.last().is_some_and(|last| other < *last)
        && list.iter().all(|kept| kept.index != other.index);
    if is_taken {
        let list = lists.row_mut(item);
        let place = list.partition_point(|kept| *kept < other);
        list[place..].rotate_right(1);
        list[place] = other;
    }
    is_taken
}
