//! Which surfels are neighbours on the surface, and the shortest paths among them.

use std::{cmp::Reverse, collections::BinaryHeap};

use shapeprint_mesh::{DisjointSets, nearest_neighbours};

use super::surfel::Surfel;

const NEIGHBOURS: usize = 10;
pub const LONGEST_LINK: f32 = 2.2;
/// The most that two normals together may lean towards each other; 2 is face to face.
const FACING: f32 = 0.5;

/// For each surfel, its neighbours and the distances to them.
pub struct Graph(Vec<Vec<(usize, f32)>>);

impl Graph {
    /// Links near surfels, unless they face each other across a gap, as on two limbs that touch.
    pub fn new(surfels: &[Surfel]) -> Self {
        Self::without(surfels, |_| false)
    }

    /// The same without the links for which `is_cut`, which gets the lower number first.
    pub fn without(surfels: &[Surfel], is_cut: impl Fn([usize; 2]) -> bool) -> Self {
        let positions: Vec<_> = surfels.iter().map(Surfel::position).collect();
        let neighbours = nearest_neighbours(&positions, NEIGHBOURS);
        let mut graph = Self((0..surfels.len()).map(|_| Vec::with_capacity(16)).collect());
        for (a, here) in surfels.iter().enumerate() {
            for b in neighbours.of(a).iter().map(|&b| b as usize) {
                let step = surfels[b].point - here.point;
                let facing = (here.normal - surfels[b].normal).dot(&step);
                let is_new = a < b || !neighbours.of(b).contains(&(a as u32));
                let is_near = step.norm() < LONGEST_LINK && facing <= FACING * step.norm();
                if is_new && is_near && !is_cut([a.min(b), a.max(b)]) {
                    graph.link(a, b, step.norm());
                }
            }
        }
        graph
    }

    pub fn link(&mut self, a: usize, b: usize, length: f32) {
        self.0[a].push((b, length));
        self.0[b].push((a, length));
    }

    pub fn neighbours(&self, surfel: usize) -> impl Iterator<Item = usize> {
        self.0[surfel].iter().map(|link| link.0)
    }

    /// Each link once.
    pub fn links(&self) -> impl Iterator<Item = [usize; 2]> {
        let from = |a| self.neighbours(a).filter(move |&b| a < b).map(move |b| [a, b]);
        (0..self.0.len()).flat_map(from)
    }

    /// The sets of surfels that the links with `is_kept` hold together, each in ascending order.
    pub fn pieces(&self, is_kept: impl Fn([usize; 2]) -> bool) -> Vec<Vec<usize>> {
        let mut sets = DisjointSets::new(self.0.len());
        self.links().filter(|&link| is_kept(link)).for_each(|[a, b]| sets.join(a as u32, b as u32));
        let mut pieces = vec![Vec::new(); self.0.len()];
        for (surfel, root) in sets.into_roots().into_iter().enumerate() {
            pieces[root as usize].push(surfel);
        }
        pieces.retain(|piece| !piece.is_empty());
        pieces
    }

    /// The shortest paths from the nearest of `sources`.
    pub fn paths(&self, sources: impl IntoIterator<Item = usize>) -> Paths {
        let own: Vec<_> = (0..self.0.len()).collect();
        let distances = vec![f32::INFINITY; own.len()];
        let mut paths = Paths { distances, previous: own.clone(), sources: own };
        self.extend(&mut paths, sources.into_iter().map(|source| (source, 0.0)), f32::INFINITY);
        paths
    }

    /// Adds sources, each with the distance at which it starts, and follows them up to `limit`.
    pub fn extend(
        &self,
        paths: &mut Paths,
        sources: impl IntoIterator<Item = (usize, f32)>,
        limit: f32,
    ) {
        let mut queue = BinaryHeap::new();
        for (source, distance) in sources {
            (paths.distances[source], paths.sources[source]) = (distance, source);
            queue.push(Reverse((distance.to_bits(), source as u32)));
        }
        while let Some(Reverse((bits, here))) = queue.pop() {
            let here = here as usize;
            if bits != paths.distances[here].to_bits() {
                continue;
            }
            for &(next, length) in &self.0[here] {
                let distance = paths.distances[here] + length;
                if distance < paths.distances[next].min(limit) {
                    paths.distances[next] = distance;
                    (paths.previous[next], paths.sources[next]) = (here, paths.sources[here]);
                    queue.push(Reverse((distance.to_bits(), next as u32)));
                }
            }
        }
    }
}

/// For each surfel: how far it is, the step before it, and where its path began.
pub struct Paths {
    pub distances: Vec<f32>,
    pub previous: Vec<usize>,
    pub sources: Vec<usize>,
}

/// The item with the lowest cost; of equals, the first.
pub fn cheapest<T>(items: impl IntoIterator<Item = T>, cost: impl Fn(&T) -> f32) -> Option<T> {
    let costed = items.into_iter().map(|item| (cost(&item), item));
    costed.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, item)| item)
}
