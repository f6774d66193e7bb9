//! Creating, recognising and opening the SQLite file.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::Duration,
};

use rusqlite::{Connection, OpenFlags};
use shapeprint_mesh_io::Format;

use crate::{Error, error::At};

/// The version of the index format that this release writes.
pub const FORMAT_VERSION: i32 = 1;
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"SHPR");
const PATIENCE: Duration = Duration::from_secs(60);

/// The file named like `path` with `suffix` added.
pub(crate) fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Makes an empty index unless something is there. An empty file counts as nothing.
pub(super) fn create_if_absent(path: &Path) -> Result<(), Error> {
    let placeholder = match fs::metadata(path) {
        Ok(found) if found.is_file() && found.len() == 0 => true,
        Ok(_) => return Ok(()),
        Err(_) => false,
    };
    if Format::from_path(path).is_some() {
        return Err(io::Error::other("an index cannot have a shape file's extension")).at(path);
    }
    let absolute = std::path::absolute(path).at(path)?;
    let folder = absolute.parent().unwrap_or(&absolute);
    fs::create_dir_all(folder).at(path)?;
    // Built aside, so that a kill cannot leave half an index under the real name.
    let mut builder = tempfile::Builder::new();
    let draft = builder.prefix(".shapeprint").make_in(folder, |path| fs::File::create_new(path));
    let draft = draft.at(path)?.into_temp_path();
    let script = format!(
        "PRAGMA page_size = 8192; PRAGMA journal_mode = OFF; BEGIN;
         PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};
         {} COMMIT;",
        include_str!("schema.sql")
    );
    Connection::open(&draft).and_then(|database| database.execute_batch(&script)).at(path)?;
    let moved = if placeholder { draft.persist(path) } else { draft.persist_noclobber(path) };
    moved.map_err(|failure| failure.error).at(path)
}

/// Opens an index, for writing too if permitted. Returns its real, absolute path as well.
pub(super) fn open(path: &Path) -> Result<(Connection, PathBuf), Error> {
    // SQLite would wait for ever on a pipe.
    if !fs::metadata(path).at(path)?.is_file() {
        return Err(Error::NotAnIndex { path: path.into() });
    }
    let real = fs::canonicalize(path).at(path)?;
    let (database, application, format) = connect(&real, OpenFlags::SQLITE_OPEN_READ_WRITE)
        .or_else(|cause| {
            // An index left in write-ahead mode needs side files, which a read-only folder forbids.
            // With no log beside it, the file alone is the whole index.
            use rusqlite::ErrorCode::{CannotOpen, ReadOnly};
            let denied = matches!(cause.sqlite_error_code(), Some(CannotOpen | ReadOnly));
            if !denied || ["-wal", "-journal"].iter().any(|log| beside(&real, log).exists()) {
                return Err(cause);
            }
            let bytes = real.as_os_str().as_encoded_bytes();
            let escaped: String = bytes.iter().map(|byte| format!("%{byte:02X}")).collect();
            let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
            connect(format!("file:{escaped}?immutable=1").as_ref(), flags)
        })
        .at(path)?;
    if application != APPLICATION_ID {
        return Err(Error::NotAnIndex { path: path.into() });
    }
    if format > FORMAT_VERSION {
        let (path, supported) = (path.into(), FORMAT_VERSION);
        return Err(Error::NewerFormat { path, found: format, supported });
    }
    database.pragma_update(None, "foreign_keys", true).at(path)?;
    Ok((database, real))
}

fn connect(path: &Path, flags: OpenFlags) -> rusqlite::Result<(Connection, i32, i32)> {
    let database = Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    database.busy_timeout(PATIENCE)?;
    let number = |pragma| database.pragma_query_value(None, pragma, |row| row.get(0));
    let (application, format) = (number("application_id")?, number("user_version")?);
    Ok((database, application, format))
}

/// Rows arrive in no order of hash, so a long write keeps touching all pages of the keys.
pub(crate) fn enlarge_page_cache(database: &Connection) -> rusqlite::Result<()> {
    database.execute_batch("PRAGMA cache_size = -65536")
}

/// Turns on write-ahead logging: readers go on during a write, and a commit needs no disk flush.
pub(crate) fn begin_long_write(database: &Connection) -> rusqlite::Result<()> {
    database.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 8192",
    )
}

/// Folds the log in, so that the index at rest is one file that any medium can serve.
pub(crate) fn end_long_write(database: &Connection) -> rusqlite::Result<()> {
    // A reader or a full disk prevents this. The index is as valid in either mode.
    database.busy_timeout(Duration::ZERO)?;
    let _ = database.execute_batch("PRAGMA journal_mode = DELETE");
    database.busy_timeout(PATIENCE)
}
