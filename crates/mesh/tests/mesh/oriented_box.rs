use approx::assert_relative_eq;
use nalgebra::Rotation3;
use shapeprint_mesh::{
    Bounds, Mesh, OrientedBox, Point, Vector, enclosed_volume,
    primitives::{cube, sphere, square, torus},
};

use crate::shapes::{cloud, joined};

fn block(sides: [f64; 3]) -> Mesh {
    cube(2).map_positions(|p| p.coords.component_mul(&Vector::from(sides)).into()).unwrap()
}

/// Turned, moved and rounded as an STL file would be.
fn posed(shape: &Mesh, turn: u32) -> Mesh {
    let [a, b, c] = [0.7, 1.9, 2.3].map(|rate| rate * f64::from(turn));
    let rotation = Rotation3::from_euler_angles(a, b, c);
    shape.map_positions(|p| (rotation * p + Vector::x()).map(|x| f64::from(x as f32))).unwrap()
}

#[test]
fn known_dimensions_are_found_in_any_pose() {
    let angle = joined(&block([50.0, 3.0, 20.0]), &block([3.0, 35.0, 20.0]), [0.0; 3]);
    let cross = joined(&block([60.0, 6.0, 8.0]), &block([6.0, 50.0, 8.0]), [27.0, -22.0, 0.0]);
    let corners = [[0.0; 3], [4.0, 0.0, 0.0], [0.0, 3.0, 0.0]].map(Point::from).to_vec();
    let line = Mesh::point_cloud((0..5).map(|i| Point::new(0.0, i.into(), 0.0)).collect()).unwrap();
    let cases = [
        ("cube", cube(3), [1.0; 3]),
        ("cloud", cloud(&cube(3)), [1.0; 3]),
        ("sheet", block([200.0, 199.0, 0.5]), [200.0, 199.0, 0.5]),
        ("bar", block([5.0, 900.0, 5.0]), [900.0, 5.0, 5.0]),
        ("angle", angle, [50.0, 35.0, 20.0]),
        ("cross", cross, [60.0, 50.0, 8.0]),
        ("square", square(9), [1.0, 1.0, 0.0]),
        ("triangle", Mesh::new(corners, vec![[0, 1, 2]]).unwrap(), [4.0, 3.0, 0.0]),
        ("line", line, [4.0, 0.0, 0.0]),
    ];
    for (case, shape, expected) in cases {
        for turn in 0..12 {
            let sides = OrientedBox::around(&posed(&shape, turn)).unwrap().sides;
            let is_right = |i: usize| (sides[i] - expected[i]).abs() < 1e-5 * expected[0];
            assert!((0..3).all(is_right), "{case}, turn {turn}: {sides:?}");
        }
    }
}

#[test]
fn a_free_form_is_held_about_as_tightly_as_by_any_rotation() {
    let warp =
        |p: &Point| Point::new(p.x + 0.4 * p.y * p.y, 0.7 * p.y + p.x * p.z, p.z + 0.3 * p.x);
    for shape in [sphere(3), torus(16)].map(|shape| shape.map_positions(warp).unwrap()) {
        let found = OrientedBox::around(&shape).unwrap();
        let along = Bounds::around(shape.positions().iter().map(|p| found.axes * p)).unwrap();
        assert_relative_eq!(along.extent(), Vector::from(found.sides), epsilon = 1e-9);
        let volumes =
            (0..2000).map(|turn| posed(&shape, turn).bounds().unwrap().extent().product());
        assert!(along.extent().product() < 1.02 * volumes.fold(f64::INFINITY, f64::min));
        for turn in 1..6 {
            let sides = OrientedBox::around(&posed(&shape, turn)).unwrap().sides;
            assert_relative_eq!(
                Vector::from(sides),
                Vector::from(found.sides),
                max_relative = 1e-3
            );
        }
    }
}

#[test]
fn the_enclosed_volume_knows_cavities_seams_and_holes() {
    let outer = block([3.0; 3]);
    let with = |triangles: Vec<[u32; 3]>| Mesh::new(outer.positions().to_vec(), triangles).unwrap();
    let inverted = block([-1.0, 1.0, 1.0]);
    let mut stray = outer.triangles().to_vec();
    stray[5].reverse();
    let cases = [
        (joined(&outer, &inverted, [2.0, 1.0, 1.0]), 26.0),
        (joined(&outer, &inverted, [9.0, 1.0, 1.0]), 28.0),
        (joined(&outer, &outer, [0.0; 3]), 27.0),
        (with(stray), 27.0),
        (inverted, 1.0),
    ];
    for (shape, expected) in cases {
        assert_relative_eq!(enclosed_volume(&shape).unwrap(), expected, epsilon = 1e-9);
    }
    assert_eq!(enclosed_volume(&with(outer.triangles()[1..].to_vec())), None);
    assert_eq!(enclosed_volume(&square(2)), None);
}
