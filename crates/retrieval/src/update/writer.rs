//! Batched commits, made by whichever worker finds that one is due.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard},
    time::Duration,
};

use rusqlite::{Connection, params};

use super::lock;
use crate::{Entry, index::entry::ContentHash};

/// The most finished work that waits for a commit. A commit takes about a hundredth of this.
const BATCH_EFFORT: Duration = Duration::from_millis(25);

/// One shape's results.
pub(super) struct Described {
    pub model: i64,
    pub hash: ContentHash,
    pub signature: Vec<f32>,
    pub copy: Option<Vec<u8>>,
}

#[derive(Default)]
struct Batch {
    shapes: Vec<Described>,
    effort: Duration,
}

pub(super) struct Writer<'a> {
    database: Mutex<&'a mut Connection>,
    /// New and changed entries. Each is saved with its first signature, so a bad file gets none.
    waiting: &'a HashMap<ContentHash, Vec<Entry>>,
    batch: Mutex<Batch>,
}

impl<'a> Writer<'a> {
    pub fn new(
        database: &'a mut Connection,
        waiting: &'a HashMap<ContentHash, Vec<Entry>>,
    ) -> Self {
        Self { database: Mutex::new(database), waiting, batch: Mutex::default() }
    }

    pub fn database(&self) -> MutexGuard<'_, &'a mut Connection> {
        lock(&self.database)
    }

    /// Takes a result that cost `effort`.
    pub fn add(&self, shape: Described, effort: Duration) -> rusqlite::Result<()> {
        let mut batch = lock(&self.batch);
        batch.shapes.push(shape);
        batch.effort += effort;
        if batch.effort < BATCH_EFFORT {
            return Ok(());
        }
        drop(batch);
        self.commit()
    }

    pub fn commit(&self) -> rusqlite::Result<()> {
        let shapes = std::mem::take(&mut *lock(&self.batch)).shapes;
        let mut database = self.database();
        let transaction =
            database.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
        for Described { model, hash, signature, copy } in shapes {
            let bytes: Vec<_> = signature.into_iter().map(f32::to_le_bytes).collect();
            transaction
                .prepare_cached("INSERT OR REPLACE INTO signatures VALUES (?, ?, ?)")?
                .execute(params![model, hash, bytes.as_flattened()])?;
            if let Some(copy) = copy {
                transaction
                    .prepare_cached("INSERT OR IGNORE INTO copies VALUES (?, ?)")?
                    .execute(params![hash, copy])?;
            }
            for entry in self.waiting.get(&hash).into_iter().flatten() {
                entry.save(&transaction)?;
            }
        }
        transaction.commit()
    }
}
