use nalgebra::Matrix3;
use shapeprint_mesh::{Point, Vector};

use crate::Error;

/// An orthographic camera. It sees the whole shape along its line of sight, however near or far.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Camera {
    pub(crate) target: Point,
    pub(crate) axes: Matrix3<f64>,
    pub(crate) radius: f64,
}

impl Camera {
    /// Looks at `target` from the side that `side` points to, with `up` as near to up as it can be.
    ///
    /// A ball of `radius` around the target just fits the image. Depths are in units of `radius`.
    pub fn new(target: Point, side: Vector, up: Vector, radius: f64) -> Result<Self, Error> {
        if !target.iter().all(|coordinate| coordinate.is_finite()) {
            return Err(Error::Camera("target is not finite"));
        }
        if !(radius.is_finite() && radius > 0.0) {
            return Err(Error::Camera("radius is not a positive number"));
        }
        let side = unit(side).ok_or(Error::Camera("side is not a direction"))?;
        let right = unit(up).and_then(|up| up.cross(&side).try_normalize(1e-9));
        let right = right.ok_or(Error::Camera("up is not a direction across the line of sight"))?;
        let axes = Matrix3::from_columns(&[right, side.cross(&right), side]).transpose();
        Ok(Self { target, axes, radius })
    }

    /// The rotation into the camera's frame: its rows point right, up and at the viewer.
    pub fn axes(&self) -> &Matrix3<f64> {
        &self.axes
    }
}

pub(crate) fn unit(vector: Vector) -> Option<Vector> {
    let unit = (vector / vector.amax()).normalize();
    unit.iter().all(|coordinate| coordinate.is_finite()).then_some(unit)
}
