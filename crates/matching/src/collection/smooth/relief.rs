//! How far a surface is from a plain disc or cap.

use nalgebra::{Matrix6, Vector6};
use shapeprint_mesh::{Frame, Mesh};

use crate::Error;

/// The root mean square height of the vertices above the paraboloid that fits them best, across the
/// shortest principal axis. It is a share of the root mean square radius.
pub fn relief(mesh: &Mesh) -> Result<f32, Error> {
    let frame = Frame::new(mesh)?;
    let (mut system, mut side, mut squares) = (Matrix6::zeros(), Vector6::zeros(), 0.0);
    for point in mesh.positions() {
        let [x, y, z] = frame.coordinates(point).coords.into();
        let terms = Vector6::new(1.0, x, y, x * x, x * y, y * y);
        system += terms * terms.transpose();
        side += terms * z;
        squares += z * z;
    }
    let fitted = system.cholesky().map_or(0.0, |factor| side.dot(&factor.solve(&side)));
    Ok(((squares - fitted).max(0.0) / mesh.positions().len() as f64).sqrt() as f32)
}
