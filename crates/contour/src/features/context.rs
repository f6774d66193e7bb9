use std::f32::consts::TAU;

use ndarray::Array2;

use super::{REFERENCES, inner_distance::InnerPaths, surroundings};
use crate::{
    curve::Curve,
    polygon::{self, Point, sample_shares},
};

const TANGENT_SMOOTHING: f64 = 0.5 / 64.0;
/// The middles of the first and last rings, in mean distances.
const INNER_RING: f32 = 0.25;
const OUTER_RING: f32 = 2.0;
const SCALE: f32 = 1.45;

#[derive(Clone, Copy)]
pub(super) struct Bins {
    pub rings: usize,
    pub sectors: usize,
}

/// How far a point is from a sample, and in what direction from its inward normal.
struct Bearing {
    distance: f32,
    angle: f32,
}

impl Bearing {
    fn new(distance: f64, [along, inward]: Point) -> Self {
        Self { distance: distance as f32, angle: (along as f32).atan2(inward as f32) }
    }
}

pub(super) fn shape_context(curve: &Curve, count: usize, bins: Bins) -> Array2<f32> {
    let around = surroundings(curve, count, TANGENT_SMOOTHING);
    let bearing = |&point: &Point| Bearing::new(polygon::dot(point, point).sqrt(), point);
    histograms(&around.as_flattened().iter().map(bearing).collect::<Vec<_>>(), count, bins)
}

pub(super) fn inner_shape_context(curve: &Curve, count: usize, bins: Bins) -> Array2<f32> {
    let stride = REFERENCES.div_ceil(count);
    let corners: Vec<_> = sample_shares(count * stride).map(|share| curve.at(share)).collect();
    let paths = InnerPaths::new(&corners);
    let smoothed = curve.smoothed(TANGENT_SMOOTHING);
    let mut bearings = Vec::new();
    for (from, share) in (0..).step_by(stride).zip(sample_shares(count)) {
        let tangent = smoothed.tangent(share);
        bearings.extend((0..corners.len()).filter(|&to| to != from).map(|to| {
            let (length, first_corner) = paths.between(from, to);
            let direction = polygon::minus(corners[first_corner], corners[from]);
            Bearing::new(length.into(), polygon::in_frame(tangent, direction))
        }));
    }
    histograms(&bearings, count, bins)
}

/// `bearings` holds as many for each of `count` samples.
fn histograms(bearings: &[Bearing], count: usize, Bins { rings, sectors }: Bins) -> Array2<f32> {
    let total: f64 = bearings.iter().map(|bearing| f64::from(bearing.distance)).sum();
    let first_ring = INNER_RING * (total / bearings.len() as f64) as f32;
    let rings_per_log = (rings - 1) as f32 / (OUTER_RING / INNER_RING).ln();
    let each = bearings.len() / count;
    let mut histograms = Array2::<f32>::zeros((count, rings * sectors));
    for (mut histogram, bearings) in histograms.rows_mut().into_iter().zip(bearings.chunks(each)) {
        for Bearing { distance, angle } in bearings {
            let ring =
                ((distance / first_ring).max(1.0).ln() * rings_per_log).min((rings - 1) as f32);
            let sector = (angle / TAU + 1.0) * sectors as f32 - 0.5;
            let between = |place: f32| {
                let low = place as usize;
                [(low, 1.0 + low as f32 - place), (low + 1, place - low as f32)]
            };
            for (sector, by_angle) in between(sector) {
                let sector = sector % sectors;
                for (ring, by_distance) in between(ring) {
                    histogram[ring.min(rings - 1) * sectors + sector] += by_distance * by_angle;
                }
            }
        }
    }
    histograms.mapv(|mass| SCALE * (mass / each as f32).sqrt())
}
