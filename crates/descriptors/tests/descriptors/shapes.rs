//! Inputs and comparisons that the tests share.

use ndarray::Array2;
use shapeprint_descriptors::{HksOptions, Times, Units};
use shapeprint_mesh::{Colouring, Mesh, Point, Vector, primitives, sample_surface};
use shapeprint_spectral::{PreparedShape, ShapeOptions};

pub fn prepare(mesh: &Mesh, eigenpairs: usize) -> PreparedShape {
    PreparedShape::new(mesh, &ShapeOptions { eigenpairs, ..ShapeOptions::default() }).unwrap()
}

pub fn egg(levels: u32) -> Mesh {
    let stretch =
        |p: &Point| Point::new(2.0 * p.x, p.y + 0.3 * p.x * p.x, 0.7 * p.z + 0.1 * p.x * p.y);
    primitives::sphere(levels).map_positions(stretch).unwrap()
}

/// Copies of a mesh in a row, each scaled by its entry of `scales`.
pub fn copies(mesh: &Mesh, scales: &[f64]) -> Mesh {
    let (mut positions, mut triangles) = (Vec::new(), Vec::new());
    for (scale, place) in scales.iter().zip(0..) {
        triangles.extend(mesh.triangles().iter().map(|t| t.map(|v| v + positions.len() as u32)));
        positions.extend(
            mesh.positions().iter().map(|p| p * *scale + Vector::x() * 9.0 * f64::from(place)),
        );
    }
    Mesh::new(positions, triangles).unwrap()
}

pub fn in_file_units(times: &[f64]) -> HksOptions {
    HksOptions {
        times: Times::Explicit(times.to_vec()),
        units: Units::File,
        ..HksOptions::default()
    }
}

#[track_caller]
pub fn assert_close(found: &Array2<f64>, expected: &Array2<f64>, tolerance: f64) {
    let limit = tolerance * expected.fold(0.0, |most, x| x.abs().max(most));
    assert!((found - expected).iter().all(|error| error.abs() <= limit), "{found}\n{expected}");
}

/// Gives every triangle three vertices of its own.
pub fn unwelded(mesh: &Mesh) -> Mesh {
    let corners = mesh.triangles().iter().flat_map(|t| mesh.corners(t)).collect();
    let triangles = (0..mesh.triangles().len() as u32).map(|t| [3 * t, 3 * t + 1, 3 * t + 2]);
    Mesh::new(corners, triangles.collect()).unwrap()
}

pub fn cloud(mesh: &Mesh) -> Mesh {
    Mesh::point_cloud(mesh.positions().to_vec()).unwrap()
}

/// Black or white at each vertex.
pub fn painted(mesh: &Mesh, is_white: impl Fn(&Point) -> bool) -> Mesh {
    let colours = mesh.positions().iter().map(|point| [255 * u8::from(is_white(point)); 3]);
    mesh.clone().with_colouring(Colouring::Vertex(colours.collect())).unwrap()
}

/// A box with a pyramid on top. Heights of opposite sign give surfaces with the same edge lengths.
pub fn roofed(height: f64) -> Mesh {
    let raise = |p: &Point| {
        let rise = (1.0 - 2.5 * (p.x - 0.5).abs().max((p.y - 0.5).abs())).max(0.0);
        let roof = if p.z == 1.0 { height * rise } else { 0.0 };
        Point::new(1.3 * p.x + 0.2 * p.y * p.y, p.y, 0.7 * p.z + roof)
    };
    primitives::cube(10).map_positions(raise).unwrap()
}

pub fn sampled(shape: &Mesh, count: usize, seed: u64) -> Mesh {
    let samples = sample_surface(shape, count, seed).unwrap();
    Mesh::point_cloud(samples.iter().map(|sample| sample.position).collect()).unwrap()
}

pub fn euclidean(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt()
}
