//! The result of labelling, in the caller's numbers.

use shapeprint_mesh::{Mesh, refine};

use super::{beliefs::Beliefs, facets::Facet};
use crate::{Error, Placement, align::voxels::Grid, choice::highest};

/// Classes for every shape of a collection.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Labelling {
    /// In the order of their names.
    pub classes: Vec<Class>,
    /// For each shape, its classes, the surest first. It has at least one, and more only if some
    /// labelled shape had.
    pub assigned: Vec<Vec<Assigned>>,
    /// The given labels that the rest of the collection outweighs, the least likely first. They are
    /// not among the assigned.
    pub suspects: Vec<Suspect>,
}

/// A class and the metric that was learned for it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Class {
    /// As given.
    pub name: String,
    /// The shape that most surely has it.
    pub exemplar: usize,
    grid: Grid,
    weights: Vec<f32>,
}

impl Class {
    /// A shape after its placement's similarity, with triangles small enough to paint, and how much
    /// the class's metric attends to each vertex. The mean weight over the whole grid is 1.
    pub fn attention(
        &self,
        shape: &Mesh,
        placement: &Placement,
    ) -> Result<(Mesh, Vec<f64>), Error> {
        let shape = refine(shape, 0.1 / placement.similarity.scaling(), 100_000)?;
        let weight = |point| {
            let around = self.grid.around(&placement.deformed(point).coords.cast());
            around.iter().map(|&(voxel, share)| f64::from(self.weights[voxel] * share)).sum::<f64>()
        };
        let weights = shape.positions().iter().map(weight).collect();
        Ok((shape.map_positions(|point| placement.similarity * point)?, weights))
    }
}

/// A class of a shape.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Assigned {
    /// Its place in [`Labelling::classes`].
    pub class: usize,
    /// An estimate of the probability that it is right.
    pub confidence: f32,
}

/// A given label that looks wrong.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Suspect {
    /// The shape that has it.
    pub shape: usize,
    /// The label, with what confidence is left in it.
    pub given: Assigned,
    /// The class that takes its place, if any does.
    pub instead: Option<Assigned>,
}

impl Labelling {
    /// `order` holds the caller's number of each row of the beliefs.
    pub(super) fn new(
        names: &[&str],
        facets: &[(Facet, Beliefs)],
        order: &[usize],
        grid: Grid,
    ) -> Self {
        let (mut classes, mut assigned) = (Vec::new(), vec![Vec::new(); order.len()]);
        let mut likeliest = vec![Assigned { class: 0, confidence: -1.0 }; order.len()];
        for (facet, Beliefs { probabilities, metrics }) in facets {
            let answers = facet.answers.iter().enumerate();
            for (answer, class) in answers.filter_map(|(answer, class)| Some((answer, (*class)?))) {
                let exemplar = order[highest(probabilities.column(answer))];
                let (name, weights) = (names[class].into(), metrics[answer].clone());
                classes.push(Class { name, exemplar, grid, weights });
                for (row, &shape) in probabilities.outer_iter().zip(order) {
                    let candidate = Assigned { class, confidence: row[answer] };
                    assigned[shape].extend((highest(row) == answer).then_some(candidate));
                    if candidate.confidence > likeliest[shape].confidence {
                        likeliest[shape] = candidate;
                    }
                }
            }
        }
        classes.sort_by(|a, b| a.name.cmp(&b.name));
        for (assigned, likeliest) in assigned.iter_mut().zip(likeliest) {
            assigned.extend(assigned.is_empty().then_some(likeliest));
            assigned.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
        }

        let mut suspects = Vec::new();
        for (facet, beliefs) in facets {
            for &(row, answer) in &facet.given {
                let (shape, row) = (order[row], beliefs.probabilities.row(row));
                let read =
                    |n: usize| Some(Assigned { class: facet.answers[n]?, confidence: row[n] });
                if let Some(given) = read(answer).filter(|given| !assigned[shape].contains(given)) {
                    suspects.push(Suspect { shape, given, instead: read(highest(row)) });
                }
            }
        }
        suspects.sort_by(|a, b| a.given.confidence.total_cmp(&b.given.confidence));
        Self { classes, assigned, suspects }
    }
}
