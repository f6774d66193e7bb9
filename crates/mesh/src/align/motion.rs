use nalgebra::Matrix3;

use crate::{Point, Vector};

/// The map `x ↦ scale · rotation · x + translation`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Motion {
    /// Orthogonal. Its determinant is −1 if the motion reflects.
    pub rotation: Matrix3<f64>,
    /// Positive.
    pub scale: f64,
    /// Added last.
    pub translation: Vector,
}

impl Motion {
    /// Leaves every point where it is.
    pub fn identity() -> Self {
        Self { rotation: Matrix3::identity(), scale: 1.0, translation: Vector::zeros() }
    }

    /// The motion with this rotation and scale that takes `from` to `to`.
    pub fn taking(from: &Point, to: &Point, rotation: Matrix3<f64>, scale: f64) -> Self {
        Self { rotation, scale, translation: to - rotation * from * scale }
    }

    /// Where a point goes.
    #[inline]
    pub fn apply(&self, point: &Point) -> Point {
        self.rotation * point * self.scale + self.translation
    }

    /// The way back.
    pub fn inverse(&self) -> Self {
        let (rotation, scale) = (self.rotation.transpose(), self.scale.recip());
        Self::taking(&self.translation.into(), &Point::origin(), rotation, scale)
    }
}
