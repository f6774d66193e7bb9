//! Shapes whose measurements and spectra are known in closed form. All are wound outward.

use std::f64::consts::TAU;

use rustc_hash::FxHashMap;

use crate::{Mesh, Point, Triangle};

/// The unit sphere, as an icosahedron split `levels` times: 10 · 4ˡᵉᵛᵉˡˢ + 2 vertices.
pub fn sphere(levels: u32) -> Mesh {
    let (height, radius) = (0.2_f64.sqrt(), 0.8_f64.sqrt());
    let mut positions: Vec<Point> = (0..10)
        .map(|i| {
            let (sin, cos) = (TAU * f64::from(i) / 10.0).sin_cos();
            Point::new(radius * cos, radius * sin, if i % 2 == 0 { height } else { -height })
        })
        .chain([Point::new(0.0, 0.0, 1.0), Point::new(0.0, 0.0, -1.0)])
        .collect();
    let mut triangles: Vec<Triangle> = (0..10)
        .step_by(2)
        .flat_map(|i| {
            let [a, b, c, d] = [0, 1, 2, 3].map(|step| (i + step) % 10);
            [[10, a, c], [a, b, c], [b, d, c], [11, d, b]]
        })
        .collect();
    for _ in 0..levels {
        let mut midpoints = FxHashMap::default();
        let mut midpoint = |a: u32, b: u32| {
            *midpoints.entry((a.min(b), a.max(b))).or_insert_with(|| {
                let sum = positions[a as usize].coords + positions[b as usize].coords;
                positions.push(sum.normalize().into());
                positions.len() as u32 - 1
            })
        };
        triangles = triangles
            .iter()
            .flat_map(|&[a, b, c]| {
                let (ab, bc, ca) = (midpoint(a, b), midpoint(b, c), midpoint(c, a));
                [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
            })
            .collect();
    }
    built(positions, triangles)
}

/// The unit square in the plane z = 0, cut into `cells × cells` squares (at least one).
pub fn square(cells: u32) -> Mesh {
    let cells = cells.max(1);
    let side = cells + 1;
    let at = |i: u32| f64::from(i) / f64::from(cells);
    let positions = (0..side * side).map(|v| Point::new(at(v % side), at(v / side), 0.0));
    built(positions.collect(), grid(cells, cells, |x, y| y * side + x))
}

/// The surface of the unit cube, each face cut into `cells × cells` squares (at least one).
pub fn cube(cells: u32) -> Mesh {
    let cells = cells.max(1);
    let (mut positions, mut triangles) = (Vec::new(), Vec::new());
    let mut numbers = FxHashMap::default();
    for axis in 0..3 {
        for level in [0, cells] {
            triangles.extend(grid(cells, cells, |x, y| {
                let mut node = if level == 0 { [level, y, x] } else { [level, x, y] };
                node.rotate_right(axis);
                *numbers.entry(node).or_insert_with(|| {
                    positions.push(node.map(|i| f64::from(i) / f64::from(cells)).into());
                    positions.len() as u32 - 1
                })
            }));
        }
    }
    built(positions, triangles)
}

/// A torus about the z axis with radii 1 and 0.4, on `3 · cells × cells` vertices (`cells` ≥ 3).
pub fn torus(cells: u32) -> Mesh {
    let (around, across) = (3 * cells.max(3), cells.max(3));
    let positions = (0..around * across).map(|v| {
        let (sin, cos) = (TAU * f64::from(v % around) / f64::from(around)).sin_cos();
        let (rise, reach) = (TAU * f64::from(v / around) / f64::from(across)).sin_cos();
        Point::new((1.0 + 0.4 * reach) * cos, (1.0 + 0.4 * reach) * sin, 0.4 * rise)
    });
    built(positions.collect(), grid(around, across, |x, y| y % across * around + x % around))
}

fn grid(columns: u32, rows: u32, mut vertex: impl FnMut(u32, u32) -> u32) -> Vec<Triangle> {
    (0..columns * rows)
        .flat_map(|cell| {
            let (x, y) = (cell % columns, cell / columns);
            let [a, b, c, d] = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(i, j)| vertex(x + i, y + j));
            [[a, b, c], [a, c, d]]
        })
        .collect()
}

fn built(positions: Vec<Point>, triangles: Vec<Triangle>) -> Mesh {
    Mesh::new(positions, triangles).expect("primitives are valid by construction")
}
