//! Bringing an index up to date with the files on disk.

mod names;
mod pass;
mod reconcile;
pub(crate) mod report;
pub(crate) mod source;
pub(crate) mod supervision;
mod walk;
pub(crate) mod work_log;
mod writer;

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

use rayon::prelude::*;
use rusqlite::{Connection, Params};
use shapeprint_eval::Labels;

use self::{
    pass::{Content, Pass},
    report::{Observer, Progress, Report},
    supervision::Supervision,
    work_log::WorkLog,
    writer::Writer,
};
use crate::{
    AnyMethod, Entry, Error, FittedMethod, Index, LabelUse,
    error::At,
    index::{
        entry::{ContentHash, decode_path, encode_path},
        file,
        model::StoredModel,
    },
    methods,
    scoring::match_labels,
};

/// A model is refitted when the collection exceeds this many times the size it was fitted for.
const OUTGROWN: usize = 2;

/// How to update an index.
#[derive(Default)]
pub struct UpdateOptions<'a> {
    /// A method to add, and to search with from now on. A new index gets [`methods::DEFAULT`]
    /// otherwise. The methods that an index already holds are kept current in any case.
    pub method: Option<AnyMethod>,
    /// Classes to store, as by [`Index::apply_labels`]. Together with those stored before, they
    /// reach the methods that [use labels](crate::Method::label_use), and no others.
    pub labels: Option<&'a Labels>,
    /// Called as the work proceeds.
    pub progress: Option<&'a (dyn Fn(Progress) + Sync)>,
}

impl Index {
    /// Adds the shape files in `paths`, which are files or folders, and brings every entry and every
    /// method's signatures up to date.
    ///
    /// Only new and changed files are read. A moved file keeps its entry, and a missing one is
    /// marked. A bad file is reported and left out. If the process is killed or the disk fills,
    /// the index stays valid and the same call carries on from there. The result does not depend
    /// on the order of `paths` or on the number of threads in the current rayon pool.
    pub fn update(
        &mut self,
        paths: &[impl AsRef<Path>],
        options: &UpdateOptions,
    ) -> Result<Report, Error> {
        let roots = paths.iter().map(|path| walk::absolute_root(path.as_ref()));
        let roots = roots.collect::<Result<BTreeSet<_>, _>>()?;
        let log = WorkLog::lock(self)?;
        let methods = self.methods_to_update(options.method.as_ref())?;
        let observer = Observer::new(options.progress.unwrap_or(&|_| {}));
        file::begin_long_write(&self.database).at(&self.path)?;
        let report = self.run_update(&roots, &methods, options.labels, &log, &observer);
        file::end_long_write(&self.database).at(&self.path)?;
        report
    }

    /// The method to search with, then the others that the index holds and this release knows.
    fn methods_to_update(&mut self, asked: Option<&AnyMethod>) -> Result<Vec<AnyMethod>, Error> {
        if let Some(method) = asked {
            self.register(method.clone());
        }
        let models = StoredModel::all(&self.database).at(&self.path)?;
        let main = match asked {
            Some(method) => method.name().into(),
            None => self.setting("method")?.unwrap_or_else(|| String::from(methods::DEFAULT)),
        };
        let current = match models.iter().find(|model| model.stamp.name == main) {
            Some(model) => model.method(&self.known_methods),
            None => self.known_methods.iter().find(|method| method.name() == main).cloned(),
        };
        let current =
            current.ok_or(Error::UnknownMethod { path: self.path.clone(), method: main })?;
        let mut methods = vec![asked.cloned().unwrap_or(current)];
        for model in &models {
            if methods.iter().all(|method| method.name() != model.stamp.name) {
                methods.extend(model.method(&self.known_methods));
            }
        }
        for method in &methods[usize::from(asked.is_some())..] {
            if let Some(model) = models.iter().find(|model| model.stamp.name == method.name())
                && model.borrowed
                && model.load(&self.database, method).at(&self.path)?.is_none()
            {
                return Err(Error::BorrowedStale {
                    path: self.path.clone(),
                    method: method.name(),
                });
            }
        }
        Ok(methods)
    }

    fn run_update(
        &mut self,
        roots: &BTreeSet<PathBuf>,
        methods: &[AnyMethod],
        labels: Option<&Labels>,
        log: &WorkLog,
        observer: &Observer,
    ) -> Result<Report, Error> {
        let own_files = ["", "-wal", "-shm", work_log::SUFFIX];
        let own_files = own_files.map(|suffix| file::beside(&self.real_path, suffix));
        let walk = walk::walk(roots, &own_files, observer);
        let mut report = Report { unsupported: walk.unsupported, ..Report::default() };

        let known = self.entries()?;
        let before: HashMap<_, _> =
            known.iter().map(|entry| (entry.id, (entry.hash, entry.path.clone()))).collect();
        let plan = self.plan(known, walk.files, roots, &methods[0], labels, observer)?;
        for method in methods {
            self.run_pass(method, &plan, log, observer, &mut report)?;
        }
        log.clear()?;
        drop(plan);

        // Files that turned out to be bad no longer compete for names.
        let mut after = self.entries()?;
        let provisional: Vec<_> = after.iter().map(|entry| entry.name.clone()).collect();
        names::assign(&mut after);
        self.edit(|| {
            for (entry, _) in
                after.iter().zip(provisional).filter(|(entry, name)| entry.name != *name)
            {
                entry.save(&self.database).at(&self.path)?;
            }
            self.drop_unused()
        })?;
        report.labels = labels.map(|labels| self.apply_labels(labels)).transpose()?;
        self.update_graphs(observer.notify)?;

        for entry in &after {
            match before.get(&entry.id) {
                _ if entry.missing => report.missing += 1,
                None => report.added += 1,
                Some((hash, _)) if *hash != entry.hash => report.changed += 1,
                Some((_, path)) => report.moved += usize::from(*path != entry.path),
            }
        }
        Ok(Report { shapes: after.len(), skipped: observer.skipped(), ..report })
    }

    /// The entries that the index should end up with. Saves those that need no new signature.
    fn plan(
        &self,
        mut known: Vec<Entry>,
        files: BTreeSet<PathBuf>,
        roots: &BTreeSet<PathBuf>,
        main_method: &AnyMethod,
        labels: Option<&Labels>,
        observer: &Observer,
    ) -> Result<Vec<Entry>, Error> {
        let home = self.real_path.parent().unwrap_or(&self.real_path);
        let old_home = self.setting("home")?.map(decode_path).filter(|old| old != home);
        if let Some(old_home) = &old_home {
            reconcile::relocate(&mut known, old_home, home);
        }
        let mut plan =
            reconcile::reconcile(&known, &reconcile::identify(files, &known, observer), roots);
        if let Some(labels) = labels {
            for (shape, class) in match_labels(labels, &plan).truth.labelled() {
                plan[shape].label = Some(class.into());
            }
        }

        let seen = hashes(&self.database, "SELECT hash FROM copies", []).at(&self.path)?;
        // A method that cannot be fitted must not become the one to search with.
        if main_method.label_use() != LabelUse::Ignored {
            let contents = group(&plan, &seen);
            let labels = Supervision::of(main_method, &contents);
            if self.reusable_model(main_method, &contents, &labels)?.is_none() {
                labels.check(main_method)?;
            }
        }
        let save = |(position, entry): (usize, &Entry)| match known.get(position) {
            Some(old) if old == entry && old_home.is_none() => Ok(()),
            _ if entry.missing || seen.contains(&entry.hash) => entry.save(&self.database),
            // A changed file keeps its old shape until the new one has proved sound.
            Some(&Entry { hash, .. }) => {
                Entry { hash, fingerprint: None, missing: true, ..entry.clone() }
                    .save(&self.database)
            }
            None => Ok(()),
        };
        self.edit(|| {
            self.set_setting("home", encode_path(home))?;
            self.set_setting("method", main_method.name())?;
            plan.iter().enumerate().try_for_each(save).at(&self.path)
        })?;
        Ok(plan)
    }

    fn run_pass(
        &mut self,
        method: &AnyMethod,
        plan: &[Entry],
        log: &WorkLog,
        observer: &Observer,
        report: &mut Report,
    ) -> Result<(), Error> {
        let copies = hashes(&self.database, "SELECT hash FROM copies", []).at(&self.path)?;
        let contents = group(plan, &copies);
        let labels = Supervision::of(method, &contents);
        let model = self.reusable_model(method, &contents, &labels)?;
        let query = "SELECT hash FROM signatures WHERE model = ?";
        let done =
            hashes(&self.database, query, [model.as_ref().map(|model| model.0)]).at(&self.path)?;
        let pass = Pass {
            method,
            index_path: &self.path,
            writer: Writer::new(&mut self.database),
            log,
            observer,
            state: Default::default(),
        };
        let is_due = |content: &&Content| !(content.has_copy && done.contains(&content.hash));
        let due: Vec<_> = contents.iter().filter(is_due).collect();
        (observer.notify)(Progress::Describing(method.name(), due.len()));
        pass.resume(&due)?;
        let model = match model {
            None if due.is_empty() => None,
            None => pass.fit(&due, &labels)?.inspect(|_| report.fitted.push(method.name())),
            model => model,
        };
        if let Some(model) = model {
            pass.describe(&model, &due)?;
            // A changed file that proved bad has kept its old shape, which this model may not know.
            let is_spoilt = "missing AND hash NOT IN (SELECT hash FROM signatures WHERE model = ?)";
            let spoilt = Entry::select(&pass.writer.database(), is_spoilt, [model.0]);
            let spoilt = spoilt.at(&self.path)?;
            pass.describe(&model, &group(&spoilt, &copies).iter().collect::<Vec<_>>())?;
            StoredModel::promote(&pass.writer.database(), model.0).at(&self.path)?;
        }
        report.computed += pass.state.computed.into_inner();
        Ok(())
    }

    /// The method's newest model, unless it is stale, or the collection or its labels have moved on.
    fn reusable_model(
        &self,
        method: &AnyMethod,
        contents: &[Content],
        labels: &Supervision,
    ) -> Result<Option<(i64, FittedMethod)>, Error> {
        let models = StoredModel::all(&self.database).at(&self.path)?;
        let Some(model) = models.iter().find(|model| model.stamp.name == method.name()) else {
            return Ok(None);
        };
        if !model.borrowed
            && labels.departs_from(&model.supervision(&self.database).at(&self.path)?)
        {
            return Ok(None);
        }
        let limit = model.collection_size.saturating_mul(OUTGROWN);
        if !model.borrowed && method.0.sample_size() > 0 && contents.len() > limit {
            // Unreadable files do not count, or they would cause a refit at every update.
            let sound = contents.par_iter().filter(|c| c.has_copy || c.read().is_ok());
            if sound.take_any(limit + 1).count() > limit {
                return Ok(None);
            }
        }
        Ok(model.load(&self.database, method).at(&self.path)?.map(|fitted| (model.id, fitted)))
    }
}

/// The distinct contents of `entries`, in order of hash.
fn group<'a>(entries: &'a [Entry], copies: &HashSet<ContentHash>) -> Vec<Content<'a>> {
    let mut by_hash = BTreeMap::<_, Vec<_>>::new();
    for entry in entries {
        by_hash.entry(entry.hash).or_default().push(entry);
    }
    let content = |(hash, entries)| Content { hash, entries, has_copy: copies.contains(&hash) };
    by_hash.into_iter().map(content).collect()
}

fn hashes(
    database: &Connection,
    query: &str,
    values: impl Params,
) -> rusqlite::Result<HashSet<ContentHash>> {
    database.prepare(query)?.query_map(values, |row| row.get(0))?.collect()
}

/// Locks past a poisoning: the panic behind it is already on its way to the caller.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
