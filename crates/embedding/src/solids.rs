//! Stand-ins for the shapes that a small collection lacks.

use shapeprint_mesh::{Mesh, Point, primitives};

/// A sample with fewer shapes than this needs the solids.
pub(crate) const FEWEST_SHAPES: usize = 8;

/// A ball, a cube and a ring, and each drawn out and flattened.
pub(crate) fn plain_solids() -> Vec<Mesh> {
    let solids = [primitives::sphere(2), primitives::cube(1), primitives::torus(12)];
    let stretched = |(solid, length): (&Mesh, f64)| {
        solid.map_positions(|p| Point::new(length * p.x, p.y, p.z)).ok()
    };
    let all = solids.iter().flat_map(|solid| [1.0, 4.0, 0.25].map(|length| (solid, length)));
    all.filter_map(stretched).collect()
}
