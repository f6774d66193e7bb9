//! How much each part of a shape counts: a sigmoid of a weighted sum of cues, over the whole.

use ndarray::{Array1, Array2};

use super::{
    distances::percentile,
    segmentation::{MAX_ATOMS, Segmentation},
    surface::Surface,
};

pub(super) const NAMES: [&str; CUES] = [
    "height",
    "distance from the centre",
    "geodesic remoteness",
    "openness",
    "convexity",
    "concavity",
    "roundness",
    "thickness",
    "distinctness",
    "constant",
];
pub(super) const CUES: usize = 10;
/// What a step through the air costs, for its length, where a shape is in pieces.
const JUMP: f32 = 3.0;

#[derive(Debug, Clone)]
pub(super) struct Cell {
    pub atom: usize,
    /// Its share of the surface.
    pub area: f64,
    pub cues: [f64; CUES],
}

pub(super) fn cells(surface: &Surface, segmentation: &Segmentation) -> Vec<Cell> {
    let count = segmentation.centres.len();
    let (mut looks, mut sizes) = (Array2::<f64>::zeros((count, 5)), Array1::<f64>::zeros(count));
    for (sample, &cell) in surface.samples.iter().zip(&segmentation.cell_of_sample) {
        let (bends, thickness) = (sample.bends, sample.thickness.sqrt());
        let look = [sample.openness, bends.convex, bends.concave, bends.rounded, thickness];
        looks.row_mut(cell).iter_mut().zip(look).for_each(|(sum, value)| *sum += value);
        sizes[cell] += 1.0;
    }
    looks.outer_iter_mut().zip(&sizes).for_each(|(mut look, &size)| look /= size);
    let areas = sizes / surface.samples.len() as f64;
    let paths = path_lengths(surface, segmentation);
    let cell = |cell: usize| {
        let (position, look) =
            (surface.samples[segmentation.centres[cell]].position, looks.row(cell));
        let remoteness = paths[cell].iter().zip(&areas).map(|(&path, area)| f64::from(path) * area);
        let distinctness = looks.outer_iter().zip(&areas).map(|(other, area)| {
            area * other.iter().zip(look).map(|(a, b)| (a - b).abs()).sum::<f64>()
        });
        let mut cues = [1.0; CUES];
        cues[..3].copy_from_slice(&[
            surface.height(&position),
            position.norm_squared(),
            remoteness.sum(),
        ]);
        cues[3..8].iter_mut().zip(look).for_each(|(cue, value)| *cue = *value);
        cues[8] = distinctness.sum();
        Cell { atom: segmentation.atom_of_cell[cell], area: areas[cell], cues }
    };
    (0..count).map(cell).collect()
}

/// Between all cells, by Floyd and Warshall's algorithm.
fn path_lengths(surface: &Surface, segmentation: &Segmentation) -> Vec<Vec<f32>> {
    let count = segmentation.centres.len();
    let position = |cell: usize| surface.samples[segmentation.centres[cell]].position;
    let step = |a: usize, b: usize| {
        let price = if segmentation.touching[[a, b]] { 1.0 } else { JUMP };
        price * (position(a) - position(b)).norm() as f32
    };
    let mut paths: Vec<Vec<f32>> =
        (0..count).map(|a| (0..count).map(|b| step(a, b)).collect()).collect();
    for via in 0..count {
        let onward = paths[via].clone();
        for row in &mut paths {
            let there = row[via];
            row.iter_mut().zip(&onward).for_each(|(path, on)| *path = path.min(there + on));
        }
    }
    paths
}

/// One over the 90th percentile of each cue.
pub(super) fn scales<'a>(cells: impl Iterator<Item = &'a Cell> + Clone) -> [f64; CUES] {
    std::array::from_fn(|cue| {
        let high = percentile(cells.clone().map(|cell| cell.cues[cue] as f32), 0.9);
        high.filter(|&high| high > 1e-6).map_or(1.0, |high| 1.0 / f64::from(high))
    })
}

fn sigmoid(cell: &Cell, weights: &[f64; CUES]) -> f64 {
    let sum: f64 = cell.cues.iter().zip(weights).map(|(cue, weight)| cue * weight).sum();
    1.0 / (1.0 + (-sum).min(500.0).exp())
}

/// The saliency of each atom. They sum to 1.
pub(super) fn shares(cells: &[Cell], weights: &[f64; CUES]) -> [f64; MAX_ATOMS] {
    let mut shares = [0.0; MAX_ATOMS];
    cells.iter().for_each(|cell| shares[cell.atom] += cell.area * sigmoid(cell, weights));
    let total: f64 = shares.iter().sum();
    shares.map(|share| share / total)
}

/// The gradient by the weights of a function that has these `slopes` by the [`shares`].
pub(super) fn gradient(
    cells: &[Cell],
    weights: &[f64; CUES],
    slopes: &[f64; MAX_ATOMS],
) -> [f64; CUES] {
    let levels: Vec<f64> = cells.iter().map(|cell| sigmoid(cell, weights)).collect();
    let masses = || cells.iter().zip(&levels).map(|(cell, level)| (cell, level, cell.area * level));
    let total: f64 = masses().map(|(.., mass)| mass).sum();
    let mean: f64 = masses().map(|(cell, _, mass)| slopes[cell.atom] * mass / total).sum();
    let mut gradient = [0.0; CUES];
    for (cell, level, mass) in masses() {
        let factor = (slopes[cell.atom] - mean) * mass * (1.0 - level) / total;
        gradient.iter_mut().zip(cell.cues).for_each(|(sum, cue)| *sum += factor * cue);
    }
    gradient
}
