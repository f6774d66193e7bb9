//! Chooses every shape's rotation jointly, from a few dozen candidates each.

use nalgebra::{Matrix3, Vector3};
use rayon::prelude::*;
use shapeprint_vectors::{Metric, NeighbourGraph};

use super::{
    Sampled,
    field::{self, Gains},
    sampled::scramble,
    turns::{Sketch, Turns, asymmetries},
};

/// Each shape is linked to this many of the most alike, which are chosen from a shortlist.
const NEAR: usize = 10;
const SHORTLIST: usize = 24;
/// Links to shapes at random, which tie families together.
const FAR: usize = 10;
/// Sketches nearer than this are alike.
const ALIKE: f32 = 0.5;
/// The unary term: what gains count for in a pose off the shape's own axes.
const OTHER_POSE: f32 = 0.8;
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
    let links = links(&sketches, turns);

    let gains = links.iter().enumerate().flat_map(|(shape, links)| {
        let gains = |link: &Link| Gains::new(link.distances.iter().map(|&d| gain(d)).collect());
        links.iter().map(move |link| ([shape, link.other], gains(link)))
    });
    for (shape, turn) in field::solve(shapes.len(), gains, turns).into_iter().enumerate() {
        matrices[shape] = turns.matrices[turn] * matrices[shape];
        sketches[shape] = turns.turned(&sketches[shape], turn);
    }

    // One sweep of iterated conditional modes, in which each shape may also change its pose.
    for batch in 0..BATCHES {
        let anew = |shape: usize| {
            let others: Vec<_> = links[shape].iter().map(|l| &sketches[l.other][..]).collect();
            (shape, best_rotation(shapes[shape], &others, turns))
        };
        let batch = (batch..shapes.len()).into_par_iter().step_by(BATCHES);
        for (shape, chosen) in batch.map(anew).collect::<Vec<_>>() {
            (matrices[shape], sketches[shape]) = chosen;
        }
    }

    let common = turns.matrices[common_turn(shapes, &matrices, &sketches, turns)];
    let nearest = |links: &Vec<Link>| links.iter().take(NEAR).map(|link| link.other).collect();
    Rotations {
        matrices: matrices.iter().map(|matrix| common * matrix).collect(),
        neighbours: links.iter().map(nearest).collect(),
    }
}

/// The rotation that makes a shape most like others that are aligned, and its sketch then.
pub(super) fn best_rotation(
    shape: &Sampled,
    others: &[&[f32]],
    turns: &Turns,
) -> (Matrix3<f32>, Sketch) {
    let mut best = (f32::NEG_INFINITY, Matrix3::identity(), Sketch::new());
    for (rank, pose) in turns.poses(shape).iter().enumerate() {
        let (sketch, prior) = (turns.sketch(shape, pose), if rank == 0 { 1.0 } else { OTHER_POSE });
        for (turn, matrix) in turns.matrices.iter().enumerate() {
            let turned = turns.turned(&sketch, turn);
            let gains = others.iter().map(|other| gain(Metric::Euclidean.distance(&turned, other)));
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

struct Link {
    other: usize,
    /// To the other's sketch, after each turn.
    distances: Vec<f32>,
}

/// For each shape the near links, nearest first, and then the far ones.
fn links(sketches: &[Sketch], turns: &Turns) -> Vec<Vec<Link>> {
    let count = sketches.len();
    let invariants: Vec<_> = sketches.par_iter().map(|sketch| turns.invariants(sketch)).collect();
    let shortlists = NeighbourGraph::approximate(count as u32, SHORTLIST, |a, b| {
        Metric::Euclidean.distance(&invariants[a as usize], &invariants[b as usize])
    });
    let of_shape = |shape: usize| {
        let turned: Vec<_> =
            (0..turns.count()).map(|t| turns.turned(&sketches[shape], t)).collect();
        let link = |other: usize| {
            let distance = |turned: &Sketch| Metric::Euclidean.distance(turned, &sketches[other]);
            Link { other, distances: turned.iter().map(distance).collect() }
        };
        let shortlist = shortlists.neighbours(shape as u32).iter();
        let mut links: Vec<_> = shortlist.map(|other| link(other.index as usize)).collect();
        let least = |link: &Link| link.distances.iter().copied().fold(f32::INFINITY, f32::min);
        links.sort_by(|a, b| least(a).total_cmp(&least(b)));
        links.truncate(NEAR);
        for draw in 0..FAR {
            let other = scramble((shape * FAR + draw) as u32) as usize % count;
            if other != shape && links.iter().all(|link| link.other != other) {
                links.push(link(other));
            }
        }
        links
    };
    (0..count).into_par_iter().map(of_shape).collect()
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
