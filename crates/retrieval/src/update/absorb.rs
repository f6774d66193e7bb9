//! Letting a file take the place of the signature that was imported for it.

use std::collections::HashMap;

use rusqlite::params;

use crate::{Entry, Error, Index, error::At};

impl Index {
    /// Drops each imported entry, from the index and from `entries`, whose name and signatures are
    /// those of a file. The file gets its tags, and its label if it has none.
    pub(super) fn absorb_imported(&self, entries: &mut Vec<Entry>) -> Result<(), Error> {
        let imported = entries.iter().filter(|entry| entry.is_imported());
        let mut imported: HashMap<_, _> = imported.map(|entry| (&*entry.name, entry)).collect();
        let before = imported.len();
        for file in entries.iter().filter(|entry| !entry.is_imported()) {
            // The very collision may have put more folders before the file's name.
            let starts = file.name.match_indices('/').map(|(slash, _)| slash + 1);
            for name in [0].into_iter().chain(starts).map(|start| &file.name[start..]) {
                if let Some(&twin) = imported.get(name)
                    && self.has_signatures_of(file, twin)?
                {
                    self.hand_over(twin, file)?;
                    imported.remove(name);
                }
            }
        }
        if imported.len() < before {
            *entries = self.entries()?;
        }
        Ok(())
    }

    fn has_signatures_of(&self, file: &Entry, twin: &Entry) -> Result<bool, Error> {
        let query = "SELECT NOT EXISTS (SELECT 1 FROM models CROSS JOIN signatures AS theirs
            WHERE theirs.model = id AND theirs.hash = ?2 AND theirs.signature IS NOT
            (SELECT signature FROM signatures WHERE model = theirs.model AND hash = ?1))";
        let mut query = self.database.prepare_cached(query).at(&self.path)?;
        query.query_row(params![file.hash, twin.hash], |row| row.get(0)).at(&self.path)
    }

    fn hand_over(&self, twin: &Entry, file: &Entry) -> Result<(), Error> {
        let label = "UPDATE shapes SET label = ?, label_order = ? WHERE id = ? AND label IS NULL";
        self.execute(label, params![twin.label, twin.label_order, file.id])?;
        let tags = "INSERT OR IGNORE INTO tags SELECT ?, tag FROM tags WHERE shape = ?";
        self.execute(tags, params![file.id, twin.id])?;
        self.execute("DELETE FROM shapes WHERE id = ?", params![twin.id])
    }
}
