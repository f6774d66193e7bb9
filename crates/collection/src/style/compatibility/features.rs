//! The numbers that describe a shape as a whole, and each of its parts.

use nalgebra::{Matrix2, Vector2};
use shapeprint_mesh::{Bounds, Mesh, Point, Vector, nearest_neighbours, plane_across};

use crate::{
    Error, Placement, Sampled, Segmenter,
    style::similarity::{
        profile::{Profile, between_bins},
        samples::Sample,
        surface::Surface,
    },
};

/// How many of the surface's samples get curvatures, and from how many neighbours.
const SPOTS: usize = 1500;
const NEIGHBOURS: usize = 16;
/// The centres of the bins, for a shape whose longest side is 1.
const CURVATURES: &[f64] = &[-30.0, -8.0, -2.0, 0.0, 2.0, 8.0, 20.0, 45.0, 90.0];
const DIAMETERS: &[f64] = &[0.01, 0.02, 0.035, 0.055, 0.08, 0.12, 0.2, 0.4, 0.8];
const BINS: usize = CURVATURES.len();
/// Five histograms, three sides of a box and an area.
const PER_PART: usize = 5 * BINS + 4;

/// A point, with its shape diameter last, after two pairs of principal curvatures: from all its
/// neighbours, and from those that face within 60° of it.
struct Spot {
    position: Point,
    normal: Vector,
    readings: [f64; 5],
}

/// All that is needed of a shape, which now stands along +y.
pub(super) struct Measured {
    pub sampled: Sampled,
    /// The features of the whole shape, which mean the same in every class.
    pub whole: Vec<f32>,
    spots: Vec<Spot>,
}

impl Measured {
    pub fn new(shape: &Mesh) -> Result<Self, Error> {
        let surface = Surface::new(shape)?;
        let samples = &surface.samples[..SPOTS.min(surface.samples.len())];
        let positions: Vec<Point> = samples.iter().map(|sample| sample.position.into()).collect();
        let neighbours = nearest_neighbours(&positions, NEIGHBOURS);
        let spot = |(at, sample): (usize, &Sample)| {
            let around = neighbours.of(at).iter().map(|&other| &samples[other as usize]);
            let [a, b] = curvatures(sample, around.clone());
            let [c, d] = curvatures(sample, around.filter(|s| s.normal.dot(&sample.normal) > 0.5));
            let readings = [a, b, c, d, sample.thickness];
            Spot { position: positions[at], normal: sample.normal, readings }
        };
        let spots: Vec<_> = samples.iter().enumerate().map(spot).collect();
        let mut whole = of_part(&spots.iter().collect::<Vec<_>>(), spots.len()).to_vec();
        whole.extend(Profile::new(&surface).0.concat());
        Ok(Self { sampled: Sampled::new(&surface.mesh)?, whole, spots })
    }

    /// The features of the whole, and then those of each part.
    pub fn features(
        &self,
        segmenter: &Segmenter,
        placement: &Placement,
    ) -> Result<Vec<f32>, Error> {
        let parts = segmenter.segment(&self.sampled, placement)?;
        let mut members = vec![Vec::new(); segmenter.numbers().len()];
        for spot in &self.spots {
            if let Some(members) = members.get_mut(parts.at(&spot.position, &spot.normal) as usize)
            {
                members.push(spot);
            }
        }
        let of_parts = members.iter().flat_map(|members| of_part(members, self.spots.len()));
        Ok(self.whole.iter().copied().chain(of_parts).collect())
    }
}

/// All zero for a part that the shape lacks.
fn of_part(spots: &[&Spot], total: usize) -> [f32; PER_PART] {
    let mut features = [0.0; PER_PART];
    let (histograms, sizes) = features.split_at_mut(5 * BINS);
    for spot in spots {
        let bins = [CURVATURES, CURVATURES, CURVATURES, CURVATURES, DIAMETERS];
        for (counts, reading) in
            histograms.chunks_mut(BINS).zip(spot.readings.into_iter().zip(bins))
        {
            between_bins(reading).into_iter().for_each(|(bin, share)| counts[bin] += share);
        }
    }
    histograms.iter_mut().for_each(|count| *count = (*count / spots.len().max(1) as f64).sqrt());
    let bounds = Bounds::around(spots.iter().map(|spot| spot.position));
    let extent = bounds.map_or_else(Vector::zeros, |bounds| bounds.extent());
    let area = spots.len() as f64 / total as f64;
    sizes.copy_from_slice(&[extent.y, extent.xz().max(), extent.xz().min(), area]);
    features.map(|feature| feature as f32)
}

/// The principal curvatures, the larger first, from how the normal changes towards the others.
fn curvatures<'a>(sample: &Sample, others: impl Iterator<Item = &'a Sample>) -> [f64; 2] {
    let [u, v] = plane_across(sample.normal);
    let flattened = |vector: Vector| Vector2::new(vector.dot(&u), vector.dot(&v));
    let (mut turns, mut steps) = (Matrix2::zeros(), Matrix2::identity() * 1e-6);
    for other in others {
        let step = flattened(other.position - sample.position);
        turns += flattened(other.normal) * step.transpose();
        steps += step * step.transpose();
    }
    let operator = turns * steps.try_inverse().unwrap_or_default();
    let mean = operator.trace() / 2.0;
    let deviation = (operator.m11 - mean).hypot(operator.m12.midpoint(operator.m21));
    [mean + deviation, mean - deviation]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cylinder_bends_by_one_over_its_radius_and_in_one_direction() {
        let at = |angle: f64, height: f64| {
            let normal = Vector::new(angle.cos(), 0.0, angle.sin());
            Sample { position: normal * 0.25 + Vector::y() * height, normal, ..Default::default() }
        };
        let others = [at(0.3, 0.1), at(-0.2, 0.05), at(0.1, -0.1), at(-0.4, -0.03)];
        let [larger, smaller] = curvatures(&at(0.0, 0.0), others.iter());
        assert!((larger - 4.0).abs() < 1e-3 && smaller.abs() < 1e-3, "{larger} {smaller}");
    }
}
