use std::f64::consts::PI;

use approx::assert_relative_eq;
use shapeprint_distinction::{emphasis, icon_side, saliency, shown};
use shapeprint_mesh::{Mesh, Point, Proximity, SimplifyOptions, Vector, primitives, simplify};

fn along(mesh: &Mesh, way: Vector) -> Vec<f64> {
    mesh.positions().iter().map(|point| 1.0 + point.coords.dot(&way)).collect()
}

#[test]
fn emphasis_protects_every_corner_of_an_important_triangle() {
    let corners = |x: f64| [[x, 0.0, 0.0], [x + 1.0, 0.0, 0.0], [x, 1.0, 0.0]].map(Point::from);
    let pair =
        Mesh::new([corners(0.0), corners(2.0)].concat(), vec![[0, 1, 2], [3, 4, 5]]).unwrap();
    let weights = emphasis(&pair, &[0.0, 9.0, 9.0, 1.0, 1.0, 1.0]).unwrap();
    assert!(weights[3] < weights[0] && weights[0] == weights[1]);
}

#[test]
fn emphasis_halves_the_error_in_the_top_tenth() {
    let ball = primitives::sphere(5);
    let error = |vertex_weights| {
        let options = SimplifyOptions { vertex_weights, ..SimplifyOptions::to_triangles(1024) };
        let coarse = Proximity::new(simplify(&ball, &options).unwrap().mesh);
        let cap = ball.positions().iter().filter(|point| point.z > 0.8);
        cap.map(|point| coarse.closest(point).unwrap().distance).sum::<f64>()
    };
    let weights = emphasis(&ball, &along(&ball, Vector::z())).unwrap();
    assert!(error(Some(&weights)) < 0.5 * error(None));
    assert!(emphasis(&ball, &[1.0]).is_err());
    assert!(emphasis(&ball, &vec![f64::NAN; weights.len()]).is_err());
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
