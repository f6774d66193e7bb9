//! A closed mesh through surfels.
//!
//! Near them the surface is their implicit moving least squares (Kolluri, *Provably Good Moving Least
//! Squares*, 2005). What no scan saw is closed by their winding number (Barill, Dickson, Schmidt, Levin
//! and Jacobson, *Fast Winding Numbers for Soups and Clouds*, 2018).

use std::collections::{BTreeSet, HashMap};

use rayon::prelude::*;
use shapeprint_mesh::{
    Components, KdTree, Mesh, Point, SimplifyOptions, Triangle, simplify, with_simd,
};

use super::surfel::{Surfel, merge};
use crate::{Error, vec3::Vec3};

const CELL: f32 = 0.8;
/// The surfels that shape the surface at a point, and the distance over which their say fades.
const NEIGHBOURS: usize = 12;
const SMOOTHING: f32 = 0.9;
/// The say of the winding number, where a surfel at the point itself has 1.
const WINDING: f32 = 0.15;
/// The winding number from which a point is inside; under a half, since every gap lowers it.
const INSIDE: f32 = 0.45;
/// A closed piece with less of the area is a speck.
const LEAST_SHARE: f64 = 0.005;
/// Triangles for each unit of area.
const DENSITY: f64 = 2.5;
const LANES: usize = 16;

/// The six tetrahedra of a cube, as corners whose bits are x, y and z; all of one handedness.
const TETRAHEDRA: [[usize; 4]; 6] =
    [[0, 1, 3, 7], [0, 3, 2, 7], [0, 2, 6, 7], [0, 6, 4, 7], [0, 4, 5, 7], [0, 5, 1, 7]];

/// Negative inside the object.
struct Field<'a> {
    surfels: &'a [Surfel],
    tree: KdTree,
    /// The coordinates of positions, and of normals as long as their area over 4π.
    dipoles: Vec<[[f32; LANES]; 6]>,
}

impl<'a> Field<'a> {
    fn new(surfels: &'a [Surfel]) -> Self {
        let tree =
            |of: &[Surfel]| KdTree::new(&of.iter().map(Surfel::position).collect::<Vec<_>>());
        let (sparse, _) = merge(surfels.iter().copied(), 1.4);
        let sparse_tree = tree(&sparse);
        // The area is the inverse of the density, so layers that lie on each other count once.
        let dipole = |surfel: &Surfel| {
            let near = sparse_tree.k_nearest(&surfel.position(), 24).into_iter();
            let alike =
                near.map(|s| sparse[s as usize]).filter(|s| s.normal.dot(&surfel.normal) > -0.3);
            let density: f32 =
                alike.map(|s| (-(s.point - surfel.point).norm_squared() / 2.0).exp()).sum();
            let (point, moment) = (surfel.point, surfel.normal * (0.5 / density));
            [point.x, point.y, point.z, moment.x, moment.y, moment.z]
        };
        let dipoles: Vec<_> = sparse.par_iter().map(dipole).collect();
        let columns = |rows: &[[f32; 6]]| {
            std::array::from_fn(|k| {
                std::array::from_fn(|lane| rows.get(lane).map_or(0.0, |row| row[k]))
            })
        };
        Self { surfels, tree: tree(surfels), dipoles: dipoles.chunks(LANES).map(columns).collect() }
    }

    fn at(&self, point: &Vec3) -> f32 {
        let (mut sum, mut total) = (0.0, 0.0);
        for near in self.tree.k_nearest(&point.cast().into(), NEIGHBOURS) {
            let surfel = self.surfels[near as usize];
            let offset = point - surfel.point;
            let weight = (-offset.norm_squared() / SMOOTHING.powi(2)).exp();
            sum += weight * offset.dot(&surfel.normal);
            total += weight;
        }
        (sum + WINDING * 3.0 * (INSIDE - self.winding_number(point))) / (total + WINDING)
    }

    fn winding_number(&self, point: &Vec3) -> f32 {
        with_simd(
            #[inline(always)]
            || {
                let mut sums = [0.0; LANES];
                for [x, y, z, u, v, w] in &self.dipoles {
                    for (lane, sum) in sums.iter_mut().enumerate() {
                        let (x, y, z) = (x[lane] - point.x, y[lane] - point.y, z[lane] - point.z);
                        let square = x * x + y * y + z * z + 0.25;
                        *sum +=
                            (x * u[lane] + y * v[lane] + z * w[lane]) / (square * square.sqrt());
                    }
                }
                sums.iter().sum()
            },
        )
    }
}

type Node = [i32; 3];

fn corner(cell: Node, bits: usize) -> Node {
    std::array::from_fn(|axis| cell[axis] + (bits >> axis & 1) as i32)
}

fn position(node: Node) -> Vec3 {
    Vec3::from(node.map(|along| along as f32)) * CELL
}

/// A closed manifold, wound outward.
pub fn mesh(surfels: &[Surfel]) -> Result<Mesh, Error> {
    let (cells, values) = crossed_cells(&Field::new(surfels));
    let whole = contour(&cells, &values)?;
    let pieces = Components::new(&whole);
    let piece = |triangle: &Triangle| pieces.of_vertex[triangle[0] as usize].unwrap_or(0) as usize;
    let mut measures = vec![(0.0, 0.0); pieces.count];
    for triangle in whole.triangles() {
        let (vector, (area, volume)) =
            (whole.area_vector(triangle), &mut measures[piece(triangle)]);
        *area += vector.norm();
        *volume += vector.dot(&whole.corners(triangle)[0].coords);
    }
    let least = LEAST_SHARE * whole.area();
    let is_solid = |triangle: &&Triangle| matches!(measures[piece(triangle)], (area, volume) if area > least && volume > 0.0);
    let solid = Mesh::new(
        whole.positions().to_vec(),
        whole.triangles().iter().filter(is_solid).copied().collect(),
    )?;
    if solid.is_point_cloud() {
        return Err(Error::NoSurface);
    }
    let target = (DENSITY * solid.area()) as usize + 20;
    Ok(simplify(
        &solid,
        &SimplifyOptions { evenness: 0.02, ..SimplifyOptions::to_triangles(target) },
    )?
    .mesh)
}

/// Follows the surface from the surfels through the grid, so that only cells near it are sampled.
fn crossed_cells(field: &Field) -> (Vec<Node>, HashMap<Node, f32>) {
    let cell_of = |surfel: &Surfel| (surfel.point / CELL).map(|along| along.floor() as i32).into();
    let mut visited: BTreeSet<Node> = field.surfels.iter().map(cell_of).collect();
    let mut front: Vec<_> = visited.iter().copied().collect();
    let (mut crossed, mut values) = (Vec::new(), HashMap::new());
    while !front.is_empty() {
        let nodes = front.iter().flat_map(|&cell| (0..8).map(move |bits| corner(cell, bits)));
        let new: Vec<_> = nodes
            .filter(|&node| !values.contains_key(&node) && values.insert(node, 0.0).is_none())
            .collect();
        let found: Vec<_> = new.par_iter().map(|&node| field.at(&position(node))).collect();
        values.extend(new.into_iter().zip(found));
        for cell in std::mem::take(&mut front) {
            let is_inside: [bool; 8] =
                std::array::from_fn(|bits| values[&corner(cell, bits)] < 0.0);
            if is_inside != [is_inside[0]; 8] {
                crossed.push(cell);
            }
            for (axis, side) in (0..3).flat_map(|axis| [(axis, 0), (axis, 1)]) {
                let face = (0..8).filter(|&bits| bits >> axis & 1 == side && is_inside[bits]);
                let mut next = cell;
                next[axis] += 2 * side as i32 - 1;
                if face.count() % 4 != 0 && visited.insert(next) {
                    front.push(next);
                }
            }
        }
    }
    (crossed, values)
}

/// Marching tetrahedra, which has no ambiguous cases.
fn contour(cells: &[Node], values: &HashMap<Node, f32>) -> Result<Mesh, Error> {
    /// The even permutations that start with each corner, and with each pair that holds corner 0.
    const ALONE: [[usize; 4]; 4] = [[0, 1, 2, 3], [1, 0, 3, 2], [2, 3, 0, 1], [3, 2, 1, 0]];
    const PAIRED: [[usize; 4]; 3] = [[0, 1, 2, 3], [0, 2, 3, 1], [0, 3, 1, 2]];
    let (mut positions, mut triangles, mut numbers) =
        (Vec::<Point>::new(), Vec::new(), HashMap::new());
    for &cell in cells {
        let corners: [_; 8] =
            std::array::from_fn(|bits| (corner(cell, bits), values[&corner(cell, bits)]));
        for tetrahedron in TETRAHEDRA.map(|bits| bits.map(|bits| corners[bits])) {
            let is_inside = tetrahedron.map(|(_, value)| value < 0.0);
            let mut cut = |[a, b]: [usize; 2]| {
                let ends = if is_inside[a] { [a, b] } else { [b, a] };
                let [(inner, low), (outer, high)] = ends.map(|end| tetrahedron[end]);
                *numbers.entry([inner, outer]).or_insert_with(|| {
                    let share = (low / (low - high)).clamp(0.02, 0.98);
                    positions.push(position(inner).lerp(&position(outer), share).cast().into());
                    positions.len() as u32 - 1
                })
            };
            let mut add = |edges: [[usize; 2]; 3], is_outward: bool| {
                let [a, b, c] = edges.map(&mut cut);
                triangles.push(if is_outward { [a, b, c] } else { [a, c, b] });
            };
            let sides =
                |order: [usize; 4]| order.map(|corner| is_inside[corner] == is_inside[order[0]]);
            if let Some([a, b, c, d]) =
                ALONE.into_iter().find(|&o| sides(o) == [true, false, false, false])
            {
                add([[a, b], [a, c], [a, d]], is_inside[a]);
            } else if let Some([a, b, c, d]) =
                PAIRED.into_iter().find(|&o| sides(o) == [true, true, false, false])
            {
                add([[a, c], [a, d], [b, d]], is_inside[a]);
                add([[a, c], [b, d], [b, c]], is_inside[a]);
            }
        }
    }
    Ok(Mesh::new(positions, triangles)?)
}
