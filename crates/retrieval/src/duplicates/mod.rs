//! Files that hold the same shape. `docs/duplicates.md` explains the rules.

mod candidates;
mod chords;
mod colour;
mod comparison;
mod facets;
mod files;
mod gaps;
mod gauges;
mod grouping;
mod invariants;
pub(crate) mod mirror;
mod offsets;
mod simplified;
mod sketch;
mod summary;
mod tolerance;
mod tree;

use std::{
    collections::{HashMap, HashSet},
    path::PathBuf,
};

pub use comparison::Likeness;
use rayon::prelude::*;
use shapeprint_vectors::NeighbourGraph;
pub use tolerance::Tolerance;

use self::{
    candidates::{Candidates, Link},
    files::Files,
    grouping::Findings,
};
use crate::Skipped;

/// How to look for duplicates.
#[derive(Clone, Copy, Default)]
pub struct DuplicateOptions<'a> {
    /// How far two surfaces may be apart. Default: [`Tolerance::AUTOMATIC`].
    pub tolerance: Tolerance,
    /// Called from any thread with the work done so far and the whole work.
    pub progress: Option<&'a (dyn Fn(usize, usize) + Sync)>,
}

/// What [`find_duplicates`] found. Every list is sorted by name.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Duplicates {
    /// Files of one shape, size, handedness and colour.
    pub groups: Vec<Vec<String>>,
    /// The evidence for the groups: each member against the member with the most triangles.
    pub pairs: Vec<Pair>,
    /// Files that are alike, but not in one group. Each stands for its whole group.
    pub related: Vec<Pair>,
    /// Names that lead to one file on disk. Only the first of each list was compared.
    pub links: Vec<Vec<String>>,
    /// Files that could not be compared.
    pub skipped: Vec<Skipped>,
    /// What could not be read from files that were aligned, such as a missing texture.
    pub warnings: Vec<String>,
}

/// Two files, verified by alignment.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Pair {
    /// The second was laid on the first.
    pub names: [String; 2],
    /// What that showed.
    pub likeness: Likeness,
}

/// Compares files, given as name and path, as they are now. Nothing is written.
///
/// Each file is read once for a few invariant moments. Only files whose moments agree are read again
/// and aligned. Look-alikes are tried pair by pair, which
/// [`Index::duplicates`](crate::Index::duplicates) avoids. The result does not depend on the number
/// of threads.
///
/// ```
/// use shapeprint_mesh::primitives::{cube, sphere};
/// use shapeprint_retrieval::find_duplicates;
///
/// let folder = tempfile::tempdir()?;
/// let mut files = Vec::new();
/// for (name, shape) in [("a.stl", cube(1)), ("b.obj", cube(6)), ("c.ply", sphere(2))] {
///     shapeprint_mesh_io::write(folder.path().join(name), &shape)?;
///     files.push((name.to_owned(), folder.path().join(name)));
/// }
/// assert_eq!(find_duplicates(&files, &Default::default()).groups, [["a.stl", "b.obj"]]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn find_duplicates(files: &[(String, PathBuf)], options: &DuplicateOptions) -> Duplicates {
    find_with(files, None, options)
}

/// A graph of shapes that resemble each other, and the item in it of each name.
pub(crate) struct Resemblances<'a> {
    pub graph: NeighbourGraph,
    pub item_of: HashMap<&'a str, u32>,
}

impl Resemblances<'_> {
    /// The first file of an item stands for those with the same contents.
    fn links(self, files: &Files) -> impl Iterator<Item = Link> + use<> {
        let Self { graph, item_of } = self;
        let mut file_of = vec![None; graph.len()];
        for file in (0..files.len()).rev() {
            item_of
                .get(files.name(file))
                .inspect(|&&item| file_of[item as usize] = Some(file as u32));
        }
        let length = graph.lists().len() / graph.len().max(1);
        (0..graph.lists().len()).filter_map(move |at| {
            let other = graph.lists()[at];
            Some((file_of[at / length]?, file_of[other.index as usize]?, other.distance))
        })
    }
}

pub(crate) fn find_with(
    files: &[(String, PathBuf)],
    resemblances: Option<Resemblances>,
    options: &DuplicateOptions,
) -> Duplicates {
    let (files, summaries) = Files::survey(files, options);
    let links = resemblances.map(|known| known.links(&files));
    let candidates = Candidates::new(summaries, links.into_iter().flatten());
    let ungrouped = candidates.pool();
    let settle = |cluster: &Vec<usize>| grouping::settle(cluster, &ungrouped, &candidates, &files);
    let clusters: Vec<_> = candidates.clusters().par_iter().with_max_len(1).map(settle).collect();
    let findings = clusters.into_iter().fold(Findings::default(), Findings::with);
    let rescaled = grouping::other_sizes(&findings, &candidates, &files);
    let Findings { groups, related, leader_of } = findings;

    let name = |shape: usize| files.name(shape).to_owned();
    let pair = |first, &(second, likeness): &(usize, Likeness)| Pair {
        names: [name(first), name(second)],
        likeness,
    };
    let mut found = Duplicates::default();
    for (leader, members) in &groups {
        let names = members.iter().map(|member| member.0).chain([*leader]).map(name);
        found.groups.push(names.collect());
        found.pairs.extend(members.iter().map(|member| pair(*leader, member)));
    }
    let mut listed = HashSet::new();
    let is_new = |(first, second): &&(usize, (usize, _))| {
        let ends = [*first, leader_of[&second.0]];
        listed.insert((ends[0].min(ends[1]), ends[0].max(ends[1])))
    };
    found.related.extend(related.iter().chain(&rescaled).filter(is_new).map(|(a, b)| pair(*a, b)));
    found.groups.iter_mut().for_each(|group| group.sort());
    found.groups.sort();
    for pairs in [&mut found.pairs, &mut found.related] {
        pairs.sort_by(|a, b| a.names.cmp(&b.names));
    }
    files.report(found)
}
