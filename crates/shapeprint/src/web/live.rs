//! The index as it is now: signatures are loaded again whenever another writer has changed it.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::Duration,
};

use shapeprint_retrieval::{Error, Index, Searcher};
use tokio::{task::spawn_blocking, time::timeout};

use super::{Failure, lane::Lane, lock};
use crate::inputs;

/// While a reload takes longer than this, requests get the signatures from before the change.
const PATIENCE: Duration = Duration::from_millis(500);

pub struct LiveIndex {
    path: PathBuf,
    watch: Mutex<Watch>,
    /// By method; the default has no name.
    loaded: Mutex<HashMap<Option<String>, Snapshot>>,
    loading: tokio::sync::Mutex<()>,
    lane: Lane,
}

#[derive(Clone)]
pub struct Snapshot {
    /// Rises with each change of the index.
    pub generation: u64,
    pub searcher: Arc<Searcher>,
}

struct Watch {
    index: Index,
    file: Option<u64>,
    revision: i64,
    generation: u64,
}

impl Watch {
    fn new(path: &Path, generation: u64) -> Result<Self, Error> {
        let (file, index) = (file_number(path), Index::open(path)?);
        Ok(Self { revision: index.revision()?, index, file, generation })
    }
}

impl LiveIndex {
    pub fn new(path: PathBuf, threads: usize) -> anyhow::Result<Self> {
        let (watch, lane) = (Watch::new(&path, 0)?.into(), Lane::new(threads, 1)?);
        Ok(Self { path, watch, loaded: Mutex::default(), loading: Default::default(), lane })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn open(&self) -> Result<Index, Error> {
        Index::open(&self.path)
    }

    /// The signatures of one method, by default of the index's own.
    pub async fn searcher(self: &Arc<Self>, method: Option<&str>) -> Result<Snapshot, Failure> {
        if method.is_some_and(|names| names.contains('+') || names.trim() != names) {
            // Each spelling would stay in memory.
            return Err(Failure::bad_request("method takes the name of one method"));
        }
        let (live, method) = (self.clone(), method.map(String::from));
        let generation = spawn_blocking(move || live.generation()).await??;
        let held = lock(&self.loaded).get(&method).cloned();
        let reload = || tokio::spawn(self.clone().reload(method, generation));
        match held {
            Some(held) if held.generation >= generation => Ok(held),
            Some(older) => timeout(PATIENCE, reload()).await.unwrap_or(Ok(Ok(older)))?,
            None => reload().await?,
        }
    }

    async fn reload(
        self: Arc<Self>,
        method: Option<String>,
        least: u64,
    ) -> Result<Snapshot, Failure> {
        let _turn = self.loading.lock().await;
        if let Some(held) = lock(&self.loaded).get(&method).filter(|held| held.generation >= least)
        {
            return Ok(held.clone());
        }
        let live = self.clone();
        let load = move || {
            let generation = live.generation()?;
            let mut index = live.open()?;
            // The default method and the same one by name share their signatures.
            let default = index.default_method()?.map(|method| method.name().to_owned());
            let name = method.or(default.clone());
            let searcher = inputs::searcher(&mut index, name.as_deref())?;
            searcher.complete_graphs()?;
            let snapshot = Snapshot { generation, searcher: searcher.into() };
            let keys = (name == default).then_some(None).into_iter().chain([name]);
            lock(&live.loaded).extend(keys.map(|key| (key, snapshot.clone())));
            Ok(snapshot)
        };
        self.lane.run(load).await
    }

    fn generation(&self) -> Result<u64, Error> {
        let mut watch = lock(&self.watch);
        if file_number(&self.path) != watch.file {
            *watch = Watch::new(&self.path, watch.generation + 1)?;
        }
        let revision = watch.index.revision()?;
        watch.generation += u64::from(revision != watch.revision);
        watch.revision = revision;
        Ok(watch.generation)
    }
}

/// Tells that the index was deleted and made anew. Opening the file to find out would release
/// SQLite's locks.
#[cfg(unix)]
fn file_number(path: &Path) -> Option<u64> {
    path.metadata().ok().map(|file| std::os::unix::fs::MetadataExt::ino(&file))
}

/// Elsewhere an open file cannot be replaced.
#[cfg(not(unix))]
fn file_number(_: &Path) -> Option<u64> {
    None
}
