//! The names, types and styles of shape files.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use shapeprint_collection::{Item, Piece, StyleMeasure};
use shapeprint_eval::Labels;
use shapeprint_mesh::Mesh;

use crate::{
    batch::{self, Batch},
    collection::Fitted,
    names::{found_names, texts},
};

/// The files that could be used, with what was made of each.
pub struct Shapes<T> {
    pub paths: Vec<String>,
    /// With neither type nor style.
    pub items: Vec<Item>,
    pub prepared: Vec<T>,
}

impl<T: Send> Shapes<T> {
    pub fn read(roots: &[PathBuf], prepare: impl Fn(&Mesh) -> Result<T> + Sync) -> Result<Self> {
        let files = batch::files(roots)?;
        let names = texts(&found_names(roots, &files));
        let Batch { paths, names, prepared, .. } = Batch::read_named(names, files, prepare);
        ensure!(!paths.is_empty(), "{}: no shape could be read", texts(roots).join(", "));
        let items = names.into_iter().map(|name| Item { name, ..Item::default() }).collect();
        Ok(Self { items, paths: texts(&paths), prepared })
    }

    /// Ties a table to the shapes, by their paths or by their names.
    pub fn fit<F>(&self, fit: impl Fn(&[String]) -> Fitted<F>) -> Fitted<F> {
        let names: Vec<_> = self.items.iter().map(|item| item.name.clone()).collect();
        Fitted::best(&self.paths, &names, fit)
    }

    /// The class of each shape by its folder.
    pub fn folders(&self) -> Vec<Option<String>> {
        self.classes(&Labels::from_folders(&self.paths)).found
    }

    /// The class of each shape.
    pub fn classes(&self, labels: &Labels) -> Fitted<Vec<Option<String>>> {
        self.fit(|names| {
            let (matching, mut found) = (labels.match_names(names), vec![None; names.len()]);
            matching.truth.labelled().for_each(|(shape, class)| found[shape] = Some(class.into()));
            Fitted {
                found,
                used: matching.truth.shapes().len(),
                unknown: matching.unmatched.into_iter().map(|label| label.name).collect(),
                ambiguous: matching.ambiguous.into_iter().map(|case| case.label.name).collect(),
            }
        })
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
