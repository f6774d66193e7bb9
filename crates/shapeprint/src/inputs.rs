//! Opening what several commands read, with its warnings.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use shapeprint_eval::{GroundTruth, Matching};
use shapeprint_mesh::Mesh;
use shapeprint_mesh_io::{Format, Model, ReadOptions, files_in, real_path};
use shapeprint_retrieval::{Error, Index, Kind, Reranking, Searcher, Shape};
use walkdir::WalkDir;

use crate::{
    commands::index::{update, with_progress},
    console,
};

pub fn shape(path: &Path, options: &ReadOptions) -> Result<Mesh> {
    Ok(model(path, options)?.mesh)
}

pub fn model(path: &Path, options: &ReadOptions) -> Result<Model> {
    let model = shapeprint_mesh_io::read_with(path, options)?;
    model.warnings.iter().for_each(console::warn);
    Ok(model)
}

/// A file of any kind, with a mesh's warnings.
pub fn any_shape(path: &Path, kind: Kind) -> Result<Shape> {
    match kind {
        Kind::Surface => shape(path, &ReadOptions::default()).map(Shape::Surface),
        _ => Ok(Shape::read(path, kind)?),
    }
}

/// The shape files under a folder, relative to it.
pub fn shape_names(folder: &Path) -> Vec<PathBuf> {
    names_of_kind(folder, Kind::Surface)
}

/// The files under a folder that could hold this kind, relative to it.
pub fn names_of_kind(folder: &Path, kind: Kind) -> Vec<PathBuf> {
    let items = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let skip = |fault: &walkdir::Error| console::note(format_args!("skipped {fault}"));
    items
        .filter_map(|item| item.inspect_err(skip).ok())
        .filter(|item| item.file_type().is_file())
        .flat_map(|item| members(item.path()))
        .filter(|file| Kind::of_file(file).contains(&kind) && !Kind::is_other_table(file))
        .filter_map(|file| Some(file.strip_prefix(folder).ok()?.to_owned()))
        .collect()
}

/// The files that were named, and the shape files in the folders and archives that were.
pub fn shape_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if real_path(path).with_context(|| path.display().to_string())?.is_dir() {
            files.extend(shape_names(path).iter().map(|name| path.join(name)));
        } else {
            let is_wanted = |file: &PathBuf| file == path || Format::from_path(file).is_some();
            files.extend(members(path).filter(is_wanted));
        }
    }
    Ok(files)
}

/// The files in an archive, or else the file itself.
fn members(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let skip = |fault| console::note(format_args!("skipped {fault}"));
    files_in(path).into_iter().filter_map(move |file| file.map_err(skip).ok())
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Only {
    Surfaces,
    Images,
}

impl From<Only> for Kind {
    fn from(only: Only) -> Self {
        match only {
            Only::Surfaces => Self::Surface,
            Only::Images => Self::Image,
        }
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Rerank {
    /// The method's own distances
    None,
    /// Bring closer the shapes that chains of near neighbours link to the query
    Diffusion,
    /// The same idea, by a fixed number of rounds of averaging
    Transduction,
}

impl Rerank {
    /// A method's name with this re-ranking.
    pub fn title(self, method: &str) -> String {
        match self {
            Self::None => method.into(),
            Self::Diffusion => format!("{method} with diffusion"),
            Self::Transduction => format!("{method} with transduction"),
        }
    }
}

impl From<Rerank> for Option<Reranking> {
    fn from(rerank: Rerank) -> Self {
        match rerank {
            Rerank::None => None,
            Rerank::Diffusion => Some(Reranking::Diffusion),
            Rerank::Transduction => Some(Reranking::Transduction),
        }
    }
}

/// Loads the signatures of a method, or of several joined by `+`, first recomputing them if they
/// come from an earlier version.
pub fn searcher(index: &mut Index, method: Option<&str>) -> Result<Searcher> {
    let methods: Vec<_> = method.iter().flat_map(|names| names.split('+')).map(str::trim).collect();
    with_progress("opening", |progress| index.prepare_search(progress))?;
    let searcher = match index.fused_searcher(&methods) {
        Err(stale @ Error::Stale { .. }) => {
            console::note(format_args!("{stale}; updating now"));
            update(index, &[], None).context("the signatures cannot be updated")?;
            index.fused_searcher(&methods)?
        }
        loaded => loaded?,
    };
    let lacking = searcher.undescribed();
    if lacking > 0 {
        let (shapes, method) = (console::count(lacking, "shape"), searcher.name());
        console::warn(format_args!("no {method} signature for {shapes}; run index to see why"));
    }
    Ok(searcher)
}

/// Reports the labels in `file` that found no shape, and fails if none did.
pub fn matched(matching: Matching, file: &Path) -> Result<GroundTruth> {
    for warning in matching.warnings() {
        console::warn(format_args!("{}: {warning}", file.display()));
    }
    ensure!(!matching.truth.shapes().is_empty(), "{}: no label names a shape", file.display());
    Ok(matching.truth)
}
