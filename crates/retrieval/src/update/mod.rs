//! Bringing an index up to date with the files on disk.

mod absorb;
mod import;
mod listings;
mod merge;
mod names;
mod pass;
mod reconcile;
pub(crate) mod report;
mod scope;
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

pub use self::{import::ImportOptions, scope::Scope};
use self::{
    pass::{Content, Pass},
    report::{Observer, Progress, Report},
    supervision::{Supervision, fits_on_labels},
    walk::Walk,
    work_log::WorkLog,
    writer::Writer,
};
use crate::{
    AnyMethod, Entry, Error, FittedMethod, Index, Kind,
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
    /// A method to add, and to search with from now on. Otherwise a new index gets
    /// [`methods::DEFAULT`], or the first method that takes outlines if its files can only be
    /// those. The methods that an index already holds are kept current in any case.
    pub method: Option<AnyMethod>,
    /// Whether to add image files as [images](Kind::Image), which the method must take. An index
    /// that holds one adds them unasked.
    pub images: bool,
    /// Classes to store, as by [`Index::apply_labels`]. Together with those stored before, they
    /// reach the methods that [use labels](crate::Method::label_use), and no others.
    pub labels: Option<&'a Labels>,
    /// How much of the work to do, where several machines share it.
    pub scope: Scope<'a>,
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
        let observer = Observer::new(options.progress.unwrap_or(&|_| {}));
        let own_files = ["", "-wal", "-shm", work_log::SUFFIX];
        let own_files = own_files.map(|suffix| file::beside(&self.real_path, suffix));
        let own_files: Vec<_> = own_files.into_iter().chain(self.cache_files()).collect();
        let walk = options.scope.walk(&roots, &own_files, &self.database, &observer);
        let walk = walk.at(&self.path)?;
        let methods = self.methods_to_update(options.method.as_ref(), &walk)?;
        if options.images && !methods[0].takes(Kind::Image) {
            let (path, method) = (self.path.clone(), methods[0].name().into());
            return Err(Error::WrongKind { path, method, kind: Kind::Image });
        }
        for method in &methods {
            let failure = |cause| Error::Unavailable { method: method.name(), cause };
            method.0.warm_up(&observer.notify).map_err(failure)?;
        }
        self.write_at_length(|index| {
            index.run_update(&roots, walk, &methods, options, &log, &observer)
        })
    }

    /// Lets readers go on while `work` runs.
    fn write_at_length<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        file::begin_long_write(&self.database).at(&self.path)?;
        let outcome = work(self);
        file::end_long_write(&self.database).at(&self.path)?;
        outcome
    }

    /// The method to search with, then the others that the index holds and this release knows.
    fn methods_to_update(
        &mut self,
        asked: Option<&AnyMethod>,
        walk: &Walk,
    ) -> Result<Vec<AnyMethod>, Error> {
        if let Some(method) = asked {
            self.register(method.clone());
        }
        let models = StoredModel::all(&self.database).at(&self.path)?;
        let main = match asked {
            Some(method) => method.name().into(),
            None => self.setting("method")?.unwrap_or_else(|| self.first_method(walk).to_owned()),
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

    fn first_method(&self, walk: &Walk) -> &'static str {
        let is_flat = walk.found(Kind::Outline) && !walk.found(Kind::Surface);
        let flat = self.known_methods.iter().find(|method| is_flat && method.takes(Kind::Outline));
        flat.map_or(methods::DEFAULT, AnyMethod::name)
    }

    fn run_update(
        &mut self,
        roots: &BTreeSet<PathBuf>,
        mut walk: Walk,
        methods: &[AnyMethod],
        options: &UpdateOptions,
        log: &WorkLog,
        observer: &Observer,
    ) -> Result<Report, Error> {
        let (labels, mut known) = (options.labels, self.entries()?);
        let before: HashMap<_, _> =
            known.iter().map(|entry| (entry.id, (entry.hash, entry.path.clone()))).collect();
        let old_home = self.setting("home")?.map(decode_path).filter(|old| old != self.home());
        if let Some(old_home) = &old_home {
            reconcile::relocate(&mut known, old_home, self.home());
        }
        let files = choose_files(&mut walk, &known, methods, options);
        let sources = reconcile::identify(files.keys().cloned().collect(), &known, observer);
        let mut plan = reconcile::reconcile(&known, &sources, &files, roots);
        drop((files, sources));
        self.begin(&mut plan, &known, old_home.is_some(), &methods[0], labels)?;
        drop(known);
        let mut report = Report { unsupported: walk.unsupported, ..Report::default() };
        let only_fits = matches!(options.scope, Scope::Model);
        for method in if only_fits { &methods[..1] } else { methods } {
            self.run_pass(method, &plan, options.scope, log, observer, &mut report)?;
        }
        log.clear()?;
        if only_fits {
            let shapes = self.census()?.shapes as usize;
            return Ok(Report { shapes, skipped: observer.skipped(), ..report });
        }
        drop(plan);

        // Files that turned out to be bad no longer compete for names.
        let mut after = self.entries()?;
        self.edit(|| {
            self.settle_names(&mut after)?;
            self.drop_unused()?;
            self.keep_words()
        })?;
        report.labels = labels.map(|labels| self.apply_labels(labels)).transpose()?;
        for entry in &after {
            match before.get(&entry.id) {
                _ if entry.missing => report.missing += usize::from(!entry.is_imported()),
                None => report.added += 1,
                Some((hash, _)) if *hash != entry.hash => report.changed += 1,
                Some((_, path)) => report.moved += usize::from(*path != entry.path),
            }
        }
        report.shapes = after.len();
        drop((before, after));
        if !options.scope.is_shard() {
            self.update_graphs(observer.notify)?;
        }
        Ok(Report { skipped: observer.skipped(), ..report })
    }

    /// Gives all the index's `entries` their final names.
    fn settle_names(&self, entries: &mut Vec<Entry>) -> Result<(), Error> {
        self.absorb_imported(entries)?;
        let provisional: Vec<_> = entries.iter().map(|entry| entry.name.clone()).collect();
        names::assign(entries);
        let mut renamed = entries.iter().zip(provisional).filter(|(new, old)| new.name != *old);
        renamed.try_for_each(|(entry, _)| entry.save(&self.database)).at(&self.path)
    }

    fn home(&self) -> &Path {
        self.real_path.parent().unwrap_or(&self.real_path)
    }

    /// Labels the `plan`, the entries that the index should end up with, and saves those that need
    /// no new signature.
    fn begin(
        &self,
        plan: &mut [Entry],
        known: &[Entry],
        has_moved: bool,
        main_method: &AnyMethod,
        labels: Option<&Labels>,
    ) -> Result<(), Error> {
        if let Some(labels) = labels {
            for (shape, class) in match_labels(labels, plan).truth.labelled() {
                plan[shape].label = Some(class.into());
            }
        }

        let seen = hashes(&self.database, "SELECT hash FROM copies", []).at(&self.path)?;
        // A method that cannot be fitted must not become the one to search with.
        if fits_on_labels(main_method) {
            let contents = group(plan, main_method, &seen);
            let labels = Supervision::of(main_method, &contents);
            if self.reusable_model(main_method, &contents, &labels)?.is_none() {
                labels.check(main_method)?;
            }
        }
        let save = |(position, entry): (usize, &Entry)| match known.get(position) {
            Some(old) if old == entry && !has_moved => Ok(()),
            _ if entry.missing || seen.contains(&entry.hash) => entry.save(&self.database),
            // A changed file keeps its old shape until the new one has proved sound.
            Some(&Entry { hash, .. }) => {
                Entry { hash, fingerprint: None, missing: true, ..entry.clone() }
                    .save(&self.database)
            }
            None => Ok(()),
        };
        self.edit(|| {
            self.set_setting("home", encode_path(self.home()))?;
            self.set_setting("method", main_method.name())?;
            plan.iter().enumerate().try_for_each(save).at(&self.path)
        })
    }

    fn run_pass(
        &mut self,
        method: &AnyMethod,
        plan: &[Entry],
        scope: Scope,
        log: &WorkLog,
        observer: &Observer,
        report: &mut Report,
    ) -> Result<(), Error> {
        let copies = hashes(&self.database, "SELECT hash FROM copies", []).at(&self.path)?;
        let contents = group(plan, method, &copies);
        let labels = Supervision::of(method, &contents);
        let model = self.reusable_model(method, &contents, &labels)?;
        if model.is_none() {
            self.spare_imported(method.name())?;
        }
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
        if matches!(scope, Scope::Model) {
            let entries = due.iter().flat_map(|content| &content.entries);
            let present = entries.filter(|entry| model.is_some() && !entry.missing);
            report.pending = present.map(|entry| entry.path.clone()).collect();
            report.pending.sort();
        } else if let Some(model) = model {
            pass.describe(&model, &due)?;
            // A changed file that proved bad has kept its old shape, which this model may not know.
            let is_spoilt = "missing AND hash NOT IN (SELECT hash FROM signatures WHERE model = ?)";
            let spoilt = Entry::select(&pass.writer.database(), is_spoilt, [model.0]);
            let spoilt = spoilt.at(&self.path)?;
            pass.describe(&model, &group(&spoilt, method, &copies).iter().collect::<Vec<_>>())?;
            StoredModel::promote(&pass.writer.database(), model.0).at(&self.path)?;
        }
        report.without_colour.append(&mut lock(&pass.state.without_colour));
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

/// The known files, and the new ones that are wanted, each with its kind.
fn choose_files(
    walk: &mut Walk,
    known: &[Entry],
    methods: &[AnyMethod],
    options: &UpdateOptions,
) -> BTreeMap<PathBuf, Kind> {
    // Images beside meshes are their textures and thumbnails, unless the user says otherwise.
    let holds = |kind| known.iter().any(|entry| entry.kind == kind);
    let is_asked = options.method.is_some() || options.scope.is_shard();
    let outlines = is_asked || holds(Kind::Outline) || !walk.found(Kind::Surface);
    let images = options.images || holds(Kind::Image) || matches!(options.scope, Scope::Files(_));
    let is_wanted = |kind| match kind {
        Kind::Surface => methods.iter().any(|method| method.takes(kind)),
        Kind::Outline => outlines && methods[0].takes(kind),
        Kind::Image => images && methods[0].takes(kind),
    };
    walk.take(known.iter().map(|entry| (entry.path.clone(), entry.kind)).collect(), is_wanted)
}

/// The distinct contents of the `entries` that `method` could describe, in order of hash.
fn group<'a>(
    entries: &'a [Entry],
    method: &AnyMethod,
    copies: &HashSet<ContentHash>,
) -> Vec<Content<'a>> {
    let mut by_hash = BTreeMap::<_, Vec<_>>::new();
    for entry in entries.iter().filter(|entry| method.takes(entry.kind) && !entry.is_imported()) {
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
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
