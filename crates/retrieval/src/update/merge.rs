//! Joining indexes that were made with one fitted model.

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
};

use rusqlite::{Params, params, types::Value};

use super::{
    names::unnumbered,
    report::{Progress, Report},
    work_log::WorkLog,
};
use crate::{
    Entry, Error, Index,
    error::At,
    folders::outermost,
    index::{file, model::StoredModel},
};

impl Index {
    /// Adds the shapes of the indexes at `sources`, with their signatures, labels and tags. No
    /// shape file is read.
    ///
    /// Nothing is added unless all indexes that hold a method, this one included, hold the same
    /// fitted model of it. A file that several hold counts once, and keeps the first label that it
    /// is given. Names are those of one update of all the folders. If the process is killed, the
    /// same call carries on.
    pub fn merge(
        &mut self,
        sources: &[impl AsRef<Path>],
        progress: Option<&(dyn Fn(Progress) + Sync)>,
    ) -> Result<Report, Error> {
        let sources: Vec<_> = sources.iter().map(AsRef::as_ref).collect();
        let _lock = WorkLog::lock(self)?;
        self.check_models(&sources)?;
        file::enlarge_page_cache(&self.database).at(&self.path)?;
        self.write_at_length(|index| index.run_merge(&sources, progress.unwrap_or(&|_| {})))
    }

    fn check_models(&self, sources: &[&Path]) -> Result<(), Error> {
        let (mut expected, mut lengths) = (HashMap::new(), HashMap::new());
        let mut check = |Index { database, path, .. }: &Index| {
            for model in StoredModel::newest(database).at(path)? {
                let (identity, method) =
                    (model.identity(database).at(path)?, model.stamp.name.clone());
                let (first, other) =
                    expected.entry(method.clone()).or_insert((identity.clone(), path.clone()));
                if *first != identity {
                    return Err(Error::OtherModel {
                        path: path.clone(),
                        method,
                        other: other.clone(),
                    });
                }
                // Plain vectors all have the same model.
                if model.method(&self.known_methods).is_some_and(|known| known.0.has_one_length())
                    && let Some(signature) = model.nth_signature(database, 0).at(path)?
                {
                    let (length, other) =
                        lengths.entry(method.clone()).or_insert((signature.len(), path.clone()));
                    if *length != signature.len() {
                        let (path, other) = (path.clone(), other.clone());
                        return Err(Error::OtherLength { path, method, other });
                    }
                }
            }
            Ok(())
        };
        check(self)?;
        sources.iter().try_for_each(|source| check(&Index::open(source)?))
    }

    fn run_merge(
        &self,
        sources: &[&Path],
        notify: &(dyn Fn(Progress) + Sync),
    ) -> Result<Report, Error> {
        let (mut held, mut report) = (Held::default(), Report::default());
        self.entries()?.into_iter().for_each(|entry| held.add(entry));
        notify(Progress::Merging(sources.len()));
        for source in sources {
            let source = Index::open(source)?;
            if source.real_path != self.real_path {
                let _snapshot = source.database.unchecked_transaction().at(&source.path)?;
                self.edit(|| {
                    self.take_derived_data(&source)?;
                    self.take_entries(&source, &mut held, &mut report)
                })?;
            }
            notify(Progress::Step);
        }
        drop(held);

        let mut entries = self.entries()?;
        let roots: BTreeSet<_> = entries.iter().map(|entry| entry.root.clone()).collect();
        self.edit(|| {
            for entry in &mut entries {
                if let Some(root) = outermost(&roots, &entry.path).filter(|r| *r != entry.root) {
                    entry.root = root.into();
                    entry.save(&self.database).at(&self.path)?;
                }
            }
            self.settle_names(&mut entries)?;
            if !entries.is_empty() {
                self.drop_unused()?;
            }
            self.pin_imported()
        })?;
        drop(entries);
        self.finish_adding(report, notify)
    }

    /// What is left to do once signatures from elsewhere are in place.
    pub(super) fn finish_adding(
        &self,
        report: Report,
        notify: &(dyn Fn(Progress) + Sync),
    ) -> Result<Report, Error> {
        let Self { database, path, .. } = self;
        let query = "SELECT count(*), count(*) FILTER (WHERE length(path) AND missing) FROM shapes";
        let (shapes, missing): (u32, u32) =
            database.query_row(query, [], |row| row.try_into()).at(path)?;
        let report = Report { shapes: shapes as usize, missing: missing as usize, ..report };
        if shapes == 0 {
            return Ok(report);
        }
        self.edit(|| self.keep_words())?;
        for model in StoredModel::newest(database).at(path)? {
            // An older model keeps answering until the new one knows all its shapes.
            let query = "SELECT NOT EXISTS (SELECT 1 FROM models CROSS JOIN signatures AS old
                WHERE method = ?2 AND id != ?1 AND old.model = id
                AND NOT EXISTS (SELECT 1 FROM signatures WHERE model = ?1 AND hash = old.hash))";
            let values = params![model.id, model.stamp.name];
            if database.query_row(query, values, |row| row.get(0)).at(path)? {
                StoredModel::promote(database, model.id).at(path)?;
            }
        }
        self.update_graphs(notify)?;
        Ok(report)
    }

    fn take_derived_data(&self, source: &Index) -> Result<(), Error> {
        let own = StoredModel::newest(&self.database).at(&self.path)?;
        for model in StoredModel::newest(&source.database).at(&source.path)? {
            let id = match own.iter().find(|own| own.stamp.name == model.stamp.name) {
                Some(own) => own.id,
                None => model.copy(&source.database, &self.database).at(&self.path)?,
            };
            let select = "SELECT ?, hash, signature FROM signatures WHERE model = ? ORDER BY hash";
            self.take_rows(source, select, [id, model.id], "signatures VALUES (?, ?, ?)")?;
        }
        self.take_rows(source, "SELECT hash, copy FROM copies", [], "copies VALUES (?, ?)")?;
        let sizes = "measurements VALUES (?, ?, ?, ?, ?, ?, ?)";
        self.take_rows(source, "SELECT * FROM measurements", [], sizes)?;
        let method = "SELECT key, value FROM settings WHERE key = 'method'";
        self.take_rows(source, method, [], "settings VALUES (?, ?)")?;
        if source.database.table_exists(None, "lineages").at(&source.path)? {
            self.keep_words()?;
            self.take_rows(source, "SELECT * FROM lineages", [], "lineages VALUES (?, ?)")?;
        }
        Ok(())
    }

    /// Inserts what a query of `source` finds, except rows whose key is taken.
    fn take_rows(
        &self,
        source: &Index,
        query: &str,
        values: impl Params,
        target: &str,
    ) -> Result<(), Error> {
        let insert = self.database.prepare_cached(&format!("INSERT OR IGNORE INTO {target}"));
        let (mut insert, mut query) =
            (insert.at(&self.path)?, source.database.prepare_cached(query).at(&source.path)?);
        let columns = query.column_count();
        let read = |row: &rusqlite::Row| (0..columns).map(|column| row.get(column)).collect();
        for row in query.query_map(values, read).at(&source.path)? {
            let row: Vec<Value> = row.at(&source.path)?;
            insert.execute(rusqlite::params_from_iter(row)).at(&self.path)?;
        }
        Ok(())
    }

    fn take_entries(
        &self,
        source: &Index,
        held: &mut Held,
        report: &mut Report,
    ) -> Result<(), Error> {
        let first_order = self.next_label_order()?;
        let mut entries = source.entries()?;
        entries.sort_by_key(|entry| entry.id);
        // No entry of the source is the counterpart of another.
        let mut taken = Vec::new();
        for theirs in entries {
            let their_id = theirs.id;
            let (label, order) = (theirs.label.clone(), theirs.label_order);
            let entry = match held.take_counterpart(&theirs) {
                Some(ours) if ours.hash == theirs.hash && !ours.missing => ours,
                Some(ours) => {
                    report.changed += usize::from(ours.hash != theirs.hash);
                    Entry { id: ours.id, name: ours.name, ..theirs }
                }
                None => {
                    report.added += 1;
                    held.last_id += 1;
                    Entry { id: held.last_id, ..theirs }
                }
            };
            entry.save(&self.database).at(&self.path)?;
            if label.is_some() {
                self.execute(
                    "UPDATE shapes SET label = ?, label_order = ? WHERE id = ? AND label IS NULL",
                    params![label, order.map(|order| first_order + order), entry.id],
                )?;
            }
            let tags = "SELECT ?, tag FROM tags WHERE shape = ?";
            self.take_rows(source, tags, [entry.id, their_id], "tags VALUES (?, ?)")?;
            taken.push(entry);
        }
        taken.into_iter().for_each(|entry| held.add(entry));
        Ok(())
    }
}

/// The entries of the index that is being added to.
#[derive(Default)]
struct Held {
    by_place: HashMap<PathBuf, Vec<Entry>>,
    last_id: i64,
}

impl Held {
    fn place(entry: &Entry) -> PathBuf {
        if entry.is_imported() { unnumbered(&entry.name).into() } else { entry.path.clone() }
    }

    fn add(&mut self, entry: Entry) {
        self.last_id = self.last_id.max(entry.id);
        self.by_place
            .entry(Self::place(&entry))
            .or_insert_with(|| Vec::with_capacity(1))
            .push(entry);
    }

    /// The same file: at that path with those contents, or else known to have lost its old ones.
    /// Two machines may well have different files at one path, and then both are kept.
    fn take_counterpart(&mut self, theirs: &Entry) -> Option<Entry> {
        let there = self.by_place.get_mut(&Self::place(theirs))?;
        let same = (0..there.len()).filter(|&at| there[at].hash == theirs.hash);
        let same = same.min_by_key(|&at| there[at].name != theirs.name);
        let outdated = || there.iter().position(|ours| ours.missing && !theirs.missing);
        same.or_else(outdated).map(|position| there.remove(position))
    }
}
