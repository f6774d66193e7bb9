//! Geodesic polar coordinates of evenly spread samples around each other.

use std::{f32::consts::TAU, sync::LazyLock};

use ndarray::Array2;
use shapeprint_geodesic::{EdgePaths, Links};

use super::level::Level;
use crate::Error;

/// A sample's number fits in a byte, and so do its coordinates.
pub const SAMPLES: usize = 256;
/// The radius that stands for "unreachable", and for the centre itself, which has no direction.
pub const NOWHERE: u8 = u8::MAX;
/// A distance d has the radius `RADIUS_UNITS` · ln(1 + d / `LINEAR_RANGE`).
const RADIUS_UNITS: f32 = 90.0;
const LINEAR_RANGE: f32 = 0.25;

/// The cosine and sine of each angle, in 256ths of a turn.
pub static DIRECTIONS: LazyLock<[[f32; 2]; 256]> = LazyLock::new(|| {
    std::array::from_fn(|angle| {
        let (sin, cos) = (angle as f32 * TAU / 256.0).sin_cos();
        [cos, sin]
    })
});

/// Where all the samples lie as seen from one of them.
#[derive(Debug, Clone)]
#[repr(align(64))]
pub struct Chart {
    /// The logarithm of the distance, so that a fixed tolerance allows more stretch far away.
    pub radii: [u8; SAMPLES],
    /// The direction in which the geodesic leaves, anticlockwise from the first tangent.
    pub angles: [u8; SAMPLES],
}

/// A chart around each sample.
#[derive(Debug, Clone)]
pub struct Atlas {
    /// Vertices in farthest-point order, repeated if the level has too few.
    pub samples: Vec<u32>,
    /// For each vertex, its nearest sample.
    pub cells: Vec<u8>,
    /// The area nearest to each sample.
    pub areas: Vec<f32>,
    /// From each sample to each vertex.
    pub distances: Array2<f32>,
    pub charts: Vec<Chart>,
}

impl Atlas {
    pub fn new(level: &Level) -> Result<Self, Error> {
        let links = if level.mesh.is_point_cloud() { Links::Edges } else { Links::Unfolded };
        let paths = EdgePaths::new(&level.mesh, links)?;
        let remoteness = |&vertex: &usize| level.points[vertex].norm_squared().to_bits();
        let first = (0..level.len()).max_by_key(remoteness).unwrap_or(0);
        let spread = paths.farthest_points(SAMPLES, first as u32)?;
        let samples: Vec<u32> = spread.vertices.iter().copied().cycle().take(SAMPLES).collect();
        let cells: Vec<u8> = spread.nearest.iter().map(|cell| cell.unwrap_or(0) as u8).collect();
        let mut areas = vec![0.0; SAMPLES];
        cells.iter().zip(&level.areas).for_each(|(&cell, area)| areas[cell as usize] += area);
        let distances = paths.table(&samples)?;
        let charts = samples.iter().map(|&centre| chart(level, &distances, centre)).collect();
        Ok(Self { samples, cells, areas, distances, charts })
    }

    /// The geodesic distance between two samples.
    pub fn distance(&self, from: u8, to: u8) -> f32 {
        self.distances[[from as usize, self.samples[to as usize] as usize]]
    }
}

fn chart(level: &Level, distances: &Array2<f32>, centre: u32) -> Chart {
    let stencil = level.gradient_stencil(centre as usize);
    let mut chart = Chart { radii: [NOWHERE; SAMPLES], angles: [0; SAMPLES] };
    for (sample, from_sample) in distances.outer_iter().enumerate() {
        let distance = from_sample[centre as usize];
        if distance > 0.0 && distance.is_finite() {
            let [x, y] = stencil.iter().fold([0.0; 2], |[x, y], &(to, [along_x, along_y])| {
                let descent = distance - from_sample[to];
                [x + descent * along_x, y + descent * along_y]
            });
            chart.radii[sample] = radius(distance);
            chart.angles[sample] = angle(x, y);
        }
    }
    chart
}

pub fn radius(distance: f32) -> u8 {
    (RADIUS_UNITS * (1.0 + distance / LINEAR_RANGE).ln() + 0.5).min(254.0) as u8
}

/// The distance that a [`radius`] stands for.
pub fn distance(radius: u8) -> f32 {
    LINEAR_RANGE * (f32::from(radius) / RADIUS_UNITS).exp_m1()
}

/// In 256ths of a turn.
pub fn angle(x: f32, y: f32) -> u8 {
    (y.atan2(x) * (256.0 / TAU) + 256.5) as u32 as u8
}
