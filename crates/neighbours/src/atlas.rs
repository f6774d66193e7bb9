//! The graphs of a collection, and searching them.

use std::io::{self, Write};

use rayon::prelude::*;
use shapeprint_vectors::{Neighbour, NeighbourGraph};

use crate::{
    Array, Rows, SectionWriter, Sections, Space,
    finder::Finder,
    lists::{self, Lists},
    walk::Walk,
};

/// The fewest codes that a search takes for each candidate vector.
const BREADTH: usize = 24;
/// A search follows the lists of all its results, or of this many items.
const FEWEST_FOLLOWED: usize = 10;

/// What finds the nearest of some [`Rows`]: for each aspect a graph of short codes, and for each
/// item its 24 nearest others. It takes 192 bytes for each item, and 268 for each candidate vector.
pub struct Atlas {
    finders: Vec<Finder>,
    lists: Array<Neighbour>,
    list_length: usize,
}

/// What a new [`Atlas`] can reuse, so that its cost follows the change in the collection.
#[derive(Clone, Copy, Default)]
pub struct Earlier<'a> {
    /// An atlas of any rows of the same [`Space`].
    pub atlas: Option<&'a Atlas>,
    /// Lists of neighbours, and the number that each present item has in them unless it is new.
    pub lists: Option<(&'a NeighbourGraph, &'a [Option<u32>])>,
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
        let (items, vectors_of) =
            (rows.len() as u32, |item| space.candidate_vectors(rows.row(item)));
        let last_aspect =
            (0..items).into_par_iter().flat_map_iter(vectors_of).map(|v| v.aspect).max();
        let finder = |aspect: usize| {
            let of_aspect = |item| {
                let vectors = vectors_of(item).into_iter().filter(|vector| vector.aspect == aspect);
                vectors.map(|vector| vector.numbers).collect()
            };
            let earlier = earlier.atlas.and_then(|atlas| atlas.finders.get(aspect));
            Finder::new(items, &of_aspect, earlier, progress)
        };
        let finders = (0..last_aspect.map_or(0, |last| last + 1)).map(finder);
        let finders = finders.collect::<io::Result<Vec<_>>>()?;
        let seed = |walk: &mut Walk, item| {
            walk.visit(candidates(&finders, space, rows.row(item), BREADTH, 2 * BREADTH));
        };
        let lists = lists::complete(rows, space, earlier.lists, &seed, progress).into();
        Ok(Self { finders, lists, list_length: Lists::length_among(rows.len()) })
    }

    /// About the `count` rows nearest to `query`, nearest first, with their exact distances. There
    /// may be fewer. `rows` and `space` are those of [`Self::new`], and `itself` is the query's
    /// row, if it has one.
    pub fn nearest(
        &self,
        rows: &Rows<f32>,
        space: &dyn Space,
        query: &[f32],
        itself: Option<u32>,
        count: usize,
    ) -> Vec<Neighbour> {
        let count = count.min(rows.len());
        let (mut walk, breadth) = (Walk::new(rows, space, query), count.max(BREADTH));
        // Items that share a code may be many, and only their distances tell them apart.
        walk.visit(candidates(&self.finders, space, query, breadth, usize::MAX).chain(itself));
        walk.follow(self.all_lists(), count.max(FEWEST_FOLLOWED));
        walk.finish(count)
    }

    /// An item's nearest others, nearest first; none if there is no such item.
    pub fn neighbours(&self, item: u32) -> &[Neighbour] {
        self.all_lists().of(item)
    }

    /// Every item's list, as [`NeighbourGraph::from_lists`] takes them.
    pub fn lists(&self) -> &[Neighbour] {
        &self.lists
    }

    /// Adds the atlas to a file.
    pub fn save(&self, out: &mut SectionWriter<impl Write>) -> io::Result<()> {
        out.array(&[[self.finders.len() as u64, self.list_length as u64]])?;
        out.array(&self.lists)?;
        self.finders.iter().try_for_each(|finder| finder.save(out))
    }

    /// Takes what [`Self::save`] added.
    pub fn load(file: &mut Sections) -> Option<Self> {
        let ([aspects, list_length], lists) = (*file.array::<[u64; 2]>()?.first()?, file.array()?);
        let finders = (0..aspects).map(|_| Finder::load(file)).collect::<Option<_>>()?;
        Some(Self { finders, lists, list_length: usize::from(u8::try_from(list_length).ok()?) })
    }

    fn all_lists(&self) -> Lists<'_> {
        Lists { all: &self.lists, length: self.list_length }
    }
}

/// For each of the row's vectors, at `most` this many owners of the `breadth` nearest codes.
fn candidates(
    finders: &[Finder],
    space: &dyn Space,
    row: &[f32],
    breadth: usize,
    most: usize,
) -> impl Iterator<Item = u32> {
    let vectors = space.candidate_vectors(row).into_iter();
    let found = vectors.filter_map(move |vector| {
        Some(finders.get(vector.aspect)?.candidates(&vector.numbers, breadth).take(most))
    });
    found.flatten()
}
