//! Flat coordinates of the part's samples around each other, which holes hardly disturb.
//!
//! A shortest path that goes around a hole is too long, and leaves in the wrong direction. Unrolled
//! into the plane, it still ends where the straight one would, but for the curvature between them.
//! Schmidt, Grimm and Wyvill, *Interactive Decal Compositing with Discrete Exponential Maps* (2006).

use std::{cmp::Reverse, collections::BinaryHeap};

use nalgebra::Complex;
use rayon::prelude::*;
use shapeprint_mesh::Groups;

use super::bridges::bridge;
use crate::{
    Matchable,
    dense::{atlas, level::Level},
    vec3::Vec3,
};

/// The first so many samples of the part's atlas are used.
pub const PART_SAMPLES: usize = 128;
/// The length of path, in the part's units, at which a sample counts a quarter.
const REACH: f32 = 0.45;

/// A vector in a tangent plane.
pub type Flat = Complex<f32>;

/// Where one sample lies as seen from another, in the part's units.
#[derive(Debug, Clone, Copy)]
pub struct Sighting {
    pub direction: Flat,
    pub distance: f32,
    /// From 0 to 1, how far the sighting is trusted. A sample has no sighting of itself.
    pub weight: f32,
    /// The distance and the direction as an atlas stores them.
    pub radius: u8,
    pub angle: u8,
}

/// For each sample, its sightings of all the samples.
pub struct PartCharts(pub Vec<Vec<Sighting>>);

/// A spoke in the tangent plane of its start.
#[derive(Clone, Copy, Default)]
struct Step {
    to: u32,
    length: f32,
    direction: Flat,
    /// Takes a vector in the plane of the end into that of the start.
    transport: Flat,
}

impl PartCharts {
    pub fn new(part: &Matchable) -> Self {
        let mut level = part.coarse.clone();
        bridge(&mut level);
        let (steps, samples) = (steps(&level), &part.atlas.samples[..PART_SAMPLES]);
        let chart = |&centre: &u32| {
            let unrolled = unroll(&steps, centre);
            samples.iter().map(|&sample| Sighting::new(unrolled[sample as usize])).collect()
        };
        Self(samples.par_iter().map(chart).collect())
    }
}

impl Sighting {
    fn new((path, place): (f32, Flat)) -> Self {
        let distance = place.norm_sqr().sqrt();
        let weight = if path > 0.0 { (1.0 + (path / REACH).powi(2)).powi(-2) } else { 0.0 };
        let (radius, angle) = (atlas::radius(distance), atlas::angle(place.re, place.im));
        Self { direction: direction(place), distance, weight, radius, angle }
    }
}

/// `vector` at length 1, or any direction if it has none.
pub fn direction(vector: Flat) -> Flat {
    let length = vector.norm_sqr().sqrt();
    if length > 1e-15 { vector / length } else { Flat::new(1.0, 0.0) }
}

/// The direction of `vector` in the tangent plane of a vertex.
pub fn bearing([first, second]: &[Vec3; 2], vector: &Vec3) -> Flat {
    direction(Flat::new(vector.dot(first), vector.dot(second)))
}

fn steps(level: &Level) -> Groups<Step> {
    let tangents: Vec<_> = (0..level.len()).map(|vertex| level.tangents(vertex)).collect();
    let mut steps = Vec::new();
    for from in 0..level.len() {
        for spoke in level.spokes.of(from) {
            let [direction, arrival] =
                [from, spoke.to as usize].map(|end| bearing(&tangents[end], &spoke.span));
            let (length, transport) = (spoke.span.norm(), direction * arrival.conj());
            steps.push((from as u32, Step { to: spoke.to, length, direction, transport }));
        }
    }
    Groups::new(level.len(), steps.iter().copied())
}

/// For each vertex, the length of its shortest path from `centre`, and where that ends when flat.
fn unroll(steps: &Groups<Step>, centre: u32) -> Vec<(f32, Flat)> {
    let mut found = vec![(f32::INFINITY, Flat::default()); steps.count()];
    let mut frames = vec![Flat::new(1.0, 0.0); steps.count()];
    found[centre as usize].0 = 0.0;
    let mut queue = BinaryHeap::from([Reverse(u64::from(centre))]);
    while let Some(Reverse(key)) = queue.pop() {
        let vertex = key as u32 as usize;
        let ((path, place), frame) = (found[vertex], frames[vertex]);
        if (key >> 32) as u32 != path.to_bits() {
            continue;
        }
        for step in steps.of(vertex) {
            let (to, longer) = (step.to as usize, path + step.length);
            if longer < found[to].0 {
                found[to] = (longer, place + frame * step.direction * step.length);
                frames[to] = frame * step.transport;
                queue.push(Reverse(u64::from(longer.to_bits()) << 32 | u64::from(step.to)));
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use shapeprint_mesh::{Mesh, Point};

    use super::*;
    use crate::dense::level::laplacian;

    #[test]
    fn a_path_around_a_slit_in_a_plane_ends_where_the_straight_one_does() {
        let point = |number: u32| Point::new(f64::from(number % 9), f64::from(number / 9), 0.0);
        let squares = (0..72).filter(|corner| corner % 9 < 8 && (corner % 9 != 4 || *corner > 60));
        let triangles = squares.flat_map(|a| [[a, a + 1, a + 10], [a, a + 10, a + 9]]);
        let mesh = Mesh::new((0..81).map(point).collect(), triangles.collect()).unwrap();
        let laplacian = laplacian(&mesh).unwrap();
        let level = Level::new(mesh, laplacian, vec![Vec3::z(); 81]);
        let (path, place) = unroll(&steps(&level), 2)[7];
        assert!(path > 14.0, "{path}");
        assert!((place - bearing(&level.tangents(2), &Vec3::x()) * 5.0).norm_sqr() < 1e-6);
    }
}
