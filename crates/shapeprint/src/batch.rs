//! Many shape files, each with a name of its own, where a bad one does not stop the rest.

use std::{
    collections::HashSet,
    path::{Component, Path, PathBuf},
};

use anyhow::{Context, Result};
use rayon::prelude::*;
use shapeprint_mesh::Mesh;
use shapeprint_mesh_io::{ReadOptions, real_path};

use crate::{console, inputs};

/// A collection's template, whose name no shape goes by.
pub const TEMPLATE: &str = "template";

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
    let (mut files, mut seen) = (inputs::shape_files(paths)?, HashSet::new());
    files.retain(|file| {
        (paths.contains(file) || !is_earlier_output(file)) && seen.insert(identity(file))
    });
    Ok(files)
}

impl<T: Send> Batch<T> {
    /// A file that cannot be read or prepared is reported and skipped.
    pub fn read(files: Vec<PathBuf>, prepare: impl Fn(&Mesh) -> Result<T> + Sync) -> Self {
        // Skipped files count too, so that mending one renames no other.
        Self::read_named(names(&files), files, prepare)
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
                    console::note(format_args!("skipped {error:#}"));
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

/// Each file's stem. Where stems are equal in any case, it is the path from the folder that those
/// files share, with `_` for each separator: `anna_lh.pial` and `bert_lh.pial`. If that is taken
/// too, the later paths get a number that makes no other file's name.
fn names(files: &[PathBuf]) -> Vec<String> {
    let stem = |file: &PathBuf| file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut names: Vec<_> = files.iter().map(stem).collect();
    let mut order: Vec<_> = (0..files.len()).collect();
    order.sort_by_cached_key(|&place| (names[place].to_lowercase(), &files[place]));
    let keys: Vec<_> = names.iter().map(|name| name.to_lowercase()).collect();
    for alike in order.chunk_by(|&a, &b| keys[a] == keys[b]).filter(|alike| alike.len() > 1) {
        let (first, last) = (&files[alike[0]], &files[alike[alike.len() - 1]]);
        let shared = first.iter().zip(last).take_while(|(a, b)| a == b).count();
        let is_one_format =
            alike.iter().all(|&place| files[place].extension() == first.extension());
        for &place in alike {
            let file =
                if is_one_format { files[place].with_extension("") } else { files[place].clone() };
            let parts =
                file.components().skip(shared).filter(|part| matches!(part, Component::Normal(_)));
            let parts: Vec<_> = parts.map(|part| part.as_os_str().to_string_lossy()).collect();
            names[place] = parts.join("_");
        }
    }
    let mut taken = HashSet::from([TEMPLATE.to_owned()]);
    order.retain(|&place| !taken.insert(names[place].to_lowercase()));
    for place in order {
        let mut numbered = (2_usize..).map(|number| format!("{}-{number}", names[place]));
        let name = numbered.find(|name| taken.insert(name.to_lowercase()));
        names[place] = name.expect("the numbers never run out");
        console::note(format_args!("{} goes by {}", files[place].display(), names[place]));
    }
    names
}

#[cfg(test)]
mod tests {
    #[test]
    fn equal_stems_are_told_apart_by_their_paths_and_last_by_a_number() {
        let files = ["d/y/A.off", "d/x/a.off", "d/x_a.off", "template.obj", "d/b.off"];
        assert_eq!(
            super::names(&files.map(Into::into)),
            ["y_A", "x_a", "x_a-2", "template-2", "b"]
        );
        let files = ["s/anna/lh.pial", "s/anna/lh.white", "s/bert/lh.pial"].map(Into::into);
        assert_eq!(super::names(&files), ["anna_lh.pial", "anna_lh.white", "bert_lh.pial"]);
    }
}
