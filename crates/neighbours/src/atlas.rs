//! The graphs of a collection, and searching them.

use std::{
    io::{self, Write},
    ops::Range,
};

use rayon::prelude::*;
use shapeprint_vectors::{Neighbour, NeighbourGraph};

use crate::{
    Array, Rows, SectionWriter, Sections, Space,
    finder::Finder,
    items::{Items, row_among},
    lists::{self, Lists},
    row_cache::RowCache,
    walk::Walk,
};

/// The fewest codes that a search takes for each candidate vector.
const BREADTH: usize = 24;
/// A search follows the lists of all its results, or of this many items.
const FEWEST_FOLLOWED: usize = 10;
/// An atlas can be amended by one item in this many. Each changes some two dozen lists.
const AMENDED_SHARE: usize = 100;

/// What finds the nearest of some [`Rows`]: for each aspect a graph of short codes, and for each
/// item its 24 nearest others. It takes 192 bytes for each item, and 268 for each candidate vector.
///
/// Each method that takes `rows` and a `space` needs those that [`Self::new`] was given.
pub struct Atlas {
    finders: Vec<Finder>,
    lists: Lists,
    added: Rows<f32>,
    /// Ascending.
    removed: Array<u32>,
}

/// What a new [`Atlas`] can reuse, so that it links only what has changed.
#[derive(Clone, Copy, Default)]
pub struct Earlier<'a> {
    /// An atlas of any rows of the same [`Space`].
    pub atlas: Option<&'a Atlas>,
    /// Lists of neighbours, and the number that each present item has in them unless it is new.
    pub lists: Option<(&'a NeighbourGraph, &'a [Option<u32>])>,
}

/// What [`Atlas::amended`] gives.
pub struct Amended {
    /// It shares all that has not changed with the atlas before it.
    pub atlas: Atlas,
    /// The items whose [neighbours](Atlas::neighbours) have changed, new ones included.
    pub relisted: Vec<u32>,
}

/// How far the making of an [`Atlas`] has come. It is sent on the caller's thread.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// A stage of this many steps begins.
    Begun(usize),
    /// This many more are done.
    Done(usize),
}

impl Atlas {
    /// Takes time in proportion to the rows, for those that are new, and a few microseconds for
    /// each of the others. Fails only if threads cannot start. Panics if `earlier` gives an item a
    /// number that its lists lack.
    pub fn new(
        rows: &Rows<f32>,
        space: &dyn Space,
        earlier: Earlier,
        progress: &dyn Fn(Stage),
    ) -> io::Result<Self> {
        rows.expect_scan();
        let (added, cache) = (Rows::default(), RowCache::for_rows(rows));
        let items =
            Items { original: rows, cache: cache.as_ref(), added: &added, removed: &[], space };
        let finder = |aspect: usize| {
            let earlier = earlier.atlas.and_then(|atlas| atlas.finders.get(aspect));
            Finder::new(items, aspect, earlier, progress)
        };
        let finders = (0..aspects(items, 0..items.len())).map(finder);
        let finders = finders.collect::<io::Result<Vec<_>>>()?;

        let mut lists = lists::carried_over(rows.len(), earlier.lists);
        let table = lists.table();
        let mut waits: Vec<_> =
            (0..items.len()).map(|item| lists::has_vacancy(table.row(item))).collect();
        // Items that come one after another then read much the same rows.
        let mut due = finders.first().map_or(Vec::new(), Finder::tour);
        due.extend(0..items.len());
        due.retain(|&item| std::mem::take(&mut waits[item as usize]));
        complete(&finders, &mut lists, items, &due, progress);
        Ok(Self { finders, lists, added, removed: Array::default() })
    }

    /// The atlas with some rows `added`, and some items `removed`. Every item keeps its number, and
    /// the new ones get the next, from [`Self::next_item`]. The cost follows the change, but for a
    /// fraction of a microsecond for each item.
    ///
    /// None if it is time for a [new](Self::new) atlas: when all amendments together pass a hundredth
    /// of the `rows`, or an aspect is new or has grown fourfold. Panics if there is no such item.
    pub fn amended(
        &self,
        rows: &Rows<f32>,
        space: &dyn Space,
        added: &Rows<f32>,
        removed: &[u32],
        progress: &dyn Fn(Stage),
    ) -> io::Result<Option<Amended>> {
        let changes = self.added.len() + self.removed.len() + added.len() + removed.len();
        if changes * AMENDED_SHARE > rows.len() {
            return Ok(None);
        }
        let mut all_added = self.added.clone();
        (0..added.len() as u32).for_each(|row| all_added.push(added.row(row)));
        let mut all_removed = [&self.removed, removed].concat();
        all_removed.sort_unstable();
        let cache = RowCache::for_rows(rows);
        let items = Items {
            original: rows,
            cache: cache.as_ref(),
            added: &all_added,
            removed: &all_removed,
            space,
        };
        let new = self.next_item(rows)..items.len();
        if aspects(items, new.clone()) > self.finders.len() {
            return Ok(None);
        }
        let finders = self.finders.iter().enumerate().map(|(aspect, finder)| {
            finder.amended(items, aspect, new.clone(), progress).transpose()
        });
        let Some(finders) = finders.collect::<Option<io::Result<Vec<_>>>>().transpose()? else {
            return Ok(None);
        };
        let mut lists = self.lists.clone();
        let due = lists::make_room(&mut lists, items, new.start, removed);
        let relisted = complete(&finders, &mut lists, items, &due, progress);
        let atlas = Self { finders, lists, added: all_added, removed: all_removed.into() };
        Ok(Some(Amended { atlas, relisted }))
    }

    /// The number that the next added row will get.
    pub fn next_item(&self, rows: &Rows<f32>) -> u32 {
        (rows.len() + self.added.len()) as u32
    }

    /// One of the `rows`, or of those that were added; empty if there is no such item.
    #[inline]
    pub fn row<'a>(&'a self, rows: &'a Rows<f32>, item: u32) -> &'a [f32] {
        row_among(rows, &self.added, item)
    }

    /// About the `count` items nearest to `query`, nearest first, with their exact distances. There
    /// may be fewer. `itself` is the query's item, if it has one.
    pub fn nearest(
        &self,
        rows: &Rows<f32>,
        space: &dyn Space,
        query: &[f32],
        itself: Option<u32>,
        count: usize,
    ) -> Vec<Neighbour> {
        let items = Items {
            original: rows,
            cache: None,
            added: &self.added,
            removed: &self.removed,
            space,
        };
        let count = count.min(items.len() as usize);
        let (mut walk, breadth) = (Walk::new(items, query), count.max(BREADTH));
        // Items that share a code may be many, and only their distances tell them apart.
        walk.visit(candidates(&self.finders, items, query, breadth, usize::MAX).chain(itself));
        walk.follow(&self.lists.table(), count.max(FEWEST_FOLLOWED));
        walk.finish(count)
    }

    /// The nearest others of an item that has not been removed, nearest first; none if there is no
    /// such item.
    pub fn neighbours(&self, item: u32) -> &[Neighbour] {
        self.lists.table().row(item)
    }

    /// Every item's list before any amendment, as [`NeighbourGraph::from_lists`] takes them.
    pub fn lists(&self) -> &[Neighbour] {
        &self.lists.original
    }

    /// Adds the atlas to a file, as it was before any amendment.
    pub fn save(&self, out: &mut SectionWriter<impl Write>) -> io::Result<()> {
        out.array(&[[self.finders.len() as u64, self.lists.width() as u64]])?;
        out.array(&self.lists.original)?;
        self.finders.iter().try_for_each(|finder| finder.save(out))
    }

    /// Takes what [`Self::save`] added.
    pub fn load(file: &mut Sections) -> Option<Self> {
        let ([aspects, list_length], lists) = (*file.array::<[u64; 2]>()?.first()?, file.array()?);
        let lists = Lists::new(lists, u8::try_from(list_length).ok()?.into());
        let finders = (0..aspects).map(|_| Finder::load(file)).collect::<Option<_>>()?;
        Some(Self { finders, lists, added: Rows::default(), removed: Array::default() })
    }

    /// Adds all amendments to a file, which may be another than that of [`Self::save`].
    pub fn save_amendments(&self, out: &mut SectionWriter<impl Write>) -> io::Result<()> {
        out.rows(&self.added)?;
        out.array(&self.removed)?;
        self.lists.save_patches(out)?;
        self.finders.iter().try_for_each(|finder| finder.save_amendments(out))
    }

    /// Takes what [`Self::save_amendments`] added for this atlas.
    pub fn load_amendments(mut self, file: &mut Sections) -> Option<Self> {
        (self.added, self.removed) = (file.rows()?, file.array()?);
        self.lists.load_patches(file)?;
        let finders = self.finders.into_iter().map(|finder| finder.load_amendments(file));
        Some(Self { finders: finders.collect::<Option<_>>()?, ..self })
    }
}

/// One more than the last aspect that these items have.
fn aspects(items: Items, numbers: Range<u32>) -> usize {
    let vectors = numbers.into_par_iter().flat_map_iter(|item| items.vectors(item));
    vectors.map(|vector| vector.aspect + 1).max().unwrap_or(0)
}

/// [`lists::complete`], from the candidates of the `finders`.
fn complete(
    finders: &[Finder],
    lists: &mut Lists,
    items: Items,
    due: &[u32],
    progress: &dyn Fn(Stage),
) -> Vec<u32> {
    let seed = |walk: &mut Walk, item| {
        walk.visit(candidates(finders, items, &items.row(item), BREADTH, 2 * BREADTH));
    };
    lists::complete(lists, items, due, &seed, progress)
}

/// For each of the row's vectors, at `most` this many owners of the `breadth` nearest codes.
fn candidates(
    finders: &[Finder],
    items: Items,
    row: &[f32],
    breadth: usize,
    most: usize,
) -> impl Iterator<Item = u32> {
    let vectors = items.space.candidate_vectors(row).into_iter();
    let found = vectors.filter_map(move |vector| {
        let owners = finders.get(vector.aspect)?.candidates(&vector.numbers, breadth);
        Some(owners.filter(move |&item| items.is_present(item)).take(most))
    });
    found.flatten()
}
