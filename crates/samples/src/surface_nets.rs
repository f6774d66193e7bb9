//! Meshes a skeleton's body, after Gibson, "Constrained elastic surface nets", 1998.

use std::collections::HashMap;

use shapeprint_mesh::{Mesh, Point, Triangle, Vector};

use crate::{
    cone::RoundCone,
    skeleton::{Skeleton, smooth_minimum},
};

/// Vertices for each unit of area, times the square of the cell size.
const VERTEX_DENSITY: f64 = 1.5;
/// A tube this many cells in radius holds an unbroken row of grid nodes.
const THINNEST_RADIUS: f64 = 0.87;
const RELAXATIONS: usize = 5;
const ATTEMPTS: usize = 12;

/// A closed surface without handles, with about `vertices` vertices, or more if that many cannot
/// keep the limbs apart.
pub(crate) fn mesh(skeleton: &Skeleton, vertices: usize) -> Option<Mesh> {
    let cell = (VERTEX_DENSITY * skeleton.rough_area() / vertices as f64).sqrt();
    let trial = Grid::new(skeleton, cell).net().positions.len();
    let cell = cell * (trial as f64 / vertices as f64).sqrt();
    let (mut net, cell) = std::iter::successors(Some(cell), |cell| Some(0.97 * cell))
        .take(ATTEMPTS)
        .map(|cell| (Grid::new(skeleton, cell).net(), cell))
        .find(|(net, _)| net.positions.len() == net.quads.len() + 2)?;
    net.relax(skeleton, cell);
    let triangles = net.quads.iter().flat_map(|quad| net.split(quad)).collect();
    Mesh::new(net.positions, triangles).ok()
}

struct Grid {
    origin: Point,
    cell: f64,
    strides: [usize; 3],
    inside: Vec<bool>,
}

impl Grid {
    fn new(skeleton: &Skeleton, cell: f64) -> Self {
        let thickened = |cone: &RoundCone| {
            let radii = cone.radii.map(|radius| radius.max(THINNEST_RADIUS * cell));
            RoundCone::new([cone.start, cone.ball(1.0).0], radii)
        };
        let cones: Vec<_> = skeleton.bones.iter().map(|bone| thickened(&bone.cone)).collect();
        let margin = 3.0 * cell + skeleton.chains.iter().map(|c| c.blend).fold(0.0, f64::max);
        let [origin, far] = cones
            .iter()
            .map(|cone| cone.bounds(margin))
            .fold([Point::origin(); 2], |[low, high], [a, b]| [low.inf(&a), high.sup(&b)]);
        let node_at = |point: Point| ((point - origin) / cell).map(|x| x.ceil() as usize);
        let size = node_at(far).add_scalar(1);
        let strides = [1, size.x, size.x * size.y];

        let mut body = vec![f32::INFINITY; size.product()];
        let (mut limb, mut touched) = (body.clone(), Vec::new());
        for chain in &skeleton.chains {
            for cone in &cones[chain.bones.clone()] {
                let [low, high] = cone.bounds(chain.blend).map(node_at);
                for z in low.z..high.z {
                    for y in low.y..high.y {
                        for x in low.x..high.x {
                            let point = origin + Vector::new(x as f64, y as f64, z as f64) * cell;
                            let node = x + y * strides[1] + z * strides[2];
                            if limb[node] == f32::INFINITY {
                                touched.push(node);
                            }
                            limb[node] = limb[node].min(cone.distance(&point) as f32);
                        }
                    }
                }
            }
            for node in touched.drain(..) {
                let to_limb = std::mem::replace(&mut limb[node], f32::INFINITY);
                body[node] =
                    smooth_minimum(body[node].into(), to_limb.into(), chain.blend).0 as f32;
            }
        }
        let inside = body.iter().map(|&distance| distance < 0.0).collect();
        let mut grid = Self { origin, cell, strides, inside };
        grid.fill_pinches(&body);
        grid
    }

    fn inside_nodes(&self) -> impl Iterator<Item = usize> {
        (0..self.inside.len()).filter(|&node| self.inside[node])
    }

    /// Adds nodes until no two touch by an edge or corner alone, which makes the net a manifold:
    /// Latecki, "3D well-composed pictures", 1997.
    fn fill_pinches(&mut self, distances: &[f32]) {
        let [x, y, z] = self.strides;
        let corners = [0, x, y, x + y, z, x + z, y + z, x + y + z];
        let cells_around =
            |node: usize| corners.into_iter().filter_map(move |c| node.checked_sub(c));
        let mut pending: Vec<_> = self.inside_nodes().flat_map(cells_around).collect();
        while let Some(cell) = pending.pop() {
            let Some(nodes) = self.inside.get(cell..=cell + x + y + z) else { continue };
            let filled = (0..8).fold(0, |bits, c| bits | usize::from(nodes[corners[c]]) << c);
            if IS_PINCHED[filled] {
                let outside = corners.map(|c| cell + c).into_iter().filter(|&n| !self.inside[n]);
                if let Some(node) = outside.min_by(|&a, &b| distances[a].total_cmp(&distances[b])) {
                    self.inside[node] = true;
                    pending.extend(cells_around(node));
                }
            }
        }
    }

    /// A vertex in each cell that the surface crosses, and a quad across each edge that it crosses.
    fn net(&self) -> Net {
        let (mut positions, mut quads, mut numbers) = (Vec::new(), Vec::new(), HashMap::new());
        let mut vertex = |cell: usize| {
            *numbers.entry(cell).or_insert_with(|| {
                let [_, row, slab] = self.strides;
                let node =
                    Vector::from([cell % row, cell % slab / row, cell / slab].map(|i| i as f64));
                positions.push(self.origin + node.add_scalar(0.5) * self.cell);
                positions.len() as u32 - 1
            })
        };
        for node in self.inside_nodes() {
            for axis in 0..3 {
                let [along, u, v] = [0, 1, 2].map(|turn| self.strides[(axis + turn) % 3]);
                if !self.inside[node + along] {
                    quads.push([u + v, v, 0, u].map(|back| vertex(node - back)));
                }
                if !self.inside[node - along] {
                    quads.push([u, 0, v, u + v].map(|back| vertex(node - along - back)));
                }
            }
        }
        Net { positions, quads }
    }
}

/// For each set of a cell's corners, whether it or its complement holds just the two ends of a
/// diagonal, of the cell or of one of its faces.
const IS_PINCHED: [bool; 256] = {
    let mut table = [false; 256];
    let mut case = 0;
    while case < 256 * 8 * 8 {
        let (filled, a, b) = (case / 64, case / 8 % 8, case % 8);
        let (mut spanned, mut corner) = (0_usize, 0);
        while corner < 8 {
            spanned |= (((corner ^ a) & !(a ^ b) == 0) as usize) << corner;
            corner += 1;
        }
        let ends = 1 << a | 1 << b;
        table[filled] |=
            spanned.count_ones() > 2 && (filled & spanned == ends || !filled & spanned == ends);
        case += 1;
    }
    table
};

struct Net {
    positions: Vec<Point>,
    quads: Vec<[u32; 4]>,
}

impl Net {
    /// Evens the vertices out, and pulls them onto the surface.
    fn relax(&mut self, skeleton: &Skeleton, cell: f64) {
        for _ in 0..RELAXATIONS {
            let mut sums = vec![(Vector::zeros(), 0.0); self.positions.len()];
            for quad in &self.quads {
                let corners = quad.map(|vertex| self.positions[vertex as usize].coords);
                let centre = corners.iter().sum::<Vector>() / 4.0;
                // Large quads pull harder, which keeps vertices on tips.
                let weight =
                    (corners[2] - corners[0]).cross(&(corners[3] - corners[1])).norm() + 1e-12;
                for &vertex in quad {
                    sums[vertex as usize].0 += centre * weight;
                    sums[vertex as usize].1 += weight;
                }
            }
            for (position, (sum, weight)) in self.positions.iter_mut().zip(sums) {
                *position = skeleton.project(&(sum / weight).into(), cell);
            }
        }
    }

    /// Cuts along the shorter diagonal.
    fn split(&self, &[a, b, c, d]: &[u32; 4]) -> [Triangle; 2] {
        let length =
            |p: u32, q: u32| (self.positions[p as usize] - self.positions[q as usize]).norm();
        if length(a, c) <= length(b, d) { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] }
    }
}
