//! Searchers that are kept until the file changes, and what may be searched for.

use std::{
    fs, mem,
    path::{Path, PathBuf},
    process,
    sync::{Arc, Mutex},
    time::SystemTime,
};

use pyo3::{exceptions::PyKeyError, prelude::*, types::PyString};
use shapeprint_contour::Outline;
use shapeprint_mesh::Mesh;
use shapeprint_mesh_io::{Format, ReadOptions, read_with, real_path};
use shapeprint_retrieval::{Index, Kind, Measurements, Searcher, Shape, Subject};

use crate::{
    Object,
    arguments::as_path,
    errors::Outcome,
    mesh::mesh,
    outlines::{is_outline, outline},
    threads::{Effort, compute, lock},
};

#[derive(Clone)]
pub struct Loaded {
    pub searcher: Arc<Searcher>,
    pub shapes: usize,
}

/// The sizes and times of an index file and of SQLite's log beside it.
type Revision = [Option<(u64, SystemTime)>; 2];

fn revision(path: &Path) -> Revision {
    let mut log = path.as_os_str().to_owned();
    log.push("-wal");
    [path, log.as_ref()].map(|file| {
        let facts = fs::metadata(file).ok()?;
        Some((facts.len(), facts.modified().ok()?))
    })
}

#[derive(Default)]
struct Searchers {
    process: u32,
    revision: Revision,
    by_method: Vec<(Option<String>, Loaded)>,
}

/// Locked only under the GIL, and never across a wait.
#[derive(Default)]
pub struct Cache(Mutex<Searchers>);

impl Cache {
    pub fn load(&self, py: Python, path: &Path, method: Option<&str>) -> PyResult<Loaded> {
        let revision = revision(path);
        if let Some(loaded) = self.find(revision, method) {
            return Ok(loaded);
        }
        let (path, names) = (path.to_owned(), method.map(String::from));
        let loaded = compute(py, Effort::LONG, move || {
            let methods = names.iter().flat_map(|names| names.split('+')).map(str::trim);
            let index = Index::open(path)?;
            let searcher = index.fused_searcher(&Vec::from_iter(methods))?.into();
            Ok(Loaded { searcher, shapes: index.census()?.shapes as usize })
        })?;
        let mut held = lock(&self.0);
        if held.revision == revision {
            held.by_method.push((method.map(String::from), loaded.clone()));
        }
        Ok(loaded)
    }

    fn find(&self, revision: Revision, method: Option<&str>) -> Option<Loaded> {
        let mut held = lock(&self.0);
        if held.process != process::id() {
            // What a parent process opened is not this one's to use or to close.
            mem::forget(mem::take(&mut held.by_method));
        } else if held.revision != revision {
            held.by_method.clear();
        }
        (held.process, held.revision) = (process::id(), revision);
        let found = held.by_method.iter().find(|(name, _)| name.as_deref() == method);
        found.map(|(_, loaded)| loaded.clone())
    }

    /// For changes that may follow each other within one tick of the file system's clock.
    pub fn clear(&self) {
        lock(&self.0).revision = Revision::default();
    }
}

/// On disk, or in an archive.
fn is_file(path: &Path) -> bool {
    real_path(path).is_ok_and(|real| !real.is_dir())
}

pub enum Query {
    Name(String),
    File(PathBuf),
    Surface(Arc<Mesh>),
    Outline(Outline),
}

impl Query {
    pub fn new(query: &Object, searcher: &Searcher) -> PyResult<Self> {
        match as_path(query)? {
            Some(path) if is_file(&path) || !query.is_instance_of::<PyString>() => {
                Ok(Self::File(path))
            }
            Some(_) => match query.extract::<String>()? {
                name if searcher.position(&name).is_some() => Ok(Self::Name(name)),
                name => Err(PyKeyError::new_err(format!(
                    "{name}: neither a file nor a name in the index"
                ))),
            },
            None if is_outline(query)? || !searcher.takes(Kind::Surface) => {
                outline(query).map(Self::Outline)
            }
            None => mesh(query).map(Self::Surface),
        }
    }

    pub fn effort(&self, shapes: usize) -> Effort {
        if matches!(self, Self::Name(_)) { Effort(shapes).times(20) } else { Effort::LONG }
    }

    pub fn size(&self, index: &Index) -> Outcome<Option<Measurements>> {
        Ok(match self {
            Self::Name(name) => index.measurements(name)?,
            Self::Surface(mesh) => Measurements::of(mesh, None),
            Self::File(path) if Format::from_path(path).is_some() => {
                let model = read_with(path, &ReadOptions::WITHOUT_TEXTURES)?;
                Measurements::of(&model.mesh, model.unit)
            }
            Self::File(_) | Self::Outline(_) => None,
        })
    }

    pub fn as_subject<T>(
        &self,
        searcher: &Searcher,
        search: impl FnOnce(Subject) -> Outcome<T>,
    ) -> Outcome<T> {
        let (read, copy);
        let subject = match self {
            Self::Name(name) => Subject::Name(name),
            Self::Surface(mesh) => Subject::Shape((&**mesh).into()),
            Self::Outline(outline) => Subject::Shape(outline.into()),
            Self::File(path) => match searcher.copy_of(path) {
                Some(entry) => {
                    copy = entry;
                    Subject::Name(&copy.name)
                }
                None => {
                    read = Shape::read(path, searcher.query_kind(path)?)?;
                    Subject::Shape((&read).into())
                }
            },
        };
        search(subject)
    }
}
