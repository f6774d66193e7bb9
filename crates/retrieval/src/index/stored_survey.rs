//! Rows of the `survey_rows` table, which appears with the first method that needs it.
//!
//! A row for each member lets a large survey be read and written without a second copy in memory.

use rusqlite::{Connection, params};

use super::entry::ContentHash;
use crate::Survey;

/// What [`Method::survey`](crate::Method::survey) returned.
pub(crate) struct StoredSurvey {
    /// The content of each member, ascending.
    pub hashes: Vec<ContentHash>,
    pub rows: Survey,
}

impl StoredSurvey {
    /// [`Self::hashes`], without reading the rest.
    pub fn members(database: &Connection, model: i64) -> rusqlite::Result<Vec<ContentHash>> {
        if !database.table_exists(None, "survey_rows")? {
            return Ok(Vec::new());
        }
        let query = "SELECT hash FROM survey_rows WHERE model = ? ORDER BY member";
        database.prepare(query)?.query_map([model], |row| row.get(0))?.collect()
    }

    /// Taking all rows to be as long as one.
    pub fn bytes(database: &Connection, model: i64) -> rusqlite::Result<i64> {
        if !database.table_exists(None, "survey_rows")? {
            return Ok(0);
        }
        let query = "SELECT count(*) * coalesce((SELECT length(words) FROM survey_rows WHERE model = ?1), 0)
                     FROM survey_rows WHERE model = ?1";
        database.query_row(query, [model], |row| row.get(0))
    }

    pub fn load(database: &Connection, model: i64) -> rusqlite::Result<Option<Self>> {
        let hashes = Self::members(database, model)?;
        if hashes.is_empty() {
            return Ok(None);
        }
        let words = |row: &rusqlite::Row| {
            let words = row.get_ref(0)?.as_blob()?.as_chunks().0;
            Ok(words.iter().map(|&word| u32::from_le_bytes(word)).collect())
        };
        let query = "SELECT words FROM survey_rows WHERE model = ? ORDER BY member";
        let rows = database.prepare(query)?.query_map([model], words)?.collect::<Result<_, _>>()?;
        Ok(Some(Self { hashes, rows }))
    }

    /// The caller holds a transaction, since rows refer to each other by number.
    pub fn save(&self, database: &Connection, model: i64) -> rusqlite::Result<()> {
        database.execute_batch(
            "CREATE TABLE IF NOT EXISTS survey_rows (
                model INTEGER NOT NULL REFERENCES models ON DELETE CASCADE,
                member INTEGER NOT NULL,
                hash BLOB NOT NULL,
                words BLOB NOT NULL,
                PRIMARY KEY (model, member)
            )",
        )?;
        let surplus = "DELETE FROM survey_rows WHERE model = ? AND member >= ?";
        database.execute(surplus, [model, self.rows.len() as i64])?;
        let mut insert = database.prepare("REPLACE INTO survey_rows VALUES (?, ?, ?, ?)")?;
        for ((hash, words), member) in self.hashes.iter().zip(&self.rows).zip(0_i64..) {
            let bytes: Vec<_> = words.iter().map(|word| word.to_le_bytes()).collect();
            insert.execute(params![model, member, hash, bytes.as_flattened()])?;
        }
        Ok(())
    }
}
