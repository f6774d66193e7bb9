//! Meshes with known defects, and dense references to check against.

use nalgebra::{DMatrix, DVector, Rotation3};
use rand::{Rng, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;
use shapeprint_mesh::{Mesh, Point, Triangle, Vector, primitives};
use shapeprint_spectral::Laplacian;

pub fn mesh(points: &[[f64; 3]], triangles: &[Triangle]) -> Mesh {
    Mesh::new(points.iter().map(|&point| point.into()).collect(), triangles.to_vec()).unwrap()
}

/// Moves each vertex at random by up to `reach` along each axis.
pub fn jittered(mesh: &Mesh, reach: [f64; 3], seed: u64) -> Mesh {
    let mut random = Pcg64::seed_from_u64(seed);
    mesh.map_positions(|p| p + Vector::from(reach.map(|r| r * random.random_range(-1.0..1.0))))
        .unwrap()
}

/// A closed surface with no symmetry and many obtuse triangles.
pub fn potato(levels: u32) -> Mesh {
    let stretch = |p: &Point| Point::new(2.0 * p.x, p.y + 0.3 * p.x * p.x, 0.6 * p.z);
    let reach = 0.2 / f64::from(1 << levels);
    jittered(&primitives::sphere(levels), [reach; 3], 1).map_positions(stretch).unwrap()
}

pub fn moved(mesh: &Mesh, scale: f64, offset: [f64; 3]) -> Mesh {
    mesh.map_positions(|p| p * scale + Vector::from(offset)).unwrap()
}

pub fn joined(parts: &[Mesh]) -> Mesh {
    let (mut positions, mut triangles) = (Vec::new(), Vec::new());
    for part in parts {
        triangles.extend(part.triangles().iter().map(|t| t.map(|v| v + positions.len() as u32)));
        positions.extend(part.positions());
    }
    Mesh::new(positions, triangles).unwrap()
}

pub fn extended(base: &Mesh, points: &[Point], triangles: &[Triangle]) -> Mesh {
    Mesh::new([base.positions(), points].concat(), [base.triangles(), triangles].concat()).unwrap()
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

/// Rotates, renumbers and rewinds at random. Also returns the new number of each vertex.
pub fn disguised(mesh: &Mesh, seed: u64) -> (Mesh, Vec<usize>) {
    let mut random = Pcg64::seed_from_u64(seed);
    let rotation = Rotation3::new(Vector::from_fn(|_, _| random.random_range(-2.0..2.0)));
    let mut numbers: Vec<usize> = (0..mesh.positions().len()).collect();
    numbers.shuffle(&mut random);
    let mut positions = mesh.positions().to_vec();
    mesh.positions().iter().zip(&numbers).for_each(|(p, &new)| positions[new] = rotation * p);
    let mut triangles: Vec<Triangle> =
        mesh.triangles().iter().map(|t| t.map(|v| numbers[v as usize] as u32)).collect();
    triangles.shuffle(&mut random);
    triangles.iter_mut().for_each(|triangle| triangle.shuffle(&mut random));
    (Mesh::new(positions, triangles).unwrap(), numbers)
}

pub fn dense_stiffness(laplacian: &Laplacian) -> DMatrix<f64> {
    let (stiffness, n) = (laplacian.stiffness(), laplacian.mass().len());
    DMatrix::from_fn(n, n, |row, column| stiffness.get(row, column).copied().unwrap_or(0.0))
}

/// M^(−1/2) L M^(−1/2), and the diagonal of M^(−1/2).
pub fn symmetrised(laplacian: &Laplacian) -> (DMatrix<f64>, DVector<f64>) {
    let scale = DVector::from_column_slice(laplacian.mass()).map(|mass| mass.sqrt().recip());
    (dense_stiffness(laplacian).component_mul(&(&scale * scale.transpose())), scale)
}

pub fn dense_values(laplacian: &Laplacian) -> Vec<f64> {
    let mut values = symmetrised(laplacian).0.symmetric_eigenvalues().as_slice().to_vec();
    values.sort_by(f64::total_cmp);
    values
}

/// Asserts that no entries differ by more than `tolerance` times the largest expected one.
#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    let limit = tolerance * expected.iter().fold(0.0, |most, x| x.abs().max(most));
    for (i, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= limit, "entry {i} is {found}, expected {expected}");
    }
}

/// l (l + 1), repeated 2 l + 1 times.
pub fn sphere_values(count: usize) -> Vec<f64> {
    (0..count).map(|i| (i.isqrt() * (i.isqrt() + 1)) as f64).collect()
}
