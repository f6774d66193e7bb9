//! Brings every shape to about the same resolution, which bounds the cost of describing it and makes
//! descriptions of different meshings comparable.

use rand::{SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg64;
use shapeprint_base::farthest_first;
use shapeprint_mesh::{Mesh, Point, SimplifyOptions, Topology, refine, repair, simplify};
use shapeprint_spectral::{PreparedShape, ShapeOptions};

use crate::MethodError;

const LEAST_TRIANGLES: usize = 100;
/// Thickness and the thinning of clouds take time quadratic in the size of the copy.
const MOST_TRIANGLES: usize = 20_000;
/// Eigenvalues err by about the square of this, far less than they differ between meshings.
const TOLERANCE: f64 = 1e-2;
/// Without triangles to follow, thin limbs need more points than a mesh has vertices.
const POINTS_PER_TRIANGLE: usize = 3;
/// See [`SimplifyOptions::evenness`].
const EVENNESS: f64 = 0.01;
/// No edge stays longer than this many times that of an even mesh with the wanted triangles.
const LONGEST_EDGE: f64 = 5.0;

/// A copy with about `triangles` triangles, or a cloud of like resolution, prepared to give `modes`
/// non-zero eigenpairs.
pub(super) fn prepare(
    shape: &Mesh,
    triangles: usize,
    modes: usize,
) -> Result<PreparedShape, MethodError> {
    if !(LEAST_TRIANGLES..=MOST_TRIANGLES).contains(&triangles) {
        let range = format!("from {LEAST_TRIANGLES} to {MOST_TRIANGLES}");
        return Err(format!("`triangles` is {triangles}, but must be {range}").into());
    }
    let copy = if shape.is_point_cloud() {
        Mesh::point_cloud(spread_out(shape, POINTS_PER_TRIANGLE * triangles))?
    } else {
        remeshed(shape, triangles)?
    };
    with_modes(&copy, modes)
}

/// A shape that has the right resolution already, prepared to give `modes` non-zero eigenpairs.
pub(super) fn with_modes(copy: &Mesh, modes: usize) -> Result<PreparedShape, MethodError> {
    let eigenpairs = modes.saturating_add(1);
    let options = ShapeOptions { eigenpairs, tolerance: TOLERANCE, ..ShapeOptions::default() };
    Ok(PreparedShape::new(copy, &options)?)
}

fn remeshed(shape: &Mesh, triangles: usize) -> Result<Mesh, MethodError> {
    // Colour would only be carried along.
    let plain = Mesh::new(shape.positions().to_vec(), shape.triangles().to_vec())?;
    // Either way duplicate triangles go, and do not count against the budget.
    let mut mesh = if plain.triangles().len() > triangles + triangles / 4 {
        simplified(&plain, triangles)?
    } else {
        repair(&plain).mesh
    };
    if mesh.is_point_cloud() {
        return Err(shapeprint_spectral::Error::NoArea.into());
    }
    if mesh.triangles().len() < triangles / 2 {
        mesh = refine(&mesh, 0.0, triangles)?;
    }
    let even_edge = (4.0 / 3f64.sqrt() * mesh.area() / triangles as f64).sqrt();
    Ok(refine(&mesh, LONGEST_EDGE * even_edge, 2 * triangles)?)
}

pub(super) fn simplified(mesh: &Mesh, triangles: usize) -> Result<Mesh, MethodError> {
    let target = SimplifyOptions::to_triangles(triangles);
    let options = SimplifyOptions { evenness: EVENNESS, topology: Topology::Free, ..target };
    Ok(simplify(mesh, &options)?.mesh)
}

/// At most `count` of the points, each as far as can be from those before it. A large cloud is first
/// thinned at random.
fn spread_out(cloud: &Mesh, count: usize) -> Vec<Point> {
    let points = cloud.positions();
    if points.len() <= count {
        return points.to_vec();
    }
    let pool: Vec<Point> =
        points.choose_multiple(&mut Pcg64::seed_from_u64(0), 4 * count).copied().collect();
    let (centre, radius) = (cloud.centroid(), cloud.radius());
    let scaled: Vec<[f32; 3]> =
        pool.iter().map(|point| ((point - centre) / radius).cast().into()).collect();
    farthest_first(&scaled, count).into_iter().map(|place| pool[place]).collect()
}
