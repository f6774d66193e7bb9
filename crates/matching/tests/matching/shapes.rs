//! Shapes whose true maps are known.

use std::sync::LazyLock;

use shapeprint_matching::{PointMap, Ruler};
use shapeprint_mesh::{Mesh, Point, primitives};
use shapeprint_samples::{Creature, Species, Transformation, transform};

pub static CAT: LazyLock<Creature> =
    LazyLock::new(|| Creature::new(Species::Cat, &Default::default()).unwrap());

/// A source, and a changed copy of a shape with the same vertex numbers.
pub struct Pair {
    pub source: Mesh,
    pub target: Mesh,
    pub truth: Vec<[u32; 2]>,
}

impl Pair {
    pub fn new(source: Mesh, counterpart: &Mesh, steps: &[Transformation]) -> Self {
        let placing = [Transformation::Rigid, Transformation::Renumber];
        let changed = transform(counterpart, &[steps, &placing].concat(), 7).unwrap();
        let truth = (0..).zip(changed.vertex_map).map(Into::into).collect();
        Self { source, target: changed.mesh, truth }
    }

    pub fn poses(steps: &[Transformation]) -> Self {
        Self::new(CAT.pose(1), &CAT.pose(2), steps)
    }

    pub fn error(&self, map: &PointMap) -> f64 {
        mean_error(&self.target, map, &self.truth, 1)
    }
}

/// The mean geodesic error at every `step`th true pair.
pub fn mean_error(target: &Mesh, map: &PointMap, truth: &[[u32; 2]], step: usize) -> f64 {
    let truth: Vec<_> = truth.iter().copied().step_by(step).collect();
    Ruler::new(target).unwrap().errors(map, &truth).unwrap().mean().unwrap()
}

/// An ellipsoid with three unlike bumps, which has no symmetry.
pub fn bone() -> Mesh {
    let bumps = [([1.0, 0.0, 0.0], 0.9), ([0.0, 1.0, 0.0], 0.6), ([-0.6, 0.0, 0.8], 0.35)];
    let grown = |point: &Point| {
        let height = |&(tip, height): &([f64; 3], f64)| {
            height * (-6.0 * (point - Point::from(tip)).norm_squared()).exp()
        };
        let point = point * (1.0 + bumps.iter().map(height).sum::<f64>());
        Point::new(1.5 * point.x, point.y, 0.8 * point.z)
    };
    primitives::sphere(4).map_positions(grown).unwrap()
}

/// One mesh of several pieces, with their vertices in order.
pub fn together(pieces: impl IntoIterator<Item = Mesh>) -> Mesh {
    let (mut positions, mut triangles) = (Vec::new(), Vec::new());
    for piece in pieces {
        let first = positions.len() as u32;
        triangles.extend(piece.triangles().iter().map(|triangle| triangle.map(|v| v + first)));
        positions.extend(piece.positions());
    }
    Mesh::new(positions, triangles).unwrap()
}
