//! A triangulation is right if no triangle is flipped: the signed areas always add up.

use std::{f64::consts::TAU, fmt::Write};

use approx::assert_relative_eq;
use nalgebra::Rotation3;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_mesh::{Colouring, Mesh, Point, Vector};

use crate::{case, parse};

fn obj(corners: impl Iterator<Item = Point>) -> String {
    let (mut vertices, mut face) = (String::new(), String::from("f"));
    for (number, corner) in corners.enumerate() {
        writeln!(vertices, "v {} {} {}\nvt {number} 0", corner.x, corner.y, corner.z).unwrap();
        write!(face, " {0}/{0}", number + 1).unwrap();
    }
    vertices + &face
}

#[track_caller]
fn assert_fills(outline: &[[f64; 2]], rotation: Rotation3<f64>) -> Mesh {
    let mesh = parse("obj", obj(outline.iter().map(|&[x, y]| rotation * Point::new(x, y, 0.0))));
    let edges = outline.iter().zip(outline.iter().cycle().skip(1));
    let area = edges.map(|(a, b)| a[0] * b[1] - a[1] * b[0]).sum::<f64>().abs() / 2.0;
    assert_eq!(mesh.triangles().len(), outline.len() - 2);
    assert_relative_eq!(mesh.area(), area, max_relative = 1e-9);
    mesh
}

fn polar(radius: f64, angle: f64) -> [f64; 2] {
    [radius * angle.cos(), radius * angle.sin()]
}

#[test]
fn random_stars_and_skylines_are_filled_in_any_plane() {
    let mut random = Pcg64::seed_from_u64(1);
    for round in 0..600 {
        let count = random.random_range(4..40);
        let mut outline: Vec<_> = if round % 2 == 0 {
            (0..count)
                .map(|k| polar(random.random_range(0.1..1.0), TAU * k as f64 / count as f64))
                .collect()
        } else {
            // Whole heights give corners in line, and equal ones give repeated corners.
            let column = |k: usize| {
                let height = f64::from(random.random_range(1..4));
                [[k as f64, height], [k as f64 + 1.0, height]]
            };
            (0..count).flat_map(column).chain([[count as f64, 0.0], [0.0, 0.0]]).collect()
        };
        outline.rotate_left(random.random_range(0..count));
        assert_fills(&outline, Rotation3::identity());
        assert_fills(
            &outline,
            Rotation3::new(Vector::from_fn(|_, _| random.random_range(-2.0..2.0))),
        );
    }
}

#[test]
fn a_hole_behind_a_bridge_stays_open() {
    let outer = [[0.0, 0.0], [4.0, 0.0], [4.0, 4.0], [0.0, 4.0], [0.0, 0.0]];
    let inner = [[1.0, 1.0], [1.0, 3.0], [3.0, 3.0], [3.0, 1.0], [1.0, 1.0]];
    let mut outline = [outer, inner].concat();
    for _ in 0..outline.len() {
        outline.rotate_left(1);
        assert_fills(&outline, Rotation3::identity());
    }
}

#[test]
fn a_corner_on_a_straight_side_makes_no_flat_triangle() {
    let mesh =
        assert_fills(&[[0.0, 0.0], [1.0, 0.0], [2.0, 0.0], [1.0, 1.0]], Rotation3::identity());
    assert!(mesh.triangles().iter().all(|triangle| mesh.area_vector(triangle).z == 0.5));
}

#[test]
fn huge_spirals_and_combs_are_filled() {
    let arm = |offset: f64| {
        (0..25_000).map(move |k| polar(offset + f64::from(k) / 500.0, TAU * f64::from(k) / 500.0))
    };
    assert_fills(&arm(1.0).chain(arm(1.5).rev()).collect::<Vec<_>>(), Rotation3::identity());
    let teeth = (0..50_000).map(|k| [f64::from(k), 1.0 + 100.0 * f64::from(k % 2)]);
    let comb: Vec<_> = teeth.chain([[5e4, 0.0], [0.0, 0.0]]).collect();
    assert_fills(&comb, Rotation3::identity());
}

#[test]
fn a_polygon_that_crosses_itself_still_gets_its_triangles() {
    let mut random = Pcg64::seed_from_u64(2);
    let tangle = (0..20_000).map(|_| Point::new(random.random(), random.random(), 0.0));
    assert_eq!(parse("obj", obj(tangle)).triangles().len(), 19_998);
}

#[test]
fn texture_coordinates_follow_their_corners() {
    let dart = [[0.0, 0.0], [2.0, 1.0], [4.0, 0.0], [2.0, 4.0]].map(|[x, y]| Point::new(x, y, 0.0));
    let text = format!("mtllib obj_textured.mtl\n{}", obj(dart.into_iter()));
    let path = case("ordinary/dart.obj");
    let mesh =
        shapeprint_mesh_io::read_bytes(text.as_bytes(), path, &Default::default()).unwrap().mesh;
    let Some(Colouring::Materials(materials)) = mesh.colouring() else { panic!("no materials") };
    let expected: Vec<_> = mesh.triangles().iter().map(|t| t.map(|v| [v as f32, 0.0])).collect();
    assert_eq!((mesh.area(), materials.corner_uvs.as_ref()), (6.0, Some(&expected)));
}
