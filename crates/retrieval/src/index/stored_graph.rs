//! Rows of the `graphs` table: each model's neighbour graph, cached for re-ranking.
//!
//! A small update of a large index leaves those rows alone, and puts the lists that it changed in
//! `graph_changes`. That table appears when it is first needed.

use std::collections::BTreeMap;

use rusqlite::{Connection, params};
use shapeprint_vectors::{Neighbour, NeighbourGraph, Reranking};

use super::entry::ContentHash;

/// SQLite takes no row above 1 GB, which five million items would fill.
const ITEMS_IN_A_ROW: usize = 2048;

/// A content and its neighbours, with their distances. One that has left the index has none.
pub(super) type ChangedList = (ContentHash, Vec<(ContentHash, f32)>);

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
        let stored = graph.ok().filter(|_| is_sound).map(|graph| Self { hashes, graph });
        let changes = load_changes(database, model)?;
        Ok(if changes.is_empty() { stored } else { stored.and_then(|it| it.with(&changes)) })
    }

    /// None if a list names a content that is not there.
    fn with(&self, changes: &BTreeMap<ContentHash, Vec<(ContentHash, f32)>>) -> Option<Self> {
        let kept = self.hashes.iter().filter(|&hash| !changes.contains_key(hash));
        let changed = changes.iter().filter(|(_, list)| !list.is_empty()).map(|(hash, _)| hash);
        let mut hashes: Vec<_> = kept.chain(changed).copied().collect();
        hashes.sort();
        let number = |hash: &ContentHash| hashes.binary_search(hash).ok().map(|item| item as u32);
        let numbers: Vec<_> = self.hashes.iter().map(number).collect();
        let mut lists = Vec::with_capacity(hashes.len() * Reranking::NEIGHBOURS);
        for hash in &hashes {
            let start = lists.len();
            if let Some(list) = changes.get(hash) {
                for &(other, distance) in list {
                    lists.push(Neighbour { index: number(&other)?, distance });
                }
            } else {
                for other in self.graph.neighbours(self.hashes.binary_search(hash).ok()? as u32) {
                    lists.push(Neighbour { index: numbers[other.index as usize]?, ..*other });
                }
            }
            lists[start..].sort_unstable();
        }
        let graph = NeighbourGraph::from_lists(hashes.len(), Reranking::NEIGHBOURS, lists).ok()?;
        Some(Self { hashes, graph })
    }

    /// Later `lists` replace earlier ones. The caller holds a transaction.
    pub(super) fn amend(
        database: &Connection,
        model: i64,
        lists: &[ChangedList],
    ) -> rusqlite::Result<()> {
        database.execute_batch(
            "CREATE TABLE IF NOT EXISTS graph_changes (
                model INTEGER NOT NULL REFERENCES models ON DELETE CASCADE,
                hash BLOB NOT NULL,
                neighbours BLOB NOT NULL,
                PRIMARY KEY (model, hash)
            )",
        )?;
        let mut insert = database.prepare("REPLACE INTO graph_changes VALUES (?, ?, ?)")?;
        for (hash, list) in lists {
            let encode = |&(other, distance): &(ContentHash, f32)| {
                other.into_iter().chain(distance.to_le_bytes())
            };
            insert.execute(params![
                model,
                hash,
                list.iter().flat_map(encode).collect::<Vec<_>>()
            ])?;
        }
        Ok(())
    }

    /// The caller holds a transaction.
    pub fn save(
        database: &Connection,
        model: i64,
        hashes: &[ContentHash],
        lists: &[Neighbour],
    ) -> rusqlite::Result<()> {
        if database.table_exists(None, "graph_changes")? {
            database.execute("DELETE FROM graph_changes WHERE model = ?", [model])?;
        }
        database.execute("DELETE FROM graphs WHERE model = ?", [model])?;
        let mut insert = database.prepare("INSERT INTO graphs VALUES (?, ?, ?)")?;
        let encode = |other: &Neighbour| [other.index.to_le_bytes(), other.distance.to_le_bytes()];
        let (length, mut lists) = (lists.len() / hashes.len().max(1), lists.iter());
        for part in hashes.chunks(ITEMS_IN_A_ROW) {
            let words: Vec<_> = lists.by_ref().take(part.len() * length).map(encode).collect();
            let words = words.as_flattened().as_flattened();
            insert.execute(params![model, part.as_flattened(), words])?;
        }
        Ok(())
    }
}

fn load_changes(
    database: &Connection,
    model: i64,
) -> rusqlite::Result<BTreeMap<ContentHash, Vec<(ContentHash, f32)>>> {
    if !database.table_exists(None, "graph_changes")? {
        return Ok(BTreeMap::new());
    }
    let decode = |&[other @ .., a, b, c, d]: &[u8; 20]| (other, f32::from_le_bytes([a, b, c, d]));
    let list = |row: &rusqlite::Row| {
        Ok((row.get(0)?, row.get_ref(1)?.as_blob()?.as_chunks().0.iter().map(decode).collect()))
    };
    let query = "SELECT hash, neighbours FROM graph_changes WHERE model = ?";
    database.prepare(query)?.query_map([model], list)?.collect()
}
