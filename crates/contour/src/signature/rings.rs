//! How a region is spread around its centroid. Unlike the views, this weighs area and not length.

use std::f64::consts::TAU;

use nalgebra::Complex;

use crate::polygon::{self, Point};

const RINGS: usize = 12;
/// In root mean square radii.
const RING_WIDTH: f64 = 0.2;
const HARMONICS: usize = 16;
/// A harmonic of order k counts (1 + k) to this power, which nearly evens out their sizes.
const EMPHASIS: f64 = 0.75;

pub(super) const LENGTH: usize = RINGS * HARMONICS;

/// For each ring about the origin, the amplitudes of the harmonics of the share that the region
/// covers in each direction. Turning and mirroring do not change them.
///
/// After Zhang and Lu, "Shape-based image retrieval using generic Fourier descriptor", 2002, but
/// with no transform along the radius. Green's theorem takes the integrals along the polygon.
pub(super) fn amplitudes(points: &[Point]) -> [f64; LENGTH] {
    let mut sums = [[Complex::new(0.0, 0.0); HARMONICS]; RINGS];
    for (a, b) in polygon::edges(points) {
        let (start, turn) = (a[1].atan2(a[0]), polygon::angle(a, b));
        let integrals: [_; HARMONICS] = std::array::from_fn(|order| {
            let order = order as f64;
            let length = if order == 0.0 { turn } else { 2.0 * (order * turn / 2.0).sin() / order };
            Complex::from_polar(length / TAU, order * (start + turn / 2.0))
        });
        let reach = (a[0] + b[0]).hypot(a[1] + b[1]) / 2.0 / RING_WIDTH;
        for (ring, sums) in sums.iter_mut().enumerate() {
            let covered = (reach - ring as f64).clamp(0.0, 1.0);
            sums.iter_mut().zip(integrals).for_each(|(sum, integral)| *sum += integral * covered);
        }
    }
    std::array::from_fn(|place| {
        let (ring, order) = (place / HARMONICS, place % HARMONICS);
        let radius = (ring as f64 + 0.5) * RING_WIDTH;
        sums[ring][order].norm() * radius.sqrt() * (1.0 + order as f64).powf(EMPHASIS)
    })
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn a_sector_has_the_harmonics_of_a_pulse_in_each_ring_that_it_reaches() {
        let (opening, radius) = (1.3, 5.5 * RING_WIDTH);
        let angles = (0..=2000).map(|step| 2.5 + opening * f64::from(step) / 2000.0);
        let arc = angles.map(|angle| [radius * angle.cos(), radius * angle.sin()]);
        let mut points: Vec<Point> = arc.collect();
        // The tip is cut off, since the origin has no direction.
        let near_tip = |point: Point| point.map(|x| 1e-9 * x);
        points.extend([near_tip(points[2000]), near_tip(points[0])]);
        for (place, found) in amplitudes(&points).into_iter().enumerate() {
            let (ring, order) = ((place / HARMONICS) as f64, (place % HARMONICS) as f64);
            let pulse = (order.max(1e-9) * opening / 2.0).sin().abs() / order.max(1e-9) / PI;
            let weight = ((ring + 0.5) * RING_WIDTH).sqrt() * (1.0 + order).powf(EMPHASIS);
            assert_abs_diff_eq!(
                found / weight,
                pulse * (5.5 - ring).clamp(0.0, 1.0),
                epsilon = 1e-6
            );
        }
    }
}
