//! Telling a file's contents by their hash, and by its metadata that they have not changed.

use std::{
    fs::{self, Metadata},
    hash::{Hash, Hasher},
    io,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use shapeprint_mesh_io::{Error as ReadError, Unit, file_on_disk, read_file, side_files};
use xxhash_rust::xxh3::Xxh3Default;

use crate::{Entry, Shape, index::entry::ContentHash, shape::read_shape_file};

/// The coarsest clock of a file system. A file this fresh could change again under the same time.
const CLOCK_TICK: Duration = Duration::from_secs(2);

/// A shape file that exists now.
pub(crate) struct Source {
    pub path: PathBuf,
    pub hash: ContentHash,
    pub fingerprint: Option<i64>,
}

impl Source {
    /// Hashes the file, together with the materials, textures and buffers that it refers to.
    pub fn read(path: &Path) -> Result<Self, ReadError> {
        Ok(Self::with_bytes(path)?.0)
    }

    fn with_bytes(path: &Path) -> Result<(Self, Vec<u8>), ReadError> {
        // Taken first, so that a write during the reading shows at the next update.
        let fingerprint = fs::metadata(file_on_disk(path)).ok().as_ref().and_then(fingerprint);
        let bytes = read_shape_file(path)?;
        let mut hasher = Xxh3Default::new();
        hasher.update(&bytes);
        let companions = side_files(path, &bytes);
        for companion in &companions {
            // Whether the shape can do without one is for the reader to say.
            hasher.update(&read_file(companion).unwrap_or_default());
        }
        // The file's own metadata cannot vouch for its companions, though an archive's can.
        let fingerprint =
            fingerprint.filter(|_| companions.is_empty() || file_on_disk(path) != path);
        let hash = hasher.digest128().to_be_bytes();
        Ok((Self { path: path.into(), hash, fingerprint }, bytes))
    }
}

/// Parses an entry's file, provided that it still has the entry's hash.
pub(crate) fn read_shape(
    Entry { path, hash, kind, .. }: &Entry,
) -> Result<(Shape, Option<Unit>), ReadError> {
    let (source, bytes) = Source::with_bytes(path)?;
    if source.hash != *hash {
        let cause = io::Error::other("changed while it was being indexed");
        return Err(ReadError::Io { path: path.into(), cause });
    }
    Shape::with_unit(&bytes, path, *kind)
}

/// A number that changes whenever the file is written or replaced; none if that is not certain.
pub(super) fn fingerprint(metadata: &Metadata) -> Option<i64> {
    let modified = metadata.modified().ok()?;
    if SystemTime::now().duration_since(modified).ok()? < CLOCK_TICK {
        return None;
    }
    let mut hasher = Xxh3Default::new();
    (metadata.len(), modified).hash(&mut hasher);
    #[cfg(unix)]
    {
        // Unpacked files often share a size and a time, and programs can set the time back.
        use std::os::unix::fs::MetadataExt;
        (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()).hash(&mut hasher);
    }
    Some(hasher.finish() as i64)
}
