//! Rankings and distances from one method's signatures.

use std::path::PathBuf;

use rayon::prelude::*;
use rusqlite::Connection;
use serde::Serialize;
use shapeprint_mesh::Mesh;

use crate::{Entry, Error, FittedMethod, Index, Stamp, error::At, index::model::StoredModel};

/// The fewest comparisons worth handing to another thread.
const SCAN_CHUNK: usize = 2048;

/// One result of a search.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Hit {
    /// 1 for the closest. Equal distances rank in the index's order.
    pub rank: usize,
    /// The shape's name in the index.
    pub name: String,
    /// Smaller is closer. The scale is the method's own.
    pub distance: f32,
}

/// One method's model and signatures in memory: a snapshot that later updates do not change.
pub struct Searcher {
    pub(crate) index_path: PathBuf,
    stamp: Stamp,
    fitted: FittedMethod,
    entries: Vec<Entry>,
    signatures: Signatures,
}

impl Index {
    /// Loads a method's signatures; by default, those of the method last named in an update.
    ///
    /// [`Error::Stale`] means that they predate the method's present version, and that
    /// [`Index::update`] with no paths will recompute them.
    pub fn searcher(&self, method: Option<&str>) -> Result<Searcher, Error> {
        let path = self.path.clone();
        let _snapshot = self.database.unchecked_transaction().at(&path)?;
        let mut models = StoredModel::all(&self.database).at(&path)?;
        // During a refit, the old model answers until the new one is complete.
        models.sort_by_key(|model| !model.complete);
        let Some(first) = models.first() else { return Err(Error::Empty { path }) };
        let is_held = |name: &String| models.iter().any(|model| model.stamp.name == *name);
        let default = self.setting("method")?.filter(is_held);
        let name = method.map(String::from).or(default).unwrap_or_else(|| first.stamp.name.clone());

        let Some(model) = models.iter().find(|model| model.stamp.name == name) else {
            let held = self.stamps()?.into_iter().map(|stamp| stamp.name).collect();
            return Err(Error::MethodNotIndexed { path, method: name, held });
        };
        let Some(method) = model.method(&self.known_methods) else {
            return Err(Error::UnknownMethod { path, method: name });
        };
        let Some(fitted) = model.load(&self.database, &method).at(&path)? else {
            return Err(Error::Stale { path, method: name });
        };
        let (entries, signatures) = load_signatures(&self.database, model.id).at(&path)?;
        Ok(Searcher { index_path: path, stamp: model.stamp.clone(), fitted, entries, signatures })
    }
}

type Signatures = Vec<Option<Box<[f32]>>>;

fn load_signatures(
    database: &Connection,
    model: i64,
) -> rusqlite::Result<(Vec<Entry>, Signatures)> {
    let mut statement = database.prepare(&format!(
        "SELECT {}, (SELECT signature FROM signatures WHERE model = ? AND hash = shapes.hash)
         FROM shapes ORDER BY name",
        Entry::COLUMNS
    ))?;
    let last = statement.column_count() - 1;
    let rows = statement.query_map([model], |row| {
        let numbers = |bytes: &[u8]| {
            bytes.as_chunks().0.iter().map(|&number| f32::from_le_bytes(number)).collect()
        };
        Ok((Entry::from_row(row)?, row.get_ref(last)?.as_blob_or_null()?.map(numbers)))
    })?;
    rows.collect()
}

impl Searcher {
    /// The method that made the signatures.
    pub fn stamp(&self) -> &Stamp {
        &self.stamp
    }

    /// Every shape, in the index's order.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Where this name is in [`Self::entries`].
    pub fn position(&self, name: &str) -> Option<usize> {
        self.entries.binary_search_by(|entry| entry.name.as_str().cmp(name)).ok()
    }

    /// The signature of entry `position`. It has none if this method could not describe it, or if
    /// the update that would have done so was cut short.
    pub fn signature(&self, position: usize) -> Option<&[f32]> {
        self.signatures.get(position)?.as_deref()
    }

    /// The `top` indexed shapes closest to a shape.
    pub fn search(&self, query: &Mesh, top: usize) -> Result<Vec<Hit>, Error> {
        let method = self.fitted.0.method().name();
        let signature =
            self.fitted.describe(query).map_err(|cause| Error::Method { method, cause })?;
        Ok(self.nearest(&signature, top, None))
    }

    /// The `top` indexed shapes closest to the one of this name, which itself comes first.
    pub fn search_name(&self, name: &str, top: usize) -> Result<Vec<Hit>, Error> {
        let position = self.position(name).ok_or_else(|| Error::UnknownName {
            path: self.index_path.clone(),
            name: name.into(),
        })?;
        let signature = self.signature(position).ok_or_else(|| Error::NoSignature {
            name: name.into(),
            method: self.stamp.name.clone(),
        })?;
        Ok(self.nearest(signature, top, Some(position)))
    }

    /// The distance between two entries: 0 from one to itself, infinite if one has no signature.
    pub fn distance(&self, from: usize, to: usize) -> f32 {
        match (self.signature(from), self.signature(to)) {
            _ if from == to => 0.0,
            (Some(a), Some(b)) => self.fitted.distance(a, b),
            _ => f32::INFINITY,
        }
    }

    fn nearest(&self, query: &[f32], top: usize, itself: Option<usize>) -> Vec<Hit> {
        let signatures = self.signatures.par_iter().with_min_len(SCAN_CHUNK).enumerate();
        let mut found: Vec<(f32, usize)> = signatures
            .filter_map(|(position, signature)| match signature.as_deref()? {
                _ if itself == Some(position) => Some((0.0, position)),
                signature => Some((self.fitted.distance(query, signature), position)),
            })
            .collect();
        let order = |a: &(f32, usize), b: &(f32, usize)| {
            let tie = |position| (itself != Some(position), position);
            a.0.total_cmp(&b.0).then_with(|| tie(a.1).cmp(&tie(b.1)))
        };
        if top < found.len() {
            found.select_nth_unstable_by(top, order);
            found.truncate(top);
        }
        found.sort_unstable_by(order);
        let hit = |((distance, position), rank): ((f32, usize), usize)| {
            let name = self.entries[position].name.clone();
            Hit { rank, name, distance }
        };
        found.into_iter().zip(1..).map(hit).collect()
    }
}
