//! Relief, inner radii and prominences.

use std::f64::consts::PI;

use approx::{assert_abs_diff_eq, assert_relative_eq};
use nalgebra::Rotation3;
use ndarray::{Array1, Axis};
use shapeprint_descriptors::{inner_radii, prominences, relief};
use shapeprint_mesh::{Mesh, Point, Vector, primitives};
use shapeprint_spectral::robust_laplacian;

use crate::{
    assert_refused,
    shapes::{cloud, copies, egg, prepare},
};

#[test]
fn inner_radii_are_the_least_that_any_point_allows() {
    let mesh = egg(2).map_positions(|p| p * 1e-8 + Vector::x() * 1e-3).unwrap();
    let (points, normals, slack) = (mesh.positions(), mesh.vertex_normals(), 1e-9);
    let radii = inner_radii(points, &normals, slack).unwrap();
    for ((p, normal), radius) in points.iter().zip(&normals).zip(radii) {
        let below = points.iter().map(|q| p - q).filter(|offset| offset.dot(normal) > 0.0);
        let allowed = below.map(|v| (v.norm_squared() + slack * slack) / (2.0 * v.dot(normal)));
        assert_relative_eq!(radius, allowed.fold(f64::INFINITY, f64::min), max_relative = 1e-4);
    }
}

#[test]
fn nothing_limits_a_ball_under_a_plane() {
    let square = primitives::square(3);
    let radii = inner_radii(square.positions(), &square.vertex_normals(), 0.1).unwrap();
    assert_eq!(radii, [f64::INFINITY; 16]);
    assert_refused(inner_radii(square.positions(), &[], 0.1), "`number of normals` is 0");
}

#[test]
fn relief_of_a_sphere_has_its_closed_form_as_mesh_and_as_cloud() {
    let sphere = primitives::sphere(4);
    let radius = (4.0 * PI).sqrt().recip();
    // The normals of a cloud are slightly off, which shrinks the balls.
    for (shape, epsilon) in [(cloud(&sphere), 0.1), (sphere, 0.01)] {
        let table = relief(&prepare(&shape, 1)).unwrap();
        for (part, steps) in table.axis_chunks_iter(Axis(1), 4).zip([1, 3, 8]) {
            // Positions and normals are eigenfunctions, with eigenvalue 8π at an area of 1.
            let kept = (1.0 + 0.0008 * 8.0 * PI).powi(-steps);
            let height = radius * (1.0 - kept) / (0.0008 * f64::from(steps)).sqrt();
            let ball = |slack: f64| (radius + slack * slack / (4.0 * radius)).ln();
            for row in part.outer_iter() {
                let expected = [kept, height, ball(0.015), ball(0.04)];
                assert_abs_diff_eq!(row.to_vec()[..], expected[..], epsilon = epsilon);
            }
        }
    }
}

#[test]
fn relief_ignores_placement_scale_and_winding() {
    let mesh = egg(2);
    let rotation = Rotation3::from_euler_angles(0.3, 1.1, -2.0);
    let moved = mesh.positions().iter().map(|p| (rotation * p + Vector::y() * 50.0) * 1e-7);
    let reversed = mesh.triangles().iter().map(|&[a, b, c]| [a, c, b]);
    let other = Mesh::new(moved.collect(), reversed.collect()).unwrap();
    let [first, second] = [mesh, other].map(|mesh| relief(&prepare(&mesh, 1)).unwrap());
    assert!((first - second).iter().all(|difference| difference.abs() < 1e-4));
}

#[test]
fn prominences_are_measured_from_passes_and_within_pieces() {
    let mesh = copies(&primitives::square(6), &[1.0, 1.0]);
    let left = mesh.bounds().unwrap().min.x;
    let ridges = [3.0, 1.0, 9.0, 4.0, 8.0, 0.5, 1.5];
    let height = |p: &Point| match p.x - left {
        x if x < 2.0 => ridges[(x * 6.0).round() as usize],
        x => 100.0 + 0.25 * x.round(),
    };
    let values = Array1::from_iter(mesh.positions().iter().map(height));
    let laplacian = robust_laplacian(&mesh).unwrap();
    assert_eq!(prominences(&laplacian, values.view()).unwrap(), [8.5, 4.0, 2.0, 1.0, 0.25]);
    assert_refused(prominences(&laplacian, (values * f64::NAN).view()), "`value` is NaN");
}
