//! Chooses the camera for a thumbnail.

use nalgebra::{Matrix3, Vector3};
use shapeprint_mesh::{Bounds, Point, Vector};

use crate::{Camera, Error, Scene, camera::unit};

/// A three-quarter view, in degrees: this far round from the broad side, and this far above it.
const TURN: f64 = 32.0;
const ELEVATIONS: (f64, f64) = (18.0, 50.0);
/// How much larger than the shape the picture is.
const MARGIN: f64 = 1.06;

/// Faces the shape's broadest side, found as the principal axis of least spread, and steps round
/// and above it so that depth shows; unless a `side` is given.
pub(crate) fn choose(
    scene: &Scene,
    up: Option<Vector>,
    side: Option<Vector>,
) -> Result<Camera, Error> {
    let up = up.unwrap_or_else(|| usual_up(scene));
    let up = unit(up).ok_or(Error::Camera("up is not a direction"))?;
    let level = |direction: Vector| (direction - up * up.dot(&direction)).try_normalize(0.1);
    // Where y is up, models face +z; where z is up, -y.
    let front = level(Vector::z()).unwrap_or_else(|| -Vector::y());
    if let Some(side) = side {
        let is_vertical = unit(side).is_some_and(|side| side.cross(&up).norm() < 1e-6);
        return framing(scene, side, if is_vertical { -front } else { up });
    }

    let principal = covariance(scene).symmetric_eigen();
    let [thinnest, longest] = [principal.eigenvalues.imin(), principal.eigenvalues.imax()]
        .map(|axis| principal.eigenvectors.column(axis).into_owned());
    let steepness = thinnest.dot(&up).clamp(-1.0, 1.0).asin().to_degrees();
    // Of two opposite directions, the one nearer the front, or else the right.
    let frontal = |v: Vector| v * v.dot(&(front + up.cross(&front) * 0.5)).signum();
    let heading = match level(thinnest) {
        Some(heading) if steepness.abs() > ELEVATIONS.0 => heading * steepness.signum(),
        side => frontal(side.or_else(|| level(longest.cross(&up))).unwrap_or(front)),
    };
    let towards_front = frontal(up.cross(&heading));
    let (sin, cos) = TURN.to_radians().sin_cos();
    let (rise, run) = steepness.abs().clamp(ELEVATIONS.0, ELEVATIONS.1).to_radians().sin_cos();
    framing(scene, (heading * cos + towards_front * sin) * run + up * rise, up)
}

/// +z for a shape that stands on the plane z = 0, as prints and scans do; otherwise +y.
fn usual_up(scene: &Scene) -> Vector {
    let stands_on = |axis: usize| {
        let lowest = scene.points.iter().map(|point| point[axis]).fold(0.0, f32::min);
        (scene.centre[axis] / scene.radius + f64::from(lowest)).abs() < 0.05
    };
    if stands_on(2) && !stands_on(1) { Vector::z() } else { Vector::y() }
}

/// Of the surface, or of the points if there is none.
fn covariance(scene: &Scene) -> Matrix3<f64> {
    let (mut mass, mut first, mut second) = (0.0, Vector::zeros(), Matrix3::zeros());
    let mut add = |corners: [Vector3<f32>; 3], weight: f32| {
        let (corners, weight) = (Matrix3::from_columns(&corners).cast::<f64>(), f64::from(weight));
        let sum = corners.column_sum();
        mass += weight;
        first += sum * (weight / 3.0);
        second += (corners * corners.transpose() + sum * sum.transpose()) * (weight / 12.0);
    };
    if scene.mesh.is_point_cloud() {
        scene.points.iter().for_each(|&point| add([point; 3], 1.0));
    }
    for triangle in 0..scene.mesh.triangles().len() {
        add(scene.corners(triangle), scene.area_vector(triangle).norm());
    }
    if mass > 0.0 {
        (second - first * first.transpose() / mass) / mass
    } else {
        Matrix3::identity()
    }
}

/// The camera on the given side in whose picture the shape is centred and as large as can be.
fn framing(scene: &Scene, side: Vector, up: Vector) -> Result<Camera, Error> {
    let axes = Camera::new(scene.centre, side, up, scene.radius)?.axes;
    let seen = scene.points.iter().map(|point| Point::from(axes * point.cast::<f64>()));
    let bounds = Bounds::around(seen).ok_or(Error::Empty)?;
    let half = (bounds.extent().xy().max() / 2.0 + f64::from(scene.splat_radius)).max(0.25);
    let target = scene.centre + axes.tr_mul(&bounds.centre().coords) * scene.radius;
    Camera::new(target, side, up, MARGIN * half * scene.radius)
}
