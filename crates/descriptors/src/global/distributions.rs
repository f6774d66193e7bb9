//! Osada, Funkhouser, Chazelle and Dobkin, *Shape Distributions* (2002).
//!
//! Two departures: lengths are in units of the shape's root mean square radius, where the paper
//! divides by each distribution's mean, and a signature holds the square roots of the bins' shares.

use std::f32::consts::PI;

use nalgebra::Vector3;
use serde::{Deserialize, Serialize};
use shapeprint_mesh::{Mesh, Point, Vector, sample_surface, with_simd};

use super::surface::{POINTS, nearest_bins, normalised, root_shares, sample};
use crate::{Error, error::check_range};

/// Values are counted in this many bins, which are then shared among those of the signature.
const FINE_BINS: usize = 2048;
/// Measures computed together.
const BATCH: usize = 256;

/// Options of the shape distributions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DistributionOptions {
    /// The length of the signature, at most 256. Default 64.
    pub bins: usize,
    /// Points drawn from the surface. Default 8,192.
    pub points: usize,
    /// How many pairs, triples or quadruples each point starts: at most 1,000, and a quarter of the
    /// points. Default 32.
    pub rounds: usize,
    /// Seeds the points. Default 0.
    pub seed: u64,
}

impl Default for DistributionOptions {
    fn default() -> Self {
        Self { bins: 64, points: 8192, rounds: 32, seed: 0 }
    }
}

/// The distribution of the distance from the centroid to a point of the surface, from 0 to 3.
pub fn d1(shape: &Mesh, options: &DistributionOptions) -> Result<Vec<f32>, Error> {
    let once = DistributionOptions { rounds: 1, ..*options };
    distribution(shape, &once, |[a]| a.norm(), |distance| distance, 3.0)
}

/// The distribution of the distance between two points of the surface, from 0 to 4.
pub fn d2(shape: &Mesh, options: &DistributionOptions) -> Result<Vec<f32>, Error> {
    distribution(shape, options, |[a, b]| (b - a).norm(), |distance| distance, 4.0)
}

/// The distribution of the square root of the area between three points, from 0 to 2.
pub fn d3(shape: &Mesh, options: &DistributionOptions) -> Result<Vec<f32>, Error> {
    let root_area = |[a, b, c]: [Vector3<f32>; 3]| ((b - a).cross(&(c - a)).norm() / 2.0).sqrt();
    distribution(shape, options, root_area, |root| root, 2.0)
}

/// The distribution of the cube root of the volume between four points, from 0 to 1.
pub fn d4(shape: &Mesh, options: &DistributionOptions) -> Result<Vec<f32>, Error> {
    // Square roots vectorise and cube roots do not, so the power is put right bin by bin.
    let fourth_root = |[a, b, c, d]: [Vector3<f32>; 4]| {
        ((b - a).cross(&(c - a)).dot(&(d - a)).abs() / 6.0).sqrt().sqrt()
    };
    distribution(shape, options, fourth_root, |root| root.powf(4.0 / 3.0), 1.0)
}

/// The distribution of the angle between three points, from 0 to π.
pub fn a3(shape: &Mesh, options: &DistributionOptions) -> Result<Vec<f32>, Error> {
    // Unlike a cosine, this resolves angles near 0 and π as finely as any.
    let quarter_tangent = |[a, b, c]: [Vector3<f32>; 3]| {
        let (u, v) = ((b - a).normalize(), (c - a).normalize());
        (u - v).norm() / (2.0 + (u + v).norm())
    };
    distribution(shape, options, quarter_tangent, |tangent| 4.0 * tangent.atan() / PI, 1.0)
}

/// The histogram of `finish(measure(points))`. Both range from 0 to `limit`, and what lies beyond
/// counts as `limit`.
fn distribution<const N: usize>(
    shape: &Mesh,
    options: &DistributionOptions,
    measure: impl Fn([Vector3<f32>; N]) -> f32,
    finish: impl Fn(f32) -> f32,
    limit: f32,
) -> Result<Vec<f32>, Error> {
    check_range("bins", options.bins, 1..=256)?;
    let points = unit_points(shape, options.points, options.seed)?;
    let count = points.len();
    // With more, a point would come round to meet itself.
    check_range("rounds", options.rounds, 1..=(count / 4).min(1000))?;
    let [x, y, z] = [0, 1, 2].map(|axis| {
        let mut coordinates: Vec<f32> = points.iter().map(|point| point[axis] as f32).collect();
        coordinates.extend(points.iter().cycle().take(BATCH).map(|point| point[axis] as f32));
        coordinates
    });

    let mut counts = [0_u32; FINE_BINS];
    with_simd(
        #[inline(always)]
        || {
            for round in 1..=options.rounds {
                for start in (0..count).step_by(BATCH) {
                    // The points are in random order, so those a fixed step apart are independent.
                    let runs: [[&[f32]; 3]; N] = std::array::from_fn(|corner| {
                        let first = (start + corner * round) % count;
                        [&x[first..][..BATCH], &y[first..][..BATCH], &z[first..][..BATCH]]
                    });
                    let mut bins = [0; BATCH];
                    for (i, bin) in bins.iter_mut().enumerate() {
                        let mut corners = [Vector3::zeros(); N];
                        for (corner, [x, y, z]) in corners.iter_mut().zip(runs) {
                            *corner = Vector3::new(x[i], y[i], z[i]);
                        }
                        *bin = fine_bin(measure(corners) / limit);
                    }
                    for &bin in &bins[..BATCH.min(count - start)] {
                        counts[bin as usize % FINE_BINS] += 1;
                    }
                }
            }
        },
    );

    let mut histogram = vec![0.0; options.bins];
    for (fine, &count) in counts.iter().enumerate() {
        let value = finish(fine as f32 / (FINE_BINS - 1) as f32 * limit) / limit;
        for (bin, share) in nearest_bins(value, options.bins) {
            histogram[bin] += share * count as f32;
        }
    }
    Ok(root_shares(histogram))
}

/// Points in random order, around the origin and with a root mean square radius of 1.
///
/// No measure needs the principal axes, which cost more than all the rest, so an ordinary surface is
/// sampled as it lies and its points are normalised instead.
fn unit_points(shape: &Mesh, count: usize, seed: u64) -> Result<Vec<Point>, Error> {
    check_range("points", count, POINTS)?;
    if let Ok(samples) = sample_surface(shape, count, seed) {
        let offsets = || samples.iter().map(|sample| sample.position - samples[0].position);
        let centre = offsets().sum::<Vector>() / count as f64;
        let square = offsets().map(|v| (v - centre).norm_squared()).sum::<f64>() / count as f64;
        // Other areas may be mere rounding, or have lost digits to underflow.
        let area = shape.area_vector(&shape.triangles()[samples[0].triangle as usize]).norm();
        if (1e-100..1e100).contains(&square) && area > 1e-12 * square {
            let per_radius = square.sqrt().recip();
            return Ok(offsets().map(|offset| ((offset - centre) * per_radius).into()).collect());
        }
    }
    sample(&normalised(shape)?, count, seed)
}

/// The nearest fine bin of a value from 0 to 1, in the low bits. The angle between points that
/// coincide is not a number, and counts as 0.
#[inline(always)]
fn fine_bin(value: f32) -> u32 {
    // Adding 2²³ leaves the rounded number in the mantissa; a saturating cast would not vectorise.
    let value = if value > 0.0 { value.min(1.0) } else { 0.0 };
    (value * (FINE_BINS - 1) as f32 + 8_388_608.0).to_bits()
}
