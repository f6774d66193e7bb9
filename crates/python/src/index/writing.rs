//! Changing an index, with progress, and stopping when the caller is interrupted.

use std::{
    panic,
    path::{Path, PathBuf},
    process,
    sync::{Arc, Mutex, Weak},
    thread,
};

use pyo3::prelude::*;
use shapeprint_eval::Labels;
use shapeprint_mesh_io::real_path;
use shapeprint_retrieval::{AnyMethod, Index, Progress, Report, Scope, Skipped, UpdateOptions};

use crate::{
    Object,
    errors::{Outcome, invalid, os_error, warn},
    results::record,
    threads::{TICK, compute_apart, lock},
};

pub type Notify<'a> = &'a (dyn Fn(Progress) + Sync);

#[derive(Clone, Default, PartialEq)]
struct State {
    stage: String,
    done: u64,
    total: u64,
    is_abandoned: bool,
}

impl State {
    fn take_in(&mut self, event: Progress) {
        let (stage, done, total) = match event {
            Progress::Downloading(_, done, total) => ("downloading", done, total),
            Progress::Hashing(files) => ("hashing", 0, files as u64),
            Progress::Describing(_, shapes) => ("describing", 0, shapes as u64),
            Progress::Merging(indexes) => ("merging", 0, indexes as u64),
            Progress::Linking(_, shapes) => ("linking", 0, shapes as u64),
            Progress::Step | Progress::Linked => return self.done += 1,
            _ => return,
        };
        (self.stage, self.done, self.total) = (stage.into(), done, total);
    }
}

/// The last abandoned change, with its process. It holds its index's lock until it has stopped.
static STOPPING: Mutex<(u32, Weak<Mutex<State>>)> = Mutex::new((0, Weak::new()));

fn is_stopping() -> bool {
    let (process, state) = &*lock(&STOPPING);
    *process == process::id() && state.strong_count() > 0
}

/// Runs `job` on the index's path. If the caller gives up, the job unwinds from its next report of
/// progress, which leaves the index as a kill would: valid, and ready to carry on.
pub fn write<T: Send + 'static>(
    py: Python,
    index: &super::Index,
    progress: Option<&Object>,
    job: impl FnOnce(&Path, Notify) -> Outcome<T> + Send + 'static,
) -> PyResult<T> {
    while is_stopping() {
        py.detach(|| thread::sleep(TICK));
        py.check_signals()?;
    }
    index.cache.clear();
    let state = Arc::new(Mutex::new(State::default()));
    let (path, shared) = (index.path.clone(), state.clone());
    let work = move || {
        job(&path, &|event| {
            let mut state = lock(&shared);
            state.take_in(event);
            if state.is_abandoned {
                panic::resume_unwind(Box::new("abandoned"));
            }
        })
    };
    let mut shown = State::default();
    let mut show = || {
        let now = lock(&state).clone();
        if let Some(progress) = progress.filter(|_| now != shown && !now.stage.is_empty()) {
            progress.call1((&now.stage, now.done, now.total))?;
            shown = now;
        }
        Ok(())
    };
    let outcome = compute_apart(py, work, &mut show).and_then(|found| show().map(|()| found));
    if outcome.is_err() {
        lock(&state).is_abandoned = true;
        *lock(&STOPPING) = (process::id(), Arc::downgrade(&state));
    }
    index.cache.clear();
    outcome
}

/// The arguments of `Index.update`.
pub struct Update {
    pub paths: Vec<PathBuf>,
    pub method: Option<AnyMethod>,
    pub labels: Option<Labels>,
    pub images: bool,
    pub model_from: Option<PathBuf>,
    pub fit_only: bool,
    pub only: Option<Vec<PathBuf>>,
}

impl Update {
    pub fn run(self, path: &Path, notify: Notify) -> Outcome<Report> {
        // A slip in the arguments must not leave an empty index.
        let scope = match (self.fit_only, &self.only) {
            (false, None) => Scope::All,
            (true, None) => Scope::Model,
            (false, Some(files)) => Scope::Files(files),
            (true, Some(_)) => return Err(invalid("fit_only and only exclude each other").into()),
        };
        for path in &self.paths {
            real_path(path).map_err(|cause| os_error(path, &cause))?;
        }
        let lender = self.model_from.map(|lender| open_lender(&lender, path)).transpose()?;
        let mut index =
            if self.paths.is_empty() { Index::open(path) } else { Index::open_or_create(path) }?;

        let mut method = self.method;
        if let Some(lender) = lender {
            index.borrow_model(&lender, method.take().map(|method| method.name()))?;
        }
        // Naming a method again must not reset its options, which would discard its model.
        if let Some(named) = &method {
            method = index.held_method(named.name())?.or(method);
        }
        let (images, labels, progress) = (self.images, self.labels.as_ref(), Some(notify));
        Ok(index.update(&self.paths, &UpdateOptions { method, images, labels, scope, progress })?)
    }
}

/// An index that borrowed from itself would keep its model for good.
pub fn open_lender(lender: &Path, borrower: &Path) -> Outcome<Index> {
    let index = Index::open(lender)?;
    if lender.canonicalize().ok() == borrower.canonicalize().ok() {
        return Err(invalid("model_from must be another index").into());
    }
    Ok(index)
}

pub fn report_record(py: Python, report: Report) -> PyResult<Object> {
    warn_of_skipped(py, &report.skipped)?;
    let labels = report.labels.iter().flat_map(|matching| matching.warnings());
    labels.into_iter().try_for_each(|warning| warn(py, warning))?;
    if let plain @ 1.. = report.without_colour.len() {
        warn(
            py,
            format!("{plain} of the shapes have no colour, and are compared by geometry alone"),
        )?;
    }
    let Report { shapes, added, changed, moved, missing, fitted, unsupported, pending, .. } =
        report;
    let skipped = Vec::from_iter(report.skipped.into_iter().map(|file| (file.path, file.message)));
    let fields = (shapes, added, changed, moved, missing, fitted, skipped, unsupported, pending);
    record(py, "Report", fields)
}

pub fn warn_of_skipped(py: Python, skipped: &[Skipped]) -> PyResult<()> {
    match skipped {
        [] => Ok(()),
        [only] => warn(py, format!("skipped {}", only.message)),
        [first, rest @ ..] => {
            warn(py, format!("skipped {}; and {} more", first.message, rest.len()))
        }
    }
}
