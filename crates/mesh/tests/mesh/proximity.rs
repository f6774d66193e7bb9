use approx::assert_relative_eq;
use shapeprint_mesh::{Mesh, Point, Proximity, Vector, primitives::torus};

use crate::shapes::{PLACEMENTS, placed, random, random_vector, tangle};

#[test]
fn no_point_of_any_triangle_is_closer_than_the_closest() {
    let mut random = random(1);
    for mesh in (0..12).map(tangle).chain([torus(6)]).filter(|mesh| !mesh.is_point_cloud()) {
        let proximity = Proximity::new(mesh.clone());
        for _ in 0..100 {
            let query = Point::from(random_vector(&mut random) * 3.0);
            let found = proximity.closest(&query).unwrap();
            let corners = mesh.corners(&mesh.triangles()[found.element as usize]);
            let blend = (0..3).map(|i| corners[i].coords * f64::from(found.weights[i]));
            assert_relative_eq!(blend.sum::<Vector>(), found.position.coords, epsilon = 1e-6);
            assert!(found.weights.iter().all(|&weight| weight >= 0.0));
            // The condition for the least distance to a convex set.
            let outward = query - found.position;
            assert!(corners.iter().all(|c| (c - found.position).dot(&outward) < 1e-12));
            let alone = mesh.triangles().iter().map(|t| {
                let single = Mesh::new(mesh.corners(t).to_vec(), vec![[0, 1, 2]]).unwrap();
                Proximity::new(single).closest(&query).unwrap().distance
            });
            assert_eq!(alone.fold(f64::INFINITY, f64::min), found.distance);
            assert_eq!(proximity.closest_within(&query, 0.999 * found.distance), None);
        }
    }
}

#[test]
fn closest_points_hold_at_any_scale_in_clouds_and_far_away() {
    let mut random = random(2);
    for placement @ (scale, offset) in PLACEMENTS {
        let points = placed(&torus(9), placement).positions().to_vec();
        let proximity = Proximity::new(Mesh::point_cloud(points.clone()).unwrap());
        for reach in [0.5, 2.0, 1e7] {
            let query = Point::from([offset; 3]) + random_vector(&mut random) * reach * scale;
            let least = points.iter().map(|p| (p - query).norm()).fold(f64::INFINITY, f64::min);
            assert_eq!(proximity.closest(&query).unwrap().distance, least);
        }
        assert_eq!(proximity.closest(&Point::from([f64::NAN; 3])), None);
    }
    let empty = Proximity::new(Mesh::point_cloud(Vec::new()).unwrap());
    assert_eq!(empty.closest(&Point::origin()), None);
}
