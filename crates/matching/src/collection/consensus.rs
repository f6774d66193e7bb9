//! Where points of the reference lie on every shape, by a vote among the maps that arrive there.
//!
//! Each map proposes a place. The best supported proposal wins, and is averaged with those near it,
//! so a wrong map counts for nothing and the small errors of right ones cancel.

use std::collections::BinaryHeap;

use rayon::prelude::*;
use shapeprint_mesh::{Groups, Point, Vector};

use super::{
    link::coarse,
    network::{Group, Network},
};
use crate::{Matchable, vec3::Vec3};

/// How often every shape votes again after all have been placed.
const SWEEPS: usize = 2;
/// The gap at which two proposals give each other a quarter of their weight.
const RANGE: f32 = 0.06;
/// A map's weight is this power of its quality.
const QUALITY_POWER: f32 = 3.0;
/// Only the best so many maps vote, since the cost grows with their square.
const MOST_VOTERS: usize = 12;
/// Cells of the atlas make a geodesic distance uncertain by about this much.
const CELLS: f32 = 0.08;
/// The distance that counts as much as a unit difference of normal.
const NORMAL_COST: f32 = 0.01;

/// A point of a shape, between its vertices.
#[derive(Debug, Clone, Copy)]
pub struct Place {
    pub point: Point,
    pub normal: Vec3,
    /// The vertex that suits it best.
    pub vertex: u32,
    /// From 0 to 1, the share of the proposals' weight that is for it.
    pub agreement: f32,
}

/// Whether the points may move on the reference too.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reference {
    /// They may, since the reference's own maps can be the wrong ones.
    Free,
    /// They stay, and so keep their even spread.
    Pinned,
}

/// For each shape, the place of each point; empty for a stranger.
pub struct Consensus {
    pub places: Vec<Vec<Place>>,
}

impl Place {
    pub fn at(shape: &Matchable, vertex: u32) -> Self {
        let (point, normal) =
            (shape.surface.positions()[vertex as usize], shape.normals[vertex as usize]);
        Self { point, normal, vertex, agreement: 1.0 }
    }

    /// Moves its vertex along edges to a better one, so that it never jumps to a surface close by.
    pub fn settled(mut self, shape: &Matchable, neighbours: &Groups<u32>) -> Self {
        let key = |place: &Self, vertex: u32| (place.cost(shape, vertex).to_bits(), vertex);
        loop {
            let around = neighbours.of(self.vertex as usize).iter().map(|&other| key(&self, other));
            let best = around.fold(key(&self, self.vertex), Ord::min).1;
            if std::mem::replace(&mut self.vertex, best) == best {
                return self;
            }
        }
    }

    /// How badly a vertex suits it, as a squared distance.
    pub fn cost(&self, shape: &Matchable, vertex: u32) -> f32 {
        let other = Self::at(shape, vertex);
        let turn = (self.normal - other.normal) * NORMAL_COST;
        (self.point - other.point).norm_squared() as f32 + turn.norm_squared()
    }
}

impl Consensus {
    /// `start` are vertices of the reference.
    pub fn new(network: &Network, group: &Group, start: &[u32], reference: Reference) -> Self {
        let mut this = Self { places: vec![Vec::new(); network.shapes.len()] };
        let first = &network.shapes[group.reference];
        this.places[group.reference] =
            start.iter().map(|&vertex| Place::at(first, vertex)).collect();

        // The shape with the most weight of maps from those already placed goes next.
        let mut weights = vec![0.0; network.shapes.len()];
        let mut queue = BinaryHeap::from([(0, group.reference)]);
        let mut is_done = vec![false; network.shapes.len()];
        while let Some((_, shape)) = queue.pop() {
            if std::mem::replace(&mut is_done[shape], true) {
                continue;
            }
            if shape != group.reference {
                this.places[shape] = this.vote(network, group, shape, start.len());
            }
            for link in group.links.of(shape).iter().map(|&link| &network.links[link as usize]) {
                let other = link.towards(shape).0;
                weights[other] += link.quality.powf(QUALITY_POWER);
                queue.push((f32::to_bits(weights[other]), other));
            }
        }
        for &shape in group.members.iter().rev().cycle().take(SWEEPS * group.members.len()) {
            if group.links.of(shape).is_empty() {
                continue;
            }
            let voted = this.vote(network, group, shape, start.len());
            for (place, voted) in this.places[shape].iter_mut().zip(voted) {
                let stays = shape == group.reference && reference == Reference::Pinned;
                *place = Place { agreement: voted.agreement, ..if stays { *place } else { voted } };
            }
        }
        this
    }

    /// The places on one shape, from those of its neighbours that have any.
    fn vote(&self, network: &Network, group: &Group, shape: usize, count: usize) -> Vec<Place> {
        let voter = |&link: &u32| {
            let link = &network.links[link as usize];
            let (other, map) = link.towards(shape);
            let places = &self.places[other];
            (!places.is_empty()).then(|| (places, map, link.quality.powf(QUALITY_POWER).max(1e-12)))
        };
        let mut voters: Vec<_> = group.links.of(shape).iter().filter_map(voter).collect();
        voters.sort_by(|a, b| b.2.total_cmp(&a.2));
        voters.truncate(MOST_VOTERS);
        let place = |proposals: &mut Vec<_>, point: usize| {
            proposals.clear();
            for &(places, map, weight) in &voters {
                proposals.push((map[places[point].vertex as usize], weight));
            }
            elect(&network.shapes[shape], &network.neighbours[shape], proposals)
        };
        (0..count).into_par_iter().with_min_len(256).map_init(Vec::new, place).collect()
    }
}

/// About the geodesic distance between two vertices, so that limbs that touch are far apart.
pub fn gap(shape: &Matchable, from: u32, to: u32) -> f32 {
    let positions = shape.surface.positions();
    let chord = (positions[from as usize] - positions[to as usize]).norm() as f32;
    let sample = shape.atlas.cells[coarse(shape, from)] as usize;
    chord.max(shape.atlas.distances[[sample, coarse(shape, to)]] - CELLS)
}

/// `proposals` are vertices with their weights. There is at least one.
fn elect(shape: &Matchable, neighbours: &Groups<u32>, proposals: &[(u32, f32)]) -> Place {
    let share = |centre: u32, &(vertex, weight): &(u32, f32)| {
        weight / (1.0 + (gap(shape, centre, vertex) / RANGE).powi(2)).powi(2)
    };
    let support = |&(centre, _): &(u32, f32)| {
        (proposals.iter().map(|proposal| share(centre, proposal)).sum::<f32>().to_bits(), centre)
    };
    let winner = proposals.iter().map(support).max().expect("there is a proposal").1;
    let (mut point, mut normal, mut agreed, mut all) = (Vector::zeros(), Vec3::zeros(), 0.0, 0.0);
    for &(vertex, weight) in proposals {
        all += weight;
        if gap(shape, winner, vertex) <= RANGE {
            let place = Place::at(shape, vertex);
            (point, normal) =
                (point + place.point.coords * f64::from(weight), normal + place.normal * weight);
            agreed += weight;
        }
    }
    let point = Point::from(point / f64::from(agreed));
    Place { point, normal: normal / agreed, vertex: winner, agreement: agreed / all }
        .settled(shape, neighbours)
}
