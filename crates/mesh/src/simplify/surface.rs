//! The mesh while it shrinks: triangles, the fan at each vertex, and quadrics.

use super::quadric::{Offset, Quadric, Vertex};
use crate::{Groups, Mesh, Point, Triangle};

/// Every corner of a removed triangle.
pub(super) const REMOVED: u32 = u32::MAX;
/// The weight of the plane that holds a border edge, per squared length of the edge.
const BORDER_WEIGHT: f32 = 10.0;

/// What surrounds a vertex, from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// Each neighbour comes once after the vertex and once before it.
    Regular,
    /// Each edge has two triangles, but not all are wound alike.
    Miswound,
    /// On a boundary or a non-manifold edge, or loose.
    Border,
}

/// A triangle as seen from one of its corners.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Wedge {
    /// Four times the triangle's number, plus the corner's.
    pub corner: u32,
    pub next: u32,
    pub previous: u32,
}

impl Wedge {
    #[inline(always)]
    pub fn triangle(&self) -> usize {
        self.corner as usize / 4
    }
}

pub(super) struct Surface {
    pub vertices: Vec<Vertex>,
    pub kinds: Vec<Kind>,
    /// The vertex that stayed and the one that went, in the order of the collapses.
    pub merges: Vec<[u32; 2]>,
    pub triangles: Vec<Triangle>,
    /// How many triangles are not removed.
    pub remaining: usize,
    /// The length of a typical edge, which is 1 in an [`Offset`].
    pub unit: f64,
    inverse_unit: f64,
    /// Where each vertex's corners start and end in `corners`. They include removed triangles.
    fans: Vec<[u32; 2]>,
    corners: Vec<u32>,
}

impl Surface {
    pub fn new(mesh: &Mesh) -> Self {
        let (count, triangles) = (mesh.positions().len(), mesh.triangles().to_vec());
        let blank = |&position| Vertex { position, quadric: Quadric::default() };
        let unit = typical_length(mesh);
        let mut surface = Self {
            vertices: mesh.positions().iter().map(blank).collect(),
            kinds: Vec::with_capacity(count),
            merges: Vec::with_capacity(count),
            remaining: triangles.len(),
            triangles,
            unit,
            inverse_unit: unit.recip(),
            fans: Vec::new(),
            corners: Vec::new(),
        };
        surface.rebuild_fans();
        surface.add_triangle_planes(mesh);
        surface.classify();
        surface
    }

    #[inline(always)]
    pub fn offset(&self, from: &Point, to: &Point) -> Offset {
        let scaled = (to - from) * self.inverse_unit;
        Offset::new(scaled.x as f32, scaled.y as f32, scaled.z as f32)
    }

    #[inline(always)]
    pub fn span(&self, from: u32, to: u32) -> Offset {
        self.offset(&self.vertices[from as usize].position, &self.vertices[to as usize].position)
    }

    /// Removed triangles appear too, with [`REMOVED`] for their vertices.
    #[inline(always)]
    pub fn fan(&self, vertex: u32) -> impl ExactSizeIterator<Item = Wedge> + Clone {
        let [start, end] = self.fans[vertex as usize];
        self.corners[start as usize..end as usize].iter().map(|&corner| {
            let (triangle, place) = (&self.triangles[corner as usize / 4], corner as usize % 4);
            Wedge {
                corner,
                next: triangle[((0b00_10_01 >> (2 * place)) & 3_usize).min(2)],
                previous: triangle[((0b01_00_10 >> (2 * place)) & 3_usize).min(2)],
            }
        })
    }

    /// Makes `vertex` the corner of all `wedges`, and them its fan.
    #[inline(always)]
    pub fn set_fan(&mut self, vertex: u32, wedges: &[Wedge]) {
        let start = self.corners.len() as u32;
        self.corners.extend(wedges.iter().map(|wedge| {
            self.triangles[wedge.triangle()][wedge.corner as usize % 4] = vertex;
            wedge.corner
        }));
        self.fans[vertex as usize] = [start, self.corners.len() as u32];
    }

    /// Frees the space of replaced fans, unless a round in which all fans are replaced still fits.
    pub fn make_room(&mut self) {
        if self.corners.len() + 3 * self.remaining > 8 * self.triangles.len() {
            self.rebuild_fans();
        }
    }

    fn rebuild_fans(&mut self) {
        let live = self.triangles.iter().zip(0_u32..).filter(|(corners, _)| corners[0] != REMOVED);
        let corners = live.flat_map(|(&[a, b, c], t)| [(a, 4 * t), (b, 4 * t + 1), (c, 4 * t + 2)]);
        let (starts, corners) = Groups::new(self.vertices.len(), corners).into_parts();
        self.fans = starts.windows(2).map(|range| [range[0], range[1]]).collect();
        self.corners = corners;
    }

    fn add_triangle_planes(&mut self, mesh: &Mesh) {
        for triangle in mesh.triangles() {
            let [a, b, c] = mesh.corners(triangle);
            let normal = self.offset(&a, &b).cross(&self.offset(&a, &c));
            let plane = Quadric::plane(normal, normal.norm());
            triangle.iter().for_each(|&v| self.vertices[v as usize].quadric.add(&plane));
        }
    }

    /// Finds each vertex's kind, and holds border edges by planes upright on their triangles.
    fn classify(&mut self) {
        let mut follows = vec![REMOVED; self.vertices.len()];
        let mut spokes = Vec::new();
        for vertex in 0..self.vertices.len() as u32 {
            let fan = self.fan(vertex);
            let mut is_regular = fan.len() >= 3;
            fan.clone().for_each(|wedge| follows[wedge.next as usize] = vertex);
            for wedge in fan.clone() {
                let mark = std::mem::replace(&mut follows[wedge.previous as usize], REMOVED);
                is_regular &= (mark == vertex) & (wedge.next != vertex);
            }
            if is_regular {
                drop(fan);
                self.kinds.push(Kind::Regular);
                continue;
            }
            spokes.clear();
            spokes.extend(fan.flat_map(|w| [(w.next, w.previous), (w.previous, w.next)]));
            spokes.sort_unstable();
            let mut kind = if spokes.is_empty() { Kind::Border } else { Kind::Miswound };
            for edge in spokes.chunk_by(|a, b| a.0 == b.0).filter(|edge| edge.len() != 2) {
                kind = Kind::Border;
                for &(end, opposite) in edge {
                    let along = self.span(vertex, end);
                    let outward = along.cross(&along.cross(&self.span(vertex, opposite)));
                    let plane = Quadric::plane(outward, BORDER_WEIGHT * along.norm_squared());
                    self.vertices[vertex as usize].quadric.add(&plane);
                }
            }
            self.kinds.push(kind);
        }
    }
}

/// The median over some triangles; any value of the right magnitude would do.
fn typical_length(mesh: &Mesh) -> f64 {
    let some = mesh.triangles().iter().step_by(mesh.triangles().len() / 64 + 1);
    let length = |[a, b, c]: [Point; 3]| (b - a).amax().max((c - a).amax());
    let mut lengths: Vec<f64> =
        some.map(|t| length(mesh.corners(t))).filter(|l| l.is_normal()).collect();
    lengths.sort_by(f64::total_cmp);
    lengths.get(lengths.len() / 2).copied().unwrap_or(1.0)
}
