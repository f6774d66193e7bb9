use std::sync::OnceLock;

use nalgebra::Vector3;
use shapeprint_mesh::{Bounds, Mesh, Point, Vector};

use crate::{Camera, Error, camera::unit, shading::Smoothing, splats};

/// Triangles that are set up together.
pub(crate) const BATCH: usize = 64;

/// Coordinates by corner, axis and triangle. Sharing no vertices spares every view the gathering.
#[derive(Debug, Clone)]
#[repr(align(64))]
pub(crate) struct Batch(pub [[[f32; BATCH]; 3]; 3]);

/// A shape prepared for drawing. A point cloud is drawn as balls just large enough to close it.
#[derive(Debug, Clone)]
pub struct Scene<'a> {
    pub(crate) mesh: &'a Mesh,
    pub(crate) centre: Point,
    pub(crate) radius: f64,
    /// The vertices, moved and scaled into the unit ball.
    pub(crate) points: Vec<Vector3<f32>>,
    pub(crate) batches: Vec<Batch>,
    pub(crate) splat_radius: f32,
    smoothing: OnceLock<Smoothing>,
}

impl<'a> Scene<'a> {
    /// Prepares a mesh or point cloud. A mesh's loose vertices are not drawn.
    pub fn new(mesh: &'a Mesh) -> Result<Self, Error> {
        let is_drawn = mesh.used_vertices();
        let drawn = || mesh.positions().iter().zip(&is_drawn).filter(|p| *p.1).map(|p| *p.0);
        let bounds = Bounds::around(drawn()).ok_or(Error::Empty)?;
        let centre = bounds.centre();
        // Measured against the box, so that no square overflows or vanishes.
        let size = Some(bounds.extent().max()).filter(|size| size.is_normal()).unwrap_or(1.0);
        let farthest = drawn().map(|p| ((p - centre) / size).norm_squared()).fold(0.25, f64::max);
        let mut radius = size * farthest.sqrt();
        if !radius.is_finite() {
            return Err(Error::Overflow);
        }

        let mut points: Vec<Vector3<f32>> = (mesh.positions().iter().zip(&is_drawn))
            .map(
                |(p, &drawn)| if drawn { ((p - centre) / radius).cast() } else { Vector3::zeros() },
            )
            .collect();
        let mut splat_radius = 0.0;
        if mesh.is_point_cloud() {
            let growth = 1.0 + splats::radius(&points);
            points.iter_mut().for_each(|point| *point /= growth);
            radius *= f64::from(growth);
            splat_radius = 1.0 - 1.0 / growth;
        }
        let batches = mesh.triangles().chunks(BATCH).map(|triangles| {
            let mut batch = Batch([[[0.0; BATCH]; 3]; 3]);
            for (lane, triangle) in triangles.iter().enumerate() {
                for (corner, &vertex) in batch.0.iter_mut().zip(triangle) {
                    for (axis, &coordinate) in corner.iter_mut().zip(&points[vertex as usize]) {
                        axis[lane] = coordinate;
                    }
                }
            }
            batch
        });
        let (batches, smoothing) = (batches.collect(), OnceLock::new());
        Ok(Self { mesh, centre, radius, points, batches, splat_radius, smoothing })
    }

    /// A camera on the given side of the shape that sees all of it, at one scale for every side.
    ///
    /// It aims at the middle of the bounding box. Up is +y, or -z when the line of sight is y.
    pub fn camera(&self, side: Vector) -> Result<Camera, Error> {
        let is_vertical = unit(side).is_some_and(|side| side.xz().norm() < 1e-6);
        let up = if is_vertical { -Vector::z() } else { Vector::y() };
        Camera::new(self.centre, side, up, self.radius)
    }

    pub(crate) fn corners(&self, triangle: usize) -> [Vector3<f32>; 3] {
        self.mesh.triangles()[triangle].map(|vertex| self.points[vertex as usize])
    }

    pub(crate) fn area_vector(&self, triangle: usize) -> Vector3<f32> {
        let [a, b, c] = self.corners(triangle);
        (b - a).cross(&(c - a)) * 0.5
    }

    pub(crate) fn smoothing(&self) -> &Smoothing {
        self.smoothing.get_or_init(|| Smoothing::new(self))
    }
}
