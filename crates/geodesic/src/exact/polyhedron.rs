//! Each triangle laid flat on each of its sides, and the angles round each vertex.

use std::f64::consts::TAU;

use shapeprint_mesh::{Edges, Groups, Mesh};

use crate::Error;

/// Triangles are at least this high, as a share of the side, so that no ray runs within a side.
const LEAST_HEIGHT: f64 = 1e-11;
/// A triangle lower than this share of its longest side is a sliver.
const SLIVER: f64 = 1e-3;

/// A triangle whose side runs from the origin along the x axis, with its apex above.
#[derive(Debug, Clone, Copy)]
pub(super) struct Side {
    pub length: f64,
    pub apex: [f64; 2],
    /// The vertices at the origin, at the side's end and at the apex.
    pub vertices: [u32; 3],
    /// The next side on the same edge, in a ring; on a boundary, this one.
    pub beside: u32,
    /// Whether that one runs the other way.
    pub is_opposed: bool,
    /// Whether windows that enter here are remembered, and later ones compared with them. In slivers
    /// they could circle without end, and at non-manifold edges they would multiply.
    pub is_guarded: bool,
}

/// The angle at the apex of a side, swept from the side's start to its end.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Corner {
    pub side: u32,
    /// The sum of the angles before it in the fan.
    pub start: f64,
    pub angle: f64,
}

#[derive(Debug)]
pub(crate) struct Polyhedron {
    /// Numbered as in [`Edges`].
    pub(super) sides: Vec<Side>,
    pub(super) corners: Groups<Corner>,
    /// The angle round each vertex; none unless its triangles form one closed fan without slivers.
    pub(super) angles: Vec<Option<f64>>,
}

/// The sides that follow `side` in its triangle: from its end to the apex, and from there back.
#[inline(always)]
pub(super) fn following(side: u32) -> [u32; 2] {
    let (first, place) = (side - side % 3, side % 3);
    [first + (place + 1) % 3, first + (place + 2) % 3]
}

impl Polyhedron {
    /// The mesh must be repaired, so that no edge has zero length.
    pub fn new(mesh: &Mesh) -> Result<Self, Error> {
        if mesh.is_point_cloud() {
            return Err(Error::NoTriangles);
        }
        let sides = sides(mesh);
        let apexes = sides.iter().zip(0..);
        let apexes =
            apexes.map(|(flat, side)| (flat.vertices[2], Corner { side, ..Corner::default() }));
        let mut corners = Groups::new(mesh.positions().len(), apexes);
        let angles = (0..corners.count()).map(|v| order_fan(&sides, corners.of_mut(v))).collect();
        Ok(Self { sides, corners, angles })
    }
}

fn sides(mesh: &Mesh) -> Vec<Side> {
    let mut sides = Vec::with_capacity(3 * mesh.triangles().len());
    for triangle in mesh.triangles() {
        let [a, b, c] = mesh.corners(triangle);
        let ways = [b - a, c - b, a - c];
        let lengths = ways.map(|way| way.norm());
        let twice_area = ways[0].cross(&ways[1]).norm();
        let is_sliver = twice_area < SLIVER * lengths.into_iter().fold(0.0, f64::max).powi(2);
        for (place, length) in lengths.into_iter().enumerate() {
            let along = -ways[place].dot(&ways[(place + 2) % 3]) / length;
            sides.push(Side {
                length,
                apex: [along, (twice_area / length).max(LEAST_HEIGHT * length)],
                vertices: [0, 1, 2].map(|corner| triangle[(place + corner) % 3]),
                beside: 0,
                is_opposed: false,
                is_guarded: is_sliver,
            });
        }
    }
    let edges = Edges::new(mesh);
    for ring in (0..edges.ends().len()).map(|edge| edges.sides(edge)) {
        for (&side, &beside) in ring.iter().zip(ring.iter().cycle().skip(1)) {
            let start = sides[beside as usize].vertices[0];
            let side = &mut sides[side as usize];
            (side.beside, side.is_opposed) = (beside, side.vertices[0] != start);
            side.is_guarded |= ring.len() > 2;
        }
    }
    sides
}

/// Measures the corners at a vertex and puts them in order, if they form one closed fan.
fn order_fan(sides: &[Side], fan: &mut [Corner]) -> Option<f64> {
    let first = fan.first()?.side;
    let (mut ordered, mut side, mut total) = (Vec::with_capacity(fan.len()), first, 0.0);
    while ordered.is_empty() || side != first {
        let Side { length, apex: [x, y], .. } = sides[side as usize];
        let spoke = &sides[following(side)[0] as usize];
        if !spoke.is_opposed || spoke.is_guarded || ordered.len() == fan.len() {
            return None;
        }
        let angle = (length * y).atan2(y * y - x * (length - x));
        ordered.push(Corner { side, start: total, angle });
        (side, total) = (following(spoke.beside)[0], total + angle);
    }
    // Beyond this, the directions in which paths go on would wrap round the fan.
    (ordered.len() == fan.len() && total < 2.0 * TAU).then(|| {
        fan.copy_from_slice(&ordered);
        total
    })
}
