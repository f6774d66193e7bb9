//! The end of every update: what is derived from all of a model's signatures together.

use super::{model::StoredModel, stored_graph::StoredGraph, stored_survey::StoredSurvey};
use crate::{Error, Index, Progress, error::At, search::Signatures};

impl Index {
    /// Brings each usable model's survey, graph and cache in step with its signatures. The caller holds
    /// the writer's lock.
    pub(crate) fn update_graphs(&self, notify: &(dyn Fn(Progress) + Sync)) -> Result<(), Error> {
        let models = StoredModel::all(&self.database).at(&self.path)?;
        for model in models.iter().filter(|model| model.complete) {
            if self.has_current_cache(model)? {
                continue;
            }
            if let Some(fitted) = self.fitted_if_large(model)? {
                self.update_cache(model, &fitted, notify)?;
            } else {
                self.drop_cache(&model.stamp.name);
                self.update_in_memory(model, notify)?;
                self.cache_survey(model)?;
            }
        }
        self.empty_journal()
    }

    fn update_in_memory(
        &self,
        model: &StoredModel,
        notify: &(dyn Fn(Progress) + Sync),
    ) -> Result<(), Error> {
        let Self { database, path, .. } = self;
        let hashes = model.described(database).at(path)?;
        let stored = StoredGraph::load(database, model.id).at(path)?;
        if stored.is_some_and(|stored| stored.hashes == hashes) {
            return Ok(());
        }
        let Some(method) = model.method(&self.known_methods) else { return Ok(()) };
        if !method.0.reranks() && StoredSurvey::members(database, model.id).at(path)? == hashes {
            return Ok(());
        }
        let Some(fitted) = model.load(database, &method).at(path)? else { return Ok(()) };
        let mut signatures = Signatures::load(self, model, fitted, &hashes)?;
        if let Some(survey) = signatures.update_survey()? {
            self.edit(|| survey.save(database, model.id).at(path))?;
        }
        if !method.0.reranks() {
            return Ok(());
        }
        signatures.prepare(|_| None)?;
        notify(Progress::Linking(method.name(), signatures.unlinked()));
        let graph = signatures.build_graph(&|| notify(Progress::Linked))?;
        self.edit(|| StoredGraph::save(database, model.id, &hashes, graph.lists()).at(path))
    }
}
