//! Rows of the `graphs` table: each model's neighbour graph, cached for re-ranking.

use rusqlite::{Connection, params};
use shapeprint_vectors::{Neighbour, NeighbourGraph, Reranking};

use super::{entry::ContentHash, model::StoredModel, stored_survey::StoredSurvey};
use crate::{Error, Index, Progress, error::At, search::Signatures};

/// SQLite takes no row above 1 GB, which five million items would fill.
const ITEMS_IN_A_ROW: usize = 2048;

pub(crate) struct StoredGraph {
    /// The content of each item, ascending.
    pub hashes: Vec<ContentHash>,
    pub graph: NeighbourGraph,
}

impl StoredGraph {
    /// None if there is none, or if it is damaged.
    pub fn load(database: &Connection, model: i64) -> rusqlite::Result<Option<Self>> {
        let query = "SELECT hashes, neighbours FROM graphs WHERE model = ? ORDER BY rowid";
        let mut statement = database.prepare(query)?;
        let (mut rows, mut hashes, mut lists) = (statement.query([model])?, Vec::new(), Vec::new());
        while let Some(row) = rows.next()? {
            hashes.extend_from_slice(row.get_ref(0)?.as_blob()?.as_chunks().0);
            let words = row.get_ref(1)?.as_blob()?.as_chunks::<4>().0;
            lists.extend(words.as_chunks().0.iter().map(|&[index, distance]| Neighbour {
                index: u32::from_le_bytes(index),
                distance: f32::from_le_bytes(distance),
            }));
        }
        let is_sound = !hashes.is_empty() && hashes.is_sorted_by(|a, b| a < b);
        let graph = NeighbourGraph::from_lists(hashes.len(), Reranking::NEIGHBOURS, lists);
        Ok(graph.ok().filter(|_| is_sound).map(|graph| Self { hashes, graph }))
    }

    /// All or nothing.
    pub fn save(
        database: &Connection,
        model: i64,
        hashes: &[ContentHash],
        lists: &[Neighbour],
    ) -> rusqlite::Result<()> {
        let begin = || database.unchecked_transaction();
        let transaction = database.is_autocommit().then(begin).transpose()?;
        database.execute("DELETE FROM graphs WHERE model = ?", [model])?;
        let mut insert = database.prepare("INSERT INTO graphs VALUES (?, ?, ?)")?;
        let encode = |other: &Neighbour| [other.index.to_le_bytes(), other.distance.to_le_bytes()];
        let (length, mut lists) = (lists.len() / hashes.len().max(1), lists.iter());
        for part in hashes.chunks(ITEMS_IN_A_ROW) {
            let words: Vec<_> = lists.by_ref().take(part.len() * length).map(encode).collect();
            let words = words.as_flattened().as_flattened();
            insert.execute(params![model, part.as_flattened(), words])?;
        }
        transaction.map_or(Ok(()), |transaction| transaction.commit())
    }
}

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
        Ok(())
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
            let save = || survey.save(database, model.id).at(path);
            if database.is_autocommit() { self.edit(save) } else { save() }?;
        }
        if !method.0.reranks() {
            return Ok(());
        }
        signatures.prepare(|_| None)?;
        notify(Progress::Linking(method.name(), signatures.unlinked()));
        let graph = signatures.build_graph(&|| notify(Progress::Linked))?;
        StoredGraph::save(database, model.id, &hashes, graph.lists()).at(path)
    }
}
