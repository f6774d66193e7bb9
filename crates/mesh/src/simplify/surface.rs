//! The mesh while it shrinks: triangles, the fan at each vertex, and quadrics.

use super::quadric::{Offset, Quadric, Vertex};
use crate::{Groups, Mesh, Point, Triangle, prefetch, repair::any_may_coincide};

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
    /// On a boundary, or loose.
    Border,
    /// On an edge with three triangles or more, or repeated in a triangle.
    Junction,
}

/// A triangle as seen from one of its corners.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Wedge {
    /// Six times the triangle's number, plus the corner's.
    pub corner: u32,
    pub next: u32,
    pub previous: u32,
}

pub(super) struct Surface {
    pub vertices: Vec<Vertex>,
    pub kinds: Vec<Kind>,
    /// The vertex that stayed and the one that went, in the order of the collapses.
    pub merges: Vec<[u32; 2]>,
    /// Each triangle twice over, so that the two corners after any corner lie side by side.
    triangles: Vec<[Triangle; 2]>,
    /// How many triangles are not removed.
    pub remaining: usize,
    /// The length of a typical edge, which is 1 in an [`Offset`].
    pub unit: f64,
    pub inverse_unit: f64,
    /// Where each vertex's corners start and end in `corners`. They include removed triangles.
    fans: Vec<[u32; 2]>,
    corners: Vec<u32>,
}

impl Surface {
    pub fn new(mesh: &Mesh) -> Self {
        let (count, triangles) = (mesh.positions().len(), mesh.triangles());
        let blank = |&position| Vertex { position, quadric: Quadric::default() };
        let unit = typical_length(mesh);
        let mut surface = Self {
            vertices: mesh.positions().iter().map(blank).collect(),
            kinds: Vec::with_capacity(count),
            merges: Vec::with_capacity(count),
            remaining: triangles.len(),
            triangles: triangles.iter().map(|&t| [t; 2]).collect(),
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
        let slots = self.triangles.as_flattened().as_flattened();
        self.corners[start as usize..end as usize].iter().map(move |&corner| {
            let others = &slots[corner as usize + 1..corner as usize + 3];
            Wedge { corner, next: others[0], previous: others[1] }
        })
    }

    /// Starts loading the fans of `vertices`. Each step needs the one before, so taking them all
    /// one step at a time overlaps the waits.
    #[inline(always)]
    pub fn prefetch_fans(&self, vertices: &[u32]) {
        let start = |&vertex: &u32| self.fans[vertex as usize][0] as usize;
        vertices.iter().for_each(|v| prefetch(&self.corners, start(v)));
        let slots = self.triangles.as_flattened().as_flattened();
        // A fixed number of corners covers most fans, and needs no branch.
        for corners in vertices.iter().filter_map(|v| self.corners[start(v)..].first_chunk::<7>()) {
            corners.iter().for_each(|&corner| prefetch(slots, corner as usize + 2));
        }
    }

    /// Makes `vertex` the corner of all `wedges`, and them its fan.
    #[inline(always)]
    pub fn set_fan(&mut self, vertex: u32, wedges: &[Wedge]) {
        let start = self.corners.len() as u32;
        let slots = self.triangles.as_flattened_mut().as_flattened_mut();
        self.corners.extend(wedges.iter().map(move |wedge| {
            let corner = wedge.corner as usize;
            (slots[corner + 3], slots[corner]) = (vertex, vertex);
            wedge.corner
        }));
        self.fans[vertex as usize] = [start, self.corners.len() as u32];
    }

    #[inline(always)]
    pub fn remove(&mut self, wedge: &Wedge) {
        self.triangles[wedge.corner as usize / 6] = [[REMOVED; 3]; 2];
        self.remaining -= 1;
    }

    /// The triangles that are left, with their original numbers.
    pub fn triangles(&self) -> impl Iterator<Item = (u32, Triangle)> + Clone {
        (0..).zip(self.triangles.iter().map(|t| t[0])).filter(|(_, t)| t[0] != REMOVED)
    }

    /// Frees the space of replaced fans, unless a round in which all fans are replaced still fits.
    pub fn make_room(&mut self) {
        if self.corners.len() + 3 * self.remaining > 8 * self.triangles.len() {
            self.rebuild_fans();
        }
    }

    fn rebuild_fans(&mut self) {
        let corners = self
            .triangles()
            .flat_map(|(t, [a, b, c])| [(a, 6 * t), (b, 6 * t + 1), (c, 6 * t + 2)]);
        let (starts, corners) = Groups::new(self.vertices.len(), corners).into_parts();
        self.fans = starts.windows(2).map(|range| [range[0], range[1]]).collect();
        self.corners = corners;
        self.corners.reserve(5 * self.triangles.len());
    }

    fn add_triangle_planes(&mut self, mesh: &Mesh) {
        for triangle in mesh.triangles() {
            let [a, b, c] = mesh.corners(triangle);
            let normal = self.offset(&a, &b).cross(&self.offset(&a, &c));
            let plane = Quadric::plane(normal, normal.norm());
            triangle.iter().for_each(|&v| self.vertices[v as usize].quadric.add(&plane));
        }
    }

    /// Whether the mesh is manifold and wound alike, with no seam that welding would close.
    pub fn is_clean(&self) -> bool {
        let others =
            || self.kinds.iter().zip(&self.vertices).filter(|(kind, _)| **kind != Kind::Regular);
        others().all(|(&kind, _)| kind == Kind::Border)
            && !any_may_coincide(&others().map(|(_, v)| v.position).collect::<Vec<_>>(), self.unit)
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
            let mut kind = match spokes.iter().position(|spoke| spoke.0 == vertex) {
                Some(_) => Kind::Junction,
                None if spokes.is_empty() => Kind::Border,
                None => Kind::Miswound,
            };
            for edge in spokes.chunk_by(|a, b| a.0 == b.0).filter(|edge| edge.len() != 2) {
                kind = kind.max(if edge.len() == 1 { Kind::Border } else { Kind::Junction });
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
