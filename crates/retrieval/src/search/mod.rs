//! Rankings and distances from the signatures of one method, or of several fused.

mod catalogue;
mod costs;
mod feedback;
mod loading;
mod ranker;
pub(crate) mod regions;
mod signatures;

use std::{
    borrow::Cow,
    path::{Path, PathBuf},
};

use serde::Serialize;
use shapeprint_vectors::{Reranking, fuse};

pub(crate) use self::{
    catalogue::{Catalogue, NO_ITEM},
    signatures::{Signatures, sources},
};
pub use self::{
    costs::Costs,
    feedback::{Feedback, Subject},
    ranker::Ranker,
};
use crate::{Entry, Error, Kind, Progress, ShapeRef, Stamp, update::source::Source};

/// One result of a search.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Hit {
    /// 1 for the closest. Equal distances rank in the index's order.
    pub rank: usize,
    /// The shape's name in the index.
    pub name: String,
    /// Smaller is closer. The scale is the method's own, and re-ranking can only lower it.
    pub distance: f32,
}

/// Models and signatures, in memory or mapped: a snapshot that later updates do not change.
pub struct Searcher {
    pub(crate) index_path: PathBuf,
    /// At least one, all with the same items.
    methods: Vec<Signatures>,
    catalogue: Catalogue,
}

impl Searcher {
    /// The method that made the signatures; the first, if several are fused.
    pub fn stamp(&self) -> &Stamp {
        &self.methods[0].stamp
    }

    /// What tells that method's fitted model from any other.
    pub(crate) fn identity(&self) -> &str {
        &self.methods[0].identity
    }

    pub(crate) fn uses(&self, stamp: &Stamp) -> bool {
        self.methods.iter().any(|method| method.stamp == *stamp)
    }

    /// The method's name, or the names of the fused methods joined by `+`.
    pub fn name(&self) -> String {
        self.methods.iter().map(|method| &*method.stamp.name).collect::<Vec<_>>().join("+")
    }

    /// Does now what the first re-ranked search would do after an update that is not yet complete.
    pub fn complete_graphs(&self) -> Result<(), Error> {
        let mut linked = self.methods.iter().filter(|method| method.fitted.0.method().reranks());
        linked.try_for_each(Signatures::complete_graph)
    }

    /// Fetches and reads what the methods need to describe a query, which the first search by a
    /// shape would otherwise do in silence.
    pub fn warm_up(&self, notify: &dyn Fn(Progress)) -> Result<(), Error> {
        self.methods.iter().map(|own| own.fitted.0.method()).try_for_each(|method| {
            let failure = |cause| Error::Unavailable { method: method.name(), cause };
            method.warm_up(notify).map_err(failure)
        })
    }

    /// Whether every method takes this kind.
    pub fn takes(&self, kind: Kind) -> bool {
        self.methods.iter().all(|method| method.fitted.0.method().kinds().contains(&kind))
    }

    /// Whether any method compares colour, and so treats a query without colour differently.
    pub fn uses_colour(&self) -> bool {
        self.methods.iter().any(|method| method.fitted.0.method().uses_colour())
    }

    /// The kind to [read](crate::Shape::read) a query file as. An unknown extension is left to the
    /// reader of surfaces to refuse.
    pub fn query_kind(&self, file: &Path) -> Result<Kind, Error> {
        if Kind::is_other_picture(file) && (self.takes(Kind::Image) || self.takes(Kind::Outline)) {
            return Err(Error::PictureFormat { path: file.into() });
        }
        let kinds = Kind::of_file(file);
        let kind = kinds.last().copied().unwrap_or(Kind::Surface);
        let taken = kinds.iter().chain([&kind]).copied().find(|&kind| self.takes(kind));
        taken.ok_or_else(|| Error::WrongKind { path: file.into(), method: self.name(), kind })
    }

    /// Every shape, in the index's order. For a large index, the first call has to read them all.
    pub fn entries(&self) -> &[Entry] {
        self.catalogue.entries()
    }

    /// One of [`Self::entries`], without reading the others.
    pub fn entry(&self, position: usize) -> Option<Cow<'_, Entry>> {
        (position < self.catalogue.len()).then(|| self.catalogue.entry(position))
    }

    /// Where this name is in [`Self::entries`].
    pub fn position(&self, name: &str) -> Option<usize> {
        self.catalogue.position(name)
    }

    /// How many entries of the kinds that it takes have no [signature](Self::signature).
    pub fn undescribed(&self) -> usize {
        let taken = self.catalogue.counts().filter(|(kind, _)| self.takes(*kind));
        taken.map(|(_, [lacking, _])| lacking as usize).sum()
    }

    /// An entry with a signature and exactly the contents of this file; the file's own, if it has one.
    ///
    /// A search by that name puts it before rescaled or mirrored copies, which are as close.
    pub fn copy_of(&self, file: &Path) -> Option<Cow<'_, Entry>> {
        let hash = Source::read(file).ok()?.hash;
        let item = self.methods[0].hashes.binary_search(&hash).ok()?;
        let copies = self.positions_of(item as u32).map(|position| self.catalogue.entry(position));
        let real = shapeprint_mesh_io::real_path(file).ok()?;
        copies.min_by_key(|entry| (entry.path != real, entry.missing))
    }

    /// The signature of entry `position`, by the method of [`Self::stamp`]. It has none if a method
    /// could not describe it, or if the update that would have done so was cut short.
    pub fn signature(&self, position: usize) -> Option<&[f32]> {
        Some(self.methods[0].of(self.item(position)?))
    }

    /// The `top` indexed shapes closest to a shape, with the default re-ranking.
    pub fn search<'q>(
        &self,
        query: impl Into<ShapeRef<'q>>,
        top: usize,
    ) -> Result<Vec<Hit>, Error> {
        self.ranker(Some(Reranking::default())).search(query, top)
    }

    /// The `top` indexed shapes closest to the one of this name, which itself comes first, with the
    /// default re-ranking.
    pub fn search_name(&self, name: &str, top: usize) -> Result<Vec<Hit>, Error> {
        self.ranker(Some(Reranking::default())).search_name(name, top)
    }

    /// [`Method::distance`](crate::Method::distance) between two entries: 0 from one to itself,
    /// infinite if one has no signature.
    pub fn distance(&self, from: usize, to: usize) -> f32 {
        match (self.item(from), self.item(to)) {
            _ if from == to => 0.0,
            (Some(a), Some(b)) => self.item_distance(a, b),
            _ => f32::INFINITY,
        }
    }

    /// The position and the item of an entry that has to have a signature.
    fn locate(&self, name: &str) -> Result<(usize, u32), Error> {
        let unknown = || Error::UnknownName { path: self.index_path.clone(), name: name.into() };
        let position = self.position(name).ok_or_else(unknown)?;
        let lacking = || Error::NoSignature { name: name.into(), method: self.name() };
        Ok((position, self.item(position).ok_or_else(lacking)?))
    }

    fn item(&self, position: usize) -> Option<u32> {
        self.catalogue.item(position)
    }

    fn item_distance(&self, a: u32, b: u32) -> f32 {
        fuse(self.methods.iter().map(|method| method.distance(a, b)))
    }

    fn positions_of(&self, item: u32) -> impl Iterator<Item = usize> {
        self.catalogue.positions_of(item)
    }

    /// Whether a whole row of distances differs from, or is faster than, its pairs one by one.
    pub(crate) fn prefers_rows(&self) -> bool {
        self.methods.iter().any(|method| method.collection.is_some())
    }
}
