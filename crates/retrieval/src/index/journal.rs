//! What has changed since a cache was made.
//!
//! Triggers give the signatures and the entries a new random *revision* at every change, and note in
//! the table `journal` the revision that ended and the row that ended it. The journal is only ever
//! emptied as a whole, so if it knows a revision, it knows all that followed.

use rusqlite::{params, types::FromSql};

use crate::{Error, Index, error::At};

/// A table whose changes outdate a cache. Its name is also the setting that holds its revision.
#[derive(Clone, Copy)]
pub(super) struct Watched {
    table: &'static str,
    /// The column that the journal names a row by.
    key: &'static str,
}

pub(super) const SIGNATURES: Watched = Watched { table: "signatures", key: "hash" };
pub(super) const SHAPES: Watched = Watched { table: "shapes", key: "name" };
/// The setting that tells an index from an earlier one at its path, whose cache may be left.
const OWNER: &str = "cache";

/// The state of an index, as far as a cache depends on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Revisions {
    pub signatures: i64,
    pub shapes: i64,
}

impl Index {
    /// Starts to keep revisions, which a small index does without.
    pub(super) fn watch_changes(&self) -> Result<(), Error> {
        if self.has_journal()? {
            return Ok(());
        }
        let mut script = format!(
            "CREATE TABLE journal (source TEXT NOT NULL, revision INTEGER NOT NULL, item NOT NULL);
             REPLACE INTO settings VALUES ('{OWNER}', random());"
        );
        for Watched { table, key } in [SIGNATURES, SHAPES] {
            let setting = format!("key = '{table}'");
            let note = |row: &&str| {
                format!("INSERT INTO journal SELECT *, {row}.{key} FROM settings WHERE {setting};")
            };
            let changes =
                [("insert", &["new"][..]), ("update", &["old", "new"]), ("delete", &["old"])];
            for (change, rows) in changes {
                let notes: String = rows.iter().map(note).collect();
                script += &format!(
                    "DROP TRIGGER IF EXISTS {table}_after_{change};
                     CREATE TRIGGER {table}_after_{change} AFTER {change} ON {table} BEGIN
                     {notes} UPDATE settings SET value = random() WHERE {setting}; END;"
                );
            }
            script += &format!("REPLACE INTO settings VALUES ('{table}', random());");
        }
        self.edit(|| self.database.execute_batch(&script).at(&self.path))
    }

    /// What tells this index from others, and its revisions. None if it has never been large.
    pub(super) fn revisions(&self) -> Result<Option<(i64, Revisions)>, Error> {
        let [owner, signatures, shapes] =
            [OWNER, SIGNATURES.table, SHAPES.table].map(|key| self.setting(key));
        let revisions = signatures?.zip(shapes?);
        Ok(owner?.zip(revisions.map(|(signatures, shapes)| Revisions { signatures, shapes })))
    }

    /// Makes every cache out of date, beyond amending.
    pub(super) fn forget_revisions(&self) -> Result<(), Error> {
        let renew = "UPDATE settings SET value = random() WHERE key IN (?, ?)";
        self.execute(renew, params![SIGNATURES.table, SHAPES.table])?;
        self.empty_journal()
    }

    /// The keys of the rows that have changed since a revision, ascending. None if there are more
    /// than `most`, or if the journal does not go back so far.
    pub(super) fn changed_since<Key: FromSql + Ord>(
        &self,
        Watched { table, .. }: Watched,
        revision: i64,
        most: usize,
    ) -> Result<Option<Vec<Key>>, Error> {
        if self.setting(table)? == Some(revision) {
            return Ok(Some(Vec::new()));
        }
        let query = "SELECT DISTINCT item FROM journal WHERE source = ?1 AND rowid >=
            (SELECT min(rowid) FROM journal WHERE source = ?1 AND revision = ?2) LIMIT ?3";
        let mut statement = self.database.prepare(query).at(&self.path)?;
        let keys = statement.query_map(params![table, revision, most as i64 + 1], |row| row.get(0));
        let mut keys: Vec<Key> = keys.and_then(Iterator::collect).at(&self.path)?;
        keys.sort_unstable();
        Ok((1..=most).contains(&keys.len()).then_some(keys))
    }

    pub(super) fn empty_journal(&self) -> Result<(), Error> {
        // The condition spares an unchanged index a write.
        if self.has_journal()? {
            self.execute("DELETE FROM journal WHERE rowid", &[])
        } else {
            Ok(())
        }
    }

    fn has_journal(&self) -> Result<bool, Error> {
        self.database.table_exists(None, "journal").at(&self.path)
    }
}
