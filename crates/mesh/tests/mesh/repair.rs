use approx::assert_relative_eq;
use shapeprint_mesh::{
    Components, Defects, Mesh, Point,
    primitives::{cube, sphere, square, torus},
    repair,
};

use crate::shapes::*;

#[test]
fn a_clean_mesh_is_unchanged() {
    for mesh in [sphere(2), shaded(&cube(3)), torus(5), textured(&square(4))] {
        let repaired = repair(&mesh);
        assert_eq!(repaired.mesh, mesh);
        assert!(repaired.vertex_map.iter().copied().eq(0..mesh.positions().len() as u32));
    }
}

#[test]
fn a_noisy_scrambled_soup_closes_at_any_scale_and_place() {
    let (solid, mut random) = (torus(12), random(3));
    let noisy = soup(&solid).map_positions(|p| p + random_vector(&mut random) * 7e-7).unwrap();
    for (placement @ (scale, _), seed) in PLACEMENTS.into_iter().zip(0..) {
        let input = scrambled(&placed(&noisy, placement), seed);
        let repaired = repair(&input);
        assert_eq!(repaired.mesh.positions().len(), solid.positions().len());
        assert_eq!(Defects::new(&repaired.mesh), Defects::default());
        assert_relative_eq!(repaired.mesh.volume() / scale.powi(3), solid.volume(), epsilon = 1e-5);
        for (original, &v) in input.positions().iter().zip(&repaired.vertex_map) {
            assert!((original - repaired.mesh.positions()[v as usize]).norm() < 3e-6 * scale);
        }
    }
}

#[test]
fn a_real_gap_stays_and_a_distant_piece_melts_nothing() {
    for shift in [1.0 + 1e-5, 1e9] {
        let repaired = repair(&joined(&cube(2), &cube(2), [shift, 0.0, 0.0])).mesh;
        assert_eq!((repaired.positions().len(), Components::new(&repaired).count), (52, 2));
    }
}

#[test]
fn a_dense_cloud_with_an_outlier_keeps_its_points() {
    let mut points = square(300).positions().to_vec();
    points.extend([Point::new(1e7, 0.0, 0.0), points[5]]);
    let repaired = repair(&Mesh::point_cloud(points.clone()).unwrap());
    assert_eq!(repaired.mesh.positions(), &points[..points.len() - 1]);
    assert_eq!(repaired.vertex_map.last(), Some(&5));
}

#[test]
fn each_piece_faces_outward_even_if_open_or_flat() {
    let ball = sphere(2);
    let upper = ball.triangles().iter().filter(|t| ball.corners(t)[0].z > 0.1).copied();
    let dome = Mesh::new(ball.positions().to_vec(), upper.collect()).unwrap();
    let scene = joined(&joined(&ball, &dome, [5.0, 0.0, 0.0]), &square(2), [9.0, 0.0, -3.0]);
    for seed in 0..8 {
        let mesh = repair(&scrambled(&scene, seed)).mesh;
        for triangle in mesh.triangles() {
            let corner = mesh.corners(triangle)[0];
            let inside = if corner.x < 2.0 { 0.0 } else { corner.x.min(5.0) };
            assert!(mesh.area_vector(triangle).dot(&(corner - Point::new(inside, 0.0, 0.0))) > 0.0);
        }
    }
}

#[test]
fn defects_are_counted_and_removed() {
    let block = cube(1);
    let (mut positions, mut triangles) = (block.positions().to_vec(), block.triangles().to_vec());
    let [a, b, c] = triangles[0];
    positions.extend([Point::new(1.2, 1.2, 1.2), Point::new(-1.0, 0.5, 0.5), positions[0]]);
    triangles[11].swap(0, 1);
    triangles.extend([[c, b, a], [a, a, b], [a, b, 9]]);
    let mesh = Mesh::new(positions, triangles).unwrap();
    let found = Defects::new(&mesh);
    assert_eq!(
        (found.boundary_edges, found.non_manifold_edges, found.inconsistent_edges),
        (2, 1, 3)
    );
    assert_eq!((found.zero_area_triangles, found.duplicate_triangles), (1, 1));
    assert_eq!((found.loose_vertices, found.duplicate_positions), (2, 1));
    assert_eq!(Components::new(&mesh).of_vertex[7..], [Some(0), None, Some(0), None]);

    let repaired = repair(&mesh);
    assert_eq!(repaired.triangle_map[11..], [Some(11), Some(0), None, Some(12)]);
    assert_eq!((&repaired.loose_vertices[..], repaired.vertex_map[10]), (&[8][..], 0));
    assert_eq!(
        repaired.mesh.positions()[repaired.vertex_map[8] as usize],
        Point::new(1.0, 1.0, 1.0)
    );
    assert_eq!(Defects::new(&repaired.mesh).inconsistent_edges, 0);
}

#[test]
fn colour_follows_welded_and_reversed_triangles() {
    let doubled = scrambled(&joined(&soup(&cube(2)), &cube(2), [0.0; 3]), 4);
    assert_eq!(repair(&doubled).mesh.triangles().len(), 48);
    assert_shaded(&repair(&shaded(&doubled)).mesh, 0.0);
    assert_u_equals_x(&repair(&textured(&doubled)).mesh);
}

#[test]
fn tangles_are_cleaned_alike_under_any_numbering() {
    for seed in 0..300 {
        let mesh = tangle(seed);
        let (repaired, other) = (repair(&mesh), repair(&scrambled(&mesh, seed)).mesh);
        let left = Defects::new(&repaired.mesh);
        assert_eq!(
            (left.duplicate_positions, left.duplicate_triangles, left.loose_vertices),
            (0, 0, 0)
        );
        assert_eq!(repaired.mesh.positions().len(), other.positions().len());
        assert_relative_eq!(repaired.mesh.area(), other.area(), epsilon = 1e-9);
        for (triangle, kept) in mesh.triangles().iter().zip(&repaired.triangle_map) {
            let Some(kept) = kept.map(|t| repaired.mesh.triangles()[t as usize]) else { continue };
            assert!(triangle.iter().all(|&v| kept.contains(&repaired.vertex_map[v as usize])));
        }
    }
}

#[test]
fn coordinates_at_the_limits_of_f64_keep_their_vertices() {
    for scale in [1e-300, 1e308] {
        let mesh = soup(&sphere(1)).map_positions(|p| p * scale).unwrap();
        assert_eq!(repair(&mesh).mesh.positions().len(), 42);
    }
}
