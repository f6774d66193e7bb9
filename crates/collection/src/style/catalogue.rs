//! Named shapes under a measure of style, to search and to tag by.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use shapeprint_mesh::Mesh;

use super::{Piece, StyleMeasure, Triplet};
use crate::Error;

/// A search measures exactly at least this many shapes, and three for each result.
const SHORTLIST: usize = 64;
/// A style is as far away as its nearest few examples, on average.
const NEAREST: usize = 3;

/// What is known about a shape of a [`Catalogue`].
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item {
    /// Its name.
    pub name: String,
    /// Its object type; empty if that is not known.
    pub kind: String,
    /// Its style, if it is an example of one.
    pub style: Option<String>,
}

/// One result of [`Catalogue::search`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Suggestion {
    /// Its place in [`Catalogue::items`].
    pub item: usize,
    /// Its mean distance from the shapes of the query.
    pub distance: f32,
}

/// A measure of style, and the shapes that it has summarised.
///
/// ```
/// use shapeprint_collection::{Catalogue, Item, Similarity};
/// use shapeprint_samples::{FurnitureKind, FurnitureOptions, furniture};
///
/// let kinds = vec![FurnitureKind::Chair, FurnitureKind::Table];
/// let pieces = furniture(&FurnitureOptions { kinds, count: 12, ..Default::default() })?;
/// let (items, meshes): (Vec<_>, Vec<_>) = (pieces.into_iter())
///     .map(|piece| {
///         let (kind, style) = (piece.kind.name().into(), Some(piece.style.name().into()));
///         (Item { name: piece.name, kind, style }, piece.mesh)
///     })
///     .unzip();
/// let triplets = Item::triplets(&items);
/// let catalogue = Catalogue::<Similarity>::train(items, &meshes, &triplets)?;
///
/// // The chair for the last table.
/// let items = catalogue.items();
/// let best = catalogue.search(&[catalogue.summary(23)], 1, |item| items[item].kind == "chair");
/// assert_eq!(items[best[0].item].style, items[23].style);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Catalogue<M: StyleMeasure> {
    measure: M,
    items: Vec<Item>,
    summaries: Vec<M::Summary>,
}

impl Item {
    /// Enough triplets to learn the items' styles from, by [`Triplet::from_styles`].
    pub fn triplets(items: &[Self]) -> Vec<Triplet> {
        const PER_EXAMPLE: usize = 40;
        let shapes: Vec<_> = items.iter().map(|i| (i.style.as_deref(), i.kind.as_str())).collect();
        let examples = items.iter().filter(|item| item.style.is_some()).count();
        Triplet::from_styles(&shapes, PER_EXAMPLE * examples, 0)
    }
}

impl<M: StyleMeasure> Catalogue<M> {
    /// Learns the measure from triplets that number the items. Without any, it stays unlearned.
    pub fn train(items: Vec<Item>, meshes: &[Mesh], triplets: &[Triplet]) -> Result<Self, Error> {
        if meshes.len() != items.len() {
            return Err(Error::WrongLength {
                what: "meshes",
                found: meshes.len(),
                expected: items.len(),
            });
        }
        let pieces: Vec<_> = meshes
            .iter()
            .zip(&items)
            .map(|(mesh, item)| Piece { mesh, kind: &item.kind })
            .collect();
        let (measure, summaries) = M::train(&pieces, triplets)?;
        Ok(Self { measure, items, summaries })
    }

    /// Adds a shape that the measure has summarised, without learning from it.
    pub fn push(&mut self, item: Item, summary: M::Summary) {
        self.items.push(item);
        self.summaries.push(summary);
    }

    /// The measure, which summarises queries.
    pub fn measure(&self) -> &M {
        &self.measure
    }

    /// The shapes, in the order in which they were given.
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// # Panics
    /// If there is no such item.
    pub fn summary(&self, item: usize) -> &M::Summary {
        &self.summaries[item]
    }

    /// The `top` items that go best with a scene of one or more shapes, among those that
    /// `is_wanted`. They are drawn from a shortlist by [`StyleMeasure::estimate`].
    pub fn search(
        &self,
        scene: &[&M::Summary],
        top: usize,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Vec<Suggestion> {
        let wanted = (0..self.items.len()).filter(|&item| !scene.is_empty() && is_wanted(item));
        self.nearest(scene, wanted.collect(), top, SHORTLIST.max(top.saturating_mul(3)))
    }

    /// The probability of each style that the items have, the likeliest first.
    ///
    /// Training makes differences of distance log odds, so these are the softmax of the distances.
    pub fn tag(&self, shape: &M::Summary) -> Vec<(&str, f64)> {
        let mut examples = BTreeMap::<&str, Vec<usize>>::new();
        for (number, item) in self.items.iter().enumerate() {
            if let Some(style) = &item.style {
                examples.entry(style).or_default().push(number);
            }
        }
        let distance = |examples: Vec<usize>| {
            let nearest = self.nearest(&[shape], examples, NEAREST, 4 * NEAREST);
            nearest.iter().map(|hit| f64::from(hit.distance)).sum::<f64>() / nearest.len() as f64
        };
        let mut styles: Vec<_> =
            examples.into_iter().map(|(s, items)| (s, distance(items))).collect();
        styles.sort_by(|a, b| a.1.total_cmp(&b.1));
        let least = styles.first().map_or(0.0, |style| style.1);
        let total: f64 = styles.iter().map(|style| (least - style.1).exp()).sum();
        styles
            .into_iter()
            .map(|(style, distance)| (style, (least - distance).exp() / total))
            .collect()
    }

    fn nearest(
        &self,
        scene: &[&M::Summary],
        mut items: Vec<usize>,
        top: usize,
        shortlist: usize,
    ) -> Vec<Suggestion> {
        let ranked = |items: &[usize],
                      count: usize,
                      by: fn(&M, &M::Summary, &M::Summary) -> f32| {
            let measured = items.par_iter().map(|&item| {
                let distances = scene.iter().map(|s| by(&self.measure, s, &self.summaries[item]));
                Suggestion { item, distance: distances.sum::<f32>() / scene.len() as f32 }
            });
            let mut ranking: Vec<_> = measured.collect();
            ranking.sort_by(|a, b| a.distance.total_cmp(&b.distance));
            ranking.truncate(count);
            ranking
        };
        if items.len() > shortlist {
            items = ranked(&items, shortlist, M::estimate).iter().map(|hit| hit.item).collect();
        }
        ranked(&items, top, M::distance)
    }
}
