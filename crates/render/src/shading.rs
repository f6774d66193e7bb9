use nalgebra::Vector3;
use shapeprint_mesh::{Groups, Rgb};

use crate::Scene;

/// The cosine of 50°. Triangles that meet at a sharper angle keep their crease.
const CREASE: f32 = 0.643;
/// A vertex with more triangles is the hub of a fan, and is not smoothed.
const MAX_VALENCE: usize = 24;

/// Lights in the camera's frame: a unit direction and a strength.
const LIGHTS: [([f32; 3], f32); 2] = [([-0.42, 0.6, 0.681], 0.72), ([0.7, -0.1, 0.707], 0.2)];
const AMBIENT: f32 = 0.16;

/// Lights a colour, taking the square root of the light for the sRGB curve.
pub(crate) fn lit(colour: Rgb, normal: &Vector3<f32>) -> Rgb {
    let diffuse =
        LIGHTS.map(|(towards, strength)| strength * normal.dot(&Vector3::from(towards)).max(0.0));
    let gain = (AMBIENT + diffuse.iter().sum::<f32>()).sqrt();
    colour.map(|channel| (f32::from(channel) * gain + 0.5) as u8)
}

/// The triangles around each vertex, from which normals are smoothed where they are seen.
#[derive(Debug, Clone)]
pub(crate) struct Smoothing {
    around_vertex: Groups<u32>,
    /// Each triangle's unit normal and area.
    faces: Vec<(Vector3<f32>, f32)>,
}

impl Smoothing {
    pub fn new(scene: &Scene) -> Self {
        let corners = scene.mesh.triangles().as_flattened();
        let pairs = corners.iter().zip(0_u32..).map(|(&vertex, corner)| (vertex, corner / 3));
        let around_vertex = Groups::new(scene.points.len(), pairs);
        let faces = (0..corners.len() / 3).map(|triangle| {
            let area = scene.area_vector(triangle);
            (area.try_normalize(0.0).unwrap_or_default(), area.norm())
        });
        Self { around_vertex, faces: faces.collect() }
    }

    /// The unit normal at a corner, on the side of the triangle's own normal.
    pub fn normal(&self, triangle: usize, vertex: u32) -> Vector3<f32> {
        let own = self.faces[triangle].0;
        let around = self.around_vertex.of(vertex as usize);
        if around.len() > MAX_VALENCE {
            return own;
        }
        let mut sum = Vector3::zeros();
        for &other in around {
            let (normal, area) = self.faces[other as usize];
            let cosine = normal.dot(&own);
            sum += normal * if cosine.abs() > CREASE { area.copysign(cosine) } else { 0.0 };
        }
        sum.try_normalize(0.0).unwrap_or(own)
    }
}
