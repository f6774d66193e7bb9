//! Machine parts, triangulated as a CAD program would. Lengths are in millimetres.

use std::f64::consts::TAU;

use shapeprint_mesh::{Mesh, Point};

/// Joins each ring of points to the next, and the last to the first.
fn skin(rings: &[Vec<Point>]) -> Mesh {
    let (count, size) = (rings.len() as u32, rings[0].len() as u32);
    let quads = (0..count * size).flat_map(|cell| {
        let at = |ring: u32, step: u32| (cell / size + ring) % count * size + (cell + step) % size;
        [[at(0, 0), at(0, 1), at(1, 1)], [at(0, 0), at(1, 1), at(1, 0)]]
    });
    Mesh::new(rings.concat(), quads.collect()).unwrap()
}

/// A ring of `segments` points at height `z`, whose radius depends on the angle.
fn ring(segments: u32, [x, y, z]: [f64; 3], radius: impl Fn(f64) -> f64) -> Vec<Point> {
    let point = |angle: f64| {
        Point::new(x + radius(angle) * angle.cos(), y + radius(angle) * angle.sin(), z)
    };
    (0..segments).map(|i| point(TAU * f64::from(i) / f64::from(segments))).collect()
}

fn pierced(outline: Vec<Point>, hole: Vec<Point>, thickness: f64) -> Mesh {
    let raised = |ring: &[Point]| ring.iter().map(|p| Point::new(p.x, p.y, thickness)).collect();
    skin(&[outline.clone(), raised(&outline), raised(&hole), hole])
}

/// A solid of revolution through pairs of radius and height.
pub fn turned(profile: &[(f64, f64)], segments: u32) -> Mesh {
    skin(&profile.iter().map(|&(r, z)| ring(segments, [0.0, 0.0, z], |_| r)).collect::<Vec<_>>())
}

pub fn screw(diameter: f64, length: f64, segments: u32) -> Mesh {
    let (shank, head, top) = (diameter / 2.0, 0.9 * diameter, length + 0.7 * diameter);
    let profile =
        [(0.0, 0.0), (shank, 0.0), (shank, length), (head, length), (head, top), (0.0, top)];
    turned(&profile, segments)
}

/// 200 × 120, with a hole of diameter 3. `segments` is a multiple of 8.
pub fn plate(thickness: f64, [x, y]: [f64; 2], segments: u32) -> Mesh {
    let square = ring(segments, [0.0; 3], |a| a.cos().abs().max(a.sin().abs()).recip());
    let outline = square.iter().map(|p| Point::new(100.0 * p.x, 60.0 * p.y, 0.0)).collect();
    pierced(outline, ring(segments, [x, y, 0.0], |_| 1.5), thickness)
}

/// Of diameter 100, with a hole of diameter 6 at `x`.
pub fn disc(x: f64, segments: u32) -> Mesh {
    pierced(ring(segments, [0.0; 3], |_| 50.0), ring(segments, [x, 0.0, 0.0], |_| 3.0), 5.0)
}

/// With a small keyway in its bore, starting at the angle `keyway`.
pub fn gear(teeth: u32, keyway: f64) -> Mesh {
    let tooth = |a: f64| 20.0 + (3.0 * (a * f64::from(teeth)).sin()).clamp(-1.0, 1.0);
    let bore = |a: f64| if (keyway..keyway + 0.2).contains(&a) { 3.4 } else { 3.0 };
    pierced(ring(12 * teeth, [0.0; 3], tooth), ring(12 * teeth, [0.0; 3], bore), 6.0)
}

/// A plate with a flange along one end, and a hole at `y` from its middle line.
pub fn bracket(y: f64) -> Mesh {
    let (base, block) = (plate(2.0, [60.0, y], 16), shapeprint_mesh::primitives::cube(1));
    let place = |p: &Point| Point::new(2.0 * p.x - 100.0, 120.0 * p.y - 60.0, 50.0 * p.z + 2.0);
    let positions = base.positions().iter().copied().chain(block.positions().iter().map(place));
    let flange = block.triangles().iter().map(|t| t.map(|v| v + base.positions().len() as u32));
    Mesh::new(positions.collect(), base.triangles().iter().copied().chain(flange).collect())
        .unwrap()
}
