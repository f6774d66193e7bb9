//! Moments of weights that lie on a surface, and of its curvature in particular.

use std::f64::consts::{PI, TAU};

use nalgebra::Matrix3;
use serde::{Deserialize, Serialize};
use shapeprint_mesh::{Mesh, Vector};

/// Where a solid's Gaussian curvature lies, whatever its pose, size and handedness.
///
/// That curvature sits on the rims and corners, and a hole weighs as much as the whole part. A CAD
/// program puts its vertices on those rims, so the number of facets does not move these moments.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Layout(pub [f32; 6]);

impl Layout {
    /// About the centre of the unsigned `curvatures`, and in their own spread. All zeros if they
    /// have none.
    pub fn new(positions: &[Vector], curvatures: &[f64]) -> Self {
        let weight: f64 = curvatures.iter().map(|curvature| curvature.abs()).sum();
        let shares = || positions.iter().zip(curvatures).map(|(x, k)| (x, k / weight));
        let centre: Vector = shares().map(|(x, share)| x * share.abs()).sum();
        let (mut plain, mut signed) = (Sums::default(), Sums::default());
        for (x, share) in shares() {
            plain.add(x - centre, share.abs());
            signed.add(x - centre, share);
        }
        let square = plain.second.trace();
        if !(square * square).is_normal() {
            return Self::default();
        }
        let [a, b, _] = eigenvalues(plain.second / square).map(|value| value.max(0.0).sqrt());
        let [c, d] = [&plain, &signed].map(|sums| sums.fourth.trace() / square / square / 4.0);
        let (e, f) = (signed.second.trace() / square / 2.0, signed.first.norm() / square.sqrt());
        Self([a, b, c, d, e, f].map(|moment| moment as f32))
    }

    /// The widest difference, which is about how far a rim has moved, in radii.
    pub fn gap(&self, other: &Self) -> f32 {
        self.0.iter().zip(other.0).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
    }
}

/// The angle defect of each vertex of a welded, closed mesh. Those of a sphere sum to 1.
pub(crate) fn gaussian_curvatures(mesh: &Mesh, positions: &[Vector]) -> Vec<f64> {
    let mut defects = vec![TAU; positions.len()];
    for triangle in mesh.triangles() {
        let [a, b, c] = triangle.map(|vertex| positions[vertex as usize]);
        let doubled = (b - a).cross(&(c - a)).norm();
        let [at_a, at_b] = [(b - a).dot(&(c - a)), (a - b).dot(&(c - b))].map(|x| doubled.atan2(x));
        for (&vertex, angle) in triangle.iter().zip([at_a, at_b, PI - at_a - at_b]) {
            defects[vertex as usize] -= angle;
        }
    }
    defects.into_iter().map(|defect| defect / (2.0 * TAU)).collect()
}

/// Ascending.
pub(crate) fn eigenvalues(tensor: Matrix3<f64>) -> [f64; 3] {
    let mut values: [f64; 3] = tensor.symmetric_eigenvalues().into();
    values.sort_by(f64::total_cmp);
    values
}

/// Weighted sums over positions x.
#[derive(Default)]
pub(crate) struct Sums {
    pub mass: f64,
    pub first: Vector,
    /// x xᵀ
    pub second: Matrix3<f64>,
    /// |x|² x
    pub third: Vector,
    /// |x|² x xᵀ
    pub fourth: Matrix3<f64>,
}

impl Sums {
    #[inline(always)]
    pub fn add(&mut self, x: Vector, weight: f64) {
        let (first, square) = (x * weight, x.norm_squared());
        let second = first * x.transpose();
        self.mass += weight;
        self.first += first;
        self.second += second;
        self.third += first * square;
        self.fourth += second * square;
    }
}
