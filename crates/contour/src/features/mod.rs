//! What is measured at each sample of a contour.

mod context;
mod heights;
mod inner_distance;
mod local;

use ndarray::{Array2, Axis, concatenate};

use self::context::Bins;
use crate::{
    curve::Curve,
    polygon::{Point, in_frame, minus, sample_shares},
};

/// What describes a sample. Features are compared by Euclidean distance, and are scaled so that
/// unrelated samples are about 1 apart. None depends on position, size or rotation.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Feature {
    /// Heights, a coarse shape context, turning angles at five scales, and the radii of the largest
    /// discs that touch from inside and outside: 39 numbers.
    #[default]
    Combined,
    /// 1 − 2a, where a is the share of a small disc around the sample that the shape covers. The
    /// disc's radius r is a quarter of the shape's root mean squared radius. Where the curvature κ is
    /// small this is 2κr / 3π, and it is not scaled further.
    ///
    /// Manay, Cremers, Hong, Yezzi and Soatto, "Integral Invariants for Shape Matching", 2006.
    Curvature,
    /// Where the rest of the curve lies, in 4 rings of 8 sectors that turn with the tangent.
    ///
    /// Belongie, Malik and Puzicha, "Shape Matching and Object Recognition Using Shape Contexts",
    /// 2002. Bins overlap, and their square roots are compared in place of χ².
    ShapeContext,
    /// The same by the length and first direction of the shortest path inside the shape, which
    /// bending a limb hardly changes.
    ///
    /// Ling and Jacobs, "Shape Classification Using the Inner-Distance", 2007.
    InnerShapeContext,
    /// How far 14 stretches of the curve rise above the tangent, each over its largest value.
    ///
    /// Wang, Bai, You, Liu and Latecki, "Shape Matching and Classification Using Height
    /// Functions", 2012.
    Heights,
}

const FINE_BINS: Bins = Bins { rings: 4, sectors: 8 };
const COARSE_BINS: Bins = Bins { rings: 3, sectors: 6 };
/// The weight in [`Feature::Combined`] of the discs, and of each of the other three parts.
const DISC_WEIGHT: f32 = 0.375;
const PART_WEIGHT: f32 = 0.535;

impl Feature {
    /// One row for each of `count` samples at equal steps along the curve.
    pub(crate) fn describe(self, curve: &Curve, count: usize) -> Array2<f32> {
        match self {
            Self::Curvature => local::integral_curvature(curve, count),
            Self::ShapeContext => context::shape_context(curve, count, FINE_BINS),
            Self::InnerShapeContext => context::inner_shape_context(curve, count, FINE_BINS),
            Self::Heights => heights::heights(curve, count),
            Self::Combined => {
                let parts = [
                    heights::heights(curve, count) * PART_WEIGHT,
                    context::shape_context(curve, count, COARSE_BINS) * PART_WEIGHT,
                    local::turning_angles(curve, count) * PART_WEIGHT,
                    local::touching_discs(curve, count) * DISC_WEIGHT,
                ];
                concatenate(Axis(1), &parts.each_ref().map(|part| part.view())).expect("equal rows")
            }
        }
    }

    /// For each column, the one that takes its place in a mirror image.
    pub(crate) fn mirror_columns(self) -> Vec<usize> {
        let rings = |bins: Bins| vec![bins.sectors; bins.rings];
        let reversed_runs = match self {
            Self::Curvature => vec![1],
            Self::ShapeContext | Self::InnerShapeContext => rings(FINE_BINS),
            Self::Heights => vec![heights::STRETCHES],
            Self::Combined => {
                [vec![heights::STRETCHES], rings(COARSE_BINS), vec![1; local::COLUMNS]].concat()
            }
        };
        let mut columns = Vec::new();
        for run in reversed_runs {
            columns.extend((columns.len()..columns.len() + run).rev());
        }
        columns
    }
}

/// How many points of the curve a sample is related to, itself included.
const REFERENCES: usize = 64;

/// For each sample, the other reference points in order. The sample is the origin, the tangent of
/// the curve under this much smoothing is the x axis, and y points inward.
fn surroundings(curve: &Curve, count: usize, smoothing: f64) -> Vec<[Point; REFERENCES - 1]> {
    let smoothed = curve.smoothed(smoothing);
    let around = |share: f64| {
        let (origin, tangent) = (curve.at(share), smoothed.tangent(share));
        let reference = |k: usize| curve.at(share + (k + 1) as f64 / REFERENCES as f64);
        std::array::from_fn(|k| in_frame(tangent, minus(reference(k), origin)))
    };
    sample_shares(count).map(around).collect()
}
