//! Features that a mirror leaves alone.

use std::f64::consts::PI;

use ndarray::Array2;

use super::{REFERENCES, surroundings};
use crate::{
    curve::Curve,
    polygon::{self, Point, angle, cross, dot, minus, sample_shares},
};

/// The columns of [`turning_angles`] and [`touching_discs`] together.
pub(super) const COLUMNS: usize = CHORDS.len() + 2;
/// In steps between reference points.
const CHORDS: [f64; 5] = [0.5, 1.0, 2.0, 4.0, 8.0];
const TURNING_SCALE: f64 = 1.25 / PI;
const DISC_RADIUS: f64 = 0.25;

/// The angle between the chords that reach and leave each sample.
pub(super) fn turning_angles(curve: &Curve, count: usize) -> Array2<f32> {
    let curve = curve.smoothed(0.33 / REFERENCES as f64);
    Array2::from_shape_fn((count, CHORDS.len()), |(sample, chord)| {
        let (share, reach) = (sample as f64 / count as f64, CHORDS[chord] / REFERENCES as f64);
        let [behind, here, ahead] = [share - reach, share, share + reach].map(|at| curve.at(at));
        (TURNING_SCALE * angle(minus(here, behind), minus(ahead, here))) as f32
    })
}

/// The curvatures of the largest discs that touch each sample from inside and from outside, on a
/// logarithmic scale with typical values near 0.
pub(super) fn touching_discs(curve: &Curve, count: usize) -> Array2<f32> {
    const SOFTENING: f64 = 0.002;
    let step = 1.0 / REFERENCES as f64;
    let around = surroundings(&curve.smoothed(0.3 * step), count, 0.4 * step);
    let discs = around.iter().map(|points| {
        let curvatures = points.iter().map(|&p| 2.0 * p[1] / (dot(p, p) + SOFTENING));
        let inside = curvatures.clone().fold(0.0, f64::max);
        let outside = -curvatures.fold(0.0, f64::min);
        [inside.ln_1p() - 1.6, 0.7 * (outside.ln_1p() - 1.0)].map(|value| value as f32)
    });
    discs.collect::<Vec<_>>().into()
}

pub(super) fn integral_curvature(curve: &Curve, count: usize) -> Array2<f32> {
    let curvature = |share: f64| {
        let centre = curve.at(share);
        let in_radii = |point: Point| minus(point, centre).map(|x| x / DISC_RADIUS);
        let edges = polygon::edges(&curve.points);
        let area: f64 = edges.map(|(a, b)| area_in_unit_disc(in_radii(a), in_radii(b))).sum();
        [(1.0 - 2.0 * area / PI) as f32]
    };
    sample_shares(count).map(curvature).collect::<Vec<_>>().into()
}

/// The signed area that the triangle of the origin, `a` and `b` shares with the unit disc.
fn area_in_unit_disc(a: Point, b: Point) -> f64 {
    let edge = minus(b, a);
    let (squared, nearest) = (dot(edge, edge), -dot(a, edge));
    let discriminant = nearest * nearest - squared * (dot(a, a) - 1.0);
    if discriminant <= 0.0 {
        return angle(a, b) / 2.0;
    }
    let [entry, exit] = [-1.0, 1.0].map(|sign| (nearest + sign * discriminant.sqrt()) / squared);
    let [c, d] = [entry, exit].map(|t| [0, 1].map(|k| a[k] + t.clamp(0.0, 1.0) * edge[k]));
    // An end inside the disc has no sector, and may be the origin, which has no direction.
    let before = if entry > 0.0 { angle(a, c) } else { 0.0 };
    let after = if exit < 1.0 { angle(d, b) } else { 0.0 };
    (before + cross(c, d) + after) / 2.0
}
