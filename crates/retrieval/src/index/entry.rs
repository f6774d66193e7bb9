//! Rows of the `shapes` table.

use std::path::{Path, PathBuf};

use rusqlite::{Connection, Params, Row, params, types::FromSqlError};

use crate::Kind;

/// XXH3-128 of a shape's files, big-endian.
pub(crate) type ContentHash = [u8; 16];

/// What an index knows of one shape.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    /// The path as found under its root, with folders of the root added where two would collide.
    pub name: String,
    /// What the file was taken to hold when it was first indexed.
    pub kind: Kind,
    /// Where the file was at the last update; empty if the signature was imported.
    pub path: PathBuf,
    /// The class given by [`Index::set_labels`](crate::Index::set_labels).
    pub label: Option<String>,
    /// Whether the last update found the file gone or spoilt. The shape is still searched.
    pub missing: bool,
    pub(crate) id: i64,
    /// Rises in the order in which labels were given, which is that of a `.matrix` file.
    pub(crate) label_order: Option<i64>,
    /// The folder that was walked, or the file itself if it was named alone.
    pub(crate) root: PathBuf,
    pub(crate) hash: ContentHash,
    /// While the file's metadata gives this number, its hash is taken to be unchanged.
    pub(crate) fingerprint: Option<i64>,
}

impl Entry {
    pub(crate) const COLUMNS: &str =
        "name, path, label, missing, id, root, hash, fingerprint, label_order, kind";

    /// A hash of the shape's files, equal for exact copies.
    pub fn content_id(&self) -> u128 {
        u128::from_be_bytes(self.hash)
    }

    pub(crate) fn imported(id: i64, name: String, kind: Kind, hash: ContentHash) -> Self {
        let (path, root) = (PathBuf::new(), PathBuf::new());
        let (label, label_order, fingerprint) = (None, None, None);
        Self { name, kind, path, label, missing: true, id, label_order, root, hash, fingerprint }
    }

    /// Whether it came from a table of signatures, and so has no file and no stored copy.
    pub(crate) fn is_imported(&self) -> bool {
        self.path.as_os_str().is_empty()
    }

    /// The entries that meet an SQL condition, in the index's order.
    pub(crate) fn select(
        database: &Connection,
        condition: &str,
        values: impl Params,
    ) -> rusqlite::Result<Vec<Self>> {
        let mut entries = Vec::new();
        Self::visit(database, condition, values, |entry| entries.push(entry))?;
        Ok(entries)
    }

    /// Like [`Self::select`], without holding them.
    pub(crate) fn visit(
        database: &Connection,
        condition: &str,
        values: impl Params,
        mut visit: impl FnMut(Self),
    ) -> rusqlite::Result<()> {
        let query = format!("SELECT {} FROM shapes WHERE {condition} ORDER BY name", Self::COLUMNS);
        let mut statement = database.prepare_cached(&query)?;
        statement.query_map(values, Self::from_row)?.try_for_each(|entry| entry.map(&mut visit))
    }

    /// Reads a row that starts with [`Self::COLUMNS`].
    pub(crate) fn from_row(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            name: row.get(0)?,
            path: decode_path(row.get(1)?),
            label: row.get(2)?,
            missing: row.get(3)?,
            id: row.get(4)?,
            root: decode_path(row.get(5)?),
            hash: row.get(6)?,
            fingerprint: row.get(7)?,
            label_order: row.get(8)?,
            kind: Kind::named(row.get_ref(9)?.as_str()?).ok_or(FromSqlError::InvalidType)?,
        })
    }

    /// For the cache of a large index.
    pub(crate) fn encode(&self) -> Vec<u8> {
        let Self { name, kind, path, label, missing, id, label_order, root, hash, fingerprint } =
            self;
        let [path, root] = [path, root].map(|path| serde_bytes::Bytes::new(encode_path(path)));
        let kind = kind.name();
        postcard::to_stdvec(&(
            name,
            kind,
            path,
            label,
            missing,
            id,
            label_order,
            root,
            hash,
            fingerprint,
        ))
        .expect("these types can all be written")
    }

    pub(crate) fn decode(bytes: &[u8]) -> Option<Self> {
        let (name, kind, path, label, missing, id, label_order, root, hash, fingerprint) =
            postcard::from_bytes(bytes).ok()?;
        let [path, root] = [path, root].map(|bytes: &[u8]| decode_path(bytes.into()));
        let kind = Kind::named(kind)?;
        Some(Self { name, kind, path, label, missing, id, label_order, root, hash, fingerprint })
    }

    /// Inserts or updates the row, leaving its label and tags alone.
    pub(crate) fn save(&self, database: &Connection) -> rusqlite::Result<()> {
        let mut statement = database.prepare_cached(
            "INSERT INTO shapes (id, name, root, path, hash, fingerprint, missing, kind)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT (id) DO UPDATE
             SET (name, root, path, hash, fingerprint, missing) = (?2, ?3, ?4, ?5, ?6, ?7)",
        )?;
        let (root, path) = (encode_path(&self.root), encode_path(&self.path));
        let Self { id, name, hash, fingerprint, missing, kind, .. } = self;
        let values = params![id, name, root, path, hash, fingerprint, missing, kind.name()];
        statement.execute(values).map(drop)
    }
}

pub(crate) fn encode_path(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

#[cfg(unix)]
pub(crate) fn decode_path(bytes: Vec<u8>) -> PathBuf {
    <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(bytes).into()
}

#[cfg(not(unix))]
pub(crate) fn decode_path(bytes: Vec<u8>) -> PathBuf {
    String::from_utf8_lossy(&bytes).into_owned().into()
}
