//! The weighted graph among a query and its nearest results.

use rustc_hash::FxHashMap;

use crate::{Neighbour, Reach, Reranking};

const NEIGHBOURS: usize = Reranking::NEIGHBOURS;
/// Pairs closer than this many scales gain nothing more, or near copies would trap the warmth.
const CLOSEST: f32 = 0.8;
/// A weight falls by a factor of e for this many places in the sum of a pair's two ranks.
const RANK_DECAY: f32 = 12.0;

pub(super) struct Edge {
    pub ends: [u16; 2],
    pub weight: f32,
}

/// Symmetric weights. Members are numbered from 0, in the order given.
///
/// Distances count in units of the scales at both ends (Zelnik-Manor and Perona, "Self-Tuning
/// Spectral Clustering", 2004), so a neighbourhood ends where a gap opens, whether after three
/// items or twenty. Ranks weaken the edges that only one end cares for.
pub(super) struct Affinities {
    /// Those between members, each once.
    pub edges: Vec<Edge>,
    /// Each member's weight to the query.
    pub to_query: Vec<f64>,
    /// The sum of each member's weights, that to the query included.
    pub degrees: Vec<f64>,
}

impl Affinities {
    /// `members` are sorted by their distance from the query, and do not include `itself`.
    pub fn new<List: AsRef<[Neighbour]>>(
        members: &[Neighbour],
        itself: Option<u32>,
        reach: Reach,
        neighbours: impl Fn(u32) -> List,
    ) -> Self {
        let (query, nodes) = (members.len(), members.len() + 1);
        let numbers: FxHashMap<u32, usize> = members.iter().map(|m| m.index).zip(0..).collect();
        // The place of each node in each other node's list, from 1, or one past the last place.
        const UNLISTED: u8 = NEIGHBOURS as u8 + 1;
        let mut ranks = vec![UNLISTED; nodes * nodes];
        let mut scales = Vec::with_capacity(nodes);
        let mut arcs = Vec::with_capacity(nodes * NEIGHBOURS);
        let mut list = Vec::with_capacity(NEIGHBOURS + 1);
        for from in 0..nodes {
            list.clear();
            if let Some(member) = members.get(from) {
                // The query takes its place in the list, whether or not the graph knew it.
                let others = neighbours(member.index);
                let others = others.as_ref().iter().filter(|n| Some(n.index) != itself);
                let others = others.take(NEIGHBOURS);
                list.extend(others.map(|n| (numbers.get(&n.index).copied(), n.distance)));
                let place = list.partition_point(|other| other.1 < member.distance);
                list.insert(place, (Some(query), member.distance));
                list.truncate(NEIGHBOURS);
            } else {
                list.extend(
                    (0..).zip(members).take(NEIGHBOURS).map(|(to, m)| (Some(to), m.distance)),
                );
            }
            list.retain(|other| other.1.is_finite());
            let nearest = &list[..list.len().min(reach.scale_neighbours())];
            let share = 1.0 / nearest.len() as f32;
            scales.push(nearest.iter().map(|other| share * other.1).sum::<f32>().sqrt());
            for (rank, &(to, distance)) in (1..).zip(&list) {
                if let Some(to) = to {
                    ranks[from * nodes + to] = rank;
                    arcs.push((from, to, distance));
                }
            }
        }

        let zeros = vec![0.0; members.len()];
        let mut graph = Self { edges: Vec::new(), to_query: zeros.clone(), degrees: zeros };
        for (from, to, distance) in arcs {
            let (there, back) = (ranks[from * nodes + to], ranks[to * nodes + from]);
            if from >= to && back != UNLISTED {
                continue;
            }
            // `max` also settles the 0 / 0 among many copies of one item.
            let gap = (distance / scales[from] / scales[to]).max(CLOSEST) / reach.width();
            let weight = (-gap * gap - f32::from(there + back) / RANK_DECAY).exp();
            let (low, high) = (from.min(to), from.max(to));
            graph.degrees[low] += f64::from(weight);
            if high == query {
                graph.to_query[low] += f64::from(weight);
            } else {
                graph.degrees[high] += f64::from(weight);
                graph.edges.push(Edge { ends: [from as u16, to as u16], weight });
            }
        }
        graph
    }

    /// Adds to `sums` each member's weighted sum of `values` over the other members.
    pub fn add_product(&self, values: &[f64], sums: &mut [f64]) {
        for &Edge { ends, weight } in &self.edges {
            let ([a, b], weight) = (ends.map(usize::from), f64::from(weight));
            sums[a] += weight * values[b];
            sums[b] += weight * values[a];
        }
    }
}
