//! Batched commits, made by whichever worker finds that one is due.

use std::{
    sync::{Mutex, MutexGuard},
    time::Duration,
};

use rusqlite::{Connection, params};

use super::lock;
use crate::{
    Entry,
    index::{entry::ContentHash, record::Record},
};

/// The most finished work that waits for a commit. A commit takes about a hundredth of this.
const BATCH_EFFORT: Duration = Duration::from_millis(25);

/// One shape's results.
pub(super) struct Described {
    pub model: i64,
    pub hash: ContentHash,
    pub signature: Vec<f32>,
    /// For contents that the index has not seen before. Their entries are saved only now, so that
    /// a bad file gets none.
    pub record: Option<Record>,
    pub entries: Vec<Entry>,
}

#[derive(Default)]
struct Batch {
    shapes: Vec<Described>,
    effort: Duration,
}

pub(super) struct Writer<'a> {
    database: Mutex<&'a mut Connection>,
    batch: Mutex<Batch>,
}

impl<'a> Writer<'a> {
    pub fn new(database: &'a mut Connection) -> Self {
        Self { database: Mutex::new(database), batch: Mutex::default() }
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
        for Described { model, hash, signature, record, entries } in shapes {
            let bytes: Vec<_> = signature.into_iter().map(f32::to_le_bytes).collect();
            transaction
                .prepare_cached("INSERT OR REPLACE INTO signatures VALUES (?, ?, ?)")?
                .execute(params![model, hash, bytes.as_flattened()])?;
            record.iter().try_for_each(|record| record.save(&transaction, hash))?;
            entries.iter().try_for_each(|entry| entry.save(&transaction))?;
        }
        transaction.commit()
    }
}
