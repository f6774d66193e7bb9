use std::cell::LazyCell;

use super::{model::StoredModel, stored_graph::StoredGraph};
use crate::{
    DuplicateOptions, Duplicates, Error, Hit, Index, Kind, Measurements, Shape, ShapeRef, Skipped,
    Subject,
    duplicates::{Resemblances, find_with, mirror::Handed},
    error::At,
    search::sources,
};

/// Facets change the proportions of a shape, as shares of its length, by less than this.
const PROPORTIONS: f64 = 0.025;

impl Index {
    /// Runs [`find_duplicates`](crate::find_duplicates) on the indexed surfaces. Where many look
    /// alike, the neighbour graph says which to align.
    ///
    /// An entry that is marked missing is skipped: its path may hold another entry's file. Pictures
    /// and outlines are left out, and it is an error if there is nothing else.
    pub fn duplicates(&self, options: &DuplicateOptions) -> Result<Duplicates, Error> {
        let surfaces = self.entries()?.into_iter().filter(|entry| entry.kind == Kind::Surface);
        let (missing, present): (Vec<_>, Vec<_>) = surfaces.partition(|entry| entry.missing);
        if missing.is_empty() && present.is_empty() {
            return Err(Error::NoSurfaces { path: self.path.clone() });
        }
        let (files, hashes): (Vec<_>, Vec<_>) =
            present.into_iter().map(|entry| ((entry.name, entry.path), entry.hash)).unzip();
        let resemblances = self.main_graph()?.map(|stored| {
            let items = files.iter().zip(sources(&hashes, &stored.hashes));
            let item_of = items.filter_map(|((name, _), item)| Some((&**name, item?))).collect();
            Resemblances { graph: stored.graph, item_of }
        });
        let mut found = find_with(&files, resemblances, options);
        found.skipped.extend(missing.into_iter().map(|entry| {
            let cause = if entry.is_imported() {
                "was imported as a signature, and has no shape"
            } else {
                "was missing at the last update"
            };
            let message = format!("{}: {cause}", entry.name);
            Skipped { path: entry.path, message }
        }));
        found.skipped.sort();
        Ok(found)
    }

    /// That of the method to search with, or else of any.
    fn main_graph(&self) -> Result<Option<StoredGraph>, Error> {
        let main = self.setting::<String>("method")?;
        let mut models = StoredModel::all(&self.database).at(&self.path)?;
        models.sort_by_key(|model| main.as_ref() != Some(&model.stamp.name));
        let graph_of =
            |model: &StoredModel| StoredGraph::load(&self.database, model.id).transpose();
        models.iter().find_map(graph_of).transpose().at(&self.path)
    }

    /// For each hit, whether it is the mirror image of the subject, in any size or colour.
    ///
    /// It is verified by alignment, as [`Self::duplicates`] does. A shape that is its own mirror image
    /// has no other. Only hits with the subject's proportions are read.
    pub fn mirror_images(&self, subject: Subject, hits: &[Hit]) -> Result<Vec<bool>, Error> {
        let (size, own_hash) = match subject {
            Subject::Name(name) => {
                (self.measurements_if_held(name)?, self.entry(name).ok().map(|entry| entry.hash))
            }
            Subject::Shape(ShapeRef::Surface(mesh)) => (Measurements::of(mesh, None), None),
            Subject::Shape(_) => (None, None),
        };
        let query = LazyCell::new(|| match subject {
            Subject::Name(name) => self.handed(name),
            Subject::Shape(ShapeRef::Surface(mesh)) => Handed::new(mesh),
            Subject::Shape(_) => None,
        });
        let is_mirror_image = |Hit { name, .. }: &Hit| {
            let is_alike =
                size.zip(self.measurements_if_held(name)?).is_some_and(have_one_proportion);
            Ok(is_alike
                && own_hash != Some(self.entry(name)?.hash)
                && query.as_ref().zip(self.handed(name)).is_some_and(|(a, b)| a.is_mirrored_by(&b)))
        };
        hits.iter().map(is_mirror_image).collect()
    }

    /// From the file if it is there, since the stored copy of a large shape is simplified.
    fn handed(&self, name: &str) -> Option<Handed> {
        match self.original(name) {
            Ok(Some(Shape::Surface(mesh))) => Handed::new(&mesh),
            _ => Handed::new(&self.stored_copy(name).ok()?),
        }
    }
}

fn have_one_proportion((a, b): (Measurements, Measurements)) -> bool {
    let proportions = |Measurements { dimensions: [length, width, height], area, .. }| {
        [width / length, height / length, area.unwrap_or(0.0).sqrt() / length / 2.0]
    };
    proportions(a).into_iter().zip(proportions(b)).all(|(a, b)| (a - b).abs() <= PROPORTIONS)
}
