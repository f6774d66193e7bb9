//! Gives each vertex of the template a vertex of its own on every member.
//!
//! A map between two members is off by the difference of their roundings, not by either. So each
//! aims not at its place itself, but at where the other members' vertices lie around that place.

use nalgebra::Vector2;
use rayon::prelude::*;
use shapeprint_assignment::{AuctionOptions, sparse_assignment};
use shapeprint_mesh::{Groups, Point, Vector};
use sprs::CsMat;

use super::{consensus::Place, network::Network};
use crate::{Error, Matchable};

/// A point shares a vertex sooner than move by so many spacings of the template.
const FARTHEST: f64 = 1.4;
/// How often each member is rounded after the others.
const ROUNDS: usize = 3;
/// Members that move at once chase each other, so they take turns in so many parties.
const PARTIES: usize = 6;

/// The places on one member, and their vertices.
pub struct Rounding {
    /// What each vertex was chosen to be near.
    pub aims: Vec<Place>,
    /// None where a place shares the vertex of its aim.
    pub own: Vec<Option<u32>>,
}

impl Rounding {
    /// A vertex for each aim that no other has, unless none is near.
    pub fn new(
        shape: &Matchable,
        neighbours: &Groups<u32>,
        aims: impl Iterator<Item = Place>,
    ) -> Result<Self, Error> {
        let aims: Vec<_> = aims.map(|aim| aim.settled(shape, neighbours)).collect();
        let (mut starts, mut columns, mut costs, mut near) =
            (vec![0], Vec::new(), Vec::new(), Vec::new());
        for aim in &aims {
            near.clear();
            near.extend(neighbours.of(aim.vertex as usize).iter().copied().chain([aim.vertex]));
            near.sort_unstable();
            near.dedup();
            let cost = |vertex| f64::from(aim.cost(shape, vertex)) * aims.len() as f64;
            columns.extend(near.iter().map(|&vertex| vertex as usize));
            costs.extend(near.iter().map(|&vertex| cost(vertex)));
            starts.push(columns.len());
        }
        let costs = CsMat::new((aims.len(), neighbours.count()), starts, columns, costs);
        let options = AuctionOptions { unmatched_cost: FARTHEST * FARTHEST, tolerance: 1e-2 };
        Ok(Self { own: sparse_assignment(costs.view(), &options)?.targets, aims })
    }

    pub fn vertices(&self) -> impl Iterator<Item = u32> {
        self.own.iter().zip(&self.aims).map(|(own, aim)| own.unwrap_or(aim.vertex))
    }
}

/// A member while it is rounded.
struct Follower<'a> {
    shape: usize,
    places: &'a [Place],
    /// At each place, two tangents that correspond on all members.
    axes: Vec<[Vector; 2]>,
    /// From each place to its vertex, along those; zero at first.
    offsets: Vec<Vector2<f64>>,
    rounding: Option<Rounding>,
}

/// One rounding for each of `members`. `around` has the neighbours of each point of `template`.
pub fn together(
    network: &Network,
    members: &[usize],
    places: &[Vec<Place>],
    (template, around): (&[Point], &Groups<u32>),
) -> Result<Vec<Rounding>, Error> {
    let start = |&shape: &usize| {
        let (places, offsets) = (&places[shape], vec![Vector2::zeros(); template.len()]);
        Follower { shape, places, axes: axes(places, template, around), offsets, rounding: None }
    };
    let mut all: Vec<_> = members.par_iter().map(start).collect();
    let mut sums = vec![Vector2::zeros(); template.len()];
    // Until a member has had a turn, its offsets are not known.
    let mut known = 0;
    for round in 0..ROUNDS {
        for party in all.chunks_mut(members.len().div_ceil(PARTIES)) {
            let others = if round == 0 { known } else { known - 1 }.max(1) as f64;
            let earlier = party.par_iter_mut().map(|member| member.follow(network, &sums, others));
            for (earlier, member) in earlier.collect::<Result<Vec<_>, _>>()?.iter().zip(&*party) {
                let changes =
                    member.offsets.iter().zip(earlier).map(|(now, earlier)| now - earlier);
                sums.iter_mut().zip(changes).for_each(|(sum, change)| *sum += change);
            }
            known = members.len().min(known + party.len());
        }
    }
    Ok(all.into_iter().filter_map(|member| member.rounding).collect())
}

impl Follower<'_> {
    /// Aims at the mean offset of the others, and returns its earlier offsets.
    fn follow(
        &mut self,
        network: &Network,
        sums: &[Vector2<f64>],
        others: f64,
    ) -> Result<Vec<Vector2<f64>>, Error> {
        let shape = &network.shapes[self.shape];
        let aim = |(point, place): (usize, &Place)| {
            let ([first, second], mean) =
                (self.axes[point], (sums[point] - self.offsets[point]) / others);
            Place { point: place.point + first * mean.x + second * mean.y, ..*place }
        };
        let aims = self.places.iter().enumerate().map(aim);
        let rounding = Rounding::new(shape, &network.neighbours[self.shape], aims)?;
        let offset = |(point, vertex): (usize, u32)| {
            let gap = shape.surface.positions()[vertex as usize] - self.places[point].point;
            Vector2::from(self.axes[point].map(|axis| axis.dot(&gap)))
        };
        let offsets = rounding.vertices().enumerate().map(offset).collect();
        self.rounding = Some(rounding);
        Ok(std::mem::replace(&mut self.offsets, offsets))
    }
}

/// The first tangent is the same blend of the ways to the neighbours on every member.
fn axes(places: &[Place], template: &[Point], around: &Groups<u32>) -> Vec<[Vector; 2]> {
    let at = |(point, place): (usize, &Place)| {
        let way = |other: u32| template[other as usize] - template[point];
        let lead = around.of(point).first().map_or(Vector::zeros(), |&other| way(other));
        let part =
            |&other: &u32| (places[other as usize].point - place.point) * way(other).dot(&lead);
        let normal = place.normal.cast::<f64>().try_normalize(0.0).unwrap_or_default();
        let across = normal.cross(&around.of(point).iter().map(part).sum::<Vector>());
        let across = across.try_normalize(0.0).unwrap_or_default();
        [across.cross(&normal), across]
    };
    places.iter().enumerate().map(at).collect()
}
