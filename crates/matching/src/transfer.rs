//! Carries values from the source of a map to its target.

use shapeprint_mesh::{Edges, Groups, Mesh, Repaired, nearest_neighbours, repair};

use crate::{Error, PointMap, error::check_length, flood::flood};

impl PointMap {
    /// A map from `target` back to the source, with which [`pull_back`](Self::pull_back) carries
    /// values from the source to the target.
    ///
    /// Of several source vertices with one match, the most confident is taken, or else the first.
    /// A target vertex that the map misses borrows from the reached one that is the fewest edges
    /// away. A piece of the target that it misses altogether has no match.
    pub fn reversed(&self, target: &Mesh) -> Result<Self, Error> {
        check_length("target vertices", target.positions().len(), self.target_count())?;
        let trust = |source: u32| self.confidence().map_or(0.0, |all| all[source as usize]);
        let mut direct: Vec<Option<u32>> = vec![None; self.target_count()];
        for [source, target] in self.pairs() {
            let known = &mut direct[target as usize];
            if known.is_none_or(|known| trust(source) > trust(known)) {
                *known = Some(source);
            }
        }
        let Repaired { mesh, vertex_map, .. } = repair(target);
        let reached = vertex_map.iter().zip(&direct).filter_map(|(&v, &source)| Some([v, source?]));
        let links = links(&mesh);
        let nearest = flood(links.count(), |vertex| links.of(vertex).iter().copied(), reached);
        let sources =
            direct.iter().zip(&vertex_map).map(|(source, &v)| source.or(nearest[v as usize]));
        Self::new(sources.collect(), self.source_count())
    }
}

/// The neighbours of each vertex: along edges, or the nearest few in a point cloud.
pub(crate) fn links(shape: &Mesh) -> Groups<u32> {
    let ends = if shape.is_point_cloud() {
        let nearest = nearest_neighbours(shape.positions(), 8);
        let of = |from: u32| nearest.of(from as usize).iter().map(move |&to| [from, to]);
        (0..shape.positions().len() as u32).flat_map(of).collect()
    } else {
        Edges::new(shape).ends().to_vec()
    };
    Groups::new(shape.positions().len(), ends.iter().flat_map(|&[a, b]| [(a, b), (b, a)]))
}
