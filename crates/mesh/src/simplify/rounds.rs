//! The order of collapses. Each round takes the cheapest edges that share no vertex, which needs
//! no heap, walks memory in order, and lets the changed edges be priced in batches.

use super::{
    SimplifyOptions, Stop, Topology,
    collapse::Collapse,
    lanes::{LANES, in_lane},
    quadric::{Batch, Offset},
    surface::{Kind, Surface},
};
use crate::{prefetch, with_simd};

/// The share of the edges that a round tries.
const SHARE: f64 = 0.2;
/// Even the cheapest region cannot give more than one collapse for this many edges.
const EDGES_PER_COLLAPSE: usize = 3;
/// A round's dearest edge costs at most this many times its lower quartile, so that no crease
/// goes while flat parts can still shrink.
const COST_RANGE: f32 = 32.0;
/// A refused edge waits until the going cost has risen by this factor.
const PENALTY: f32 = 4.0;
/// The lowest quality of a new triangle, by how often the edge has been refused.
const LEAST_QUALITY: [f32; 3] = [0.3, 0.1, 1e-3];
/// After so many refusals, [`Topology::Free`] applies to an edge.
const REFUSALS_TO_FREE: u32 = 2;
/// Refusals at a vertex in one round before its other edges wait; a huge fan would be quadratic.
const TRIES_PER_VERTEX: u8 = 16;
/// Edges or vertices whose memory is fetched together.
const BLOCK: usize = 32;
/// How many rounds may try every edge to almost no effect.
const PATIENCE: usize = 6;

#[derive(Clone, Copy, Default)]
struct Edge {
    ends: [u32; 2],
    cost: f32,
    offset: [f32; 3],
    refusals: u32,
}

struct Rounds<'a> {
    surface: &'a mut Surface,
    options: &'a SimplifyOptions<'a>,
    edges: Vec<Edge>,
    /// The vertices that are spent for this round; their edges are listed anew after it.
    is_spent: Vec<bool>,
    /// Those of them that still exist.
    changed: Vec<u32>,
    /// For each vertex, the refusals in this round.
    tries: Vec<u8>,
    collapse: Collapse,
}

pub(super) fn shrink(surface: &mut Surface, options: &SimplifyOptions) -> Stop {
    let vertices = surface.vertices.len();
    let mut rounds = Rounds {
        edges: Vec::with_capacity(surface.remaining * 8 / 5),
        is_spent: vec![true; vertices],
        changed: (0..vertices as u32).collect(),
        tries: vec![0; vertices],
        collapse: Collapse::new(surface),
        surface,
        options,
    };
    let (mut boldness, mut idle_rounds) = (1.0_f64, 0);
    while rounds.surface.remaining > options.target_triangles {
        let unchanged = rounds.list_edges();
        with_simd(
            #[inline(always)]
            || rounds.price(unchanged),
        );
        let (before, edges) = (rounds.surface.remaining, rounds.edges.len());
        let needed = (before - options.target_triangles).div_ceil(2);
        let modest = (SHARE * edges as f64).min((EDGES_PER_COLLAPSE * needed) as f64);
        let tries = ((modest * boldness).ceil() as usize).min(edges);
        let limit = rounds.cost_limit(tries);
        with_simd(
            #[inline(always)]
            || rounds.collapse_up_to(limit),
        );
        let is_poor = (before - rounds.surface.remaining) * 50 <= tries;
        boldness = if is_poor { boldness * 2.0 } else { (boldness / 2.0).max(1.0) };
        let is_idle = tries == edges && (before - rounds.surface.remaining) * 500 <= edges;
        idle_rounds = if is_idle { idle_rounds + 1 } else { 0 };
        if idle_rounds > PATIENCE && rounds.surface.remaining > options.target_triangles {
            return Stop::Blocked;
        }
    }
    Stop::Reached
}

impl Rounds<'_> {
    /// Replaces the edges at spent vertices, and returns where the new ones start.
    #[inline(never)]
    fn list_edges(&mut self) -> usize {
        let Self { surface, edges, is_spent, .. } = self;
        surface.make_room();
        let (mut unchanged, spent, slots) = (0, &is_spent[..], &mut edges[..]);
        for i in 0..slots.len() {
            let [a, b] = slots[i].ends;
            slots[unchanged] = slots[i];
            unchanged += usize::from(!(spent[a as usize] | spent[b as usize]));
        }
        let mut count = unchanged;
        let mut ring = Vec::new();
        for (i, &vertex) in self.changed.iter().enumerate() {
            if i % BLOCK == 0 {
                surface.prefetch_fans(&self.changed[i..self.changed.len().min(i + BLOCK)]);
            }
            let fan = surface.fan(vertex);
            if edges.len() < count + 2 * fan.len() {
                edges.resize(count + 2 * fan.len() + 1024, Edge::default());
            }
            let free = &mut edges[count..];
            count += if surface.kinds[vertex as usize] == Kind::Regular {
                list_spokes(vertex, fan.map(|wedge| wedge.next), spent, free)
            } else {
                ring.clear();
                ring.extend(fan.flat_map(|w| [w.next, w.previous]));
                ring.sort_unstable();
                ring.dedup();
                list_spokes(vertex, ring.iter().copied(), spent, free)
            };
        }
        edges.truncate(count);
        self.changed.drain(..).for_each(|vertex| is_spent[vertex as usize] = false);
        unchanged
    }

    #[inline(always)]
    fn price(&mut self, start: usize) {
        let (mut batch, vertices) = (Batch::default(), &self.surface.vertices[..]);
        for start in (start..self.edges.len()).step_by(LANES) {
            for edge in self.edges[start..].iter().skip(LANES).take(LANES) {
                edge.ends.iter().for_each(|&v| prefetch(vertices, v as usize));
            }
            let end = self.edges.len().min(start + LANES);
            let edges = &mut self.edges[start..end];
            for (lane, &Edge { ends: [a, b], .. }) in edges.iter().enumerate() {
                batch.set(lane, [&vertices[a as usize], &vertices[b as usize]]);
            }
            let placed = batch.place(self.surface.inverse_unit, self.options.evenness as f32);
            for (lane, edge) in edges.iter_mut().enumerate() {
                let (cost, offset) = (placed.costs[lane], in_lane(&placed.offsets, lane));
                *edge = Edge { ends: edge.ends, cost, offset, refusals: 0 };
            }
        }
    }

    /// The cost below which about `rank` edges lie, or less if their costs are far apart.
    fn cost_limit(&self, rank: usize) -> f32 {
        if rank == self.edges.len() {
            return f32::INFINITY;
        }
        let stride = (rank / 128) | 1;
        let mut costs: Vec<u32> =
            self.edges.iter().step_by(stride).map(|e| e.cost.to_bits()).collect();
        let place = (rank - 1) / stride;
        let at_rank = f32::from_bits(*costs.select_nth_unstable(place).1);
        let cheap = f32::from_bits(*costs[..=place].select_nth_unstable(place / 4).1);
        at_rank.min(COST_RANGE * cheap)
    }

    #[inline(always)]
    fn collapse_up_to(&mut self, limit: f32) {
        self.tries.fill(0);
        let mut next = 0;
        while next < self.edges.len() {
            let (mut numbers, mut ends, mut count) = ([0; BLOCK], [[0; 2]; BLOCK], 0);
            for edge in &self.edges[next..] {
                numbers[count] = next;
                count += usize::from(edge.cost <= limit);
                next += 1;
                if count == BLOCK {
                    break;
                }
            }
            let mut free = 0;
            for i in 0..count {
                let [a, b] = self.edges[numbers[i]].ends;
                (numbers[free], ends[free]) = (numbers[i], [a, b]);
                free += usize::from(!(self.is_spent[a as usize] | self.is_spent[b as usize]));
            }
            self.surface.prefetch_fans(ends[..free].as_flattened());
            ends[..free]
                .as_flattened()
                .iter()
                .for_each(|&v| prefetch(&self.surface.vertices, v as usize));
            for &number in &numbers[..free] {
                let [a, b] = self.edges[number].ends;
                if self.is_spent[a as usize] | self.is_spent[b as usize] {
                    continue;
                }
                if !self.try_collapse(self.edges[number], limit) {
                    self.refuse(number, limit);
                } else if self.surface.remaining <= self.options.target_triangles {
                    return;
                }
            }
        }
    }

    #[inline(always)]
    fn try_collapse(&mut self, edge: Edge, limit: f32) -> bool {
        let Self { surface, collapse, .. } = self;
        let [a, b] = edge.ends;
        if self.tries[a as usize].max(self.tries[b as usize]) >= TRIES_PER_VERTEX {
            return false;
        }
        let keeps_topology = collapse.gather(surface, edge.ends);
        let is_free = self.options.topology == Topology::Free && edge.refusals >= REFUSALS_TO_FREE;
        if !(keeps_topology || is_free) {
            return false;
        }
        let least_quality = LEAST_QUALITY[(edge.refusals as usize).min(LEAST_QUALITY.len() - 1)];
        let mut offset = Offset::from(edge.offset);
        // Where the best place folds a triangle, a place on the edge often does not.
        let mut others = [0.5, 0.0, 1.0].into_iter().filter(|_| edge.refusals > 0);
        while !collapse.keeps_shape(surface, offset, least_quality) {
            let span = surface.span(a, b);
            let [first, second] = edge.ends.map(|v| &surface.vertices[v as usize].quadric);
            let is_cheap =
                |at: &Offset| first.merged(second, span.into(), (*at).into()).error() <= limit;
            let Some(other) = others.by_ref().map(|share| span * share).find(is_cheap) else {
                return false;
            };
            offset = other;
        }
        if !keeps_topology && !collapse.allow_new_topology(surface) {
            return false;
        }
        collapse.apply(surface, offset);
        (self.is_spent[a as usize], self.is_spent[b as usize]) = (true, true);
        self.changed.push(a);
        true
    }

    fn refuse(&mut self, number: usize, limit: f32) {
        let edge = &mut self.edges[number];
        edge.cost = (limit.max(f32::MIN_POSITIVE) * PENALTY).min(f32::MAX);
        edge.refusals += 1;
        for vertex in edge.ends {
            self.tries[vertex as usize] = self.tries[vertex as usize].saturating_add(1);
        }
    }
}

/// Writes the edges from a changed vertex to its `ring`, and returns how many.
#[inline(always)]
fn list_spokes(
    vertex: u32,
    ring: impl Iterator<Item = u32>,
    is_spent: &[bool],
    free: &mut [Edge],
) -> usize {
    let mut count = 0;
    for other in ring {
        free[count].ends = [vertex, other];
        // The corner of a removed triangle is out of range, and is taken for the vertex itself.
        let other = if (other as usize) < is_spent.len() { other } else { vertex };
        // An edge between two changed vertices is listed from the higher one.
        count += usize::from((other < vertex) | !is_spent[other as usize]);
    }
    count
}
