//! Many shape files, each with a name of its own, where a bad one does not stop the rest.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use rayon::prelude::*;
use shapeprint_mesh::Mesh;
use shapeprint_mesh_io::{ReadOptions, real_path};

use crate::{
    console,
    files::shape_files,
    inputs,
    names::{TEMPLATE, flat_names},
};

/// What was made of each file that could be used.
pub struct Batch<T> {
    pub paths: Vec<PathBuf>,
    pub names: Vec<String>,
    pub prepared: Vec<T>,
    /// Why each other file could not be used.
    pub skipped: Vec<String>,
}

/// The shape files at some paths, each once.
pub fn files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let (mut files, mut seen) = (shape_files(paths)?, HashSet::new());
    files.retain(|file| {
        (paths.contains(file) || !is_earlier_output(file)) && seen.insert(identity(file))
    });
    Ok(files)
}

impl<T: Send> Batch<T> {
    /// A file that cannot be read or prepared is reported and skipped.
    pub fn read(files: Vec<PathBuf>, prepare: impl Fn(&Mesh) -> Result<T> + Sync) -> Self {
        // Skipped files count too, so that mending one renames no other.
        Self::read_named(flat_names(&files), files, prepare)
    }

    /// The same, for a command that has its own name for each file.
    pub fn read_named(
        all_names: Vec<String>,
        files: Vec<PathBuf>,
        prepare: impl Fn(&Mesh) -> Result<T> + Sync,
    ) -> Self {
        let bar = console::progress_bar("preparing", files.len());
        let outcome = |file: &PathBuf| {
            bar.inc(1);
            let shape = inputs::shape(file, &ReadOptions::WITHOUT_TEXTURES)?;
            prepare(&shape).with_context(|| file.display().to_string())
        };
        let outcomes: Vec<Result<_>> = files.par_iter().map(outcome).collect();
        drop(bar);
        let (paths, names, prepared, skipped) = Default::default();
        let mut batch = Self { paths, names, prepared, skipped };
        for ((file, name), outcome) in files.into_iter().zip(all_names).zip(outcomes) {
            match outcome {
                Ok(prepared) => {
                    batch.paths.push(file);
                    batch.names.push(name);
                    batch.prepared.push(prepared);
                }
                Err(error) => {
                    console::skip(&error);
                    batch.skipped.push(format!("{error:#}"));
                }
            }
        }
        batch
    }

    pub fn find(&self, path: &Path) -> Option<usize> {
        let wanted = identity(path);
        self.paths.iter().position(|path| identity(path) == wanted)
    }
}

fn identity(path: &Path) -> PathBuf {
    real_path(path).unwrap_or_else(|_| path.to_owned())
}

/// The surfaces that an earlier `match-collection` left in the folder are not among its shapes.
fn is_earlier_output(file: &Path) -> bool {
    let is_ours = (file.ends_with(format!("{TEMPLATE}.ply")) || file.ends_with("mean.ply"))
        && file.with_file_name("report.json").is_file();
    if is_ours {
        console::note(format_args!("skipped {}: the output of an earlier run", file.display()));
    }
    is_ours
}
