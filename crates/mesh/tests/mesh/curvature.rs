use approx::assert_abs_diff_eq;
use shapeprint_mesh::{
    Error, Mesh, Point, Vector, curvatures,
    primitives::{sphere, square, torus},
    repair, surface_normals,
};

use crate::shapes::{cloud, random, random_vector, tangle};

#[test]
fn a_torus_has_its_closed_form_as_a_mesh_and_as_a_cloud() {
    for (shape, tolerance) in [(torus(48), 0.02), (cloud(&torus(48)), 0.06)] {
        let found = curvatures(&shape).unwrap().into_iter().zip(surface_normals(&shape));
        for (point, (curvature, normal)) in shape.positions().iter().zip(found) {
            let reach = point.coords.xy().norm();
            let around = (reach - 1.0) / 0.4 / reach;
            assert_abs_diff_eq!(curvature.max, 2.5, epsilon = 2.5 * tolerance);
            assert_abs_diff_eq!(curvature.min, around, epsilon = 2.5 * tolerance);
            assert_abs_diff_eq!(curvature.gaussian, 2.5 * around, epsilon = 6.25 * tolerance);
            let core = Point::new(point.x / reach, point.y / reach, 0.0);
            assert!(normal.dot(&(point - core)) > 0.4 * 0.99);
        }
    }
}

#[test]
fn an_unevenly_meshed_sphere_has_one_curvature() {
    let mut random = random(0);
    let shake =
        |p: &Point| ((p.coords + random_vector(&mut random) * 0.01).normalize() * 2e-9).into();
    for curvature in curvatures(&sphere(4).map_positions(shake).unwrap()).unwrap() {
        assert_abs_diff_eq!(curvature.max * 2e-9, 1.0, epsilon = 0.005);
        assert_abs_diff_eq!(curvature.min * 2e-9, 1.0, epsilon = 0.005);
        assert_abs_diff_eq!(curvature.gaussian * 4e-18, 1.0, epsilon = 0.05);
    }
}

#[test]
fn a_flat_sheet_has_none_even_at_its_border() {
    for shape in [square(6), cloud(&square(6))] {
        for curvature in curvatures(&shape).unwrap() {
            assert!(curvature.max.abs() + curvature.min.abs() + curvature.gaussian.abs() < 1e-9);
        }
    }
}

#[test]
fn untidy_shapes_get_finite_values_and_a_line_an_error() {
    for mesh in (0..40).map(tangle) {
        for shape in [&repair(&mesh).mesh, &cloud(&mesh), &mesh] {
            match curvatures(shape) {
                Ok(found) => assert!(found.iter().all(|c| (c.mean() + c.gaussian).is_finite())),
                Err(error) => assert_eq!(mesh.area(), 0.0, "{error}"),
            }
        }
    }
    let line = (0..30).map(|i| Point::from(Vector::new(1.0, 2.0, 3.0) * f64::from(i)));
    let line = Mesh::point_cloud(line.collect()).unwrap();
    assert_eq!(curvatures(&line), Err(Error::NoArea { area: 0.0 }));
}
