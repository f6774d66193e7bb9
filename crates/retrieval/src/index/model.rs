//! Rows of the `models` table, and whether this release can still use them.

use rusqlite::{Connection, OptionalExtension, params};
use xxhash_rust::xxh3::xxh3_64;

use super::entry::ContentHash;
use crate::{AnyMethod, FittedMethod, Stamp, methods, update::supervision::Supervision};

/// A fitted model as stored. A method has two while a refit is under way.
pub(crate) struct StoredModel {
    pub id: i64,
    pub stamp: Stamp,
    /// Whether the user chose the options, so that they outlive a change of the defaults.
    custom_options: bool,
    /// The distinct shapes that the sample was drawn from.
    pub collection_size: usize,
    /// Whether an update has run to its end with this model.
    pub complete: bool,
    /// Whether it came from another index, and so is never refitted unasked.
    pub borrowed: bool,
}

/// Where a new model comes from.
pub(crate) enum Origin<'a> {
    /// A fit on this many distinct shapes, with these labels.
    Fitted(usize, &'a Supervision),
    /// Another index, where these labels taught it.
    Borrowed(&'a Supervision),
}

impl StoredModel {
    /// Every model, the newest first.
    pub fn all(database: &Connection) -> rusqlite::Result<Vec<Self>> {
        let mut statement = database.prepare(
            "SELECT id, method, version, options, custom_options, collection_size, complete,
             borrowed
             FROM models ORDER BY id DESC",
        )?;
        let models = statement.query_map([], |row| {
            Ok(Self {
                id: row.get(0)?,
                stamp: Stamp { name: row.get(1)?, version: row.get(2)?, options: row.get(3)? },
                custom_options: row.get(4)?,
                collection_size: row.get::<_, i64>(5)? as usize,
                complete: row.get(6)?,
                borrowed: row.get(7)?,
            })
        })?;
        models.collect()
    }

    /// The newest model of each method.
    pub fn newest(database: &Connection) -> rusqlite::Result<Vec<Self>> {
        let mut models = Self::all(database)?;
        models.sort_by(|a, b| a.stamp.name.cmp(&b.stamp.name));
        models.dedup_by(|older, newer| older.stamp.name == newer.stamp.name);
        Ok(models)
    }

    /// Stores a new model and returns its id.
    pub fn insert(
        database: &Connection,
        method: &AnyMethod,
        model: &[u8],
        origin: Origin,
    ) -> rusqlite::Result<i64> {
        let (collection_size, labels, borrowed) = match origin {
            Origin::Fitted(size, labels) => (size, labels, false),
            Origin::Borrowed(labels) => (0, labels, true),
        };
        let stamp = method.stamp();
        let custom = methods::named(method.name()).is_none_or(|default| default.stamp() != stamp);
        database.execute(
            "INSERT INTO models
             (method, version, options, custom_options, collection_size, complete, model,
              borrowed, labels)
             VALUES (?, ?, ?, ?, ?, FALSE, ?, ?, ?)",
            params![
                stamp.name,
                stamp.version,
                stamp.options,
                custom,
                collection_size as i64,
                model,
                borrowed,
                postcard::to_stdvec(labels).ok()
            ],
        )?;
        Ok(database.last_insert_rowid())
    }

    /// Marks a model complete, and drops the other models of its method with their signatures.
    pub fn promote(database: &Connection, id: i64) -> rusqlite::Result<()> {
        let transaction = database.unchecked_transaction()?;
        transaction.execute("UPDATE models SET complete = TRUE WHERE id = ?", [id])?;
        transaction.execute(
            "DELETE FROM models WHERE id != ?1 AND method = (SELECT method FROM models WHERE id = ?1)",
            [id],
        )?;
        transaction.commit()
    }

    /// The contents that have a signature by this model, ascending.
    pub fn described(&self, database: &Connection) -> rusqlite::Result<Vec<ContentHash>> {
        let query = "SELECT hash FROM signatures WHERE model = ? ORDER BY hash";
        database.prepare(query)?.query_map([self.id], |row| row.get(0))?.collect()
    }

    /// The signature that this many others precede, if there is one.
    pub fn nth_signature(
        &self,
        database: &Connection,
        place: u32,
    ) -> rusqlite::Result<Option<Vec<f32>>> {
        let query = "SELECT signature FROM signatures WHERE model = ? ORDER BY hash LIMIT ?, 1";
        database.query_row(query, params![self.id, place], numbers).optional()
    }

    pub fn signature(
        &self,
        database: &Connection,
        hash: ContentHash,
    ) -> rusqlite::Result<Option<Vec<f32>>> {
        let query = "SELECT signature FROM signatures WHERE model = ? AND hash = ?";
        database.prepare_cached(query)?.query_row(params![self.id, hash], numbers).optional()
    }

    /// What `read` makes of the signature of each of `hashes`, which ascend. It gets little-endian
    /// floats.
    pub fn signatures<T>(
        &self,
        database: &Connection,
        hashes: &[ContentHash],
        mut read: impl FnMut(&[[u8; 4]]) -> T,
    ) -> rusqlite::Result<Vec<T>> {
        let query = "SELECT hash, signature FROM signatures WHERE model = ? ORDER BY hash";
        let mut statement = database.prepare(query)?;
        let mut rows = statement.query([self.id])?;
        let mut found = Vec::with_capacity(hashes.len());
        while let Some(row) = rows.next()? {
            if hashes.get(found.len()) == Some(&row.get(0)?) {
                found.push(read(row.get_ref(1)?.as_blob()?.as_chunks().0));
            }
        }
        if found.len() < hashes.len() {
            return Err(rusqlite::Error::QueryReturnedNoRows);
        }
        Ok(found)
    }

    /// Today's form of the method behind this model; none if it is unknown or from a later release.
    pub fn method(&self, known: &[AnyMethod]) -> Option<AnyMethod> {
        let default = known.iter().find(|method| method.name() == self.stamp.name)?;
        let version = default.stamp().version;
        if self.stamp.version > version {
            return None;
        }
        let keep_options = self.custom_options || self.stamp.version == version;
        let chosen = keep_options.then(|| default.0.with_options(&self.stamp.options)).flatten();
        Some(chosen.unwrap_or_else(|| default.clone()))
    }

    /// The model as stored.
    pub fn bytes(&self, database: &Connection) -> rusqlite::Result<Vec<u8>> {
        database.query_row("SELECT model FROM models WHERE id = ?", [self.id], |row| row.get(0))
    }

    /// Equal, in any index, for models whose signatures can be compared: `METHOD-VERSION-HASH`.
    pub fn identity(&self, database: &Connection) -> rusqlite::Result<String> {
        let Stamp { name, version, options } = &self.stamp;
        let hash = xxh3_64(&[options.as_bytes(), &self.bytes(database)?].concat());
        Ok(format!("{name}-{version}-{hash:016x}"))
    }

    /// Stores this model of another index, without signatures, and returns its new id.
    pub fn copy(&self, from: &Connection, to: &Connection) -> rusqlite::Result<i64> {
        let columns =
            "method, version, options, custom_options, collection_size, model, borrowed, labels";
        let query = format!("SELECT {columns} FROM models WHERE id = ?");
        let values: Vec<rusqlite::types::Value> = from
            .query_row(&query, [self.id], |row| (0..8).map(|column| row.get(column)).collect())?;
        let insert =
            format!("INSERT INTO models ({columns}, complete) VALUES ({}0)", "?, ".repeat(8));
        to.execute(&insert, rusqlite::params_from_iter(values))?;
        Ok(to.last_insert_rowid())
    }

    /// The labels that the model was fitted with.
    pub fn supervision(&self, database: &Connection) -> rusqlite::Result<Supervision> {
        let query = "SELECT labels FROM models WHERE id = ?";
        let bytes: Option<Vec<u8>> = database.query_row(query, [self.id], |row| row.get(0))?;
        Ok(bytes.and_then(|bytes| postcard::from_bytes(&bytes).ok()).unwrap_or_default())
    }

    /// The model, if it is exactly what `method` would use.
    pub fn load(
        &self,
        database: &Connection,
        method: &AnyMethod,
    ) -> rusqlite::Result<Option<FittedMethod>> {
        if self.stamp != method.stamp() {
            return Ok(None);
        }
        Ok(method.0.clone().decode_model(&self.bytes(database)?).ok())
    }
}

fn numbers(row: &rusqlite::Row) -> rusqlite::Result<Vec<f32>> {
    let words = row.get_ref(0)?.as_blob()?.as_chunks().0;
    Ok(words.iter().map(|&word| f32::from_le_bytes(word)).collect())
}
