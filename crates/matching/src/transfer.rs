//! Carries values from the source of a map to its target.

use shapeprint_mesh::{Edges, Groups, Mesh, Repaired, nearest_neighbours, repair};

use crate::{Error, PointMap, error::check_length, flood::flood};

/// The spacing of the vertices that a map reaches is the distance to the last of so many neighbours.
const SPACING_NEIGHBOURS: usize = 6;
/// A gap in a map is filled unless it is wider than so many spacings, and than this share of the
/// shape's radius.
const WIDEST_GAP: (f64, f64) = (2.0, 0.15);
/// A map of a whole shape may stop short of a tail or a mouth, so gaps of up to this share of the
/// vertices are filled however wide.
const MOST_FILLED: f64 = 0.1;

impl PointMap {
    /// A map from `target` back to the source, with which [`pull_back`](Self::pull_back) carries
    /// values from the source to the target.
    ///
    /// Of several source vertices with one match, the most confident is taken, or else the first.
    /// A target vertex that the map misses borrows from the reached one that is the fewest edges
    /// away. A piece that it misses altogether has no match. Nor have wide regions that it misses,
    /// as the map of a part does, if they hold over a tenth of the vertices.
    pub fn reversed(&self, target: &Mesh) -> Result<Self, Error> {
        self.reversed_with(target, clear_missed_regions)
    }

    /// As [`reversed`](Self::reversed), for a map that is known to be of the whole target.
    pub(crate) fn reversed_everywhere(&self, target: &Mesh) -> Result<Self, Error> {
        self.reversed_with(target, |_, _, _| {})
    }

    fn reversed_with(
        &self,
        target: &Mesh,
        amend_lenders: impl Fn(&Mesh, &Groups<u32>, &mut [Option<u32>]),
    ) -> Result<Self, Error> {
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
        let links = links(&mesh);
        let mut welded = vec![None; links.count()];
        for (&vertex, &source) in vertex_map.iter().zip(&direct) {
            welded[vertex as usize] = welded[vertex as usize].or(source);
        }
        let reached = vertex_map.iter().filter(|&&v| welded[v as usize].is_some()).map(|&v| [v, v]);
        let mut lenders = flood(links.count(), |vertex| links.of(vertex).iter().copied(), reached);
        amend_lenders(&mesh, &links, &mut lenders);
        let borrowed = |vertex: u32| welded[lenders[vertex as usize]? as usize];
        let sources = direct.iter().zip(&vertex_map).map(|(source, &v)| source.or(borrowed(v)));
        Self::new(sources.collect(), self.source_count())
    }
}

/// Takes the lender from each vertex in a wide gap, up to the rim of the vertices that are reached.
/// Those are their own lenders.
fn clear_missed_regions(shape: &Mesh, links: &Groups<u32>, lenders: &mut [Option<u32>]) {
    let (points, vertices) = (shape.positions(), 0..links.count() as u32);
    let reached: Vec<_> = vertices.clone().filter(|&v| lenders[v as usize] == Some(v)).collect();
    if reached.len() <= SPACING_NEIGHBOURS {
        return;
    }
    let places: Vec<_> = reached.iter().map(|&vertex| points[vertex as usize]).collect();
    let nearest = nearest_neighbours(&places, SPACING_NEIGHBOURS);
    let mut spacings = vec![0.0; points.len()];
    for (place, &vertex) in reached.iter().enumerate() {
        let last = nearest.of(place)[SPACING_NEIGHBOURS - 1];
        spacings[vertex as usize] = (places[last as usize] - places[place]).norm();
    }
    let is_beyond = |vertex: u32, spacings_away: f64, distance: f64| {
        lenders[vertex as usize].is_some_and(|lender| {
            let gap = (points[vertex as usize] - points[lender as usize]).norm();
            gap > distance.max(spacings_away * spacings[lender as usize])
        })
    };
    let width = WIDEST_GAP.1 * shape.radius();
    let deep = vertices.filter(|&vertex| is_beyond(vertex, WIDEST_GAP.0, width));
    let outside = |vertex| links.of(vertex).iter().copied().filter(|&v| is_beyond(v, 1.0, 0.0));
    let missed = flood(links.count(), outside, deep.map(|vertex| [vertex, 0]));
    if missed.iter().flatten().count() as f64 > MOST_FILLED * points.len() as f64 {
        for (lender, missed) in lenders.iter_mut().zip(missed) {
            *lender = lender.filter(|_| missed.is_none());
        }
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
