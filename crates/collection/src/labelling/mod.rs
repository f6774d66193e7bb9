//! Fine-grained labels from a few noisy examples: Huang, Su and Guibas, "Fine-grained
//! semi-supervised labeling of large shape collections", 2013.

mod beliefs;
mod diffusion;
mod facets;
mod features;
mod looks;
mod metric;
mod noise;
mod outcome;

use std::collections::{BTreeMap, BTreeSet};

use self::{diffusion::Graph, features::Features};
pub use self::{
    looks::Viewed,
    outcome::{Assigned, Class, Labelling, Suspect},
};
use crate::{
    CoAlignOptions, Error, Placement,
    align::{canonical_order, check_placements},
    co_align,
};

/// Aligns the shapes of one broad class, and gives each of them the classes that a few have been
/// given. See [`Labeller::label`].
pub fn label(
    shapes: &[Viewed],
    labels: &[(usize, impl AsRef<str>)],
    options: &CoAlignOptions,
) -> Result<Labelling, Error> {
    Labeller::new(shapes, &co_align(shapes, options)?)?.label(labels)
}

/// An aligned collection, ready for any number of sets of labels. It holds 9 kB for each shape.
pub struct Labeller {
    /// The caller's number of each row of the features.
    order: Vec<usize>,
    features: Features,
    looks: Graph,
}

impl Labeller {
    /// The most classes that labels may have.
    pub const MAX_CLASSES: usize = 500;

    /// Takes what [`co_align`] took and gave.
    pub fn new(shapes: &[Viewed], placements: &[Placement]) -> Result<Self, Error> {
        check_placements(shapes, placements)?;
        let order = canonical_order(shapes);
        let placed: Vec<_> = order.iter().map(|&n| (shapes[n].as_ref(), &placements[n])).collect();
        let looks = looks::graph(&order.iter().map(|&n| &shapes[n]).collect::<Vec<_>>())?;
        Ok(Self { features: Features::new(&placed), looks, order })
    }

    /// Spreads labels, each the number of a shape and a class, over the collection.
    ///
    /// Some labels may be wrong. A shape may have several, and is then taken to lack the classes that
    /// it is not given. Classes that no shape is given together exclude each other. There must be
    /// at least two classes, and one example of each will do.
    ///
    /// Time grows with the shapes times the classes. The result does not depend on the order of the
    /// shapes or of the labels.
    pub fn label(&self, labels: &[(usize, impl AsRef<str>)]) -> Result<Labelling, Error> {
        let count = self.order.len();
        let mut rows = vec![0; count];
        self.order.iter().enumerate().for_each(|(row, &shape)| rows[shape] = row);
        let mut classes = BTreeMap::<&str, BTreeSet<usize>>::new();
        for (shape, class) in labels {
            let row = rows.get(*shape).ok_or(Error::NoSuchShape { shape: *shape, count })?;
            classes.entry(class.as_ref()).or_default().insert(*row);
        }
        if !(2..=Self::MAX_CLASSES).contains(&classes.len()) {
            return Err(Error::ClassCount { found: classes.len(), most: Self::MAX_CLASSES });
        }

        let (names, members): (Vec<_>, Vec<_>) = classes.into_iter().unzip();
        let infer = |facet| {
            let beliefs = beliefs::infer(&self.features, &self.looks, &facet);
            (facet, beliefs)
        };
        let facets: Vec<_> = facets::facets(&members).into_iter().map(infer).collect();
        Ok(Labelling::new(&names, &facets, &self.order, self.features.grid))
    }
}
