//! The shapes of a collection, and the names that their files of maps go by.

use std::{
    collections::{HashMap, HashSet},
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use shapeprint_matching::{Matchable, PairMap, PointMap};
use shapeprint_mesh_io::ReadOptions;

use crate::{console, inputs};

/// No shape goes by this name.
pub const TEMPLATE: &str = "template";
const TO: &str = "-to-";

#[derive(Default)]
pub struct Shapes {
    pub paths: Vec<PathBuf>,
    pub names: Vec<String>,
    pub prepared: Vec<Matchable>,
    /// Why each other file could not be used.
    pub skipped: Vec<String>,
}

impl Shapes {
    /// A file that cannot be read or prepared is reported and skipped.
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        let (mut files, mut seen) = (Vec::new(), HashSet::new());
        for path in paths {
            if fs::metadata(path).with_context(|| path.display().to_string())?.is_dir() {
                files.extend(inputs::shape_names(path).iter().map(|name| path.join(name)));
            } else {
                files.push(path.clone());
            }
        }
        files.retain(|file| seen.insert(identity(file)));

        let bar = console::progress_bar("preparing", files.len());
        let prepare = |file: &PathBuf| {
            bar.inc(1);
            let shape = inputs::shape(file, &ReadOptions::WITHOUT_TEXTURES)?;
            Matchable::new(&shape).with_context(|| file.display().to_string())
        };
        let outcomes: Vec<Result<_>> = files.par_iter().map(prepare).collect();
        drop(bar);
        let (mut shapes, mut taken) = (Self::default(), HashSet::from([TEMPLATE.to_owned()]));
        for (file, outcome) in files.into_iter().zip(outcomes) {
            match outcome {
                Ok(prepared) => {
                    shapes.names.push(fresh_name(&file, &mut taken));
                    shapes.paths.push(file);
                    shapes.prepared.push(prepared);
                }
                Err(error) => {
                    console::note(format_args!("skipped {error:#}"));
                    shapes.skipped.push(format!("{error:#}"));
                }
            }
        }
        Ok(shapes)
    }

    pub fn find(&self, path: &Path) -> Option<usize> {
        let wanted = identity(path);
        self.paths.iter().position(|path| identity(path) == wanted)
    }

    /// Every `A-to-B.txt` in a folder whose A and B are names of two shapes.
    pub fn read_maps(&self, folder: &Path) -> Result<Vec<PairMap>> {
        let numbers: HashMap<_, _> = self.names.iter().map(String::as_str).zip(0_usize..).collect();
        let entries = fs::read_dir(folder).with_context(|| folder.display().to_string())?;
        let mut files = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        files.retain(|file| file.extension().is_some_and(|end| end.eq_ignore_ascii_case("txt")));
        files.sort();
        let mut maps = Vec::new();
        for file in files {
            let stem = file.file_stem().unwrap_or_default().to_string_lossy();
            let ends =
                |(at, _)| Some([*numbers.get(&stem[..at])?, *numbers.get(&stem[at + TO.len()..])?]);
            match stem.match_indices(TO).filter_map(ends).collect::<Vec<_>>()[..] {
                [shapes] if shapes[0] != shapes[1] => {
                    let map = PointMap::read(
                        &file,
                        shapes.map(|shape| self.prepared[shape].vertex_count()),
                    )?;
                    ensure!(map.pairs().next().is_some(), "{}: matches no vertex", file.display());
                    maps.push(PairMap { shapes, map });
                }
                [] | [_] => console::note(format_args!(
                    "skipped {}: does not name two of the shapes",
                    file.display()
                )),
                _ => bail!("{}: could name more than one pair of the shapes", file.display()),
            }
        }
        ensure!(
            !maps.is_empty(),
            "{}: has no A{TO}B.txt that names two of the shapes",
            folder.display()
        );
        Ok(maps)
    }
}

fn identity(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// The file's stem, numbered if another has it in any case.
fn fresh_name(file: &Path, taken: &mut HashSet<String>) -> String {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let numbered = (2_usize..).map(|number| format!("{stem}-{number}"));
    let mut names = std::iter::once(stem.to_string()).chain(numbered);
    names.find(|name| taken.insert(name.to_lowercase())).expect("the numbers never run out")
}
