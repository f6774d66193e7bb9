use std::f64::consts::TAU;

use approx::assert_relative_eq;
use shapeprint_mesh::{
    Colouring, Components, Defects, Error, Mesh, Point, Simplified, SimplifyOptions, Stop,
    Topology,
    primitives::{cube, sphere, square, torus},
    repair, sample_surface, simplify,
};

use crate::shapes::*;

fn to(mesh: &Mesh, target: usize) -> Simplified {
    simplify(mesh, &SimplifyOptions::to_triangles(target)).unwrap()
}

fn freely(mesh: &Mesh, target: usize) -> Simplified {
    let options =
        SimplifyOptions { topology: Topology::Free, ..SimplifyOptions::to_triangles(target) };
    simplify(mesh, &options).unwrap()
}

#[test]
fn a_sphere_stays_round_and_outward_at_any_scale_and_place() {
    for placement @ (scale, _) in PLACEMENTS {
        let ball = placed(&sphere(5), placement);
        let Simplified { mesh, vertex_map, stop } = to(&ball, 1000);
        assert_eq!((stop, mesh.triangles().len()), (Stop::Reached, 1000));
        assert_eq!(Defects::new(&mesh), Defects::default());
        let centre = ball.centroid();
        for sample in sample_surface(&mesh, 5000, 0).unwrap() {
            let outward = (sample.position - centre) / scale;
            assert_relative_eq!(outward.norm(), 1.0, epsilon = 0.012);
            let normal = mesh.area_vector(&mesh.triangles()[sample.triangle as usize]);
            assert!(normal.angle(&outward) < 0.3);
        }
        for (original, &v) in ball.positions().iter().zip(&vertex_map) {
            assert!((original - mesh.positions()[v as usize]).norm() < 0.25 * scale);
        }
    }
}

#[test]
fn flat_faces_creases_and_boundaries_cost_nothing() {
    for placement @ (scale, _) in PLACEMENTS {
        let block = to(&placed(&cube(20), placement), 12).mesh;
        assert_eq!(block.triangles().len(), 12);
        assert_relative_eq!(block.volume() / scale.powi(3), 1.0, epsilon = 1e-3);
        let sheet = to(&placed(&square(30), placement), 2).mesh;
        assert_eq!(sheet.triangles().len(), 2);
        assert_relative_eq!(sheet.area() / scale.powi(2), 1.0, epsilon = 1e-3);
    }
    let sheet = to(&square(60), 300).mesh;
    assert!(sheet.triangles().iter().all(|t| sheet.area_vector(t).z > 0.0));
}

#[test]
fn topology_is_kept_to_the_end_and_the_miss_is_reported() {
    let ring = torus(10);
    let holed = Mesh::new(ring.positions().to_vec(), ring.triangles()[1..].to_vec()).unwrap();
    for input in [sphere(3), holed, scrambled(&ring, 1), joined(&ring, &square(5), [4.0; 3]), ring]
    {
        let Simplified { mesh, stop, .. } = to(&input, 1);
        let defects = Defects::new(&mesh);
        assert_eq!(
            (stop, defects.non_manifold_edges, defects.duplicate_triangles),
            (Stop::Blocked, 0, 0)
        );
        assert_eq!(euler_characteristic(&mesh), euler_characteristic(&input));
        assert_eq!(Components::new(&mesh).count, Components::new(&input).count);
        assert!(mesh.triangles().len() < 40);
    }
}

#[test]
fn a_soup_is_welded_first() {
    let input = scrambled(&soup(&torus(20)), 2);
    let Simplified { mesh, vertex_map, .. } = to(&input, 400);
    assert_eq!((vertex_map.len(), mesh.triangles().len()), (input.positions().len(), 400));
    assert_eq!(Defects::new(&mesh).boundary_edges, 0);
    assert_relative_eq!(repair(&mesh).mesh.volume(), torus(20).volume(), max_relative = 0.04);
}

#[test]
fn free_topology_drops_specks_rather_than_the_shape() {
    let speck = cube(1).map_positions(|p| p * 1e-3).unwrap();
    let dusty = (0..100).fold(sphere(3), |all, i| joined(&all, &speck, [2.0, f64::from(i), 0.0]));
    assert_eq!(to(&dusty, 300).stop, Stop::Blocked);
    let Simplified { mesh, stop, .. } = freely(&dusty, 300);
    assert_eq!(stop, Stop::Reached);
    assert_relative_eq!(mesh.area(), sphere(3).area(), max_relative = 0.03);
}

#[test]
fn tangles_give_valid_meshes_and_true_reports() {
    for seed in 0..500 {
        let (input, target) = (tangle(seed), 1 + seed as usize % 20);
        for Simplified { mesh, vertex_map, stop } in [to(&input, target), freely(&input, target)] {
            assert_eq!(stop == Stop::Reached, mesh.triangles().len() <= target);
            assert_eq!(mesh.is_point_cloud(), repair(&input).mesh.is_point_cloud());
            assert!(vertex_map.iter().all(|&v| (v as usize) < mesh.positions().len()));
            let defects = Defects::new(&mesh);
            assert_eq!((defects.loose_vertices, defects.duplicate_triangles), (0, 0));
        }
    }
}

#[test]
fn a_disc_of_one_huge_fan_shrinks() {
    let spokes = 50_000;
    let rim = (0..spokes).map(|i| (TAU * f64::from(i) / f64::from(spokes)).sin_cos());
    let positions = rim.map(|(y, x)| Point::new(x, y, 0.0)).chain([Point::origin()]).collect();
    let disc = Mesh::new(positions, (0..spokes).map(|i| [spokes, i, (i + 1) % spokes]).collect());
    let Simplified { mesh, stop, .. } = to(&disc.unwrap(), 100);
    assert_eq!(stop, Stop::Reached);
    assert_relative_eq!(mesh.area(), TAU / 2.0, max_relative = 0.01);
}

#[test]
fn weights_keep_detail_where_they_are_high() {
    let ball = soup(&sphere(4));
    let weights: Vec<f64> =
        ball.positions().iter().map(|p| if p.z > 0.0 { 1024.0 } else { 1.0 }).collect();
    let options =
        SimplifyOptions { vertex_weights: Some(&weights), ..SimplifyOptions::to_triangles(1000) };
    let mesh = simplify(&ball, &options).unwrap().mesh;
    let upper = mesh.positions().iter().filter(|p| p.z > 0.0).count() as f64;
    // The cost goes with √weight · area^2.5, so 1024 times the weight is 4 times as dense.
    assert_relative_eq!(upper / mesh.positions().len() as f64, 0.8, epsilon = 0.06);
}

#[test]
fn evenness_gives_triangles_of_like_size_and_no_slivers() {
    let cigar = sphere(5).map_positions(|p| Point::new(4.0 * p.x, p.y, p.z)).unwrap();
    let slivers = |evenness| {
        let options = SimplifyOptions { evenness, ..SimplifyOptions::to_triangles(1000) };
        let mesh = simplify(&cigar, &options).unwrap().mesh;
        let has_small_angle = |[a, b, c]: [Point; 3]| {
            [(b - a, c - a), (a - b, c - b), (a - c, b - c)].iter().any(|(u, v)| u.angle(v) < 0.4)
        };
        mesh.triangles().iter().filter(|t| has_small_angle(mesh.corners(t))).count()
    };
    assert!(slivers(0.0) > 200 && slivers(0.1) < 20);
}

#[test]
fn each_kind_of_colour_survives() {
    let sheet = square(40);
    assert_shaded(&to(&shaded(&sheet), 800).mesh, 8.0);
    let baked = to(&textured(&sheet), 800).mesh;
    let halves =
        sheet.triangles().iter().map(|t| [if sheet.corners(t)[0].x < 0.5 { 0 } else { 255 }; 3]);
    let faces =
        to(&sheet.clone().with_colouring(Colouring::Face(halves.collect())).unwrap(), 800).mesh;
    for mesh in [baked, faces] {
        for s in sample_surface(&mesh, 500, 0)
            .unwrap()
            .iter()
            .filter(|s| (s.position.x - 0.5).abs() > 0.15)
        {
            let expected = [if s.position.x < 0.5 { 0 } else { 255 }; 3];
            assert_eq!(mesh.colour_at(s.triangle as usize, s.weights), Some(expected));
        }
    }
}

#[test]
fn a_small_mesh_is_unchanged_and_bad_options_are_refused() {
    let (block, defaults) = (shaded(&cube(1)), SimplifyOptions::to_triangles(12));
    assert_eq!(to(&block, 12).mesh, block);
    let error = |options| simplify(&block, &options).unwrap_err();
    assert!(error(SimplifyOptions::to_triangles(0)).to_string().contains("triangles is 0"));
    let uneven = SimplifyOptions { evenness: f64::NAN, ..defaults };
    assert!(error(uneven).to_string().starts_with("evenness is NaN"));
    let weighted = |weights| error(SimplifyOptions { vertex_weights: Some(weights), ..defaults });
    assert!(matches!(weighted(&[1.0]), Error::WrongLength { found: 1, expected: 8, .. }));
    assert_eq!(weighted(&[-1.0; 8]), Error::BadWeight { vertex: 0, weight: -1.0 });
}
