//! Opening what several commands read, with its warnings.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use shapeprint_eval::{GroundTruth, Matching};
use shapeprint_mesh::Mesh;
use shapeprint_mesh_io::ReadOptions;
use shapeprint_retrieval::{Error, Index, Searcher};

use crate::{commands::index::update, console};

pub fn shape(path: &Path, options: &ReadOptions) -> Result<Mesh> {
    let model = shapeprint_mesh_io::read_with(path, options)?;
    model.warnings.iter().for_each(console::warn);
    Ok(model.mesh)
}

/// Loads a method's signatures, first recomputing them if they come from an earlier version.
pub fn searcher(index: &mut Index, method: Option<&str>) -> Result<Searcher> {
    let searcher = match index.searcher(method) {
        Err(stale @ Error::Stale { .. }) => {
            console::note(format_args!("{stale}; updating now"));
            update(index, &[], None).context("the signatures cannot be updated")?;
            index.searcher(method)?
        }
        loaded => loaded?,
    };
    let shapes = 0..searcher.entries().len();
    let lacking = shapes.filter(|&shape| searcher.signature(shape).is_none()).count();
    if lacking > 0 {
        let (shapes, method) = (console::count(lacking, "shape"), &searcher.stamp().name);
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
