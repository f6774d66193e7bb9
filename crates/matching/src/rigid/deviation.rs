use rayon::prelude::*;
use shapeprint_mesh::{Alignable, Motion, Point, largest_deviation, sample_surface};

const SAMPLES: usize = 10_000;

/// How far two shapes are from each other, in the fixed shape's units.
///
/// Distances are taken from each shape to the other. Between a mesh and a cloud they are taken from
/// the points alone, since the gaps between points are no deviation.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Deviation {
    /// The mean over all points of a cloud, or 10,000 spread by area on a mesh.
    pub mean: f64,
    /// The root mean square over the same.
    pub rms: f64,
    /// The greatest anywhere. Between meshes it is the [`largest_deviation`].
    pub largest: f64,
}

impl Deviation {
    /// Measures `moving` under `motion` against `fixed`.
    pub fn new(moving: &Alignable, fixed: &Alignable, motion: &Motion) -> Self {
        let ways = [(moving, fixed, *motion, 1.0), (fixed, moving, motion.inverse(), motion.scale)];
        let (mut mean, mut square, mut largest, mut count) = (0.0, 0.0, 0.0, 0.0);
        for (from, to, motion, unit) in ways {
            if to.mesh().is_point_cloud() && !from.mesh().is_point_cloud() {
                continue;
            }
            let distance = |point: Point| {
                let closest = to.proximity().closest(&motion.apply(&point));
                closest.map_or(f64::INFINITY, |closest| closest.distance * unit)
            };
            let points = spread_points(from, SAMPLES);
            let distances: Vec<f64> = points.into_par_iter().map(distance).collect();
            mean += distances.iter().sum::<f64>() / distances.len() as f64;
            square += distances.iter().map(|d| d * d).sum::<f64>() / distances.len() as f64;
            largest = distances.into_iter().fold(largest, f64::max);
            count += 1.0;
        }
        if !moving.mesh().is_point_cloud() && !fixed.mesh().is_point_cloud() {
            largest = largest_deviation(moving, fixed, motion);
        }
        Self { mean: mean / count, rms: (square / count).sqrt(), largest }
    }
}

/// `count` points by area, or all vertices of a shape that has none.
pub(super) fn spread_points(shape: &Alignable, count: usize) -> Vec<Point> {
    match sample_surface(shape.mesh(), count, 0) {
        Ok(samples) => samples.iter().map(|sample| sample.position).collect(),
        Err(_) => shape.mesh().positions().to_vec(),
    }
}
