//! Faces that stand off the other surface as a whole, which is what an edit leaves.
//!
//! A facet that approximates a surface touches or crosses it. The end of a longer screw, or the wall
//! of a hole that has moved, does neither.

use shapeprint_mesh::{Alignable, Motion, Point, Triangle};

/// The gap under a face has at least this cosine with its normal.
const ACROSS: f64 = 0.9;
/// The narrowest gap under a face is at least this share of the widest.
const EVEN: f64 = 0.8;
/// A face with less than this share of the area of the one below it can be the truer of the two.
const AS_COARSE: f64 = 0.9;

/// In the units of the surface below.
pub(super) struct Offsets {
    pub largest: f64,
    /// The root mean square over all faces by area, with 0 for those that do not stand off.
    pub rms: f64,
}

impl Offsets {
    /// Of the faces of `coarse`, under `motion`.
    pub fn new(coarse: &Alignable, fine: &Alignable, motion: &Motion) -> Self {
        let (mesh, mut largest, mut sum) = (coarse.mesh(), 0.0_f64, 0.0);
        for triangle in mesh.triangles() {
            if let Some(offset) = offset(coarse, triangle, fine, motion) {
                largest = largest.max(offset);
                sum += offset * offset * mesh.area_vector(triangle).norm();
            }
        }
        Self { largest, rms: (sum / mesh.area()).sqrt() }
    }
}

fn offset(
    coarse: &Alignable,
    triangle: &Triangle,
    fine: &Alignable,
    motion: &Motion,
) -> Option<f64> {
    let [a, b, c] = coarse.mesh().corners(triangle).map(|corner| motion.apply(&corner));
    let (centre, across) = (a + ((b - a) + (c - a)) / 3.0, (b - a).cross(&(c - a)) / 2.0);
    let normal = across.try_normalize(0.0)?;
    let height = |point: Point| {
        let below = fine.proximity().closest(&point)?;
        let height = normal.dot(&(point - below.position));
        let area = fine.mesh().area_vector(&fine.mesh().element(below.element)).norm();
        (height.abs() > ACROSS * below.distance && across.norm() >= AS_COARSE * area)
            .then_some(height)
    };
    let first = height(centre)?;
    let (mut low, mut high) = (first.abs(), first.abs());
    for corner in [a, b, c] {
        let next = height(centre + (corner - centre) / 2.0)? * first.signum();
        (low, high) = (low.min(next), high.max(next));
        if low < EVEN * high {
            return None;
        }
    }
    Some(low)
}
