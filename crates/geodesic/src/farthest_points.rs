use crate::{EdgePaths, Error};

/// Evenly spread vertices, and the cell around each.
#[derive(Debug, Clone, PartialEq)]
pub struct FarthestPoints {
    /// The samples, each the farthest vertex from those before it; any prefix is a sampling too.
    pub vertices: Vec<u32>,
    /// For each vertex, the place in `vertices` of its nearest sample, if one can be reached.
    pub nearest: Vec<Option<u32>>,
    /// For each vertex, the distance to that sample.
    pub distances: Vec<f64>,
}

impl EdgePaths {
    /// Picks `count` vertices, starting with `first`, after Gonzalez, *Clustering to Minimize the
    /// Maximum Intercluster Distance* (1985).
    ///
    /// Every component gets a sample before any gets two. Ties go to the lower number. Loose
    /// vertices and copies of a sample are never picked, so there may be fewer than `count`.
    pub fn farthest_points(&self, count: usize, first: u32) -> Result<FarthestPoints, Error> {
        self.check(&[first])?;
        let total = self.vertex_count();
        let mut search = self.search();
        let (mut vertices, mut nearest) = (Vec::new(), vec![None; total]);
        // Distances only fall, so a block's farthest vertex holds until its own distance changes.
        let block = total.isqrt();
        let mut leaders = vec![(f64::NAN, 0); total.div_ceil(block)];
        let mut next = first;
        while vertices.len() < count {
            search.add_sources(&[next], |vertex| nearest[vertex] = Some(vertices.len() as u32));
            vertices.push(next);
            let distances = &search.distances;
            let farther = |a: (f64, usize), b: (f64, usize)| if b.0 > a.0 { b } else { a };
            for (leader, start) in leaders.iter_mut().zip((0..).step_by(block)) {
                if leader.0 != 0.0 && leader.0 != distances[leader.1] {
                    let members = (start..total.min(start + block)).map(|v| (distances[v], v));
                    let linked =
                        members.filter(|&(d, v)| d.is_finite() || !self.links.of(v).is_empty());
                    *leader = linked.fold((0.0, start), farther);
                }
            }
            match leaders.iter().copied().fold((0.0, 0), farther) {
                (0.0, _) => break,
                (_, vertex) => next = vertex as u32,
            }
        }
        Ok(FarthestPoints { vertices, nearest, distances: search.distances })
    }
}
