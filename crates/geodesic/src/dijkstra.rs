use std::{cmp::Reverse, collections::BinaryHeap};

use shapeprint_mesh::Mesh;

use crate::{EdgePaths, Error, Links};

/// For each vertex, the length of the shortest path along edges to any of `sources`.
pub fn edge_distances(mesh: &Mesh, sources: &[u32]) -> Result<Vec<f64>, Error> {
    EdgePaths::new(mesh, Links::Edges)?.distances(sources)
}

impl EdgePaths {
    /// For each vertex, the distance to the nearest of `sources`.
    pub fn distances(&self, sources: &[u32]) -> Result<Vec<f64>, Error> {
        let mut search = self.search();
        search.distances(sources)?;
        Ok(search.distances)
    }

    /// Working memory for repeated searches; one for each thread.
    pub fn search(&self) -> Search<'_> {
        let distances = vec![f64::INFINITY; self.vertex_count()];
        Search {
            paths: self,
            distances,
            queue: BinaryHeap::new(),
            improved: Vec::new(),
            ball: None,
        }
    }
}

/// Dijkstra's algorithm (*A Note on Two Problems in Connexion with Graphs*, 1959), with memory
/// that is reused from one search to the next.
#[derive(Debug, Clone)]
pub struct Search<'a> {
    paths: &'a EdgePaths,
    pub(crate) distances: Vec<f64>,
    /// The bits of a distance, with the lowest replaced by the vertex. That blurs only the order of
    /// near ties, and a vertex that improves afterwards is queued again, so results are exact.
    queue: BinaryHeap<Reverse<u64>>,
    improved: Vec<u64>,
    /// The last search's vertices, if it stopped short of the whole shape.
    ball: Option<Vec<u32>>,
}

impl Search<'_> {
    /// For each vertex, the distance to the nearest of `sources`.
    pub fn distances(&mut self, sources: &[u32]) -> Result<&[f64], Error> {
        self.paths.check(sources)?;
        self.distances.fill(f64::INFINITY);
        self.add_sources(sources, |_| {});
        Ok(&self.distances)
    }

    /// `source` and the vertices closer than `radius` to it, ascending, and a distance for every vertex.
    ///
    /// Distances are exact within the radius, and upper bounds beyond it, finite for the neighbours
    /// of the ball. When called repeatedly, time grows with the ball, not with the shape.
    pub fn ball(&mut self, source: u32, radius: f64) -> Result<(&[u32], &[f64]), Error> {
        self.paths.check(&[source])?;
        let mut ball = self.forget();
        self.spread(&[source], radius, |vertex, _| {
            ball.push(vertex as u32);
            true
        });
        ball.sort_unstable();
        ball.dedup();
        Ok((self.ball.insert(ball), &self.distances))
    }

    /// The distances from `source` to each of `targets`. When called repeatedly, time grows with the
    /// ball that holds the targets, not with the shape.
    pub fn distances_to(&mut self, source: u32, targets: &[u32]) -> Result<Vec<f64>, Error> {
        self.paths.check(&[source])?;
        targets.iter().try_for_each(|&target| self.paths.check(&[target]))?;
        let (mut ball, mut waiting) = (self.forget(), targets);
        // The queue's order is blurred by less than this factor.
        let blur = 1.0 + 2.0 * f64::EPSILON * self.distances.len().next_power_of_two() as f64;
        self.spread(&[source], f64::INFINITY, |vertex, distances| {
            ball.push(vertex as u32);
            while let [first, rest @ ..] = waiting
                && distances[*first as usize] * blur <= distances[vertex]
            {
                waiting = rest;
            }
            !waiting.is_empty()
        });
        self.queue.clear();
        self.ball = Some(ball);
        Ok(targets.iter().map(|&target| self.distances[target as usize]).collect())
    }

    /// Resets what the last search reached, and returns its emptied list.
    fn forget(&mut self) -> Vec<u32> {
        // Past an eighth of the shape, going through the links costs more than a fill.
        let Some(mut ball) = self.ball.take_if(|ball| ball.len() < self.distances.len() / 8) else {
            self.distances.fill(f64::INFINITY);
            return Vec::new();
        };
        for vertex in ball.drain(..) {
            self.distances[vertex as usize] = f64::INFINITY;
            let links = self.paths.links.of(vertex as usize);
            links.iter().for_each(|link| self.distances[link.to as usize] = f64::INFINITY);
        }
        ball
    }

    /// Lowers the distances to account for more sources, and visits only the vertices that gain.
    pub(crate) fn add_sources(&mut self, sources: &[u32], mut visit: impl FnMut(usize)) {
        self.ball = None;
        self.spread(sources, f64::INFINITY, |vertex, _| {
            visit(vertex);
            true
        });
    }

    /// `visit` gets each vertex with the distances so far, and says whether to go on.
    #[inline(always)]
    fn spread(
        &mut self,
        sources: &[u32],
        radius: f64,
        mut visit: impl FnMut(usize, &[f64]) -> bool,
    ) {
        let Self { paths, distances, queue, improved, .. } = self;
        let vertex_bits = distances.len().next_power_of_two() as u64 - 1;
        let key =
            |distance: f64, vertex: u32| distance.to_bits() & !vertex_bits | u64::from(vertex);
        for &source in sources {
            distances[source as usize] = 0.0;
            queue.push(Reverse(key(0.0, source)));
        }
        while let Some(Reverse(next)) = queue.pop() {
            let vertex = (next & vertex_bits) as usize;
            let here = distances[vertex];
            if key(here, vertex as u32) != next {
                continue;
            }
            if !visit(vertex, distances) {
                return;
            }
            let links = paths.links.of(vertex);
            if improved.len() < links.len() {
                improved.resize(links.len(), 0);
            }
            // Collected without branching, since which links improve cannot be predicted.
            let mut count = 0;
            for link in links {
                let (known, offered) = (&mut distances[link.to as usize], here + link.length);
                improved[count] = key(offered, link.to);
                count += usize::from((offered < *known) & (offered < radius));
                *known = if offered < *known { offered } else { *known };
            }
            improved[..count].iter().for_each(|&key| queue.push(Reverse(key)));
        }
    }
}
