//! The steps that most global descriptors share.

use std::ops::RangeInclusive;

use rand::{Rng, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64Mcg;
use shapeprint_mesh::{Frame, Mesh, Point, sample_surface};

use crate::{
    Error,
    error::{check_positive, check_range, require},
};

/// How many points may be drawn from a shape.
pub(super) const POINTS: RangeInclusive<usize> = 16..=1 << 22;

/// A region of space, in the shape's own coordinates and units.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ball {
    /// Its middle.
    pub centre: Point,
    /// Its radius.
    pub radius: f64,
}

impl Ball {
    /// What is described of a normalised shape. It holds at least 81% of any surface, by
    /// Chebyshev's inequality, and does not grow with a stray piece as the bounding ball would.
    pub(super) const WHOLE: Self = Self { centre: Point::new(0.0, 0.0, 0.0), radius: 2.3 };

    pub(super) fn check(&self) -> Result<(), Error> {
        self.centre.iter().try_for_each(|&x| require(x.is_finite(), "centre", x, "finite"))?;
        check_positive("radius", self.radius)
    }
}

/// The shape on its principal axes, with a root mean square radius of 1.
pub(super) fn normalised(shape: &Mesh) -> Result<Mesh, Error> {
    Ok(Frame::new(shape)?.normalise(shape)?)
}

/// Points in random order, spread evenly over a surface or among the points of a cloud.
pub(super) fn sample(shape: &Mesh, count: usize, seed: u64) -> Result<Vec<Point>, Error> {
    check_range("points", count, POINTS)?;
    let cloud = shape.positions();
    if !shape.is_point_cloud() || cloud.is_empty() {
        return Ok(sample_surface(shape, count, seed)?
            .iter()
            .map(|point| point.position)
            .collect());
    }
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let pick = |stratum: usize| {
        let place =
            stratum as u64 * cloud.len() as u64 + random.random_range(0..cloud.len() as u64);
        cloud[(place / count as u64) as usize]
    };
    let mut points: Vec<Point> = (0..count).map(pick).collect();
    points.shuffle(&mut random);
    Ok(points)
}

/// The two of `bins` bins that share a value from 0 to 1, and the share of each. Sharing keeps a
/// histogram from jumping when a value crosses from one bin to the next.
#[inline(always)]
pub(super) fn nearest_bins(value: f32, bins: usize) -> [(usize, f32); 2] {
    let place = (value * bins as f32 - 0.5).clamp(0.0, (bins - 1) as f32);
    let low = place as usize;
    [(low, 1.0 - (place - low as f32)), ((low + 1).min(bins - 1), place - low as f32)]
}

/// Scaled to a length of 1, unless it is zero.
pub(super) fn unit_length(mut signature: Vec<f32>) -> Vec<f32> {
    let length = signature.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>().sqrt();
    if length > 0.0 {
        signature.iter_mut().for_each(|value| *value = (f64::from(*value) / length) as f32);
    }
    signature
}

/// The square roots of the bins' shares, between which Euclidean distance is Hellinger's.
pub(super) fn root_shares(histogram: Vec<f32>) -> Vec<f32> {
    unit_length(histogram.into_iter().map(f32::sqrt).collect())
}
