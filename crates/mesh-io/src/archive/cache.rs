//! The archives opened last, so that reading their members one by one parses each once.

use std::{
    collections::{BTreeMap, HashMap},
    fs::Metadata,
    io,
    path::{Path, PathBuf},
    sync::{Arc, LazyLock, Mutex, PoisonError},
    time::SystemTime,
};

use super::Archive;

/// Besides the two that were used last, whatever their size.
const MAX_BYTES: usize = 64 << 20;

/// Changes when the file on disk is written or replaced.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Stamp(u64, Option<SystemTime>, (u64, i64, i64));

impl Stamp {
    pub fn of(file: &Metadata) -> Self {
        #[cfg(unix)]
        let identity = {
            use std::os::unix::fs::MetadataExt;
            (file.ino(), file.ctime(), file.ctime_nsec())
        };
        #[cfg(not(unix))]
        let identity = (0, 0, 0);
        Self(file.len(), file.modified().ok(), identity)
    }
}

#[derive(Default)]
struct Cache {
    archives: HashMap<PathBuf, (Stamp, Arc<Archive>, u64)>,
    by_last_use: BTreeMap<u64, PathBuf>,
    clock: u64,
    bytes: usize,
}

static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);

/// The archive at `path`, inside or equal to a file on disk that has this `stamp`.
pub(super) fn get_or_open(
    path: &Path,
    stamp: Stamp,
    open: impl FnOnce() -> io::Result<Archive>,
) -> io::Result<Arc<Archive>> {
    let lock = || CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    let known = lock().archives.get(path).filter(|it| it.0 == stamp).map(|it| it.1.clone());
    let archive = match known {
        Some(archive) => archive,
        None => Arc::new(open()?),
    };
    lock().keep(path, stamp, archive.clone());
    Ok(archive)
}

impl Cache {
    fn keep(&mut self, path: &Path, stamp: Stamp, archive: Arc<Archive>) {
        self.forget(path);
        self.clock += 1;
        self.bytes += archive.weight();
        self.archives.insert(path.into(), (stamp, archive, self.clock));
        self.by_last_use.insert(self.clock, path.into());
        while self.bytes > MAX_BYTES
            && self.archives.len() > 2
            && let Some((_, oldest)) = self.by_last_use.pop_first()
        {
            self.forget(&oldest);
        }
    }

    fn forget(&mut self, path: &Path) {
        if let Some((_, archive, last_use)) = self.archives.remove(path) {
            self.bytes -= archive.weight();
            self.by_last_use.remove(&last_use);
        }
    }
}
