//! The index file: what it holds, and the small edits to it.

mod borrow;
pub(crate) mod cache;
mod duplicates;
pub(crate) mod entry;
mod export;
pub(crate) mod file;
mod journal;
mod large;
pub(crate) mod mapped;
mod measurements;
pub(crate) mod model;
pub(crate) mod record;
pub(crate) mod stored_copy;
pub(crate) mod stored_graph;
pub(crate) mod stored_survey;
pub(crate) mod text;
mod upkeep;

use std::path::{Path, PathBuf};

use rusqlite::{Connection, OptionalExtension, ToSql, params, types::FromSql};
use shapeprint_mesh::Mesh;

use self::{
    entry::{ContentHash, Entry},
    model::StoredModel,
};
use crate::{
    AnyMethod, Error, Shape, Stamp,
    error::At,
    methods,
    update::{source::read_shape, work_log::WorkLog},
};

/// A collection's names, labels, tags, models and signatures, in one SQLite file.
///
/// Any number of readers can work beside one [`Index::update`].
#[derive(Debug)]
pub struct Index {
    pub(crate) database: Connection,
    /// As the user wrote it, for messages.
    pub(crate) path: PathBuf,
    pub(crate) real_path: PathBuf,
    pub(crate) known_methods: Vec<AnyMethod>,
}

impl Index {
    /// Opens an index. A read-only one can be searched.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let (database, real_path) = file::open(path)?;
        let mut known_methods = methods::all();
        known_methods.push(AnyMethod::new(methods::Vectors {}));
        Ok(Self { database, path: path.into(), real_path, known_methods })
    }

    /// Opens an index, first making an empty one if there is no file.
    pub fn open_or_create(path: impl AsRef<Path>) -> Result<Self, Error> {
        file::create_if_absent(path.as_ref())?;
        Self::open(path)
    }

    /// Runs `work` on the index at `path`, which is created if need be. A failure leaves no new and
    /// empty file behind.
    pub fn fill<T>(
        path: impl AsRef<Path>,
        work: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let path = path.as_ref();
        let is_new = !path.exists();
        let mut index = Self::open_or_create(path)?;
        let outcome = work(&mut index);
        if is_new && outcome.is_err() && index.census()?.shapes == 0 {
            drop(index);
            std::fs::remove_file(path).at(path)?;
        }
        outcome
    }

    /// Makes a method of your own known, so that its signatures can be searched and kept current.
    pub fn register(&mut self, method: AnyMethod) {
        self.known_methods.retain(|known| known.name() != method.name());
        self.known_methods.push(method);
    }

    /// Every shape, in the index's order: by the bytes of the names.
    pub fn entries(&self) -> Result<Vec<Entry>, Error> {
        Entry::select(&self.database, "TRUE", []).at(&self.path)
    }

    /// The shape of this name.
    pub fn entry(&self, name: &str) -> Result<Entry, Error> {
        Entry::select(&self.database, "name = ?", [name])
            .at(&self.path)?
            .pop()
            .ok_or_else(|| Error::UnknownName { path: self.path.clone(), name: name.into() })
    }

    /// The newest stamp of each method that the index holds, by name.
    pub fn stamps(&self) -> Result<Vec<Stamp>, Error> {
        let models = StoredModel::newest(&self.database).at(&self.path)?;
        Ok(models.into_iter().map(|model| model.stamp).collect())
    }

    /// The method of this name with the options that it has in this index, if the index holds it.
    pub fn held_method(&self, name: &str) -> Result<Option<AnyMethod>, Error> {
        let models = StoredModel::all(&self.database).at(&self.path)?;
        let model = models.iter().find(|model| model.stamp.name == name);
        Ok(model.and_then(|model| model.method(&self.known_methods)))
    }

    /// The method that searches use unless told otherwise, if there is one yet.
    pub fn default_method(&self) -> Result<Option<AnyMethod>, Error> {
        self.setting::<String>("method")?.map_or(Ok(None), |name| self.held_method(&name))
    }

    /// A number that changes when another `Index`, in any process, changes the file.
    pub fn revision(&self) -> Result<i64, Error> {
        self.database.pragma_query_value(None, "data_version", |row| row.get(0)).at(&self.path)
    }

    /// A shape from its file; none if that is gone or is no longer as it was indexed.
    pub fn original(&self, name: &str) -> Result<Option<Shape>, Error> {
        Ok(read_shape(&self.entry(name)?).ok().map(|(shape, _)| shape))
    }

    /// The index's own copy of a surface: on a 16-bit grid, renumbered, and simplified if large.
    pub fn stored_copy(&self, name: &str) -> Result<Mesh, Error> {
        match self.stored_shape(name)? {
            Shape::Surface(mesh) => Ok(mesh),
            _ => Err(Error::NotASurface { path: self.path.clone(), name: name.into() }),
        }
    }

    /// Like [`Self::stored_copy`], for any [`Kind`](crate::Kind). An image is shrunk if it is large.
    pub fn stored_shape(&self, name: &str) -> Result<Shape, Error> {
        let entry = self.entry(name)?;
        if entry.is_imported() {
            return Err(Error::Imported { path: self.path.clone(), name: name.into() });
        }
        stored_copy::load(&self.database, entry.hash, entry.kind)
            .at(&self.path)?
            .ok_or_else(|| Error::DamagedCopy { path: self.path.clone(), name: name.into() })
    }

    /// Sets labels from pairs of name and class: all of them, or none if a name is unknown.
    pub fn set_labels<'a>(
        &mut self,
        labels: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<(), Error> {
        self.edit(|| self.write_labels(labels.into_iter().map(|(name, label)| (name, Some(label)))))
    }

    fn write_labels<'a>(
        &self,
        labels: impl IntoIterator<Item = (&'a str, Option<&'a str>)>,
    ) -> Result<(), Error> {
        labels.into_iter().zip(self.next_label_order()?..).try_for_each(|((name, label), order)| {
            let change = "UPDATE shapes SET label = ?, label_order = ? WHERE id = ?";
            self.execute(change, params![label, label.map(|_| order), self.entry(name)?.id])
        })
    }

    pub(crate) fn next_label_order(&self) -> Result<i64, Error> {
        let query = "SELECT coalesce(max(label_order) + 1, 0) FROM shapes";
        self.database.query_row(query, [], |row| row.get(0)).at(&self.path)
    }

    /// Replaces a shape's label and tags together. An unchanged label keeps its place in the order.
    pub fn annotate(
        &mut self,
        name: &str,
        label: Option<&str>,
        tags: &[&str],
    ) -> Result<(), Error> {
        self.edit(|| {
            if self.entry(name)?.label.as_deref() != label {
                self.write_labels([(name, label)])?;
            }
            self.write_tags(name, tags)
        })
    }

    /// A shape's tags, sorted.
    pub fn tags(&self, entry: &Entry) -> Result<Vec<String>, Error> {
        let query = "SELECT tag FROM tags WHERE shape = ? ORDER BY tag";
        let mut statement = self.database.prepare_cached(query).at(&self.path)?;
        statement.query_map([entry.id], |row| row.get(0)).and_then(Iterator::collect).at(&self.path)
    }

    fn write_tags(&self, name: &str, tags: &[&str]) -> Result<(), Error> {
        let id = self.entry(name)?.id;
        self.execute("DELETE FROM tags WHERE shape = ?", params![id])?;
        tags.iter().try_for_each(|tag| {
            self.execute("INSERT OR IGNORE INTO tags VALUES (?, ?)", params![id, tag])
        })
    }

    /// Drops shapes from the index, leaving their files: all of them, or none if a name is unknown.
    pub fn remove(&mut self, names: &[impl AsRef<str>]) -> Result<(), Error> {
        let _lock = WorkLog::lock(self)?;
        self.edit(|| {
            let entries = names.iter().map(|name| self.entry(name.as_ref()));
            for entry in entries.collect::<Result<Vec<_>, _>>()? {
                self.execute("DELETE FROM shapes WHERE id = ?", params![entry.id])?;
            }
            self.drop_unused()?;
            self.update_graphs(&|_| {})
        })
    }

    /// Deletes the derived data that no shape refers to.
    pub(crate) fn drop_unused(&self) -> Result<(), Error> {
        let Self { database, path, .. } = self;
        // SQLite would sort these in a temporary tree, which takes several times as long.
        let mut held = select_hashes(database, "SELECT hash FROM shapes", |_| true).at(path)?;
        held.sort_unstable_by_key(|&hash| u128::from_be_bytes(hash));
        let models = StoredModel::all(database).at(path)?;
        let signatures =
            models.iter().map(|model| format!("signatures WHERE model = {} AND", model.id));
        for rows in signatures.chain(["copies WHERE", "measurements WHERE"].map(String::from)) {
            let mut rest = held.iter().peekable();
            let is_unused = |hash: &ContentHash| {
                while rest.next_if(|&held| held < hash).is_some() {}
                rest.peek() != Some(&hash)
            };
            let query = format!("SELECT hash FROM {rows} TRUE ORDER BY hash");
            for hash in select_hashes(database, &query, is_unused).at(path)? {
                self.execute(&format!("DELETE FROM {rows} hash = ?"), &[&hash])?;
            }
        }
        self.execute(
            "DELETE FROM models WHERE NOT borrowed AND NOT EXISTS (SELECT 1 FROM shapes)",
            &[],
        )
    }

    pub(crate) fn setting<T: FromSql>(&self, key: &str) -> Result<Option<T>, Error> {
        let query = "SELECT value FROM settings WHERE key = ?";
        self.database.query_row(query, [key], |row| row.get(0)).optional().at(&self.path)
    }

    pub(crate) fn set_setting(&self, key: &str, value: impl ToSql) -> Result<(), Error> {
        self.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", params![key, value])
    }

    /// Runs `changes` in one transaction, or in the caller's.
    pub(crate) fn edit(&self, changes: impl FnOnce() -> Result<(), Error>) -> Result<(), Error> {
        if !self.database.is_autocommit() {
            return changes();
        }
        let behaviour = rusqlite::TransactionBehavior::Immediate;
        let transaction =
            rusqlite::Transaction::new_unchecked(&self.database, behaviour).at(&self.path)?;
        changes()?;
        transaction.commit().at(&self.path)
    }

    pub(crate) fn execute(&self, statement: &str, values: &[&dyn ToSql]) -> Result<(), Error> {
        let statement = self.database.prepare_cached(statement);
        statement.and_then(|mut statement| statement.execute(values)).map(drop).at(&self.path)
    }
}

fn select_hashes(
    database: &Connection,
    query: &str,
    mut is_wanted: impl FnMut(&ContentHash) -> bool,
) -> rusqlite::Result<Vec<ContentHash>> {
    let mut statement = database.prepare(query)?;
    let hashes = statement.query_map([], |row| row.get(0))?;
    hashes.filter(|hash| hash.as_ref().map_or(true, &mut is_wanted)).collect()
}
