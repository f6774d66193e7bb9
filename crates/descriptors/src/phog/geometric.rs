use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};
use shapeprint_vectors::{DbscanOptions, DiffusionMapOptions, Metric, dbscan, diffusion_map};

use super::{FUNCTIONS, Surface, family, longest, mutual_distances};
use crate::{Error, error::require};

/// Lifetimes kept of each sweep.
const CLASSES: usize = 5;
const WALK: DiffusionMapOptions =
    DiffusionMapOptions { width: 0.15, steps: 1, dimensions: FUNCTIONS };
const DENSITY: DbscanOptions =
    DbscanOptions { radius: 1.6, least_neighbours: 3, metric: Metric::Euclidean };
/// A cluster gets one representative for this many members.
const MEMBERS_EACH: usize = 3;
/// Lifetimes are not magnified beyond the inverse of this, as on a collection of balls.
const LEAST_LIFETIME: f32 = 0.05;
/// What the mean change in the mutual distances counts for, beside that in a function's lifetimes.
const MATRIX_WEIGHT: f32 = 3.0;

/// How the functions of the [`family`] behave on one shape, and how they relate.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Geometric {
    /// The lower half of the matrix, row by row.
    distances: Vec<f32>,
    /// For each function, the longest lifetimes of both sweeps.
    lifetimes: Vec<[[f32; CLASSES]; 2]>,
}

impl Geometric {
    /// Ignores colour.
    pub fn new(surface: &Surface) -> Result<Self, Error> {
        let functions = family(surface)?;
        let matrix = mutual_distances(surface.mesh(), functions.view())?;
        let mut lifetimes = vec![[[0.0; CLASSES]; 2]; FUNCTIONS];
        for (sweeps, function) in lifetimes.iter_mut().zip(functions.columns()) {
            for (kept, diagram) in sweeps.iter_mut().zip(surface.both_diagrams(&function.to_vec())?)
            {
                kept.iter_mut()
                    .zip(longest(&diagram, CLASSES))
                    .for_each(|(k, life)| *k = life as f32);
            }
        }
        let lower = matrix.indexed_iter().filter(|((row, column), _)| column < row);
        Ok(Self { distances: lower.map(|(_, &distance)| distance).collect(), lifetimes })
    }

    /// The [`mutual_distances`] of the family.
    pub fn matrix(&self) -> Array2<f32> {
        Array2::from_shape_fn((FUNCTIONS, FUNCTIONS), |(a, b)| self.between(a, b))
    }

    fn between(&self, a: usize, b: usize) -> f32 {
        let (row, column) = (a.max(b), a.min(b));
        if a == b { 0.0 } else { self.distances[row * (row - 1) / 2 + column] }
    }
}

/// The functions that stand for the whole family on a collection.
///
/// The mean mutual distance matrix gives each function a place in a diffusion map, where DBSCAN
/// groups them. Those that it calls noise agree with no other function from shape to shape, and
/// are dropped. Each cluster keeps its medoid and a third of its members in all, spread apart.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Representatives {
    /// Their columns in the [`family`].
    functions: Vec<usize>,
    /// The mean range of each.
    ranges: Vec<f32>,
}

impl Representatives {
    /// Needs at least one shape, and no labels.
    pub fn choose(sample: &[&Geometric]) -> Result<Self, Error> {
        require(!sample.is_empty(), "number of shapes", 0.0, "at least 1")?;
        let mean = |of: &dyn Fn(&Geometric) -> f32| {
            sample.iter().map(|shape| of(shape)).sum::<f32>() / sample.len() as f32
        };
        let matrix =
            Array2::from_shape_fn((FUNCTIONS, FUNCTIONS), |(a, b)| mean(&|s| s.between(a, b)));
        let clusters = dbscan(diffusion_map(matrix.view(), &WALK)?.view(), &DENSITY)?;
        let members = |cluster| (0..FUNCTIONS).filter(|&f| clusters[f] == cluster).collect();
        let mut groups: Vec<Vec<usize>> = (0..)
            .map(|cluster| members(Some(cluster)))
            .take_while(|g: &Vec<_>| !g.is_empty())
            .collect();
        if groups.is_empty() {
            groups.push(members(None));
        }
        let mut functions: Vec<_> =
            groups.into_iter().flat_map(|g| spread(g, matrix.view())).collect();
        functions.sort_unstable();
        let range = |&function: &usize| mean(&|s| s.lifetimes[function][0][0]).max(LEAST_LIFETIME);
        Ok(Self { ranges: functions.iter().map(range).collect(), functions })
    }

    /// The representatives' longest lifetimes and their mutual distances on one shape.
    pub fn vector(&self, shape: &Geometric) -> Vec<f32> {
        let count = self.functions.len() as f32;
        let pair_weight = 2.0 * MATRIX_WEIGHT / (count * count);
        let mut entries = Vec::new();
        for (place, (&function, range)) in self.functions.iter().zip(&self.ranges).enumerate() {
            let lifetimes = shape.lifetimes[function].as_flattened();
            entries.extend(lifetimes.iter().map(|lifetime| lifetime / (range * count)));
            let earlier = &self.functions[..place];
            entries
                .extend(earlier.iter().map(|&other| pair_weight * shape.between(function, other)));
        }
        entries
    }
}

/// The medoid, and then the members that lie farthest from those already kept.
fn spread(mut members: Vec<usize>, distances: ArrayView2<f32>) -> Vec<usize> {
    let (wanted, mut kept) = (members.len().div_ceil(MEMBERS_EACH), Vec::new());
    while kept.len() < wanted {
        let merit = |place: usize| -> f32 {
            let to = |&other: &usize| distances[[members[place], other]];
            kept.iter()
                .map(to)
                .reduce(f32::min)
                .unwrap_or_else(|| -members.iter().map(to).sum::<f32>())
        };
        let best = (0..members.len()).max_by(|&a, &b| merit(a).total_cmp(&merit(b)));
        kept.extend(best.map(|place| members.remove(place)));
    }
    kept
}
