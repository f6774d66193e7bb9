//! One method's pass over the collection: fit on a sample if need be, then stream.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    sync::{
        Mutex,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    time::Instant,
};

use shapeprint_mesh_io::Unit;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    lock,
    report::{Observer, Progress},
    source::read_shape,
    supervision::Supervision,
    work_log::WorkLog,
    writer::{Described, Writer},
};
use crate::{
    AnyMethod, Entry, Error, FittedMethod, MethodError, Shape, Stamp,
    any_method::Features,
    error::At,
    index::{
        entry::ContentHash,
        model::{Origin, StoredModel},
        record::Record,
        stored_copy,
    },
};

/// One distinct shape, and the entries that hold it.
pub(super) struct Content<'a> {
    pub hash: ContentHash,
    pub entries: Vec<&'a Entry>,
    pub has_copy: bool,
}

type Failure<'a> = (&'a Path, shapeprint_mesh_io::Error);

impl Content<'_> {
    /// The shape from the first of its files that can be read, or why each could not.
    pub fn read(&self) -> Result<(Shape, Option<Unit>), Vec<Failure<'_>>> {
        let mut failures = Vec::new();
        for entry in self.entries.iter().filter(|entry| !entry.missing) {
            match read_shape(entry) {
                Ok(shape) => return Ok(shape),
                Err(cause) => failures.push((entry.path.as_path(), cause)),
            }
        }
        Err(failures)
    }
}

/// A shape that only lacks the model.
struct Prepared {
    features: Box<Features>,
    record: Option<Record>,
}

pub(super) struct Pass<'a> {
    pub method: &'a AnyMethod,
    pub index_path: &'a Path,
    pub writer: Writer<'a>,
    pub log: &'a WorkLog,
    pub observer: &'a Observer<'a>,
    pub state: State,
}

#[derive(Default)]
pub(super) struct State {
    prepared: Mutex<HashMap<ContentHash, Prepared>>,
    failed: Mutex<HashSet<ContentHash>>,
    pub computed: AtomicUsize,
    pub without_colour: Mutex<BTreeSet<PathBuf>>,
}

impl Pass<'_> {
    /// Takes up the features that an interrupted update left for these contents.
    pub fn resume(&self, contents: &[&Content]) -> Result<(), Error> {
        let (key, mut prepared) = (self.log_key(), lock(&self.state.prepared));
        self.log.replay(|logged| {
            let logged = postcard::from_bytes::<(u64, ContentHash, &[u8], Option<Record>)>(logged);
            if let Ok((their_key, hash, features, record)) = logged
                && their_key == key
                && let Ok(position) = contents.binary_search_by_key(&hash, |content| content.hash)
                && (record.is_some() || contents[position].has_copy)
                && let Ok(features) = self.method.0.decode_features(features)
            {
                prepared.insert(hash, Prepared { features, record });
                (self.observer.notify)(Progress::Step);
            }
        })
    }

    /// Fits and stores a model on the first usable `contents`, which are in order of hash, or on
    /// labelled ones if there are `labels`. Returns none if no shape is usable.
    pub fn fit(
        &self,
        contents: &[&Content],
        labels: &Supervision,
    ) -> Result<Option<(i64, FittedMethod)>, Error> {
        let size = self.method.0.sample_size();
        let candidates = labels.candidates(contents);
        let (mut sample, mut rest) = (Vec::new(), &candidates[..]);
        while sample.len() < size && !rest.is_empty() {
            let round;
            (round, rest) = rest.split_at((size - sample.len()).min(rest.len()));
            let queue = Queue::new(round);
            on_each_thread(|_| queue.drain(|content| self.prepare_ahead(content)))?;
            let mut prepared = lock(&self.state.prepared);
            sample.extend(round.iter().filter_map(|content| prepared.remove_entry(&content.hash)));
        }
        let classes = labels.classes(self.method, sample.iter().map(|(hash, _)| hash))?;
        if size > 0 && sample.is_empty() {
            return Ok(None);
        }

        // While one thread fits, the others prepare the shapes that come next. They turn to
        // helping with the fit when those run out.
        let features: Vec<&Features> = sample.iter().map(|(_, shape)| &*shape.features).collect();
        let (queue, outcome) = (Queue::new(&rest[..size.min(rest.len())]), Mutex::new(None));
        on_each_thread(|thread| {
            if thread > 0 {
                return queue.drain(|content| self.prepare_ahead(content));
            }
            let fitted = guarded(|| self.method.0.clone().fit(&features, classes.as_deref()));
            *lock(&outcome) = Some(fitted);
            queue.close();
            Ok(())
        })?;
        lock(&self.state.prepared).extend(sample);

        let fitted = lock(&outcome).take().expect("a pool has a first thread");
        let fitted = fitted.map_err(|cause| self.failure(cause))?;
        let model = fitted.0.encode().map_err(|cause| self.failure(cause))?;
        // Only failures within the sample's reach count, since the look-ahead's vary with timing.
        let failed = lock(&self.state.failed);
        let reached = &candidates[..candidates.len() - rest.len()];
        let usable = contents.len() - reached.iter().filter(|c| failed.contains(&c.hash)).count();
        let origin = Origin::Fitted(usable, labels);
        let id = StoredModel::insert(&self.writer.database(), self.method, &model, origin);
        Ok(Some((id.at(self.index_path)?, fitted)))
    }

    /// Describes and commits `contents`, holding one shape in memory for each thread.
    pub fn describe(
        &self,
        (model, fitted): &(i64, FittedMethod),
        contents: &[&Content],
    ) -> Result<(), Error> {
        let describe = |content: &Content| {
            let started = Instant::now();
            let ahead = lock(&self.state.prepared).remove(&content.hash);
            let prepared = if ahead.is_some() { ahead } else { self.prepare(content)? };
            let Some(Prepared { features, record }) = prepared else { return Ok(()) };
            let Some(signature) = self.attempt(content, || fitted.0.describe(&*features)) else {
                return Ok(());
            };
            let new = content.entries.iter().filter(|_| !content.has_copy);
            let entries = new.map(|&entry| entry.clone()).collect();
            let shape = Described { model: *model, hash: content.hash, signature, record, entries };
            self.writer.add(shape, started.elapsed()).at(self.index_path)
        };
        // The members of an archive then come together, while it is open.
        let mut by_path = contents.to_vec();
        by_path.sort_by_key(|content| content.entries[0].path.as_os_str());
        let queue = Queue::new(&by_path);
        on_each_thread(|_| queue.drain(describe))?;
        self.writer.commit().at(self.index_path)
    }

    /// Prepares a shape before there is a model, and logs it in case the process is killed.
    fn prepare_ahead(&self, content: &Content) -> Result<(), Error> {
        if lock(&self.state.prepared).contains_key(&content.hash) {
            return Ok(());
        }
        let Some(shape) = self.prepare(content)? else { return Ok(()) };
        let features = self.method.0.encode_features(&*shape.features);
        let features = features.map_err(|cause| self.failure(cause))?;
        let features = serde_bytes::Bytes::new(&features);
        let logged = postcard::to_stdvec(&(self.log_key(), content.hash, features, &shape.record));
        self.log.append(&logged.map_err(|cause| self.failure(cause.into()))?)?;
        lock(&self.state.prepared).insert(content.hash, shape);
        Ok(())
    }

    /// None if the shape is bad, which the observer then knows.
    fn prepare(&self, content: &Content) -> Result<Option<Prepared>, Error> {
        if lock(&self.state.failed).contains(&content.hash) {
            return Ok(None);
        }
        let prepared = self.load(content)?.and_then(|(shape, unit)| {
            self.state.computed.fetch_add(1, Relaxed);
            self.attempt(content, || {
                let features = self.method.0.features((&shape).into())?;
                let record = (!content.has_copy).then(|| Record::new(&shape, unit)).transpose()?;
                let is_plain = matches!(&shape, Shape::Surface(mesh) if mesh.colouring().is_none());
                if is_plain && self.method.0.uses_colour() {
                    let paths = content.entries.iter().map(|entry| entry.path.clone());
                    lock(&self.state.without_colour).extend(paths);
                }
                Ok(Prepared { features, record })
            })
        });
        if prepared.is_none() {
            lock(&self.state.failed).insert(content.hash);
        }
        (self.observer.notify)(Progress::Step);
        Ok(prepared)
    }

    /// The shape from a file, or else from the stored copy.
    fn load(&self, content: &Content) -> Result<Option<(Shape, Option<Unit>)>, Error> {
        let failures = match content.read() {
            Ok(shape) => return Ok(Some(shape)),
            Err(failures) => failures,
        };
        let copy =
            stored_copy::load(&self.writer.database(), content.hash, content.entries[0].kind);
        let copy = copy.at(self.index_path)?;
        if copy.is_none() {
            for (path, cause) in failures {
                self.observer.skip_with_message(path, cause.to_string());
            }
            for entry in &content.entries {
                self.observer.skip(&entry.path, "the file is gone and its stored copy is damaged");
            }
        }
        Ok(copy.map(|shape| (shape, None)))
    }

    /// Runs a step of the method on one shape, and reports a failure against the shape's files.
    fn attempt<T>(
        &self,
        content: &Content,
        step: impl FnOnce() -> Result<T, MethodError>,
    ) -> Option<T> {
        let report = |cause| {
            let failure = self.failure(cause);
            content.entries.iter().for_each(|entry| self.observer.skip(&entry.path, &failure));
        };
        guarded(step).map_err(report).ok()
    }

    fn failure(&self, cause: MethodError) -> Error {
        Error::Method { method: self.method.name(), cause }
    }

    fn log_key(&self) -> u64 {
        let Stamp { name, version, options } = self.method.stamp();
        xxh3_64(format!("{name} {version} {options}").as_bytes())
    }
}

/// A fault that one shape provokes must not cost the rest of the batch.
fn guarded<T>(step: impl FnOnce() -> Result<T, MethodError>) -> Result<T, MethodError> {
    catch_unwind(AssertUnwindSafe(step)).unwrap_or_else(|_| Err("internal error".into()))
}

/// Gives every thread one loop. Unlike a parallel iterator, this cannot bury one shape's work under
/// another's, and threads that finish help with the shapes still running.
fn on_each_thread(work: impl Fn(usize) -> Result<(), Error> + Sync) -> Result<(), Error> {
    rayon::broadcast(|thread| work(thread.index())).into_iter().collect()
}

/// Hands out contents in order, until they run out or one fails.
struct Queue<'a> {
    contents: &'a [&'a Content<'a>],
    next: AtomicUsize,
    closed: AtomicBool,
}

impl<'a> Queue<'a> {
    fn new(contents: &'a [&'a Content<'a>]) -> Self {
        Self { contents, next: AtomicUsize::new(0), closed: AtomicBool::new(false) }
    }

    fn drain(&self, work: impl Fn(&Content) -> Result<(), Error>) -> Result<(), Error> {
        while !self.closed.load(Relaxed)
            && let Some(content) = self.contents.get(self.next.fetch_add(1, Relaxed))
        {
            work(content).inspect_err(|_| self.close())?;
        }
        Ok(())
    }

    fn close(&self) {
        self.closed.store(true, Relaxed);
    }
}
