//! Opening what several commands read, with its warnings.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use shapeprint_eval::{GroundTruth, Matching};
use shapeprint_mesh::Mesh;
use shapeprint_mesh_io::{Model, ReadOptions, Unit};
use shapeprint_retrieval::{Error, Index, Kind, Searcher, Shape};

use crate::{
    console,
    progress::{update, with_progress},
};

pub fn shape(path: &Path, options: &ReadOptions) -> Result<Mesh> {
    Ok(model(path, options)?.mesh)
}

/// With the unit that a copy of it should state.
pub fn original(path: &Path, options: &ReadOptions) -> Result<(Mesh, Option<Unit>)> {
    let model = model(path, options)?;
    let unit = model.stated_unit(path);
    Ok((model.mesh, unit))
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
