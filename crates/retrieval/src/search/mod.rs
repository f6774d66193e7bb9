//! Rankings and distances from the signatures of one method, or of several fused.

mod costs;
mod feedback;
mod ranker;
pub(crate) mod regions;
mod signatures;

use std::path::{Path, PathBuf};

use serde::Serialize;
use shapeprint_vectors::{Reranking, fuse};

pub(crate) use self::signatures::Signatures;
pub use self::{
    costs::Costs,
    feedback::{Feedback, Subject},
    ranker::Ranker,
};
use crate::{
    Entry, Error, FittedMethod, Index, Kind, Progress, ShapeRef, Stamp,
    error::At,
    index::model::StoredModel,
    update::{source::Source, supervision::agreed_class},
};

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

/// Models and signatures in memory: a snapshot that later updates do not change.
pub struct Searcher {
    pub(crate) index_path: PathBuf,
    /// At least one, all with the same items.
    methods: Vec<Signatures>,
    entries: Vec<Entry>,
    /// The item of each entry that every method has described.
    items: Vec<Option<u32>>,
    /// Each item with the position of each entry that holds it, ascending.
    holders: Vec<(u32, usize)>,
}

impl Index {
    /// Loads a method's signatures; by default, those of the method last named in an update.
    ///
    /// [`Error::Stale`] means that they predate the method's present version, and that
    /// [`Index::update`] with no paths will recompute them.
    pub fn searcher(&self, method: Option<&str>) -> Result<Searcher, Error> {
        self.fused_searcher(method.as_slice())
    }

    /// Like [`Self::searcher`], with the geometric mean of several methods' distances. Only shapes
    /// that all of them describe take part.
    pub fn fused_searcher(&self, methods: &[&str]) -> Result<Searcher, Error> {
        let Self { database, path, .. } = self;
        let _snapshot = database.unchecked_transaction().at(path)?;
        let mut models = StoredModel::all(database).at(path)?;
        // During a refit, the old model answers until the new one is complete.
        models.sort_by_key(|model| !model.complete);
        let Some(first) = models.first() else { return Err(Error::Empty { path: path.clone() }) };
        let is_held = |name: &String| models.iter().any(|model| model.stamp.name == *name);
        let default = self.setting("method")?.filter(is_held);
        let default = [default.as_deref().unwrap_or(&first.stamp.name)];
        let names = if methods.is_empty() { &default } else { methods };
        let chosen = names.iter().map(|name| self.usable_model(&models, name));
        let chosen = chosen.collect::<Result<Vec<_>, _>>()?;

        let entries = self.entries()?;
        let mut hashes: Vec<_> = entries.iter().map(|entry| entry.hash).collect();
        hashes.sort_unstable();
        hashes.dedup();
        for (model, _) in &chosen {
            let described = model.described(database).at(path)?;
            hashes.retain(|hash| described.binary_search(hash).is_ok());
        }
        let load = |(model, fitted)| Signatures::load(self, model, fitted, &hashes);
        let mut methods: Vec<_> = chosen.into_iter().map(load).collect::<Result<_, _>>()?;
        let item = |entry: &Entry| hashes.binary_search(&entry.hash).ok().map(|item| item as u32);
        let items: Vec<_> = entries.iter().map(item).collect();
        let holders = items.iter().zip(0..).filter_map(|(&item, at)| Some((item?, at)));
        let mut holders: Vec<_> = holders.collect();
        holders.sort_unstable();
        let class_of = |item| {
            let holders = positions_of(&holders, item).map(|position| &entries[position]);
            agreed_class(holders).map(String::from)
        };
        methods.iter_mut().try_for_each(|method| method.prepare(class_of))?;
        Ok(Searcher { index_path: path.clone(), methods, entries, items, holders })
    }

    pub(crate) fn usable_model<'a>(
        &self,
        models: &'a [StoredModel],
        name: &str,
    ) -> Result<(&'a StoredModel, FittedMethod), Error> {
        let (path, method) = (self.path.clone(), name.to_owned());
        let Some(model) = models.iter().find(|model| model.stamp.name == name) else {
            let held = self.stamps()?.into_iter().map(|stamp| stamp.name).collect();
            return Err(Error::MethodNotIndexed { path, method, held });
        };
        let Some(current) = model.method(&self.known_methods) else {
            return Err(Error::UnknownMethod { path, method });
        };
        let fitted = model.load(&self.database, &current).at(&path)?;
        Ok((model, fitted.ok_or(Error::Stale { path, method })?))
    }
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
        linked.try_for_each(|method| method.graph().map(drop))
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

    /// Every shape, in the index's order.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Where this name is in [`Self::entries`].
    pub fn position(&self, name: &str) -> Option<usize> {
        self.entries.binary_search_by(|entry| entry.name.as_str().cmp(name)).ok()
    }

    /// An entry with a signature and exactly the contents of this file; the file's own, if it has one.
    ///
    /// A search by that name puts it before rescaled or mirrored copies, which are as close.
    pub fn copy_of(&self, file: &Path) -> Option<&Entry> {
        let hash = Source::read(file).ok()?.hash;
        let described = self.entries.iter().zip(&self.items).filter(|(_, item)| item.is_some());
        let copies = described.map(|(entry, _)| entry).filter(|entry| entry.hash == hash);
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
        *self.items.get(position)?
    }

    fn item_distance(&self, a: u32, b: u32) -> f32 {
        fuse(self.methods.iter().map(|method| method.distance(a, b)))
    }

    fn positions_of(&self, item: u32) -> impl Iterator<Item = usize> {
        positions_of(&self.holders, item)
    }

    /// Whether a whole row of distances differs from, or is faster than, its pairs one by one.
    pub(crate) fn prefers_rows(&self) -> bool {
        self.methods.iter().any(|method| method.collection.is_some())
    }
}

fn positions_of(holders: &[(u32, usize)], item: u32) -> impl Iterator<Item = usize> {
    let first = holders.partition_point(|holder| holder.0 < item);
    holders[first..].iter().take_while(move |holder| holder.0 == item).map(|held| held.1)
}
