//! The nearest shapes of every region, kept up to date as a collection changes.

use rayon::prelude::*;

use crate::{
    Error, SCALES, Signature,
    basis::{Blocks, Codes},
    cover_tree::CoverTree,
    error::{check_count, check_range, require},
    keys::{Keys, SharedWords},
    peers,
};

/// The most shapes that a collection may have.
pub const MOST_SHAPES: usize = u16::MAX as usize;
/// Regions that share one pass over the collection.
const REGIONS_AT_ONCE: usize = 128;
const GONE: u16 = u16::MAX;

/// A squared distance above a shape's number, so that one comparison orders by both.
pub(crate) type Key = u32;

#[inline(always)]
pub(crate) fn key(square: i32, shape: usize) -> Key {
    (square.min(0xffff) as u32) << 16 | shape as u32
}

#[inline(always)]
pub(crate) fn shape_of(key: Key) -> usize {
    usize::from(key as u16)
}

/// How nearest regions are found. Both ways give the same lists.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum NeighbourSearch {
    /// Every region against every other, in blocks of bytes. It is much the faster.
    #[default]
    Scan,
    /// A [`CoverTree`] for each scale.
    CoverTree,
}

/// For each region of each shape, the other shapes that have the nearest regions of its scale.
///
/// Labels play no part. Each list has one entry to spare, so that any shape can be left out. Equal
/// distances come in the order of the shapes. Each shape also has a list of those that are most like
/// it as a whole.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NeighbourLists {
    neighbours: usize,
    /// For each shape, the lists by scale and site, each of `depth()` keys, and then its peers.
    keys: Vec<Keys>,
}

impl NeighbourLists {
    /// How many neighbours give a distinction as useful as the whole ranking does.
    pub const DEFAULT: usize = 64;

    /// Finds `neighbours` shapes for each region, or all if there are no more. Time is quadratic in
    /// the shapes, and memory is 4 bytes for each neighbour of each region.
    pub fn new(
        shapes: &[Signature],
        neighbours: usize,
        search: NeighbourSearch,
    ) -> Result<Self, Error> {
        let mut lists = Self::empty(neighbours)?;
        if search == NeighbourSearch::Scan {
            lists.update(shapes, &vec![None; shapes.len()])?;
            return Ok(lists);
        }
        check_shapes(shapes)?;
        lists.keys = vec![Keys::default(); shapes.len()];
        let depth = lists.depth();
        for scale in 0..SCALES {
            let mut tree = CoverTree::new(scale)?;
            shapes.iter().try_for_each(|shape| tree.insert(shape))?;
            lists.keys.par_iter_mut().zip(shapes).enumerate().for_each(|(own, (keys, shape))| {
                let sites = 0..shape.sites.len();
                keys.to_mut()
                    .extend(sites.flat_map(|site| tree.keys(shape, site, depth, Some(own))));
            });
        }
        lists.append_peers(shapes, &vec![None; shapes.len()], &[]);
        Ok(lists)
    }

    /// The lists of a collection without shapes.
    pub fn empty(neighbours: usize) -> Result<Self, Error> {
        check_range("neighbours", neighbours, 1..=usize::MAX)?;
        Ok(Self { neighbours: neighbours.min(MOST_SHAPES), keys: Vec::new() })
    }

    /// How many neighbours of a region count.
    pub fn neighbours(&self) -> usize {
        self.neighbours
    }

    /// Follows a change of the collection to `shapes`. `sources` has the former number of each, or
    /// `None` for a new one; shapes that stay must keep their order.
    ///
    /// A region is searched afresh only if it is new or lost a neighbour, and the number of those is
    /// returned. The others are measured against the new shapes alone. The result equals a rebuild.
    pub fn update(
        &mut self,
        shapes: &[Signature],
        sources: &[Option<u32>],
    ) -> Result<usize, Error> {
        let sites = check_shapes(shapes)?;
        let renumbered = self.renumbering(sources, shapes.len(), sites)?;
        let (old_depth, mut old) = (self.depth(), std::mem::take(&mut self.keys));
        let (held_all, old_peers) = (old_depth + 1 == old.len(), peers::kept(old.len()));
        let take = |source: &Option<u32>| source.map(|s| std::mem::take(&mut old[s as usize]));
        self.keys = sources.iter().map(take).map(Option::unwrap_or_default).collect();
        let take_peers = |(keys, source): (&mut Keys, &Option<u32>)| {
            let first = source.map(|_| keys.len() - old_peers)?;
            let peers = keys.to_mut().split_off(first).into_iter();
            let number = |peer: u32| renumbered.get(peer as usize).filter(|&&new| new != GONE);
            peers.map(|peer| number(peer).map(|&new| usize::from(new))).collect()
        };
        let former_peers: Vec<_> = self.keys.iter_mut().zip(sources).map(take_peers).collect();
        let depth = self.depth();
        let added: Vec<usize> = (0..shapes.len()).filter(|&s| sources[s].is_none()).collect();
        let change = Change { shapes, added: &added, renumbered, old_depth, depth, held_all };

        let stale = self.keys.par_iter_mut().enumerate().flat_map_iter(|(shape, keys)| {
            let keys = keys.to_mut();
            let regions = match sources[shape] {
                Some(_) => change.apply(shape, keys),
                None => (0..SCALES * sites).collect(),
            };
            keys.resize(SCALES * sites * depth, 0);
            regions.into_iter().map(move |region| (shape, region))
        });
        let stale: Vec<(usize, usize)> = stale.collect();
        if depth > 0 {
            self.search_afresh(shapes, &stale);
        }
        self.append_peers(shapes, &former_peers, &added);
        Ok(stale.len())
    }

    /// A shape that still has all its `former` peers is measured against those and the `added` alone.
    fn append_peers(
        &mut self,
        shapes: &[Signature],
        former: &[Option<Vec<usize>>],
        added: &[usize],
    ) {
        self.keys.par_iter_mut().zip(former).enumerate().for_each(|(shape, (keys, former))| {
            let keys = keys.to_mut();
            keys.reserve_exact(peers::kept(shapes.len()));
            match former {
                Some(former) => {
                    keys.extend(peers::nearest(shapes, shape, former.iter().chain(added).copied()));
                }
                None => keys.extend(peers::nearest(shapes, shape, 0..shapes.len())),
            }
        });
    }

    /// The new number of each former shape.
    fn renumbering(
        &self,
        sources: &[Option<u32>],
        shapes: usize,
        sites: usize,
    ) -> Result<Vec<u16>, Error> {
        check_count("sources", shapes, sources.len())?;
        let (mut renumbered, mut least) = (vec![GONE; self.keys.len()], 0);
        for (shape, source) in sources.iter().enumerate() {
            let Some(source) = source.map(|source| source as usize) else { continue };
            let is_next = (least..self.keys.len()).contains(&source);
            require(is_next, "source", source as f64, "a former shape after the source before")?;
            check_count("neighbours", self.words(sites), self.keys[source].len())?;
            (renumbered[source], least) = (shape as u16, source + 1);
        }
        Ok(renumbered)
    }

    /// `stale` holds shapes and their regions, in order.
    fn search_afresh(&mut self, shapes: &[Signature], stale: &[(usize, usize)]) {
        let (depth, sites) = (self.depth(), shapes[0].sites.len());
        let mut by_scale: [Vec<_>; SCALES] = Default::default();
        let mut stale = stale.iter().peekable();
        for (shape, keys) in self.keys.iter_mut().enumerate() {
            for (region, list) in keys.to_mut().chunks_mut(depth).enumerate() {
                if stale.next_if_eq(&&(shape, region)).is_some() {
                    by_scale[region / sites].push((shape, region % sites, list));
                }
            }
        }
        by_scale.par_iter_mut().enumerate().for_each(|(scale, regions)| {
            regions.par_chunks_mut(REGIONS_AT_ONCE).for_each(|regions| {
                let rows = regions.iter().map(|region| shapes[region.0].codes[scale].row(region.1));
                let blocks = Blocks::new(&Codes::new(rows.map(|row| row.iter().copied())));
                let nearest = |other: &Signature| blocks.least_squares(&other.codes[scale]);
                let squares: Vec<_> = shapes.iter().map(nearest).collect();
                let mut keys = Vec::with_capacity(shapes.len());
                for (place, (own, _, list)) in regions.iter_mut().enumerate() {
                    keys.clear();
                    keys.extend(squares.iter().zip(0..).map(|(row, other)| key(row[place], other)));
                    keys.swap_remove(*own);
                    keys.select_nth_unstable(depth - 1);
                    list.copy_from_slice(&keys[..depth]);
                    list.sort_unstable();
                }
            });
        });
    }

    /// The size of the lists of `count` shapes like this one.
    pub fn bytes(shape: &Signature, count: usize, neighbours: usize) -> usize {
        let list = size_of::<Key>() * neighbours.saturating_add(1).min(count);
        count.saturating_mul(SCALES * shape.sites.len()).saturating_mul(list)
    }

    /// The lists of each shape, for storing.
    pub fn into_words(self) -> Vec<Vec<u32>> {
        self.keys.into_iter().map(|mut keys| std::mem::take(keys.to_mut())).collect()
    }

    /// The reverse of [`Self::into_words`]. Lists that do not fit their shapes are refused when used.
    pub fn from_words(neighbours: usize, words: Vec<Vec<u32>>) -> Result<Self, Error> {
        check_range("shapes", words.len(), 0..=MOST_SHAPES)?;
        Ok(Self { keys: words.into_iter().map(Keys::Owned).collect(), ..Self::empty(neighbours)? })
    }

    /// Like [`Self::from_words`], without a copy of them.
    pub fn from_shared(neighbours: usize, words: Vec<SharedWords>) -> Result<Self, Error> {
        check_range("shapes", words.len(), 0..=MOST_SHAPES)?;
        Ok(Self { keys: words.into_iter().map(Keys::Shared).collect(), ..Self::empty(neighbours)? })
    }

    pub(crate) fn check(&self, shapes: &[Signature]) -> Result<(), Error> {
        let length = self.words(check_shapes(shapes)?);
        let fits = |keys: &Keys| keys.len() == length;
        let is_sound = self.keys.len() == shapes.len() && self.keys.iter().all(fits);
        is_sound.then_some(()).ok_or(Error::Damaged("neighbours of the regions"))
    }

    /// The list of each region of a shape; none if it is the only shape.
    #[inline(always)]
    pub(crate) fn of(&self, shape: usize) -> std::slice::Chunks<'_, Key> {
        self.lists_and_peers(shape).0.chunks(self.depth().max(1))
    }

    /// The shapes that are most like one as a whole, with one to spare.
    pub(crate) fn peers(&self, shape: usize) -> impl Iterator<Item = usize> {
        self.lists_and_peers(shape).1.iter().map(|&peer| peer as usize)
    }

    #[inline(always)]
    fn lists_and_peers(&self, shape: usize) -> (&[Key], &[u32]) {
        let words = &self.keys[shape];
        words.split_at(words.len().saturating_sub(peers::kept(self.keys.len())))
    }

    /// The squared distance from a region to its neighbour at a place from 0, or else to its last.
    pub(crate) fn square_at(
        &self,
        (shape, region): (usize, usize),
        place: usize,
        without: Option<usize>,
    ) -> Option<f32> {
        let others =
            self.of(shape).nth(region)?.iter().filter(|&&key| Some(shape_of(key)) != without);
        others.take(self.neighbours.min(place + 1)).last().map(|key| (key >> 16) as f32)
    }

    /// How many each shape has.
    fn words(&self, sites: usize) -> usize {
        SCALES * sites * self.depth() + peers::kept(self.keys.len())
    }

    fn depth(&self) -> usize {
        (self.neighbours + 1).min(self.keys.len().saturating_sub(1))
    }
}

/// The number of sites that all shapes have.
fn check_shapes(shapes: &[Signature]) -> Result<usize, Error> {
    check_range("shapes", shapes.len(), 0..=MOST_SHAPES)?;
    let sites = shapes.first().map_or(0, |shape| shape.sites.len());
    shapes.iter().try_for_each(|shape| check_count("sites", sites, shape.sites.len()))?;
    Ok(sites)
}

/// What an update does to the lists of the shapes that stay.
struct Change<'a> {
    shapes: &'a [Signature],
    added: &'a [usize],
    renumbered: Vec<u16>,
    old_depth: usize,
    depth: usize,
    /// Whether each list held all other shapes, so that none is missed when one goes.
    held_all: bool,
}

impl Change<'_> {
    /// Returns the regions whose lists could not be completed.
    fn apply(&self, shape: usize, keys: &mut Vec<Key>) -> Vec<usize> {
        let (own, mut stale) = (&self.shapes[shape], Vec::new());
        let (sites, width) = (own.sites.len(), self.depth.max(self.old_depth));
        for key in keys.iter_mut() {
            let number = self.renumbered.get(shape_of(*key)).copied().unwrap_or(GONE);
            *key = if number == GONE { Key::MAX } else { *key & !0xffff | Key::from(number) };
        }
        if width == 0 {
            return stale;
        }
        resize_lists(keys, SCALES * sites, self.old_depth, width);
        for (region, list) in keys.chunks_mut(width).enumerate() {
            if list.iter().fold(0, |largest, &key| key.max(largest)) == Key::MAX {
                list.sort_unstable();
                stale.extend((!self.held_all).then_some(region));
            }
        }
        for (scale, lists) in keys.chunks_mut(sites * width).enumerate() {
            let blocks = Blocks::new(&own.codes[scale]);
            for &other in self.added {
                let squares = blocks.least_squares(&self.shapes[other].codes[scale]);
                for (list, square) in lists.chunks_mut(width).zip(squares) {
                    insert(list, key(square, other));
                }
            }
        }
        resize_lists(keys, SCALES * sites, width, self.depth);
        stale
    }
}

/// Puts a key in its place in a sorted list, if it is below the last, which is dropped.
#[inline(always)]
pub(crate) fn insert(list: &mut [Key], key: Key) {
    if list.last().is_some_and(|&last| key < last) {
        let place = list.partition_point(|&other| other < key);
        list.copy_within(place..list.len() - 1, place + 1);
        list[place] = key;
    }
}

fn resize_lists(keys: &mut Vec<Key>, lists: usize, from: usize, to: usize) {
    if from != to {
        let (mut resized, kept) = (vec![Key::MAX; lists * to], from.min(to));
        for list in 0..lists {
            resized[list * to..][..kept].copy_from_slice(&keys[list * from..][..kept]);
        }
        *keys = resized;
    }
}
