//! The map of one pair in both directions, and how good it looks by itself.

use super::PairMap;
use crate::{
    Error, Matchable, PointMap,
    dense::voting::{Anchor, Election, REACH},
};

/// So many samples of each shape judge a map.
const JUDGES: usize = 128;
/// A map that matches a smaller share of its source is completed by a fit.
const DENSE: f64 = 0.9;

/// Two shapes, and the partner of each of their vertices.
pub struct Link {
    pub ends: [usize; 2],
    /// From each end to the other.
    pub maps: [Vec<u32>; 2],
    /// From 0 to 1, how well distances, angles and looks are kept. A mirrored map reverses angles.
    pub quality: f32,
}

impl Link {
    pub fn new(
        shapes: &[Matchable],
        PairMap { shapes: ends, map }: &PairMap,
    ) -> Result<Self, Error> {
        let [source, target] = ends.map(|end| &shapes[end]);
        let is_sparse = (map.pairs().count() as f64) < DENSE * map.source_count() as f64;
        let completed = is_sparse.then(|| source.refine(target, map)).transpose()?;
        let map = completed.as_ref().unwrap_or(map);

        let repaired =
            |&vertex: &usize| Some(target.from_original[map.targets()[vertex]? as usize]);
        let forth = PointMap::new(
            source.to_original.iter().map(repaired).collect(),
            target.to_original.len(),
        )?;
        let back = forth.reversed_everywhere(&target.surface)?;
        // What is still missing is outvoted like any other mistake.
        let maps =
            [forth, back].map(|map| map.targets().iter().map(|to| to.unwrap_or(0)).collect());
        Ok(Self { ends: *ends, quality: quality([source, target], &maps), maps })
    }

    /// The other end, and the map from it to `shape`.
    pub fn towards(&self, shape: usize) -> (usize, &[u32]) {
        let other = usize::from(self.ends[0] == shape);
        (self.ends[other], &self.maps[other])
    }
}

/// The vertex of the coarse level that a vertex was merged into.
pub fn coarse(shape: &Matchable, vertex: u32) -> usize {
    shape.to_coarse[shape.to_fine[vertex as usize] as usize] as usize
}

/// Evenly spread vertices: those nearest to the first samples of the atlas.
pub fn judges(shape: &Matchable) -> Vec<u32> {
    let mut nearest = vec![(f32::INFINITY, 0); shape.coarse.len()];
    for (vertex, point) in (0..).zip(shape.surface.positions()) {
        let parent = coarse(shape, vertex);
        let gap = (point.coords.cast() - shape.coarse.points[parent]).norm_squared();
        nearest[parent] = if gap < nearest[parent].0 { (gap, vertex) } else { nearest[parent] };
    }
    let samples = shape.atlas.samples.iter().map(|&sample| nearest[sample as usize]);
    samples.filter(|near| near.0.is_finite()).take(JUDGES).map(|near| near.1).collect()
}

fn quality(shapes: [&Matchable; 2], maps: &[Vec<u32>; 2]) -> f32 {
    let cell = |side: usize, vertex: u32| shapes[side].atlas.cells[coarse(shapes[side], vertex)];
    let mut anchors = Vec::new();
    for side in 0..2 {
        for vertex in judges(shapes[side]) {
            let mut cells = [cell(side, vertex), cell(1 - side, maps[side][vertex as usize])];
            cells.rotate_left(side);
            anchors.push(Anchor { source: cells[0], target: cells[1], turn: 0, weight: 1.0 });
        }
    }
    let [source, target] = shapes;
    let likeness = &source.contexts.compare(&target.contexts);
    Election {
        source: &source.atlas,
        target: &target.atlas,
        likeness,
        landmarks: &[],
        reach: &REACH,
    }
    .orient(&mut anchors)
}
