//! The names, types and styles of shape files.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use shapeprint_collection::{Item, Piece, StyleMeasure};
use shapeprint_eval::Labels;
use shapeprint_mesh::Mesh;

use crate::{
    batch::{self, Batch},
    collection::found_names,
    console,
};

/// The files that could be used, with what was made of each.
pub struct Shapes<T> {
    /// Whole paths, which is what names in a table are matched against.
    pub paths: Vec<String>,
    /// With neither type nor style.
    pub items: Vec<Item>,
    pub prepared: Vec<T>,
}

impl<T: Send> Shapes<T> {
    pub fn read(roots: &[PathBuf], prepare: impl Fn(&Mesh) -> Result<T> + Sync) -> Result<Self> {
        let Batch { paths, prepared, .. } = Batch::read(batch::files(roots)?, prepare);
        let given: Vec<_> = roots.iter().map(|root| root.to_string_lossy()).collect();
        ensure!(!paths.is_empty(), "{}: no shape could be read", given.join(", "));
        let item = |name: &Path| Item { name: name.to_string_lossy().into(), ..Item::default() };
        Ok(Self {
            items: found_names(roots, &paths).into_iter().map(item).collect(),
            paths: paths.iter().map(|path| path.to_string_lossy().into()).collect(),
            prepared,
        })
    }

    /// The class of each shape by its folder.
    pub fn folders(&self) -> Vec<Option<String>> {
        self.classes(&Labels::from_folders(&self.paths), Path::new(""))
    }

    /// The class of each shape. Lists the names in `file` that were not applied.
    pub fn classes(&self, labels: &Labels, file: &Path) -> Vec<Option<String>> {
        let matching = labels.match_names(&self.paths);
        let unknown: Vec<_> = matching.unmatched.into_iter().map(|label| label.name).collect();
        let ambiguous: Vec<_> =
            matching.ambiguous.into_iter().map(|case| case.label.name).collect();
        list_unused(file, &unknown, &ambiguous);
        let mut classes = vec![None; self.paths.len()];
        matching.truth.labelled().for_each(|(shape, class)| classes[shape] = Some(class.into()));
        classes
    }

    pub fn set_types(&mut self, kinds: Vec<Option<String>>) {
        for (item, kind) in self.items.iter_mut().zip(kinds) {
            item.kind = kind.unwrap_or_default();
        }
    }
}

/// Summarises files whose types the measure has to guess.
pub fn summarised<M: StyleMeasure>(measure: &M, roots: &[PathBuf]) -> Result<Shapes<M::Summary>> {
    Shapes::read(roots, |mesh| Ok(measure.summarise(Piece { mesh, kind: "" })?))
}

pub fn list_unused(file: &Path, unknown: &[String], ambiguous: &[String]) {
    for (names, fault) in [(unknown, "with no shape"), (ambiguous, "left out as ambiguous")] {
        if !names.is_empty() {
            let count = console::count(names.len(), "name");
            let quoted: Vec<_> = names.iter().map(|name| format!("{name:?}")).collect();
            console::warn(format_args!(
                "{}: {count} {fault}: {}",
                file.display(),
                quoted.join(", ")
            ));
        }
    }
}
