//! When an index counts as large, and keeping its cache in step.

use shapeprint_neighbours::{Atlas, Earlier, Stage};

use super::{
    cache::{Cache, CachedRows, Snapshot},
    journal,
    mapped::Mapped,
    model::StoredModel,
    stored_graph::StoredGraph,
    stored_survey::StoredSurvey,
};
use crate::{
    Entry, Error, FittedMethod, Index, Progress,
    error::At,
    search::{Catalogue, sources},
    update::work_log::WorkLog,
};

const LIMIT_KEY: &str = "exact limit";
/// A survey of more bytes is mapped, since reading it would take as long as a search.
const LARGEST_SURVEY_READ: i64 = 16 << 20;
/// The journal serves up to one changed row in this many. Beyond that, reading all is as fast.
const CHANGED_SHARE: usize = 16;

impl Index {
    /// The most distinct shapes that are all compared with a query, unless
    /// [another limit](Self::set_exact_limit) is set.
    pub const EXACT_LIMIT: u32 = 20_000;

    /// With more distinct shapes than this, a method that has
    /// [candidate vectors](crate::Method::candidate_vectors) is searched through graphs, in a cache
    /// beside the index. The index keeps the limit.
    pub fn set_exact_limit(&mut self, shapes: u32) -> Result<(), Error> {
        if self.exact_limit()? == shapes {
            return Ok(());
        }
        self.edit(|| self.set_setting(LIMIT_KEY, shapes).and_then(|()| self.forget_revisions()))
    }

    /// Rebuilds the cache of a large index if it is missing or out of date, which
    /// [`Self::searcher`] would otherwise do in silence. Does nothing if the index is read-only or
    /// is being updated.
    pub fn prepare_search(&self, progress: &(dyn Fn(Progress) + Sync)) -> Result<(), Error> {
        self.refresh_caches(progress).map(drop)
    }

    /// Returns whether another process is updating the index, where that matters to a cache.
    pub(crate) fn refresh_caches(&self, notify: &(dyn Fn(Progress) + Sync)) -> Result<bool, Error> {
        for model in StoredModel::all(&self.database).at(&self.path)? {
            if !model.complete || self.has_current_cache(&model)? {
                continue;
            }
            if let Some(fitted) = self.fitted_if_large(&model)? {
                match WorkLog::lock(self)
                    .and_then(|_lock| self.update_cache(&model, &fitted, notify))
                {
                    Err(Error::Busy { .. }) => return Ok(true),
                    // A search can do without a cache that there is no leave or room to write.
                    Err(Error::ReadOnly { .. } | Error::Io { .. } | Error::Write(_)) => break,
                    outcome => outcome?,
                }
            }
        }
        Ok(false)
    }

    fn exact_limit(&self) -> Result<u32, Error> {
        Ok(self.setting(LIMIT_KEY)?.unwrap_or(Self::EXACT_LIMIT))
    }

    pub(super) fn has_current_cache(&self, model: &StoredModel) -> Result<bool, Error> {
        Ok(Cache::of(self, model)?.and_then(|cache| cache.snapshot()).is_some_and(|s| s.is_current))
    }

    /// The model, if it is usable and is to have a cache.
    pub(super) fn fitted_if_large(
        &self,
        model: &StoredModel,
    ) -> Result<Option<FittedMethod>, Error> {
        let Self { database, path, .. } = self;
        let (Some(method), Some(signature)) = (
            model.method(&self.known_methods),
            model.nth_signature(database, self.exact_limit()?).at(path)?,
        ) else {
            return Ok(None);
        };
        let fitted = model.load(database, &method).at(path)?;
        Ok(fitted.filter(|fitted| !fitted.0.candidate_vectors(&signature).is_empty()))
    }

    /// Copies a large survey into the cache. The caller holds the writer's lock.
    pub(super) fn cache_survey(&self, model: &StoredModel) -> Result<(), Error> {
        let Self { database, path, .. } = self;
        if StoredSurvey::bytes(database, model.id).at(path)? <= LARGEST_SURVEY_READ {
            return Ok(());
        }
        self.watch_changes()?;
        let members = StoredSurvey::members(database, model.id).at(path)?;
        if let Some(cache) =
            Cache::of(self, model)?.filter(|cache| cache.survey(&members).is_none())
            && let Some(survey) = StoredSurvey::load(database, model.id).at(path)?
        {
            cache.save_survey(&survey)?;
        }
        Ok(())
    }

    /// Also stores the neighbour graph. The caller holds the writer's lock.
    pub(super) fn update_cache(
        &self,
        model: &StoredModel,
        fitted: &FittedMethod,
        notify: &(dyn Fn(Progress) + Sync),
    ) -> Result<(), Error> {
        self.watch_changes()?;
        let Some(cache) = Cache::of(self, model)? else { return Ok(()) };
        let report = |stage| match stage {
            Stage::Begun(steps) => notify(Progress::Linking(&model.stamp.name, steps)),
            Stage::Done(steps) => (0..steps).for_each(|_| notify(Progress::Linked)),
        };
        if let Some(last) = cache.snapshot()
            && let Some(signatures) = self.amend_signatures(&last, model, fitted, &report)?
        {
            let catalogue = self.amend_catalogue(&last, &signatures)?;
            return cache.save_entries(&catalogue, &signatures, Some(last.original));
        }
        let signatures = self.renew_signatures(&cache, model, fitted, &report)?;
        let catalogue = Catalogue::read(&self.database, &signatures.hashes).at(&self.path)?;
        cache.save_entries(&catalogue, &signatures, None)
    }

    /// None if too much has changed since the `last` snapshot, or it is not known what.
    fn amend_signatures(
        &self,
        last: &Snapshot,
        model: &StoredModel,
        fitted: &FittedMethod,
        report: &dyn Fn(Stage),
    ) -> Result<Option<Mapped>, Error> {
        let Self { database, path, .. } = self;
        let most = last.signatures.hashes.len() / CHANGED_SHARE;
        let Some(hashes) =
            self.changed_since(journal::SIGNATURES, last.revisions.signatures, most)?
        else {
            return Ok(None);
        };
        let change = |hash| Ok((hash, model.signature(database, hash)?));
        let changes =
            hashes.into_iter().map(change).collect::<rusqlite::Result<Vec<_>>>().at(path)?;
        let Some((signatures, lists)) =
            last.signatures.amended(&changes, fitted, report).at(path)?
        else {
            return Ok(None);
        };
        self.edit(|| StoredGraph::amend(database, model.id, &lists).at(path))?;
        Ok(Some(signatures))
    }

    fn amend_catalogue(&self, last: &Snapshot, signatures: &Mapped) -> Result<Catalogue, Error> {
        let Self { database, path, .. } = self;
        let most = last.catalogue.len() / CHANGED_SHARE;
        let Some(names) = self.changed_since(journal::SHAPES, last.revisions.shapes, most)? else {
            return Catalogue::read(database, &signatures.hashes).at(path);
        };
        let change =
            |name: String| Entry::select(database, "name = ?", [&name]).map(|now| (name, now));
        let changes = names.into_iter().map(change).collect::<Result<Vec<_>, _>>().at(path)?;
        let item_after = |item| signatures.item_after(&last.signatures, item);
        Ok(last.catalogue.amended(&changes, item_after, &signatures.hashes))
    }

    /// Writes the files of signatures and of graphs, unless they are current.
    fn renew_signatures(
        &self,
        cache: &Cache,
        model: &StoredModel,
        fitted: &FittedMethod,
        report: &dyn Fn(Stage),
    ) -> Result<Mapped, Error> {
        let Self { database, path, .. } = self;
        let CachedRows { hashes, rows } = cache.update_signatures(self, model)?;
        let last = match cache.atlas() {
            Some((atlas, true)) => return Ok(Mapped::new(hashes, rows, atlas)),
            last => last.map(|(atlas, _)| atlas),
        };
        let stored = StoredGraph::load(database, model.id).at(path)?;
        let is_stored = stored.as_ref().is_some_and(|stored| stored.hashes == *hashes);
        let stored = stored.map(|stored| (stored.graph, sources(&hashes, &stored.hashes)));
        let lists = stored.as_ref().map(|(graph, sources)| (graph, &sources[..]));
        let earlier = Earlier { atlas: last.as_ref(), lists };
        let atlas = Atlas::new(&rows, fitted, earlier, report).at(path)?;
        drop((stored, last));
        if !is_stored {
            self.edit(|| StoredGraph::save(database, model.id, &hashes, atlas.lists()).at(path))?;
        }
        cache.save_atlas(&atlas)?;
        Ok(Mapped::new(hashes, rows, atlas))
    }
}
