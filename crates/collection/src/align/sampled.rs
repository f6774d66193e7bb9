//! The part of a shape's surface that can be seen from outside, as evenly spread points.

use std::hash::BuildHasher;

use nalgebra::{Matrix3, Rotation3, Similarity3, UnitQuaternion, Vector3};
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};
use shapeprint_descriptors::views::framed;
use shapeprint_mesh::{Mesh, Point, Vector, plane_across};
use shapeprint_render::{Camera, Renderer, Scene};

use crate::Error;

/// Pixels on a side of each view.
const PIXELS: usize = 112;
/// Lengths are in root mean square radii. What lies farther out than this is not seen.
const FARTHEST: f64 = 4.0;
/// The side of the cubes in which points that face the same way are merged.
const SPACING: f32 = 0.08;
const MOST_POINTS: usize = 3072;
/// Steps to the unit in stored coordinates.
const STEPS: f32 = 2048.0;

/// A point of a surface, with the unit normal on the side from which it was seen.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Surfel {
    pub position: Vector3<f32>,
    pub normal: Vector3<f32>,
}

impl Surfel {
    #[inline(always)]
    pub fn turned(&self, rotation: &Matrix3<f32>) -> Self {
        Self { position: rotation * self.position, normal: rotation * self.normal }
    }
}

/// What alignment and segmentation need of a shape: at most 3,072 points, in 30 kB.
///
/// The points are those seen from 14 sides, so inner parts, doubled faces, winding and numbering
/// play no part. Polygon soups and point clouds will do.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Sampled {
    /// In scattered order, so that the first few are a fair sample. Their centroid is the origin,
    /// their root mean square radius is 1, and the shape's flat sides face along the axes.
    points: Vec<([i16; 3], [i8; 3])>,
    /// In the file's coordinates: the origin, the unit and the rotation to those axes.
    centre: [f64; 3],
    radius: f64,
    rotation: [[f64; 3]; 3],
    /// The columns are the principal axes of the surface.
    principal: [[f32; 3]; 3],
}

impl AsRef<Self> for Sampled {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl Sampled {
    /// Takes time linear in the triangles. Fails if the shape is empty or a single point.
    pub fn new(shape: &Mesh) -> Result<Self, Error> {
        let (shape, frame, mut facing) = framed(shape)?;
        let handedness = frame.axes.determinant().signum();
        facing.set_column(2, &(facing.column(2) * handedness));
        // The cap keeps a stray far triangle within the renderer's range.
        let squared = |point: &Point| facing.tr_mul(&point.coords).cap_magnitude(8.0 * FARTHEST);
        let shape = shape.map_positions(|point| squared(point).into())?;
        let reach = frame.reach.min(FARTHEST);
        let mut seen = seen_points(&shape, reach)?;
        if seen.len() < 2 {
            seen = seen_points(&Mesh::point_cloud(shape.positions().to_vec())?, reach)?;
        }

        let count = seen.len() as f32;
        let centre = seen.iter().map(|point| point.position).sum::<Vector3<f32>>() / count;
        let spread: f32 = seen.iter().map(|point| (point.position - centre).norm_squared()).sum();
        let radius = (spread / count).sqrt();
        if !radius.is_normal() {
            return Err(shapeprint_mesh::Error::NoExtent.into());
        }
        let stored = |point: &Surfel| {
            let position = (point.position - centre).map(|x| (x * STEPS / radius).round() as i16);
            (position.into(), point.normal.map(|x| (x * 127.0).round() as i8).into())
        };
        let rotation = facing.tr_mul(&frame.axes);
        Ok(Self {
            points: seen.iter().map(stored).collect(),
            centre: (frame.centre + rotation.tr_mul(&centre.cast()) * frame.scale).into(),
            radius: frame.scale * f64::from(radius),
            rotation: rotation.into(),
            principal: (facing.transpose() * handedness).cast().into(),
        })
    }

    /// The points, on the shape's own axes.
    pub(crate) fn surfels(&self) -> impl ExactSizeIterator<Item = Surfel> + Clone {
        self.points.iter().map(|&(position, normal)| Surfel {
            position: Vector3::from(position).map(|x| f32::from(x) / STEPS),
            normal: Vector3::from(normal).map(|x| f32::from(x) / 127.0),
        })
    }

    /// The rotation from the file's axes to the shape's own.
    pub(crate) fn rotation(&self) -> Matrix3<f32> {
        Matrix3::from(self.rotation).cast()
    }

    /// The rotation from the shape's own axes to its principal axes.
    pub(crate) fn principal(&self) -> Matrix3<f32> {
        Matrix3::from(self.principal).transpose()
    }

    /// From the file's coordinates to those of [`Self::surfels`].
    pub(crate) fn similarity(&self) -> Similarity3<f64> {
        let rotation = UnitQuaternion::from(Rotation3::from_matrix_unchecked(self.rotation.into()));
        let shift = -(rotation * Vector::from(self.centre)) / self.radius;
        Similarity3::from_parts(shift.into(), rotation, self.radius.recip())
    }

    /// Sorting by this makes results independent of the order of the shapes.
    pub(crate) fn fingerprint(&self) -> impl Ord + use<> {
        let exact = (self.rotation.map(|row| row.map(f64::to_bits)), self.centre.map(f64::to_bits));
        (FxBuildHasher.hash_one(&self.points), exact)
    }
}

/// One point for each small cube and side of the surface, from the faces and corners of a cube.
fn seen_points(shape: &Mesh, reach: f64) -> Result<Vec<Surfel>, Error> {
    let (scene, mut renderer) = (Scene::new(shape)?, Renderer::new(PIXELS, PIXELS)?);
    let sign = |number: usize, bit: usize| if number >> bit & 1 == 0 { 1.0 } else { -1.0 };
    let faces = (0..6).map(|face| Vector::ith(face / 2, sign(face, 0)));
    let corners = (0..8).map(|corner| Vector::from_fn(|axis, _| sign(corner, axis)));
    let across = |pixel: usize| (2 * pixel + 1) as f32 / PIXELS as f32 - 1.0;

    let mut sums = FxHashMap::<[u8; 4], (Vector3<f32>, Vector3<f32>, f32)>::default();
    sums.reserve(MOST_POINTS);
    for side in faces.chain(corners) {
        let camera = Camera::new(Point::origin(), side, plane_across(side)[0], reach)?;
        let (view, axes) = (renderer.view(&scene, &camera)?, camera.axes().transpose().cast());
        let (depths, normals) = (view.depth(), view.normals());
        let pixels = depths.pixels().iter().zip(normals.pixels()).enumerate();
        for (pixel, (&depth, &normal)) in pixels.filter(|(_, (depth, _))| depth.abs() <= 1.0) {
            let seen = Vector3::new(across(pixel % PIXELS), -across(pixel / PIXELS), -depth);
            let (position, normal) = (axes * seen * reach as f32, axes * Vector3::from(normal));
            // Cubes are centred on the origin, so that a sheet through it lies in one layer.
            let [x, y, z] = position.map(|x| (x / SPACING + 128.5) as u8).into();
            let axis = normal.iamax();
            let sum = sums.entry([x, y, z, 2 * axis as u8 + u8::from(normal[axis] < 0.0)]);
            let sum = sum.or_default();
            *sum = (sum.0 + position, sum.1 + normal, sum.2 + 1.0);
        }
    }
    let scattered = |(cube, (position, normal, count)): (_, (Vector3<f32>, Vector3<f32>, f32))| {
        let point = Surfel { position: position / count, normal: normal.normalize() };
        (scramble(u32::from_le_bytes(cube)), point)
    };
    let mut points: Vec<_> = sums.into_iter().map(scattered).collect();
    points.sort_unstable_by_key(|&(order, _)| order);
    Ok(points.into_iter().take(MOST_POINTS).map(|(_, point)| point).collect())
}

/// A one-to-one hash.
pub(crate) fn scramble(mut number: u32) -> u32 {
    for _ in 0..2 {
        number = (number ^ number >> 16).wrapping_mul(0x9e37_79b1);
    }
    number ^ number >> 15
}
