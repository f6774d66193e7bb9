//! Liu, Hertzmann, Li and Funkhouser, "Style compatibility for 3D furniture models", 2015.

mod features;
mod learning;
mod scaling;
mod sorter;

use std::collections::BTreeMap;

use ndarray::{Array1, Array2};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use shapeprint_mesh::Vector;
use shapeprint_vectors::Metric;

use self::{
    features::Measured,
    learning::{DIMENSIONS, GAIN, Problem, Table, onto_sphere},
    scaling::Scaling,
    sorter::Sorter,
};
use super::{Piece, StyleMeasure, Triplet};
use crate::{CoAlignOptions, Error, Guidance, Reference, Segmenter, co_align, error::all_in_order};

/// How well objects of different types go together: the distance between their images under a
/// linear map for each type.
///
/// Each type is aligned and segmented. A shape is described by the curvatures, shape diameters,
/// box and area of each part and of the whole, and the maps are learned from triplets with a
/// penalty that drops whole features. Unlearned, it is the distance between the standardised
/// features of the whole shapes.
///
/// Unlike the paper it needs no real-world scale, has further histograms of the whole shape, lets
/// the types share a part of their maps, and draws the images towards a sphere. A shape of an
/// unknown or new type is taken for the type that it is most like.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Compatibility {
    classes: Vec<Class>,
    /// It takes features as the first class scales them.
    sorter: Sorter,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Class {
    kind: String,
    reference: Reference,
    segmenter: Segmenter,
    scaling: Scaling,
    /// The features that are kept, each with what it adds to the image. None before learning.
    map: Option<Vec<(usize, [f32; DIMENSIONS])>>,
}

/// Aligns and segments the shapes of one type, and gives their features in rows.
fn study(shapes: &[&Measured]) -> Result<(Reference, Segmenter, Array2<f32>), Error> {
    let sampled: Vec<_> = shapes.iter().map(|shape| shape.sampled.clone()).collect();
    let upright = CoAlignOptions { up: Some(Vector::y()) };
    let placements = co_align(&sampled, &upright)?;
    let segmenter = Segmenter::learn(&sampled, &placements, &upright, Guidance::None)?;
    let rows = shapes
        .par_iter()
        .zip(&placements)
        .map(|(shape, placement)| shape.features(&segmenter, placement));
    let rows = rows.collect::<Result<Vec<_>, Error>>()?;
    let rows =
        Array2::from_shape_fn((rows.len(), rows[0].len()), |(row, column)| rows[row][column]);
    Ok((Reference::new(&sampled, &placements, upright.up)?, segmenter, rows))
}

impl Class {
    fn summary(&self, features: Array1<f64>, shared: usize) -> Vec<f32> {
        let Some(map) = &self.map else {
            return features
                .iter()
                .take(shared)
                .map(|x| (x / (shared as f64).sqrt()) as f32)
                .collect();
        };
        let mut image = [0.0; DIMENSIONS];
        for (feature, weights) in map {
            let value = features.get(*feature).copied().unwrap_or(0.0);
            image.iter_mut().zip(weights).for_each(|(x, &weight)| *x += value * f64::from(weight));
        }
        onto_sphere(&mut image);
        image.iter().map(|x| (x * GAIN) as f32).collect()
    }
}

impl StyleMeasure for Compatibility {
    type Summary = Vec<f32>;

    fn train(pieces: &[Piece], triplets: &[Triplet]) -> Result<(Self, Vec<Vec<f32>>), Error> {
        let confidence = Triplet::total_confidence(triplets, pieces.len())?;
        let measure =
            |(shape, piece): (usize, &Piece)| Measured::new(piece.mesh).map_err(|e| e.on(shape));
        let measured = all_in_order(pieces.par_iter().enumerate().map(measure))?;
        let shared =
            measured.first().ok_or(Error::TooFewShapes { found: 0, least: 1 })?.whole.len();
        let mut kinds = BTreeMap::<_, Vec<_>>::new();
        pieces
            .iter()
            .zip(0..)
            .for_each(|(piece, shape)| kinds.entry(piece.kind).or_default().push(shape));

        let members =
            |shapes: &Vec<usize>| shapes.iter().map(|&s| &measured[s]).collect::<Vec<_>>();
        let studies = kinds.values().map(|shapes| study(&members(shapes)));
        let (references, segmenters, features): (Vec<_>, Vec<_>, Vec<_>) =
            studies.collect::<Result<_, _>>()?;
        let scalings = Scaling::of_classes(&features, shared);
        let table = |((shapes, scaling), rows): ((&Vec<usize>, &Scaling), &Array2<f32>)| Table {
            shapes: shapes.clone(),
            features: scaling.apply_to_rows(rows.view()),
        };
        let tables: Vec<_> = kinds.values().zip(&scalings).zip(&features).map(table).collect();
        let problem = Problem { tables: &tables, shared, triplets, confidence };
        let wholes = Array2::from_shape_fn((pieces.len(), shared), |(s, at)| measured[s].whole[at]);
        let class_of = |piece: &Piece| kinds.range(..piece.kind).count();
        let numbers: Vec<_> = pieces.iter().map(class_of).collect();
        let sorter =
            Sorter::learn(scalings[0].apply_to_rows(wholes.view()).view(), &numbers, kinds.len());
        let mut maps = (confidence > 0.0).then(|| problem.solve()).into_iter().flatten();

        let (mut classes, mut summaries) = (Vec::new(), vec![Vec::new(); pieces.len()]);
        let models = references.into_iter().zip(segmenters).zip(scalings);
        for ((kind, table), ((reference, segmenter), scaling)) in
            kinds.keys().zip(&tables).zip(models)
        {
            let map = maps.next().map(|map| kept_rows(&map));
            let class = Class { kind: kind.to_string(), reference, segmenter, scaling, map };
            for (&shape, row) in table.shapes.iter().zip(table.features.outer_iter()) {
                summaries[shape] = class.summary(row.to_owned(), shared);
            }
            classes.push(class);
        }
        Ok((Self { classes, sorter }, summaries))
    }

    fn summarise(&self, piece: Piece) -> Result<Vec<f32>, Error> {
        let shape = Measured::new(piece.mesh)?;
        let likeliest = || {
            let features = self.classes.first()?.scaling.apply(&shape.whole);
            self.classes.get(self.sorter.likeliest(features.view())?)
        };
        let class = self.classes.iter().find(|class| class.kind == piece.kind).or_else(likeliest);
        let class = class.ok_or(Error::TooFewShapes { found: 0, least: 1 })?;
        let features = shape.features(&class.segmenter, &class.reference.place(&shape.sampled))?;
        Ok(class.summary(class.scaling.apply(&features), shape.whole.len()))
    }

    fn distance(&self, a: &Vec<f32>, b: &Vec<f32>) -> f32 {
        Metric::Euclidean.distance(a, b)
    }
}

fn kept_rows(map: &Array2<f64>) -> Vec<(usize, [f32; DIMENSIONS])> {
    let rows = map.outer_iter().map(|row| std::array::from_fn(|axis| row[axis] as f32)).enumerate();
    rows.filter(|(_, row)| *row != [0.0; DIMENSIONS]).collect()
}
