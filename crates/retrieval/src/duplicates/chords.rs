//! How far a mesh's facets can be from the smooth surface that they stand for.

use nalgebra::Matrix3;
use shapeprint_mesh::{DisjointSets, Edges, Groups, Mesh, Triangle, Vector};

/// A sharper turn, in radians, is a corner of the design. A 45° chamfer is one.
const SHARPEST: f64 = 0.7;
/// A vertex whose facets sag by less than this share of their width lies on a flat face.
const FLAT: f64 = 1e-3;
/// A single facet stands for an arc of at most this many times the mesh's sharpest smooth turn.
const WIDEST_ARC: f64 = 2.0;
/// A point lies on the other sides of its triangle if its weights at a side's ends multiply to less.
const BESIDE_SIDE: f64 = 0.01;

/// A generous estimate of the sag of the facets and boundary edges around each vertex.
///
/// Facets of width h that meet at an angle θ sag by h θ / 8 on a cylinder and h θ / 3 on a sphere.
/// This takes h θ / 2. Flat faces and sharp corners give 0.
pub(super) struct Chords {
    /// For each vertex, the sum of s sᵀ over the sag vectors s of its edges. The direction matters:
    /// a cylinder's facets say nothing about its length.
    tensors: Vec<Matrix3<f64>>,
    /// For each vertex, the square of the sharpest turn at it that is no corner.
    pub squared_turns: Vec<f64>,
    /// For each triangle, the largest sag across its own sides.
    pub bends: Vec<f64>,
    /// For each vertex, the way across its most sagging edge, as long as the curvature there.
    arcs: Vec<Vector>,
    /// For each triangle, how many of its sides lie inside a flat face.
    flat_sides: Vec<u8>,
    /// For each triangle, whether the surface turns smoothly across one of its sides.
    is_curved: Vec<bool>,
    /// The sharpest turn that is no corner.
    coarseness: f64,
    /// For each vertex, whether a sharp edge ends there.
    pub is_corner: Vec<bool>,
    /// Whether each edge has two triangles, and each vertex one fan of them.
    is_closed: bool,
    /// Whether most of the area is curved and away from corners, as on a scan or a sculpture.
    pub is_free_form: bool,
}

impl Chords {
    pub fn new(mesh: &Mesh) -> Self {
        let (edges, at) = (Edges::new(mesh), |vertex: u32| mesh.positions()[vertex as usize]);
        let mut tensors = vec![Matrix3::zeros(); mesh.positions().len()];
        let mut squared_turns = vec![0.0_f64; tensors.len()];
        let mut add = |vertex: u32, (turn, reach): (Vector, f64)| {
            let sharpest = &mut squared_turns[vertex as usize];
            *sharpest = sharpest.max(turn.norm_squared());
            tensors[vertex as usize] += turn * (reach * reach) * turn.transpose();
        };
        let (mut boundary, mut is_corner) = (Vec::new(), vec![false; mesh.positions().len()]);
        let mut bends = vec![0.0_f64; mesh.triangles().len()];
        let (mut flat_sides, mut arcs) =
            (vec![0_u8; bends.len()], vec![Vector::zeros(); is_corner.len()]);
        let (mut deepest, mut is_curved) = (vec![0.0; arcs.len()], vec![false; bends.len()]);
        for (edge, &[a, b]) in edges.ends().iter().enumerate() {
            let along = (at(b) - at(a)).normalize();
            let wing = |side: u32| {
                let apex = at(mesh.triangles()[side as usize / 3][(side as usize + 2) % 3]) - at(a);
                apex - along * along.dot(&apex)
            };
            match *edges.sides(edge) {
                [_] => boundary.extend([(a, b), (b, a)]),
                [first, ref others @ ..] => {
                    for &other in others {
                        let wings = [first, other].map(wing);
                        let sag = sag(wings[0], wings[1]);
                        let is_flat = sag.is_some_and(|(turn, _)| turn.norm() < FLAT);
                        let bend = sag.map_or(0.0, |(turn, reach)| turn.norm() * reach);
                        for triangle in [first, other].map(|side| side as usize / 3) {
                            bends[triangle] = bends[triangle].max(bend);
                            is_curved[triangle] |= sag.is_some() && !is_flat;
                            flat_sides[triangle] =
                                flat_sides[triangle].saturating_add(is_flat.into());
                        }
                        for end in [a, b] {
                            if let Some((turn, _)) = sag
                                && !is_flat
                                && bend > deepest[end as usize]
                            {
                                let span = wings[0] - wings[1];
                                deepest[end as usize] = bend;
                                arcs[end as usize] =
                                    span * (2.0 * turn.norm() / span.norm_squared());
                            }
                            match sag {
                                Some(sag) => add(end, sag),
                                None => is_corner[end as usize] = true,
                            }
                        }
                    }
                }
                [] => {}
            }
        }
        let along_boundary = Groups::new(mesh.positions().len(), boundary.iter().copied());
        for vertex in 0..mesh.positions().len() as u32 {
            if let [before, after] = *along_boundary.of(vertex as usize)
                && let Some(sag) = sag(at(before) - at(vertex), at(after) - at(vertex))
            {
                add(vertex, sag);
            }
        }
        let areas = mesh.vertex_areas();
        let is_smooth = |&v: &usize| !is_corner[v] && tensors[v].trace() > FLAT * FLAT * areas[v];
        let curved: f64 = (0..areas.len()).filter(is_smooth).map(|v| areas[v]).sum();
        let is_free_form = curved > areas.iter().sum::<f64>() / 2.0;
        let is_closed = is_closed_manifold(mesh, &edges);
        let coarseness = squared_turns.iter().copied().fold(0.0, f64::max).sqrt();
        Self {
            tensors,
            squared_turns,
            bends,
            arcs,
            flat_sides,
            is_curved,
            coarseness,
            is_corner,
            is_closed,
            is_free_form,
        }
    }

    /// Whether it is a closed solid with flat faces and sharp edges, as from a CAD program.
    pub fn is_designed(&self) -> bool {
        self.is_closed && !self.is_free_form
    }

    /// The share of the triangles that are a face by themselves. A CAD program writes most faces
    /// as two triangles or more, and collapsing edges breaks those up.
    pub fn lone_share(&self) -> f64 {
        let lone = self.flat_sides.iter().filter(|&&sides| sides == 0).count();
        lone as f64 / self.flat_sides.len().max(1) as f64
    }

    /// No less than the sag anywhere, in any direction.
    pub fn largest(&self) -> f64 {
        self.tensors.iter().map(Matrix3::trace).fold(0.0, f64::max).sqrt()
    }

    /// No less than the sag at a vertex, in any direction.
    pub fn of_vertex(&self, vertex: usize) -> f64 {
        self.tensors[vertex].trace().sqrt()
    }

    /// The sharpest smooth turn at a triangle's corners; none if all its own sides are flat or sharp.
    pub fn turn_at(&self, number: u32, corners: &Triangle) -> Option<f64> {
        let squares = corners.map(|vertex| self.squared_turns[vertex as usize]);
        let sharpest = squares.into_iter().fold(0.0, f64::max).sqrt();
        (self.is_curved[number as usize]).then_some(sharpest)
    }

    /// The way in which the surface curves most at a vertex, as long as that curvature.
    pub fn arc(&self, vertex: u32) -> Vector {
        self.arcs[vertex as usize]
    }

    /// How far a point of a triangle is from the [`arc`](Self::arc) of another mesh through its
    /// corners; 0 if the triangle cannot be a chord of that arc.
    ///
    /// The flank of a coarse tooth is a single facet, so only a finer mesh shows that it sags.
    pub fn under_arc(
        &self,
        mesh: &Mesh,
        triangle: u32,
        weights: [f32; 3],
        arc: &Vector,
        widest: f64,
    ) -> f64 {
        let Some(way) = arc.try_normalize(0.0) else { return 0.0 };
        let corners = mesh.corners(&mesh.triangles()[triangle as usize]);
        let (mut sag, mut width, mut sides) = (0.0, 0.0_f64, 0);
        for (i, j) in [(0, 1), (1, 2), (2, 0)] {
            let (share, span) =
                (f64::from(weights[i] * weights[j]), way.dot(&(corners[i] - corners[j])));
            if share > BESIDE_SIDE {
                sag += arc.norm() * share * span * span / 2.0;
                (width, sides) = (width.max(span.abs()), sides + 1);
            }
        }
        // A face of more than two triangles was designed to be flat.
        let is_strip = sides == 1 || self.flat_sides[triangle as usize] <= 1;
        let is_chord =
            is_strip && width <= widest && arc.norm() * width <= WIDEST_ARC * self.coarseness;
        if is_chord { sag } else { 0.0 }
    }

    /// The sag along a unit vector, at a point of a triangle.
    pub fn at(&self, corners: Triangle, weights: [f32; 3], direction: &Vector) -> f64 {
        let sag = |v: u32| direction.dot(&(self.tensors[v as usize] * direction)).abs().sqrt();
        (0..3).map(|i| sag(corners[i]) * f64::from(weights[i])).sum()
    }
}

fn is_closed_manifold(mesh: &Mesh, edges: &Edges) -> bool {
    let corners = mesh.triangles().as_flattened();
    let mut fans = DisjointSets::new(corners.len());
    for edge in 0..edges.ends().len() {
        let [first, second] = *edges.sides(edge) else { return false };
        let [[a, b], [c, d]] = [first, second].map(|side| [side, side / 3 * 3 + (side + 1) % 3]);
        let (c, d) = if corners[a as usize] == corners[c as usize] { (c, d) } else { (d, c) };
        fans.join(a, c);
        fans.join(b, d);
    }
    let roots = fans.into_roots().into_iter().zip(0..).filter(|(root, corner)| root == corner);
    roots.count() == mesh.positions().len()
}

/// For two chords that leave one point: their turn, and the length that makes a sag of it.
fn sag(one: Vector, other: Vector) -> Option<(Vector, f64)> {
    let lengths = [one.norm(), other.norm()];
    // As long as the chord of the angle, which is close enough to the angle.
    let turn = one / lengths[0] + other / lengths[1];
    (turn.norm() < SHARPEST).then(|| (turn, lengths[0].min(lengths[1]) / 2.0))
}
