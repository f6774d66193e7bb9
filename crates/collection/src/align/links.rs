//! Chooses the other shapes, whole or trimmed, that each shape should agree with.

use rayon::prelude::*;
use shapeprint_vectors::{Metric, NeighbourGraph, nearest_of};

use super::{
    sampled::scramble,
    trims::Trim,
    turns::{Sketch, Turns},
};

/// Each shape is linked to this many of the most alike, which are chosen from a shortlist.
const NEAR: usize = 10;
const SHORTLIST: usize = 24;
/// Links to shapes at random, which tie families together.
const FAR: usize = 10;
/// How many trims are tried. One is linked if its distance is under this share of its owner's.
const TRIMS_TRIED: usize = 48;
const TRIM_SHARE: f32 = 0.6;

pub(super) struct Link {
    pub other: usize,
    /// Which trim stands for the other shape, if one does.
    pub trim: Option<usize>,
    /// To the other's sketch, after each turn.
    pub distances: Vec<f32>,
}

impl Link {
    fn least(&self) -> f32 {
        self.distances.iter().copied().fold(f32::INFINITY, f32::min)
    }
}

/// For each shape the near links, nearest first, then the far ones, and then those to trims.
pub(super) fn links(sketches: &[Sketch], trims: &[Trim], turns: &Turns) -> Vec<Vec<Link>> {
    let count = sketches.len();
    let invariants: Vec<_> = sketches.par_iter().map(|sketch| turns.invariants(sketch)).collect();
    let of_trims: Vec<_> = trims.par_iter().map(|trim| turns.invariants(&trim.sketch)).collect();
    let shortlists = NeighbourGraph::approximate(count as u32, SHORTLIST, |a, b| {
        Metric::Euclidean.distance(&invariants[a as usize], &invariants[b as usize])
    });
    let of_shape = |shape: usize| {
        let turned: Vec<_> =
            (0..turns.count()).map(|t| turns.turned(&sketches[shape], t)).collect();
        let distances =
            |to: &Sketch| turned.iter().map(|own| Metric::Euclidean.distance(own, to)).collect();
        let link = |other| Link { other, trim: None, distances: distances(&sketches[other]) };
        let shortlist = shortlists.neighbours(shape as u32).iter();
        let mut links: Vec<_> = shortlist.map(|other| link(other.index as usize)).collect();
        links.sort_by(|a, b| a.least().total_cmp(&b.least()));
        links.truncate(NEAR);
        for draw in 0..FAR {
            let other = scramble((shape * FAR + draw) as u32) as usize % count;
            if other != shape && links.iter().all(|link| link.other != other) {
                links.push(link(other));
            }
        }

        let estimate = |trim: &Vec<f32>| Metric::Euclidean.distance(&invariants[shape], trim);
        let tried = nearest_of(of_trims.iter().map(estimate), TRIMS_TRIED).into_iter();
        let to_trims = tried.map(|found| found.index as usize).map(|trim| {
            let Trim { owner, sketch } = &trims[trim];
            Link { other: *owner, trim: Some(trim), distances: distances(sketch) }
        });
        links.extend(to_trims.filter(|to| to.least() < TRIM_SHARE * link(to.other).least()));
        links
    };
    (0..count).into_par_iter().map(of_shape).collect()
}

/// The whole shapes that are most like the one with these links, the nearest first.
pub(super) fn nearest(links: &[Link]) -> Vec<usize> {
    links.iter().take(NEAR).filter(|link| link.trim.is_none()).map(|link| link.other).collect()
}
