//! Chooses every shape's rotation jointly, from a few dozen candidates each.

use nalgebra::{Matrix3, Vector3};
use rayon::prelude::*;
use shapeprint_vectors::Metric;

use super::{
    Sampled,
    field::{self, Gains},
    links::{Link, links, nearest},
    trims::trims,
    turns::{Sketch, Turns, asymmetries},
};

/// Sketches nearer than this are alike.
const ALIKE: f32 = 0.5;
/// The unary term: what gains count for in a pose off the shape's own axes.
const OTHER_POSE: f32 = 0.8;
/// What a link to a trim counts for in the field, where more could turn a whole family by mistake,
/// and when one shape chooses anew. Then it must outvote the family, which knows the front no better.
const TRIM_IN_FIELD: f32 = 3.0;
const TRIM_IN_SWEEP: f32 = 20.0;
/// Shapes whose numbers are equal modulo this choose anew at the same time.
const BATCHES: usize = 8;

pub(super) struct Rotations {
    /// From each shape's own axes to the common ones.
    pub matrices: Vec<Matrix3<f32>>,
    /// The shapes most like each, the nearest first.
    pub neighbours: Vec<Vec<usize>>,
}

pub(super) fn choose(shapes: &[&Sampled], turns: &Turns) -> Rotations {
    let first_pose = |shape: &&Sampled| {
        let pose = turns.poses(shape)[0];
        (pose, turns.sketch(shape, &pose))
    };
    let (mut matrices, mut sketches): (Vec<_>, Vec<_>) = shapes.par_iter().map(first_pose).unzip();
    let mut trims = trims(shapes, &matrices, turns);
    let links = links(&sketches, &trims, turns);

    let gains = links.iter().enumerate().flat_map(|(shape, links)| {
        let gains = |link: &Link| {
            let weight = if link.trim.is_some() { TRIM_IN_FIELD } else { 1.0 };
            Gains::new(link.distances.iter().map(|&distance| weight * gain(distance)).collect())
        };
        links.iter().map(move |link| ([shape, link.other], gains(link)))
    });
    let chosen = field::solve(shapes.len(), gains, turns);
    for trim in &mut trims {
        trim.sketch = turns.turned(&trim.sketch, chosen[trim.owner]);
    }
    for (shape, turn) in chosen.into_iter().enumerate() {
        matrices[shape] = turns.matrices[turn] * matrices[shape];
        sketches[shape] = turns.turned(&sketches[shape], turn);
    }

    // One sweep of iterated conditional modes, in which each shape may also change its pose.
    for batch in 0..BATCHES {
        let anew = |shape: usize| {
            let end = |link: &Link| match link.trim {
                Some(trim) => (&trims[trim].sketch[..], TRIM_IN_SWEEP),
                None => (&sketches[link.other][..], 1.0),
            };
            let others: Vec<_> = links[shape].iter().map(end).collect();
            (shape, best_rotation(shapes[shape], &others, turns))
        };
        let batch = (batch..shapes.len()).into_par_iter().step_by(BATCHES);
        for (shape, chosen) in batch.map(anew).collect::<Vec<_>>() {
            (matrices[shape], sketches[shape]) = chosen;
        }
    }

    let common = turns.matrices[common_turn(shapes, &matrices, &sketches, turns)];
    Rotations {
        matrices: matrices.iter().map(|matrix| common * matrix).collect(),
        neighbours: links.iter().map(|links| nearest(links)).collect(),
    }
}

/// The rotation that makes a shape most like others that are aligned, and its sketch then.
/// Each of the others has a weight.
pub(super) fn best_rotation(
    shape: &Sampled,
    others: &[(&[f32], f32)],
    turns: &Turns,
) -> (Matrix3<f32>, Sketch) {
    let mut best = (f32::NEG_INFINITY, Matrix3::identity(), Sketch::new());
    for (rank, pose) in turns.poses(shape).iter().enumerate() {
        let (sketch, prior) = (turns.sketch(shape, pose), if rank == 0 { 1.0 } else { OTHER_POSE });
        for (turn, matrix) in turns.matrices.iter().enumerate() {
            let turned = turns.turned(&sketch, turn);
            let gains = others
                .iter()
                .map(|(other, weight)| weight * gain(Metric::Euclidean.distance(&turned, other)));
            let total = prior * gains.sum::<f32>();
            if total > best.0 {
                best = (total, matrix * pose, turned);
            }
        }
    }
    (best.1, best.2)
}

/// Falls so fast with the distance between sketches that unlike shapes have little say.
fn gain(distance: f32) -> f32 {
    (-distance * distance / (ALIKE * ALIKE)).exp()
}

/// The turn of the whole collection that lays x across its mirror plane, and among those that do,
/// stays nearest to the files' axes.
fn common_turn(
    shapes: &[&Sampled],
    matrices: &[Matrix3<f32>],
    sketches: &[Sketch],
    turns: &Turns,
) -> usize {
    let mut asymmetry: Vector3<f32> = sketches.iter().map(|sketch| asymmetries(sketch)).sum();
    if turns.up.is_some() {
        asymmetry.y = f32::INFINITY;
    }
    let from_files: Matrix3<f32> = shapes.iter().zip(matrices).map(|(s, m)| m * s.rotation()).sum();
    let agreement = |&turn: &usize| (turns.matrices[turn] * from_files).trace();
    (0..turns.count())
        .filter(|&turn| turns.matrices[turn][(0, asymmetry.imin())] != 0.0)
        .max_by(|a, b| agreement(a).total_cmp(&agreement(b)))
        .unwrap_or(0)
}
