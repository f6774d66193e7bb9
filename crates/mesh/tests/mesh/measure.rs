use std::f64::consts::PI;

use approx::assert_relative_eq;
use shapeprint_mesh::{
    Defects, Edges, Error, Mesh, Point, Vector,
    primitives::{cube, sphere, square, torus},
};

use crate::shapes::{PLACEMENTS, euler_characteristic, placed, tangle};

#[test]
fn bad_coordinates_and_indices_are_located() {
    let mut positions = vec![Point::origin(); 3000];
    assert_eq!(
        Mesh::new(positions.clone(), vec![[0, 1, 2], [5, 3000, 6]]),
        Err(Error::IndexOutOfRange { triangle: 1, index: 3000, vertices: 3000 })
    );
    positions[2500].z = f64::NAN;
    assert_eq!(Mesh::point_cloud(positions), Err(Error::NotFinite { vertex: 2500 }));
    assert_eq!(cube(1).map_positions(|p| p * f64::INFINITY), Err(Error::NotFinite { vertex: 0 }));
}

#[test]
fn primitives_match_their_closed_forms() {
    for (mesh, area, volume, euler) in [
        (sphere(4), 4.0 * PI, 4.0 * PI / 3.0, 2),
        (cube(3), 6.0, 1.0, 2),
        (torus(60), 1.6 * PI * PI, 0.32 * PI * PI, 0),
    ] {
        assert_relative_eq!(mesh.area(), area, max_relative = 3e-3);
        assert_relative_eq!(mesh.volume(), volume, max_relative = 3e-3);
        assert_relative_eq!(mesh.vertex_areas().iter().sum::<f64>(), mesh.area(), epsilon = 1e-9);
        assert_eq!((euler_characteristic(&mesh), Defects::new(&mesh)), (euler, Defects::default()));
    }
    assert_relative_eq!(square(5).area(), 1.0, epsilon = 1e-12);
    assert_eq!(Defects::new(&square(5)).boundary_edges, 20);
}

#[test]
fn measurements_follow_scale_and_survive_offsets() {
    let middle = Mesh::point_cloud(vec![Point::new(0.5, 0.5, 0.5)]).unwrap();
    for placement @ (scale, _) in PLACEMENTS {
        let mesh = placed(&cube(3), placement);
        assert_relative_eq!(mesh.volume() / scale.powi(3), 1.0, epsilon = 1e-8);
        assert_relative_eq!(mesh.radius() / scale, 0.75_f64.sqrt(), epsilon = 1e-8);
        assert!((mesh.centroid() - placed(&middle, placement).centroid()).norm() < 1e-8 * scale);
    }
    let bounds = torus(4).bounds().unwrap();
    assert_relative_eq!(bounds.extent(), Vector::new(2.8, 2.8, 0.8), epsilon = 1e-12);
    assert_eq!(Mesh::point_cloud(Vec::new()).unwrap().bounds(), None);
}

#[test]
fn normals_of_a_sphere_are_its_positions() {
    let mesh = sphere(3);
    for (normal, position) in mesh.vertex_normals().iter().zip(mesh.positions()) {
        assert_relative_eq!(*normal, position.coords, epsilon = 0.02);
    }
    assert_eq!(
        Mesh::point_cloud(vec![Point::origin()]).unwrap().vertex_normals(),
        [Vector::zeros()]
    );
}

#[test]
fn edges_agree_with_brute_force() {
    for mesh in (0..50).map(tangle) {
        let edges = Edges::new(&mesh);
        let ends_of = |side: u32| {
            let (t, i) = (mesh.triangles()[side as usize / 3], side as usize % 3);
            [t[i].min(t[(i + 1) % 3]), t[i].max(t[(i + 1) % 3])]
        };
        let sides = 0..3 * mesh.triangles().len() as u32;
        for side in sides.clone() {
            let edge = edges.of_triangle().as_flattened()[side as usize] as usize;
            let along: Vec<u32> = sides.clone().filter(|&s| ends_of(s) == ends_of(side)).collect();
            assert_eq!((edges.ends()[edge], edges.sides(edge)), (ends_of(side), &along[..]));
            let twin = along.iter().copied().find(|&s| s != side && along.len() == 2);
            assert_eq!(edges.twin(side), twin);
        }
    }
}
