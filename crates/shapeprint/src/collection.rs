//! What the commands on a whole class of shapes share.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use shapeprint_collection::CoAlignOptions;
use shapeprint_mesh::Vector;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Axis {
    X,
    Y,
    Z,
}

#[derive(clap::Args)]
pub struct Upright {
    /// The axis that points up in every file [default: shapes may come in any rotation]
    #[arg(long, value_name = "AXIS", ignore_case = true)]
    upright: Option<Axis>,
}

impl Upright {
    pub fn options(&self) -> CoAlignOptions {
        CoAlignOptions { up: self.upright.map(|axis| Vector::ith(axis as usize, 1.0)) }
    }
}

/// Each file's path as found under one of `roots`, or its whole path where two would be equal.
pub fn found_names<'a>(roots: &[PathBuf], files: &'a [PathBuf]) -> Vec<&'a Path> {
    let roots: HashSet<_> = roots.iter().map(PathBuf::as_path).collect();
    let short = |file: &'a PathBuf| {
        let root = file.ancestors().skip(1).filter(|folder| roots.contains(folder)).last();
        root.or(file.parent()).and_then(|root| file.strip_prefix(root).ok()).unwrap_or(file)
    };
    let key = |name: &Path| name.to_string_lossy().to_lowercase();
    let mut counts = HashMap::<_, usize>::new();
    files.iter().for_each(|file| *counts.entry(key(short(file))).or_default() += 1);
    let name = |file: &'a PathBuf| if counts[&key(short(file))] > 1 { file } else { short(file) };
    files.iter().map(name).collect()
}
