use approx::assert_abs_diff_eq;
use nalgebra::Rotation3;
use shapeprint_mesh::{Error, Frame, Mesh, Point, Vector, primitives, subdivide};

fn moved(shape: &Mesh, turn: f64, scale: f64) -> Mesh {
    let rotation = Rotation3::from_euler_angles(turn, 2.0 * turn, 0.4 - turn);
    shape.map_positions(|p| (rotation * p + Vector::new(3.0, -1.0, 2.0)) * scale).unwrap()
}

fn normalised(shape: &Mesh) -> Mesh {
    Frame::new(shape).unwrap().normalise(shape).unwrap()
}

fn lopsided() -> Mesh {
    let corners = [[0.0, 0.0, 0.0], [5.0, 0.3, 0.0], [0.4, 2.0, 0.1], [0.2, 0.3, 1.0]];
    let faces = vec![[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]];
    Mesh::new(corners.map(Point::from).to_vec(), faces).unwrap()
}

#[test]
fn a_rectangle_has_its_analytic_moments() {
    let sheet = primitives::square(1).map_positions(|p| Point::new(3.0 * p.x, 4.0 * p.y, 0.0));
    let frame = Frame::new(&sheet.unwrap()).unwrap();
    assert_abs_diff_eq!(frame.scale, (25.0_f64 / 12.0).sqrt(), epsilon = 1e-12);
    assert_abs_diff_eq!(frame.reach * frame.scale, 2.5, epsilon = 1e-12);
    assert!((frame.variances - Vector::new(0.64, 0.36, 0.0)).norm() < 1e-12);
    assert_abs_diff_eq!(frame.axes[(0, 1)].abs(), 1.0, epsilon = 1e-12);
}

#[test]
fn coordinates_ignore_motion_mirroring_units_and_tessellation() {
    let expected = normalised(&lopsided());
    let mirrored = lopsided().map_positions(|p| Point::new(-p.x, p.y, p.z)).unwrap();
    let finer = subdivide(&lopsided()).unwrap();
    for copy in [moved(&lopsided(), 1.0, 1e200), moved(&mirrored, 2.0, 1e-200), finer] {
        for (found, expected) in normalised(&copy).positions().iter().zip(expected.positions()) {
            assert!((found - expected).norm() < 1e-9);
        }
    }
}

#[test]
fn tied_axes_face_the_sides_of_cubes_and_square_slabs() {
    for height in [1.0, 0.3, 3.0] {
        let block = primitives::cube(2).map_positions(|p| Point::new(p.x, p.y, p.z * height));
        let block = block.unwrap();
        for turn in [0.0, 0.3, 1.1, 2.9] {
            let aligned = normalised(&moved(&block, turn, 7.0));
            for triangle in aligned.triangles() {
                assert!(aligned.area_vector(triangle).normalize().amax() > 1.0 - 1e-9);
            }
        }
    }
}

#[test]
fn shapes_without_area_count_as_points_and_need_two_of_them() {
    let line = [0.0, 1.0, 5.0].map(|x| Point::new(x, x, 0.0)).to_vec();
    let needle = Mesh::new(line, vec![[0, 1, 2]]).unwrap();
    assert!(normalised(&needle).is_point_cloud());
    assert_abs_diff_eq!(Frame::new(&needle).unwrap().centre.x, 2.0, epsilon = 1e-12);
    for count in [0, 1, 3] {
        let point = Mesh::point_cloud(vec![Point::new(1.0, 2.0, 3.0); count]).unwrap();
        assert_eq!(Frame::new(&point), Err(Error::NoExtent));
    }
}
