//! What each archive held at the last update. Listing a 3MF file means parsing all of it.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use rayon::prelude::*;
use rusqlite::{Connection, params};
use shapeprint_mesh_io::{Error as ReadError, files_in};

use super::{report::Observer, source::fingerprint};
use crate::index::entry::{decode_path, encode_path};

/// Another release may name the objects of a package differently.
const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// The files in these archives. One that cannot be opened is reported.
pub(super) fn members(
    archives: &[PathBuf],
    database: &Connection,
    observer: &Observer,
) -> rusqlite::Result<Vec<PathBuf>> {
    if archives.is_empty() {
        return Ok(Vec::new());
    }
    let known = load(database)?;
    let list = |archive: &PathBuf| {
        let stamp = fs::metadata(archive).ok().as_ref().and_then(fingerprint);
        match known.get(archive) {
            Some((old, names)) if Some(*old) == stamp => (unpack(archive, names), None),
            _ => {
                let (members, is_sound) = list_anew(archive, observer);
                (members, stamp.filter(|_| is_sound))
            }
        }
    };
    let listings: Vec<_> = archives.par_iter().map(list).collect();

    let transaction = database.unchecked_transaction()?;
    for gone in known.keys().filter(|archive| !archive.exists()) {
        database.execute("DELETE FROM listings WHERE archive = ?", [encode_path(gone)])?;
    }
    for (archive, (members, stamp)) in archives.iter().zip(&listings) {
        if let Some(stamp) = stamp {
            let row = params![encode_path(archive), stamp, RELEASE, pack(archive, members)];
            database.execute("REPLACE INTO listings VALUES (?, ?, ?, ?)", row)?;
        }
    }
    transaction.commit()?;
    Ok(listings.into_iter().flat_map(|(members, _)| members).collect())
}

/// Also says whether nothing had to be reported.
fn list_anew(archive: &Path, observer: &Observer) -> (Vec<PathBuf>, bool) {
    let found = files_in(archive);
    let is_sound = found.iter().all(Result::is_ok);
    let report = |fault: ReadError| observer.skip_with_message(fault.path(), fault.to_string());
    (found.into_iter().filter_map(|file| file.map_err(report).ok()).collect(), is_sound)
}

fn load(database: &Connection) -> rusqlite::Result<HashMap<PathBuf, (i64, Vec<u8>)>> {
    database.execute_batch(
        "CREATE TABLE IF NOT EXISTS listings (
            archive BLOB PRIMARY KEY,
            fingerprint INTEGER NOT NULL,
            release TEXT NOT NULL,
            members BLOB NOT NULL
        )",
    )?;
    let row = |row: &rusqlite::Row| Ok((decode_path(row.get(0)?), (row.get(1)?, row.get(2)?)));
    let query = "SELECT archive, fingerprint, members FROM listings WHERE release = ?";
    database.prepare(query)?.query_map([RELEASE], row)?.collect()
}

/// What each path adds to the archive's, ended by a zero.
fn pack(archive: &Path, members: &[PathBuf]) -> Vec<u8> {
    let own = members.iter().map(|member| &encode_path(member)[encode_path(archive).len()..]);
    own.flat_map(|name| name.iter().chain(&[0])).copied().collect()
}

fn unpack(archive: &Path, names: &[u8]) -> Vec<PathBuf> {
    let names = names.split_inclusive(|&byte| byte == 0).filter_map(|name| name.strip_suffix(&[0]));
    names.map(|name| decode_path([encode_path(archive), name].concat())).collect()
}
