//! When an index counts as large, and keeping its cache in step.

use shapeprint_neighbours::{Atlas, Earlier, Stage};

use super::{
    cache::Cache, model::StoredModel, stored_graph::StoredGraph, stored_survey::StoredSurvey,
};
use crate::{
    Error, FittedMethod, Index, Progress,
    error::At,
    search::{Catalogue, sources},
    update::work_log::WorkLog,
};

const LIMIT_KEY: &str = "exact limit";
/// A survey of more bytes is mapped, since reading it would take as long as a search.
const LARGEST_SURVEY_READ: i64 = 16 << 20;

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
        let Self { database, path, .. } = self;
        self.watch_changes()?;
        let Some(cache) = Cache::of(self, model)? else { return Ok(()) };
        let signatures = cache.update_signatures(self, model)?;
        let last = cache.atlas();
        if !last.as_ref().is_some_and(|(_, is_current)| *is_current) {
            let stored = StoredGraph::load(database, model.id).at(path)?;
            let is_stored =
                stored.as_ref().is_some_and(|stored| stored.hashes == *signatures.hashes);
            let stored =
                stored.map(|stored| (stored.graph, sources(&signatures.hashes, &stored.hashes)));
            let earlier = Earlier {
                atlas: last.as_ref().map(|(atlas, _)| atlas),
                lists: stored.as_ref().map(|(graph, sources)| (graph, &sources[..])),
            };
            let report = |stage| match stage {
                Stage::Begun(steps) => notify(Progress::Linking(&model.stamp.name, steps)),
                Stage::Done(steps) => (0..steps).for_each(|_| notify(Progress::Linked)),
            };
            let atlas = Atlas::new(&signatures.rows, fitted, earlier, &report).at(path)?;
            drop((stored, last));
            if !is_stored {
                StoredGraph::save(database, model.id, &signatures.hashes, atlas.lists())
                    .at(path)?;
            }
            cache.save_atlas(&atlas)?;
        }
        drop(signatures.rows);
        cache.save_catalogue(&Catalogue::new(self.entries()?, &signatures.hashes))
    }
}
