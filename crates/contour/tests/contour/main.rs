//! Tests of outlines, from the file to the class mean.

mod cycles;
mod features;
mod groups;
mod images;
mod matching;
mod signatures;
mod tables;

use std::f64::consts::TAU;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_contour::{Contour, Feature, Options, Outline};

const FEATURES: [Feature; 5] = [
    Feature::Combined,
    Feature::Curvature,
    Feature::ShapeContext,
    Feature::InnerShapeContext,
    Feature::Heights,
];

fn polar(points: usize, radius: impl Fn(f64) -> f64) -> Outline {
    let angles = (0..points).map(|k| TAU * k as f64 / points as f64);
    Outline::new(angles.map(|t| [t.cos(), t.sin()].map(|c| c * radius(t))).collect()).unwrap()
}

/// A flower with random, lopsided bumps.
fn blob(petals: u32, seed: u64) -> Outline {
    let mut random = Pcg64::seed_from_u64(seed);
    let phases: [f64; 7] = std::array::from_fn(|_| random.random_range(0.0..TAU));
    polar(240, |t| {
        let bumps: f64 = (1..).zip(phases).map(|(k, phase)| (f64::from(k) * t + phase).cos()).sum();
        1.0 + 0.35 * (f64::from(petals) * t).cos() + 0.04 * bumps
    })
}

/// Turned, scaled and moved, with point k numbered `(70 − k) mod n`.
fn disguised(outline: &Outline, scale: f64) -> Outline {
    let (sin, cos) = 2.2_f64.sin_cos();
    let mut points: Vec<_> = (outline.points().iter())
        .map(|[x, y]| [cos * x - sin * y + 5e3, sin * x + cos * y].map(|c| c * scale))
        .collect();
    points.reverse();
    points.rotate_right(71);
    Outline::new(points).unwrap()
}

fn contour(outline: &Outline, samples: usize, feature: Feature) -> Contour {
    Contour::new(outline, &Options { samples, feature }).unwrap()
}
