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
                let found = inputs::shape_names(path).into_iter().map(|name| path.join(name));
                files.extend(found.filter(|file| !is_earlier_template(file)));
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
        let mut shapes = Self::default();
        for (file, outcome) in files.into_iter().zip(outcomes) {
            match outcome {
                Ok(prepared) => {
                    shapes.paths.push(file);
                    shapes.prepared.push(prepared);
                }
                Err(error) => {
                    console::note(format_args!("skipped {error:#}"));
                    shapes.skipped.push(format!("{error:#}"));
                }
            }
        }
        shapes.names = names(&shapes.paths);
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
                    let counts = shapes.map(|shape| self.prepared[shape].vertex_count());
                    match PointMap::read(&file, counts) {
                        Ok(map) if map.pairs().next().is_some() => {
                            maps.push(PairMap { shapes, map })
                        }
                        Ok(_) => console::note(format_args!(
                            "skipped {}: matches no vertex",
                            file.display()
                        )),
                        Err(fault) => console::note(format_args!("skipped {fault}")),
                    }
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
            "{}: has no sound A{TO}B.txt that names two of the shapes",
            folder.display()
        );
        Ok(maps)
    }
}

fn identity(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// An earlier run's output inside the folder of shapes is not one of them.
fn is_earlier_template(file: &Path) -> bool {
    let is_ours =
        file.ends_with(format!("{TEMPLATE}.ply")) && file.with_file_name("report.json").is_file();
    if is_ours {
        console::note(format_args!("skipped {}: the output of an earlier run", file.display()));
    }
    is_ours
}

/// Each file's stem. Where stems are equal in any case, the later paths get a number that makes no
/// other file's stem.
fn names(files: &[PathBuf]) -> Vec<String> {
    let stem = |file: &PathBuf| file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut names: Vec<_> = files.iter().map(stem).collect();
    let mut repeats: Vec<_> = (0..files.len()).collect();
    repeats.sort_by_key(|&place| &files[place]);
    let mut taken = HashSet::from([TEMPLATE.to_owned()]);
    repeats.retain(|&place| !taken.insert(names[place].to_lowercase()));
    for place in repeats {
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
    fn a_number_never_takes_another_files_name() {
        let files = ["y/A.off", "x/a.off", "z/a-2.off", "template.obj"].map(Into::into);
        assert_eq!(super::names(&files), ["A-3", "a", "a-2", "template-2"]);
    }
}
