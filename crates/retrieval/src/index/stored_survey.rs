//! Rows of the `surveys` table, which appears with the first method that needs it.

use rusqlite::{Connection, OptionalExtension, params};

use super::entry::ContentHash;

/// What [`Method::survey`](crate::Method::survey) returned.
pub(crate) struct StoredSurvey {
    /// The content of each member, ascending.
    pub hashes: Vec<ContentHash>,
    pub bytes: Vec<u8>,
}

impl StoredSurvey {
    pub fn load(database: &Connection, model: i64) -> rusqlite::Result<Option<Self>> {
        if !database.table_exists(None, "surveys")? {
            return Ok(None);
        }
        let query = "SELECT hashes, survey FROM surveys WHERE model = ?";
        let stored = database.query_row(query, [model], |row| {
            Ok(Self { hashes: row.get_ref(0)?.as_blob()?.as_chunks().0.into(), bytes: row.get(1)? })
        });
        stored.optional()
    }

    pub fn save(&self, database: &Connection, model: i64) -> rusqlite::Result<()> {
        database.execute_batch(
            "CREATE TABLE IF NOT EXISTS surveys (
                model INTEGER PRIMARY KEY REFERENCES models ON DELETE CASCADE,
                hashes BLOB NOT NULL,
                survey BLOB NOT NULL
            )",
        )?;
        let values = params![model, self.hashes.as_flattened(), self.bytes];
        database.execute("INSERT OR REPLACE INTO surveys VALUES (?, ?, ?)", values).map(drop)
    }
}
