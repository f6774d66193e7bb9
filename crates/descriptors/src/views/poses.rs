//! Turns a shape to the axes that it is viewed along.

use nalgebra::{Matrix3, Rotation3};
use rand::{SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg64;
use rustc_hash::FxHashSet;
use shapeprint_mesh::{Frame, KdTree, Mesh, Point, Triangle, Vector};

use crate::Error;

/// What the spread of the surface counts for beside its normals, in choosing the second pose.
const SPREAD_WEIGHT: f64 = 0.5;
/// A turn that changes the fit less than this is decided by noise, as around a cylinder.
const INDIFFERENT: f64 = 2e-3;
/// A second pose within this many radians of the first adds nothing.
const SAME_POSE: f64 = 0.02;
/// Added to each variance, so that a flat shape is not stretched without limit.
const LEAST_VARIANCE: f64 = 3e-3;
/// Vertices are drawn no farther out than this, far beyond the edge of any view.
const FARTHEST: f64 = 8.0;
/// A cloud's normals come from planes through this many neighbours, at this many of its points.
const NEIGHBOURS: usize = 12;
const PROBES: usize = 2048;

/// The shape on its principal axes and, if those differ, on the axes that its flat sides face.
///
/// Each copy has a root mean square radius of 1, and is stretched halfway to equal spread along its
/// axes: Kazhdan, Funkhouser and Rusinkiewicz, "Shape matching and anisotropy", 2004.
pub(super) fn poses(shape: &Mesh) -> Result<Vec<Mesh>, Error> {
    let (shape, frame, facing) = framed(shape)?;
    let covariance = Matrix3::from_diagonal(&frame.variances);
    let is_turned = facing.abs().column_iter().any(|axis| axis.max() < SAME_POSE.cos());

    let posed = |axes: Matrix3<f64>| {
        let variances = (axes.tr_mul(&covariance) * axes).diagonal().add_scalar(LEAST_VARIANCE);
        let stretch = variances.map(|variance| variance.powf(-0.25));
        let radius = variances.map(f64::sqrt).sum().sqrt();
        let map = Matrix3::from_diagonal(&(stretch / radius)) * axes.transpose();
        Ok(shape.map_positions(|point| (map * point.coords).cap_magnitude(FARTHEST).into())?)
    };
    std::iter::once(Matrix3::identity()).chain(is_turned.then_some(facing)).map(posed).collect()
}

/// The shape without colour, centred and turned to the axes that its flat sides face, with a root
/// mean square radius of 1.
///
/// Any moved, scaled or mirrored copy gives the same result, but for the order and signs of axes.
pub fn squared_up(shape: &Mesh) -> Result<Mesh, Error> {
    let (shape, _, facing) = framed(shape)?;
    Ok(shape.map_positions(|point| facing.tr_mul(&point.coords).into())?)
}

/// The shape on its principal axes, the frame that put it there, and as columns in that frame the
/// axes that its flat sides face. A triangle that is stored twice counts once.
pub fn framed(shape: &Mesh) -> Result<(Mesh, Frame, Matrix3<f64>), Error> {
    let shape = &without_copies(shape)?;
    let frame = Frame::new(shape)?;
    let shape = frame.normalise(shape)?;
    let covariance = Matrix3::from_diagonal(&frame.variances);
    let mut moments = normal_moments(&shape).to_vec();
    moments.push(covariance * SPREAD_WEIGHT);
    Ok((shape, frame, joint_axes(moments)))
}

/// Exporters store two-sided faces twice, often with vertices of their own. Each counts once.
fn without_copies(shape: &Mesh) -> Result<Mesh, Error> {
    let mut seen = FxHashSet::default();
    let is_new = |triangle: &Triangle| {
        let mut corners =
            shape.corners(triangle).map(|p| [p.x, p.y, p.z].map(|x| (x + 0.0).to_bits()));
        corners.sort_unstable();
        seen.insert(corners)
    };
    let triangles = shape.triangles().iter().copied().filter(is_new).collect();
    Ok(Mesh::new(shape.positions().to_vec(), triangles)?)
}

/// The fourth moments of the unit normal n over the surface: the mean of nᵢ nⱼ n nᵀ for i ≤ j.
/// Those with i < j are scaled by √2, since they stand for two.
fn normal_moments(shape: &Mesh) -> [Matrix3<f64>; 6] {
    let (mut moments, mut area) = ([Matrix3::zeros(); 6], 0.0);
    let mut add = |area_vector: Vector| {
        let Some(normal) = area_vector.try_normalize(1e-30) else { return };
        let (weight, square) = (area_vector.dot(&normal), normal * normal.transpose());
        let mixed = (normal.component_mul(&normal.yzx())) * std::f64::consts::SQRT_2;
        let factors = [square.m11, square.m22, square.m33, mixed.x, mixed.y, mixed.z];
        for (moment, factor) in moments.iter_mut().zip(factors) {
            *moment += square * (factor * weight);
        }
        area += weight;
    };
    if shape.is_point_cloud() {
        cloud_normals(shape.positions()).into_iter().for_each(add);
    } else {
        shape.triangles().iter().for_each(|triangle| add(shape.area_vector(triangle)));
    }
    moments.map(|moment| moment / area.max(f64::MIN_POSITIVE))
}

fn cloud_normals(points: &[Point]) -> Vec<Vector> {
    let random = &mut Pcg64::seed_from_u64(0);
    let points: Vec<Point> = points.choose_multiple(random, 2 * PROBES).copied().collect();
    let tree = KdTree::new(&points);
    let normal = |probe: &Point| {
        let near = tree.k_nearest(probe, NEIGHBOURS);
        let near = near.iter().map(|&point| points[point as usize].coords);
        let centre = near.clone().sum::<Vector>() / near.len() as f64;
        let scatter: Matrix3<f64> = near.map(|p| (p - centre) * (p - centre).transpose()).sum();
        let principal = scatter.symmetric_eigen();
        principal.eigenvectors.column(principal.eigenvalues.imin()).into_owned()
    };
    points.iter().take(PROBES).map(normal).collect()
}

/// The axes, as columns, on which the matrices together are nearest to diagonal: Cardoso and
/// Souloumiac, "Jacobi angles for simultaneous diagonalization", 1996.
fn joint_axes(mut matrices: Vec<Matrix3<f64>>) -> Matrix3<f64> {
    const SWEEPS: usize = 12;
    let mut axes = Matrix3::identity();
    for (i, j, about) in [(0, 1, 2), (2, 0, 1), (1, 2, 0)].repeat(SWEEPS) {
        let (mut cosine, mut sine) = (0.0, 0.0);
        for matrix in &matrices {
            let (gap, coupling) = (matrix[(i, i)] - matrix[(j, j)], 2.0 * matrix[(i, j)]);
            cosine += gap * gap - coupling * coupling;
            sine += 2.0 * gap * coupling;
        }
        if sine.hypot(cosine) > INDIFFERENT {
            let turn = Rotation3::new(Vector::ith(about, sine.atan2(cosine) / 4.0)).into_inner();
            matrices.iter_mut().for_each(|matrix| *matrix = turn.tr_mul(matrix) * turn);
            axes *= turn;
        }
    }
    axes
}

#[cfg(test)]
mod tests {
    use shapeprint_mesh::{primitives, sample_surface};

    use super::*;

    #[test]
    fn the_joint_axes_of_a_turned_cube_are_its_face_normals() {
        let turn = Rotation3::from_euler_angles(0.3, -0.9, 2.0);
        let cube = primitives::cube(1).map_positions(|point| turn * point).unwrap();
        let samples = sample_surface(&cube, 5000, 0).unwrap();
        let cloud = Mesh::point_cloud(samples.iter().map(|s| s.position).collect()).unwrap();
        for (shape, tolerance) in [(cube, 1e-9), (cloud, 1e-3)] {
            let cosines = turn.matrix().tr_mul(&joint_axes(normal_moments(&shape).to_vec())).abs();
            assert!(cosines.column_iter().all(|axis| axis.max() > 1.0 - tolerance), "{cosines}");
        }
    }
}
