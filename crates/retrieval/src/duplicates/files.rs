//! The distinct, readable files among those named.

use std::{
    collections::{BTreeSet, HashMap},
    fs,
    hash::Hash,
    io,
    path::{Path, PathBuf},
    sync::{
        Mutex,
        atomic::{AtomicUsize, Ordering},
    },
};

use rayon::prelude::*;
use shapeprint_mesh::Alignable;
use shapeprint_mesh_io::{ReadOptions, Unit, Warning, file_on_disk, read_with, real_path};
use xxhash_rust::xxh3::Xxh3Default;

use super::{DuplicateOptions, Duplicates, comparison::Shape, summary::Summary};
use crate::{Skipped, update::lock};

type File = (String, PathBuf);

pub(super) struct Files<'a> {
    usable: Vec<&'a File>,
    links: Vec<Vec<String>>,
    options: DuplicateOptions<'a>,
    /// Each file takes a step to be read, one to be grouped, and one for its other sizes.
    steps: AtomicUsize,
    total_steps: usize,
    skipped: Mutex<BTreeSet<Skipped>>,
    warnings: Mutex<BTreeSet<String>>,
}

impl<'a> Files<'a> {
    /// The usable files are numbered as their summaries are.
    pub fn survey(named: &'a [File], options: &DuplicateOptions<'a>) -> (Self, Vec<Summary>) {
        let (mut skipped, mut by_identity) = (BTreeSet::new(), HashMap::<_, Vec<&File>>::new());
        for file in named {
            match identity(&file.1) {
                Ok(identity) => by_identity.entry(identity).or_default().push(file),
                Err(cause) => _ = skipped.insert(skip(&file.1, cause)),
            }
        }
        let mut aliases: Vec<Vec<&File>> = by_identity.into_values().collect();
        for names in aliases.iter_mut().filter(|names| names.len() > 1) {
            let is_indirect = |path: &Path| !real_path(path).is_ok_and(|real| real == path);
            names.sort_by_cached_key(|(name, path)| (path.is_symlink(), is_indirect(path), name));
        }
        aliases.sort();
        let linked = aliases.iter().filter(|names| names.len() > 1);
        let mut files = Self {
            usable: Vec::new(),
            links: linked.map(|names| names.iter().map(|file| file.0.clone()).collect()).collect(),
            options: *options,
            steps: AtomicUsize::new(0),
            total_steps: 3 * aliases.len(),
            skipped: Mutex::new(skipped),
            warnings: Mutex::default(),
        };
        let summarise = |names: &Vec<&'a File>| {
            let shape = files.read(&names[0].1, &ReadOptions::WITHOUT_TEXTURES);
            let summary = shape.map(|(shape, _)| Summary::new(&shape, options.tolerance));
            files.advance(if summary.is_some() { 1 } else { 3 });
            Some((names[0], summary?))
        };
        let (usable, summaries) = aliases.par_iter().filter_map(summarise).unzip();
        files.usable = usable;
        (files, summaries)
    }

    pub fn len(&self) -> usize {
        self.usable.len()
    }

    pub fn name(&self, shape: usize) -> &str {
        &self.usable[shape].0
    }

    pub fn load(&self, shape: usize) -> Option<Shape> {
        let (shape, warnings) = self.read(&self.usable[shape].1, &ReadOptions::default())?;
        lock(&self.warnings).extend(warnings.iter().map(Warning::to_string));
        Some(shape)
    }

    fn read(&self, path: &Path, options: &ReadOptions) -> Option<(Shape, Vec<Warning>)> {
        let model = read_with(path, options)
            .map_err(|fault| Skipped { path: path.into(), message: fault.to_string() });
        let shape = model.and_then(|model| {
            let unit = model.stated_unit(path);
            let shape = match unit.map(Unit::millimetres).filter(|&factor| factor != 1.0) {
                Some(factor) => model.mesh.map_positions(|point| point * factor),
                None => Ok(model.mesh),
            };
            let shape = shape.and_then(|mesh| Alignable::new(&mesh));
            Ok((Shape::new(shape.map_err(|cause| skip(path, cause))?), model.warnings))
        });
        shape.map_err(|file| lock(&self.skipped).insert(file)).ok()
    }

    pub fn advance(&self, steps: usize) {
        let done = self.steps.fetch_add(steps, Ordering::Relaxed) + steps;
        self.options.progress.inspect(|progress| progress(done, self.total_steps));
    }

    /// Adds what was learnt about the files themselves.
    pub fn report(self, found: Duplicates) -> Duplicates {
        let skipped = lock(&self.skipped).iter().cloned().collect();
        let warnings = lock(&self.warnings).iter().cloned().collect();
        Duplicates { links: self.links, skipped, warnings, ..found }
    }
}

fn skip(path: &Path, cause: impl std::fmt::Display) -> Skipped {
    Skipped { path: path.into(), message: format!("{}: {cause}", path.display()) }
}

/// Equal for every link to one file. It is a digest, since a handle would keep the file open.
fn identity(path: &Path) -> io::Result<u128> {
    let file = file_on_disk(path);
    // Opening a pipe would wait.
    if !fs::metadata(file)?.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    let mut hasher = Xxh3Default::new();
    (same_file::Handle::from_path(file)?, path.strip_prefix(file).ok()).hash(&mut hasher);
    Ok(hasher.digest128())
}
