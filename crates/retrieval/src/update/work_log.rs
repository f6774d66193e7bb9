//! `INDEX-work`: the writer's lock, and the features that wait for a model.
//!
//! Features are large and short-lived, so they stay out of the database. The file is a cache: a
//! torn or damaged record only means computing it again.

use std::{
    fs::{self, File, TryLockError},
    io::{self, BufReader, Read, Seek, SeekFrom, Write},
    path::PathBuf,
    sync::Mutex,
};

use xxhash_rust::xxh3::xxh3_64;

use super::lock;
use crate::{Error, Index, error::At, index::file::beside};

pub(super) const SUFFIX: &str = "-work";
const HEADER: &[u8] = b"shapeprint work in progress 1\n";

/// After the header come records: length and checksum as 64-bit little-endian, then the bytes.
pub(crate) struct WorkLog {
    path: PathBuf,
    file: Mutex<File>,
}

impl WorkLog {
    /// Becomes the index's one writer, until dropped or killed.
    pub fn lock(index: &Index) -> Result<Self, Error> {
        let busy = || Error::Busy { path: index.path.clone() };
        let read_only = || Error::ReadOnly { path: index.path.clone() };
        if index.database.is_readonly(rusqlite::MAIN_DB).at(&index.path)? {
            return Err(read_only());
        }
        let path = beside(&index.real_path, SUFFIX);
        let mut file = match File::options().read(true).append(true).create(true).open(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied => Err(read_only()),
            opened => opened.at(&path),
        }?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Err(busy()),
            Err(TryLockError::Error(cause)) => return Err(Error::Io { path, cause }),
        }
        // The last holder may have deleted the file between our opening and locking it.
        let ours = file.try_clone().and_then(same_file::Handle::from_file).at(&path)?;
        if !same_file::Handle::from_path(&path).is_ok_and(|named| named == ours) {
            return Err(busy());
        }
        let mut start = Vec::new();
        if file.metadata().at(&path)?.is_file() {
            (&file).take(HEADER.len() as u64).read_to_end(&mut start).at(&path)?;
        }
        let Some(rest) = HEADER.strip_prefix(start.as_slice()) else {
            let cause = io::Error::other("this file is in the way of the index's work file");
            return Err(Error::Io { path, cause });
        };
        file.write_all(rest).at(&path)?;
        Ok(Self { path, file: Mutex::new(file) })
    }

    /// Hands over each sound record, and cuts off whatever follows them.
    pub(super) fn replay(&self, mut visit: impl FnMut(&[u8])) -> Result<(), Error> {
        let file = lock(&self.file);
        let mut reader = BufReader::new(&*file);
        let mut sound = reader.seek(SeekFrom::Start(HEADER.len() as u64)).at(&self.path)?;
        let (mut head, mut record) = ([[0; 8]; 2], Vec::new());
        while reader.read_exact(head.as_flattened_mut()).is_ok() {
            let [length, checksum] = head.map(u64::from_le_bytes);
            record.clear();
            (&mut reader).take(length).read_to_end(&mut record).at(&self.path)?;
            if record.len() as u64 != length || xxh3_64(&record) != checksum {
                break;
            }
            visit(&record);
            sound += 16 + length;
        }
        file.set_len(sound).at(&self.path)
    }

    pub(super) fn append(&self, record: &[u8]) -> Result<(), Error> {
        let head = [record.len() as u64, xxh3_64(record)].map(u64::to_le_bytes);
        let mut file = lock(&self.file);
        file.write_all(head.as_flattened()).and_then(|()| file.write_all(record)).at(&self.path)
    }

    /// Forgets the records, once their signatures are safe in the database.
    pub(super) fn clear(&self) -> Result<(), Error> {
        lock(&self.file).set_len(HEADER.len() as u64).at(&self.path)
    }
}

impl Drop for WorkLog {
    fn drop(&mut self) {
        if lock(&self.file).metadata().is_ok_and(|file| file.len() <= HEADER.len() as u64) {
            let _ = fs::remove_file(&self.path);
        }
    }
}
