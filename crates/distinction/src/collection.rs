//! Shapes with classes, and the distinction of their regions.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use shapeprint_mesh::with_simd;

use crate::{
    Distinction, Error, NeighbourLists, NeighbourSearch, SCALES, Signature,
    error::{check_count, check_range},
    neighbours::{Key, shape_of},
    peers::PEERS,
};

/// Shapes, their classes where known, and the neighbours of their regions.
///
/// A region's distinction is the discounted cumulative gain of the shapes that it retrieves: Shilane
/// and Funkhouser, *Distinctive Regions of 3D Surfaces* (2007). It is worked out from the region's
/// list when first asked for. Every call can leave one shape out, and then gives exactly what a
/// collection without that shape would.
#[derive(Debug, Clone)]
pub struct Collection {
    shapes: Vec<Signature>,
    classes: Vec<Option<usize>>,
    lists: NeighbourLists,
    class_sizes: FxHashMap<usize, usize>,
    /// The weight of a hit at each place.
    discounts: Vec<f32>,
    known: Vec<Known>,
}

/// What has been worked out about a shape, with none left out.
#[derive(Debug, Clone, Default)]
struct Known {
    class_gains: OnceLock<Vec<f32>>,
    peer_gains: OnceLock<Vec<f32>>,
}

impl Collection {
    /// Finds the default number of neighbours for every region. `classes` has any number for each
    /// shape's class, or `None` if it is not known.
    pub fn new(shapes: Vec<Signature>, classes: Vec<Option<usize>>) -> Result<Self, Error> {
        let lists = NeighbourLists::new(&shapes, NeighbourLists::DEFAULT, NeighbourSearch::Scan)?;
        Self::with_lists(shapes, classes, lists)
    }

    /// Takes lists that were made for these shapes.
    pub fn with_lists(
        shapes: Vec<Signature>,
        classes: Vec<Option<usize>>,
        lists: NeighbourLists,
    ) -> Result<Self, Error> {
        check_count("classes", shapes.len(), classes.len())?;
        lists.check(&shapes)?;
        let discount = |place: usize| 1.0 / (place.max(2) as f32).log2();
        let discounts = (1..=lists.neighbours()).map(discount).collect();
        let (class_sizes, known) = Default::default();
        let mut collection = Self { shapes, classes, lists, class_sizes, discounts, known };
        collection.forget();
        Ok(collection)
    }

    /// The shapes, by number.
    pub fn shapes(&self) -> &[Signature] {
        &self.shapes
    }

    /// The neighbours of their regions.
    pub fn lists(&self) -> &NeighbourLists {
        &self.lists
    }

    /// Adds a shape with the number `place`, and moves up those after it. Returns how many regions
    /// were searched: its own.
    pub fn insert(
        &mut self,
        place: usize,
        shape: Signature,
        class: Option<usize>,
    ) -> Result<usize, Error> {
        check_range("place", place, 0..=self.shapes.len())?;
        let mut sources: Vec<_> = (0..self.shapes.len() as u32).map(Some).collect();
        sources.insert(place, None);
        self.shapes.insert(place, shape);
        let searched = self.lists.update(&self.shapes, &sources);
        let searched = searched.inspect_err(|_| drop(self.shapes.remove(place)))?;
        self.classes.insert(place, class);
        self.forget();
        Ok(searched)
    }

    /// Drops a shape, and moves down those after it. Returns how many regions were searched again:
    /// those that listed it.
    pub fn remove(&mut self, shape: usize) -> Result<usize, Error> {
        self.shape(shape)?;
        let mut sources: Vec<_> = (0..self.shapes.len() as u32).map(Some).collect();
        sources.remove(shape);
        self.shapes.remove(shape);
        self.classes.remove(shape);
        self.forget();
        self.lists.update(&self.shapes, &sources)
    }

    /// Changes a shape's class. No region is searched again.
    pub fn relabel(&mut self, shape: usize, class: Option<usize>) -> Result<(), Error> {
        self.shape(shape)?;
        self.classes[shape] = class;
        self.forget();
        Ok(())
    }

    /// How well each region of a shape retrieves the rest of its class. Neighbours without a class
    /// are passed over. A shape that has no class, or is alone in it, gets
    /// [`Self::label_free_distinction`].
    pub fn distinction(&self, shape: usize, without: Option<usize>) -> Result<Distinction, Error> {
        let classmates = self.classmates(shape, without)?;
        if classmates == 0 {
            return self.label_free_distinction(shape, without);
        }
        let own = self.classes[shape];
        let judge = |other: usize| self.classes.get(other)?.map(|class| Some(class) == own);
        Ok(self.score(shape, &self.known[shape].class_gains, judge, without, classmates))
    }

    /// How well each region of a shape retrieves the eight shapes that are most like it as a whole.
    /// No label is read.
    pub fn label_free_distinction(
        &self,
        shape: usize,
        without: Option<usize>,
    ) -> Result<Distinction, Error> {
        self.shape(shape)?;
        let peers = self.lists.peers(shape).filter(|&other| Some(other) != without).take(PEERS);
        let (peers, afresh): (Vec<_>, _) = (peers.collect(), OnceLock::new());
        let usual = self.lists.peers(shape).take(PEERS).eq(peers.iter().copied());
        let gains = if usual { &self.known[shape].peer_gains } else { &afresh };
        let mut is_peer = vec![false; self.shapes.len()];
        for &peer in &peers {
            *is_peer.get_mut(peer).ok_or(Error::Damaged("peers of a shape"))? = true;
        }
        Ok(self.score(shape, gains, |other| is_peer.get(other).copied(), without, peers.len()))
    }

    /// How many other shapes have this one's class.
    pub fn classmates(&self, shape: usize, without: Option<usize>) -> Result<usize, Error> {
        self.shape(shape)?;
        let Some(class) = self.classes[shape] else { return Ok(0) };
        let is_classmate = |other| other != shape && self.classes.get(other) == Some(&Some(class));
        Ok(self.class_sizes[&class] - 1 - usize::from(without.is_some_and(is_classmate)))
    }

    pub(crate) fn shape(&self, shape: usize) -> Result<&Signature, Error> {
        self.shapes.get(shape).ok_or(Error::NoSuchShape { shape, shapes: self.shapes.len() })
    }

    /// `judge` says whether a neighbour is one of the `relevant`, if that is known.
    fn score(
        &self,
        shape: usize,
        known: &OnceLock<Vec<f32>>,
        judge: impl Fn(usize) -> Option<bool>,
        without: Option<usize>,
        relevant: usize,
    ) -> Distinction {
        let gain = |list: &[Key], without| {
            let others = list.iter().map(|&key| shape_of(key)).filter(|&o| Some(o) != without);
            let hits = others.take(self.discounts.len()).filter_map(&judge).zip(&self.discounts);
            hits.fold(0.0, |gain, (hit, discount)| gain + f32::from(hit) * discount)
        };
        let all = || self.lists.of(shape).map(|list| gain(list, None)).collect();
        let mut gains = known.get_or_init(all).clone();
        if let Some(absent) = without {
            with_simd(
                #[inline(always)]
                || {
                    for (known, list) in gains.iter_mut().zip(self.lists.of(shape)) {
                        if list.iter().fold(false, |any, &key| any | (key as u16 == absent as u16))
                        {
                            *known = gain(list, without);
                        }
                    }
                },
            );
        }
        let best = self.discounts.iter().take(relevant).sum::<f32>().max(1.0);
        gains.iter_mut().for_each(|gain| *gain = (*gain / best).min(1.0));
        gains.resize(SCALES * self.shapes[shape].sites.len(), 0.0);
        Distinction::new(gains)
    }

    fn forget(&mut self) {
        self.known = vec![Known::default(); self.shapes.len()];
        self.class_sizes.clear();
        for &class in self.classes.iter().flatten() {
            *self.class_sizes.entry(class).or_default() += 1;
        }
    }
}
