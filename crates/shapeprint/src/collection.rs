//! What the commands on a whole class of shapes share.

use std::{collections::HashSet, path::Path};

use shapeprint_collection::CoAlignOptions;
use shapeprint_mesh::Vector;

use crate::console;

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

/// How the names in a table fared.
pub struct Fitted<T> {
    pub found: T,
    /// How many rows can be used.
    pub used: usize,
    pub unknown: Vec<String>,
    pub ambiguous: Vec<String>,
}

impl<T> Fitted<T> {
    /// Whole paths tell `train/a.off` from `test/a.off`. Found names tell `a.off` from `old/a.off`,
    /// and still fit once the folder has been renamed.
    pub fn best(paths: &[String], names: &[String], fit: impl Fn(&[String]) -> Self) -> Self {
        let by_path = fit(paths);
        if by_path.used > 0 && by_path.ambiguous.is_empty() {
            return by_path;
        }
        let by_name = fit(names);
        if by_name.used > by_path.used { by_name } else { by_path }
    }

    /// Lists every name in `file` that was not applied.
    pub fn warn(&self, file: &Path) {
        let faults = [(&self.unknown, "with no shape"), (&self.ambiguous, "left out as ambiguous")];
        for (names, fault) in faults.into_iter().filter(|(names, _)| !names.is_empty()) {
            let mut seen = HashSet::new();
            let names = names.iter().filter(|name| seen.insert(*name));
            let quoted: Vec<_> = names.map(|name| format!("{name:?}")).collect();
            let (file, count) = (file.display(), console::count(quoted.len(), "name"));
            console::warn(format_args!("{file}: {count} {fault}: {}", quoted.join(", ")));
        }
    }
}
