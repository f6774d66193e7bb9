//! A rotation, a shift and three scales, fitted to the pulls of a shape's neighbours.

use nalgebra::{Matrix3, Rotation3, SMatrix, SVector, Vector3};

use super::{Surfel, probes::Pull};

/// What a gap along the surface counts for, beside one across it.
const SLIDING: f32 = 0.2;
/// The cost of moving from where the fit began, beside the mean square gap.
const RESTRAINT: f32 = 0.025;
/// The neighbours move too, so a full step would overshoot.
const STEP: f32 = 0.7;

/// Turns, then shifts, then stretches along the common axes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Affine {
    pub rotation: Matrix3<f32>,
    pub shift: Vector3<f32>,
    pub scales: Vector3<f32>,
    /// How far the fit has moved: the rotation vector, the shift and the scales' logarithms.
    moved: SVector<f32, 9>,
}

impl Affine {
    pub fn new(rotation: Matrix3<f32>, scales: Vector3<f32>) -> Self {
        Self { rotation, shift: Vector3::zeros(), scales, moved: SVector::zeros() }
    }

    /// Normals only turn, so that they still tell a shape's true slopes.
    pub fn apply(&self, point: &Surfel) -> Surfel {
        let Surfel { position, normal } = point.turned(&self.rotation);
        Surfel { position: (position + self.shift).component_mul(&self.scales), normal }
    }

    /// One damped Gauss-Newton step, held back towards where the fit began. An upright shape turns
    /// only about y.
    pub fn step(&mut self, probes: &[Surfel], pulls: &[Pull], is_upright: bool) {
        let mut matrix = SMatrix::<f32, 9, 9>::identity() * RESTRAINT;
        let mut side = self.moved * -RESTRAINT;
        let stretch = Matrix3::from_diagonal(&self.scales);
        let free = if is_upright { Vector3::y() } else { Vector3::repeat(1.0) };
        for (probe, pull) in probes.iter().zip(pulls) {
            let Surfel { position, normal } = self.apply(probe);
            let lever = (self.rotation * probe.position).cross_matrix();
            let mut slopes = SMatrix::<f32, 3, 9>::zeros();
            let turning = -stretch * lever * Matrix3::from_diagonal(&free);
            slopes.fixed_columns_mut::<3>(0).copy_from(&turning);
            slopes.fixed_columns_mut::<3>(3).copy_from(&stretch);
            slopes.fixed_columns_mut::<3>(6).copy_from(&Matrix3::from_diagonal(&position));
            let metric = normal * normal.transpose() + Matrix3::identity() * SLIDING;
            let weighted = slopes.transpose() * (metric * (pull.weight / probes.len() as f32));
            for axis in 0..3 {
                matrix.ger(1.0, &weighted.column(axis), &slopes.row(axis).transpose(), 1.0);
            }
            side += weighted * (pull.target - position);
        }
        let Some(factors) = matrix.cholesky() else { return };
        let step = factors.solve(&side) * STEP;
        self.rotation = Rotation3::new(step.fixed_rows::<3>(0).into_owned()) * self.rotation;
        self.shift += step.fixed_rows::<3>(3);
        self.scales.component_mul_assign(&step.fixed_rows::<3>(6).map(f32::exp));
        self.moved += step;
    }
}
