//! Undoes the damage that scans suffer: holes, spikes and noise.

use shapeprint_mesh::{Edges, Groups, Mesh, Point, Triangle, Vector, repair};

use crate::MethodError;

/// A spike stands this many times as far from the middle of its neighbours as they do.
const SPIKE_STEEPNESS: f64 = 1.2;
/// Higher than this share of the radius, a spike is part of the shape, like the tip of a cone.
const HIGHEST_SPIKE: f64 = 0.25;
/// Clean scans and models have a [`roughness`] of 0.02 to 0.06.
const ROUGHEST: f64 = 0.07;
/// With fewer triangles, roughness is the shape itself.
const LEAST_SMOOTHED: usize = 1000;
const MOST_SMOOTHINGS: usize = 20;
/// Smoothing takes no vertex farther than this share of the radius from where it was.
const FARTHEST_MOVE: f64 = 0.05;
/// The rings of a cap are as far apart as the sides of this many squares that cover the surface.
const CAP_SQUARES: f64 = 500.0;
const MOST_RINGS: usize = 8;

/// A repaired copy without colour, spikes, noise or holes. A smooth, closed mesh is only repaired,
/// as is a point cloud.
pub(super) fn heal(shape: &Mesh) -> Result<Mesh, MethodError> {
    let mesh = repair(&Mesh::new(shape.positions().to_vec(), shape.triangles().to_vec())?).mesh;
    if mesh.is_point_cloud() {
        // Triangles without area are an error for whoever describes them, not a cloud.
        return Ok(if shape.is_point_cloud() { mesh } else { shape.clone() });
    }
    let (mut positions, mut triangles) = (mesh.positions().to_vec(), mesh.triangles().to_vec());
    let (edges, radius) = (Edges::new(&mesh), mesh.radius());
    let both_ways = edges.ends().iter().flat_map(|&[a, b]| [(a, b), (b, a)]);
    let rings = Groups::new(positions.len(), both_ways);
    // A second pass gets the spikes whose neighbours were spikes.
    (0..2).for_each(|_| flatten_spikes(&mut positions, &rings, HIGHEST_SPIKE * radius));
    if triangles.len() >= LEAST_SMOOTHED {
        let start = positions.clone();
        for _ in 0..MOST_SMOOTHINGS {
            if roughness(&positions, &triangles, &edges) < ROUGHEST {
                break;
            }
            smooth(&mut positions, &rings);
            for (position, start) in positions.iter_mut().zip(&start) {
                *position = start + (*position - start).cap_magnitude(FARTHEST_MOVE * radius);
            }
        }
    }
    let spacing = (mesh.area() / CAP_SQUARES).sqrt();
    for rim in rims(&mesh, &edges) {
        cap(&rim, spacing, &mut positions, &mut triangles);
    }
    Ok(Mesh::new(positions, triangles)?)
}

/// The mean of some vertices, and their mean distance from it.
fn middle_and_spread(positions: &[Point], vertices: &[u32]) -> (Point, f64) {
    let middle = mean_of(positions, vertices);
    let distances = vertices.iter().map(|&vertex| (positions[vertex as usize] - middle).norm());
    (middle, distances.sum::<f64>() / vertices.len() as f64)
}

fn mean_of(positions: &[Point], vertices: &[u32]) -> Point {
    let sum: Vector = vertices.iter().map(|&vertex| positions[vertex as usize].coords).sum();
    (sum / vertices.len() as f64).into()
}

fn flatten_spikes(positions: &mut Vec<Point>, rings: &Groups<u32>, highest: f64) {
    let flattened = |(vertex, &position): (usize, &Point)| {
        let (middle, spread) = middle_and_spread(positions, rings.of(vertex));
        let is_spike = (SPIKE_STEEPNESS * spread..highest).contains(&(position - middle).norm());
        if is_spike { middle } else { position }
    };
    *positions = positions.iter().enumerate().map(flattened).collect();
}

/// The mean of √(1 − cos) of the angle between neighbouring triangles, by area. Only hollow edges
/// add to it: noise makes as many of those as of ridges, while a clean solid has few.
fn roughness(positions: &[Point], triangles: &[Triangle], edges: &Edges) -> f64 {
    let corners = |triangle: &Triangle| triangle.map(|vertex| positions[vertex as usize]);
    let normal = |[a, b, c]: [Point; 3]| (b - a).cross(&(c - a));
    let normals: Vec<Vector> = triangles.iter().map(corners).map(normal).collect();
    let (mut hollow, mut total) = (0.0, f64::MIN_POSITIVE);
    for edge in 0..edges.ends().len() {
        let &[first, second] = edges.sides(edge) else { continue };
        let [a, b] = [first, second].map(|side| normals[side as usize / 3]);
        let (ends, corner) = (corners(&triangles[first as usize / 3]), first as usize % 3);
        let (lengths, along) = ([a.norm(), b.norm()], ends[(corner + 1) % 3] - ends[corner]);
        if a.cross(&b).dot(&along) < 0.0 {
            let cosine = a.dot(&b) / (lengths[0] * lengths[1]);
            hollow += (lengths[0] + lengths[1]) * (1.0 - cosine).max(0.0).sqrt();
        }
        total += lengths[0] + lengths[1];
    }
    hollow / total
}

/// One round of Taubin, "A signal processing approach to fair surface design", 1995, which does not
/// shrink the shape.
fn smooth(positions: &mut Vec<Point>, rings: &Groups<u32>) {
    for step in [0.6, -0.63] {
        let moved = |(vertex, position): (usize, &Point)| {
            position + (mean_of(positions, rings.of(vertex)) - position) * step
        };
        *positions = positions.iter().enumerate().map(moved).collect();
    }
}

/// The closed loops of boundary edges, in the direction of their triangles. None repeats a vertex.
fn rims(mesh: &Mesh, edges: &Edges) -> Vec<Vec<u32>> {
    let corners = mesh.triangles().as_flattened();
    let open_sides = (0..edges.ends().len()).filter_map(|edge| match *edges.sides(edge) {
        [side] => Some((corners[side as usize], corners[(side / 3 * 3 + (side + 1) % 3) as usize])),
        _ => None,
    });
    let onward = Groups::new(mesh.positions().len(), open_sides);
    let (mut taken, mut place) = (vec![0; onward.count()], vec![None; onward.count()]);
    let mut rims = Vec::new();
    for start in 0..onward.count() {
        let (mut path, mut next) = (Vec::new(), onward.of(start).first().map(|_| start as u32));
        while let Some(vertex) = next {
            if let Some(first) = place[vertex as usize] {
                let rim = path.split_off(first);
                rim.iter().for_each(|&vertex| place[vertex as usize] = None);
                rims.push(rim);
            }
            place[vertex as usize] = Some(path.len());
            path.push(vertex);
            next = onward.of(vertex as usize).get(taken[vertex as usize]).copied();
            taken[vertex as usize] += 1;
        }
        path.iter().for_each(|&vertex| place[vertex as usize] = None);
    }
    rims
}

/// Closes a rim with rings of triangles about `spacing` apart, each smoother than the last.
fn cap(rim: &[u32], spacing: f64, positions: &mut Vec<Point>, triangles: &mut Vec<Triangle>) {
    let ((centre, radius), count) = (middle_and_spread(positions, rim), rim.len());
    let mut outer = rim.to_vec();
    for left in (2..=((radius / spacing).ceil() as usize).min(MOST_RINGS)).rev() {
        let first = positions.len() as u32;
        for i in 0..count {
            let around = [outer[(i + count - 1) % count], outer[i], outer[(i + 1) % count]];
            let smooth = mean_of(positions, &around);
            positions.push(smooth + (centre - smooth) / left as f64);
        }
        let inner: Vec<u32> = (first..first + count as u32).collect();
        for i in 0..count {
            let j = (i + 1) % count;
            triangles.extend([[outer[j], outer[i], inner[i]], [outer[j], inner[i], inner[j]]]);
        }
        outer = inner;
    }
    triangles
        .extend((0..count).map(|i| [outer[(i + 1) % count], outer[i], positions.len() as u32]));
    positions.push(centre);
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use shapeprint_mesh::primitives;
    use shapeprint_samples::{Distortion, transform};

    use super::*;

    #[test]
    fn clean_solids_stay_as_they_are() {
        for solid in [primitives::cube(1), primitives::cube(12), primitives::torus(40)] {
            assert_eq!(heal(&solid).unwrap(), solid);
        }
    }

    #[test]
    fn a_damaged_ball_is_closed_again_with_about_its_area_and_volume() {
        let ball = primitives::sphere(4);
        for kind in
            [Distortion::Noise, Distortion::ShotNoise, Distortion::Holes, Distortion::MicroHoles]
        {
            let damaged = transform(&ball, &[kind.at(5, &ball).unwrap()], 1).unwrap().mesh;
            let healed = heal(&damaged).unwrap();
            let edges = Edges::new(&healed);
            assert!((0..edges.ends().len()).all(|edge| edges.sides(edge).len() == 2), "{kind}");
            let [before, after] = [&damaged, &healed].map(|mesh| (mesh.area() - ball.area()).abs());
            assert!(after < before / 3.0, "{kind}: from {before} to {after}");
            assert_relative_eq!(healed.volume(), ball.volume(), max_relative = 0.04);
        }
    }
}
