use approx::assert_relative_eq;
use nalgebra::Matrix3;
use shapeprint_mesh::{
    Mesh, Point, RayCaster, Vector,
    primitives::{cube, sphere, torus},
};

use crate::shapes::{PLACEMENTS, placed, random, random_vector};

fn brute_force(mesh: &Mesh, origin: &Point, direction: &Vector, beyond: f64) -> Option<(f64, u32)> {
    let hits = mesh.triangles().iter().zip(0..).filter_map(|(triangle, number)| {
        let [a, b, c] = mesh.corners(triangle);
        let system = Matrix3::from_columns(&[b - a, c - a, -direction.normalize()]);
        let [u, v, distance] = (system.try_inverse()? * (origin - a)).into();
        (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > beyond).then_some((distance, number))
    });
    hits.min_by(|a, b| a.0.total_cmp(&b.0))
}

#[test]
fn hits_agree_with_brute_force_near_and_far() {
    let mut random = random(2);
    for (cells, placement @ (scale, _)) in [3, 5, 10, 20].into_iter().zip(PLACEMENTS) {
        let mesh = placed(&torus(cells), placement);
        let (caster, centre) = (RayCaster::new(&mesh), mesh.centroid());
        let mut hits = 0;
        for ray in 0..400 {
            let direction = random_vector(&mut random);
            let retreat = [0.0, 1e4][ray % 2];
            let origin = centre + (random_vector(&mut random) - direction * retreat) * scale;
            let expected = brute_force(&mesh, &origin, &direction, 0.1 * scale);
            let found = caster.cast(&origin, &direction, 0.1 * scale);
            assert_eq!(found.map(|hit| hit.triangle), expected.map(|hit| hit.1));
            if let Some((found, expected)) = found.zip(expected) {
                assert_relative_eq!(found.distance / scale, expected.0 / scale, epsilon = 1e-6);
                hits += 1;
            }
        }
        assert!(hits > 100);
    }
}

#[test]
fn no_ray_escapes_through_a_vertex_or_along_an_axis() {
    let ball = sphere(3);
    let caster = RayCaster::new(&ball);
    for vertex in ball.positions() {
        let hit = caster.cast(vertex, &-vertex.coords, 1e-6).unwrap();
        assert_relative_eq!(hit.distance, 2.0, epsilon = 1e-9);
    }
    let block = cube(4);
    for direction in [Vector::x(), -Vector::y(), Vector::z()] {
        let hit = RayCaster::new(&block).cast(&Point::new(0.5, 0.5, 0.5), &direction, 0.0);
        assert_eq!(hit.unwrap().distance, 0.5);
    }
}

#[test]
fn meaningless_rays_and_empty_meshes_give_no_hit() {
    let (ball, cloud) = (sphere(1), Mesh::point_cloud(Vec::new()).unwrap());
    for direction in [Vector::zeros(), Vector::repeat(f64::NAN), Vector::repeat(f64::INFINITY)] {
        assert_eq!(RayCaster::new(&ball).cast(&Point::origin(), &direction, 0.0), None);
    }
    assert_eq!(RayCaster::new(&ball).cast(&Point::origin(), &Vector::x(), f64::NAN), None);
    assert_eq!(RayCaster::new(&cloud).cast(&Point::origin(), &Vector::x(), 0.0), None);
}
