//! The cheapest closed path on the torus of a few contours, by trying every start.

use ndarray::{Array2, ArrayD, Dimension, indices};
use rayon::prelude::*;

use super::GroupMatching;
use crate::{Error, cycle::step_length};

const MOST_STEPS: u64 = 5_000_000_000;

/// A move is a set of shapes that advance together, one bit for each.
struct Torus {
    samples: Vec<usize>,
    faces: Vec<Face>,
}

/// The torus of one pair.
struct Face {
    pair: [usize; 2],
    /// The energy of staying, or of advancing in the first, the second or both, into each node.
    steps_into: Array2<[f64; 4]>,
}

/// One sample of each shape for each node; not wrapped, and ending one turn after its start.
pub(super) fn cheapest_path(group: &GroupMatching) -> Result<Vec<Vec<usize>>, Error> {
    let samples: Vec<_> = (0..group.contours.len()).map(|shape| group.samples(shape)).collect();
    let starts_and_moves = samples.iter().map(|&count| 2.0 * (count * (count + 1)) as f64);
    let steps = starts_and_moves.product::<f64>() / samples[0] as f64 * group.pairs().len() as f64;
    if steps > MOST_STEPS as f64 {
        return Err(Error::TooManySteps { steps, limit: MOST_STEPS });
    }
    let faces = group.pairs().into_iter().map(|pair| Face::new(pair, &group.costs(pair)));
    let torus = Torus { samples, faces: faces.collect() };

    // Every cycle meets sample 0 of the first shape.
    let starts = indices([&[1], &torus.samples[1..]].concat()).into_iter();
    let starts: Vec<_> = starts.map(|start| start.slice().to_vec()).collect();
    let energy = |start: &Vec<usize>| torus.solve(start)[&*torus.samples].0;
    let energies: Vec<_> = starts.par_iter().map(energy).collect();
    let start = &starts[super::place_of_least(&energies)];

    let table = torus.solve(start);
    let (mut node, mut path) = (torus.samples.clone(), Vec::new());
    loop {
        path.push(node.iter().zip(start).map(|(offset, start)| offset + start).collect());
        let moves = table[&*node].1;
        if moves == 0 {
            path.reverse();
            return Ok(path);
        }
        node.iter_mut().enumerate().for_each(|(shape, offset)| *offset -= moves >> shape & 1);
    }
}

impl Face {
    fn new(pair: [usize; 2], costs: &Array2<f32>) -> Self {
        let (rows, columns) = costs.dim();
        let steps_into = Array2::from_shape_fn(costs.dim(), |(row, column)| {
            [[0, 0], [1, 0], [0, 1], [1, 1]].map(|[down, across]| {
                let from = [(row + rows - down) % rows, (column + columns - across) % columns];
                let mean = (f64::from(costs[from]) + f64::from(costs[[row, column]])) / 2.0;
                mean * step_length([rows, columns], [down == 1, across == 1])
            })
        });
        Self { pair, steps_into }
    }
}

impl Torus {
    /// For each offset from `start`, the least energy that reaches it and the last move on the way.
    fn solve(&self, start: &[usize]) -> ArrayD<(f64, usize)> {
        let shapes = 0..self.samples.len();
        let extents: Vec<_> = self.samples.iter().map(|count| count + 1).collect();
        let mut table = ArrayD::from_elem(&*extents, (0.0, 0));
        let jump = |moves: usize| -> usize {
            shapes.clone().map(|shape| (moves >> shape & 1) * table.strides()[shape] as usize).sum()
        };
        let jumps: Vec<_> = (0..1 << shapes.len()).map(jump).collect();
        let entries = table.as_slice_mut().expect("a new array is contiguous");
        let mut steps = vec![[0.0; 4]; self.faces.len()];
        for (place, offsets) in indices(extents).into_iter().enumerate().skip(1) {
            for (steps, face) in steps.iter_mut().zip(&self.faces) {
                *steps =
                    face.steps_into[face.pair.map(|k| (start[k] + offsets[k]) % self.samples[k])];
            }
            let stuck: usize = shapes.clone().map(|k| usize::from(offsets[k] == 0) << k).sum();
            let mut best = (f64::INFINITY, 0);
            for moves in (1..jumps.len()).filter(|moves| moves & stuck == 0) {
                let on_face = |(steps, Face { pair: [a, b], .. }): (&[f64; 4], &Face)| {
                    steps[(moves >> a & 1) + 2 * (moves >> b & 1)]
                };
                let step: f64 = steps.iter().zip(&self.faces).map(on_face).sum();
                let energy = entries[place - jumps[moves]].0 + step;
                if energy < best.0 {
                    best = (energy, moves);
                }
            }
            entries[place] = best;
        }
        table
    }
}
