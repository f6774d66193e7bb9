use std::f64::consts::PI;

use approx::assert_relative_eq;
use shapeprint_distinction::{Error, icon_side, saliency, shown, simplify_with_emphasis};
use shapeprint_mesh::{Mesh, Point, Proximity, SimplifyOptions, Vector, primitives, simplify};

fn along(mesh: &Mesh, way: Vector) -> Vec<f64> {
    mesh.positions().iter().map(|point| 1.0 + point.coords.dot(&way)).collect()
}

fn heights(points: &[Point]) -> Result<Vec<f64>, Error> {
    Ok(points.iter().map(|point| point.z).collect())
}

#[test]
fn emphasis_halves_the_error_in_the_top_tenth() {
    let ball = primitives::sphere(5);
    let error = |coarse: Mesh| {
        let (coarse, cap) = (Proximity::new(coarse), ball.positions().iter().filter(|p| p.z > 0.8));
        cap.map(|point| coarse.closest(point).unwrap().distance).sum::<f64>()
    };
    // With corrections, and without.
    for triangles in [400, 2500] {
        let options = SimplifyOptions::to_triangles(triangles);
        let weighted = simplify_with_emphasis(&ball, &options, heights).unwrap().mesh;
        assert!(weighted.triangles().len() <= triangles);
        assert!(error(weighted) < 0.5 * error(simplify(&ball, &options).unwrap().mesh));
    }
}

#[test]
fn emphasis_keeps_what_has_no_error_and_refuses_unsound_values() {
    let (cube, options) = (primitives::cube(1), SimplifyOptions::to_triangles(12));
    assert_eq!(simplify_with_emphasis(&cube, &options, heights).unwrap().mesh, cube);
    let constant = |value: f64, lacking: usize| {
        simplify_with_emphasis(&cube, &options, |at| Ok(vec![value; at.len() - lacking]))
    };
    assert!(matches!(constant(1.0, 1), Err(Error::Mismatch { .. })));
    assert!(matches!(constant(f64::NAN, 0), Err(Error::BadOption { .. })));
}

#[test]
fn the_icon_faces_where_the_values_are_highest() {
    let (ball, way) = (primitives::sphere(3), Vector::new(1.0, -2.0, 2.0) / 3.0);
    let values = along(&ball, way);
    // The mean height of a hemisphere over its disc is 2/3.
    let amounts = shown(&ball, &values, &[way, -way]).unwrap();
    assert_relative_eq!(amounts[0], PI / 4.0 * 5.0 / 3.0, max_relative = 0.02);
    assert_relative_eq!(amounts[1], PI / 4.0 / 3.0, max_relative = 0.02);
    assert!(icon_side(&ball, &values).unwrap().dot(&way) > 0.97);
}

#[test]
fn a_bump_is_salient_at_any_size() {
    let height =
        |p: &Point| 1.0 + 0.2 * (-(p - Point::new(0.0, 0.0, 1.0)).norm_squared() / 0.02).exp();
    let places = [Point::new(0.0, 0.0, 1.2), Point::new(0.0, 0.0, -1.0)];
    let at_size = |size: f64| {
        let bumpy = primitives::sphere(5).map_positions(|p| p * height(p) * size).unwrap();
        saliency(&bumpy, &places.map(|place| place * size)).unwrap()
    };
    let (small, large) = (at_size(1e-6), at_size(1e6));
    assert!(small[0] > 50.0 * small[1]);
    assert_relative_eq!(small[0], large[0], max_relative = 0.01);
}
