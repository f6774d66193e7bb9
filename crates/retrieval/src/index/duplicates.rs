use crate::{DuplicateOptions, Duplicates, Error, Index, Kind, Skipped, find_duplicates};

impl Index {
    /// Runs [`find_duplicates`] on the indexed surfaces. It uses no signature, so any method will do.
    ///
    /// An entry that is marked missing is skipped: its path may hold another entry's file.
    pub fn duplicates(&self, options: &DuplicateOptions) -> Result<Duplicates, Error> {
        let surfaces = self.entries()?.into_iter().filter(|entry| entry.kind == Kind::Surface);
        let (missing, present): (Vec<_>, Vec<_>) = surfaces.partition(|entry| entry.missing);
        let files: Vec<_> = present.into_iter().map(|entry| (entry.name, entry.path)).collect();
        let mut found = find_duplicates(&files, options);
        found.skipped.extend(missing.into_iter().map(|entry| {
            let message = format!("{}: was missing at the last update", entry.name);
            Skipped { path: entry.path, message }
        }));
        found.skipped.sort();
        Ok(found)
    }
}
