//! The exact, fast marching and heat methods against closed forms and each other.

use std::f64::consts::PI;

use approx::assert_relative_eq;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use shapeprint_geodesic::{
    Error, Geodesics, Links,
    Method::{self, Edges, Exact, FastMarching, Heat},
    geodesic_distances,
};
use shapeprint_mesh::{
    Mesh, Point, Vector,
    primitives::{cube, sphere, square, torus},
    sample_surface, subdivide,
};

use crate::tangle;

const METHODS: [Method; 4] = [Exact, FastMarching, Heat, Edges(Links::Unfolded)];

fn distances(mesh: &Mesh, sources: &[u32], method: Method) -> Vec<f64> {
    geodesic_distances(mesh, sources, method).unwrap()
}

/// The summed error over the summed distance.
fn error(found: &[f64], truth: &[f64]) -> f64 {
    let gaps = found.iter().zip(truth).map(|(found, truth)| (found - truth).abs());
    gaps.sum::<f64>() / truth.iter().sum::<f64>()
}

fn straight(mesh: &Mesh, source: usize) -> Vec<f64> {
    mesh.positions().iter().map(|point| (point - mesh.positions()[source]).norm()).collect()
}

fn shaken(mesh: &Mesh, amount: f64, seed: u64) -> Mesh {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    mesh.map_positions(|p| p + Vector::from_fn(|_, _| random.random_range(-amount..amount)))
        .unwrap()
}

fn mesh(points: &[[f64; 3]], triangles: &[[u32; 3]]) -> Mesh {
    Mesh::new(points.iter().map(|&point| point.into()).collect(), triangles.to_vec()).unwrap()
}

#[test]
fn in_a_plane_the_ways_are_straight() {
    let grid = square(30);
    for source in [0, 17, 480] {
        let (truth, found) = (straight(&grid, source), |m| distances(&grid, &[source as u32], m));
        assert_relative_eq!(found(Exact)[..], truth[..], max_relative = 1e-12);
        assert!(error(&found(FastMarching), &truth) < 1e-3);
        assert!(error(&found(Heat), &truth) < 0.02);
    }
}

#[test]
fn exact_paths_bend_round_a_notch() {
    let grid = square(8);
    let is_kept =
        |triangle: &&[u32; 3]| grid.corners(triangle).iter().any(|p| p.x < 0.5 || p.y < 0.5);
    let triangles = grid.triangles().iter().filter(is_kept).copied().collect();
    let notched = Mesh::new(grid.positions().to_vec(), triangles).unwrap();
    let at = |x, y| grid.positions().iter().position(|p| (p.x, p.y) == (x, y)).unwrap();
    let found = distances(&notched, &[at(1.0, 0.25) as u32], Exact);
    assert_relative_eq!(
        found[at(0.375, 1.0)],
        0.5_f64.hypot(0.25) + 0.5_f64.hypot(0.125),
        epsilon = 1e-13
    );
    assert_eq!(found[at(1.0, 1.0)], f64::INFINITY);
}

#[test]
fn exact_distances_are_symmetric_and_ignore_the_triangulation() {
    for (seed, shape) in (0..).zip([sphere(2), torus(7), square(11), cube(4)]) {
        for amount in [1e-7, 0.01, 0.2] {
            let rough = shaken(&shape, amount, seed);
            let all: Vec<u32> = (0..rough.positions().len() as u32).collect();
            let table = Geodesics::new(&rough, Exact).unwrap().table(&all).unwrap();
            assert!((&table - &table.t()).iter().all(|gap| gap.abs() < 1e-10), "{seed}, {amount}");
            let finer = distances(&subdivide(&subdivide(&rough).unwrap()).unwrap(), &[5], Exact);
            assert_relative_eq!(finer[..all.len()], table.row(5).to_vec()[..], epsilon = 1e-10);
        }
    }
}

#[test]
fn exact_paths_cross_fins_pinches_and_flat_triangles() {
    let spine = [[0.0, 0.0, -1.0], [0.0, 0.0, 1.0]];
    let tips =
        [[1.0, 0.0, 0.0], [0.0, 2.0, 0.0], [-3.0, 0.0, 0.0], [-3.0, 4.0, 0.0], [-3.0, 0.0, 5.0]];
    let book = mesh(&[&spine[..], &tips].concat(), &[[0, 1, 2], [0, 1, 3], [1, 0, 4], [4, 5, 6]]);
    assert_relative_eq!(
        distances(&book, &[2], Exact)[3..],
        [3.0, 4.0, 8.0, 9.0][..],
        epsilon = 1e-12
    );

    // Vertex 4 lies on the edge from 0 to 1, and a triangle without area closes the crack.
    let points =
        [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [3.0, -1.0, 0.0], [1.0, 2.0, 0.0], [1.0, 0.0, 0.0]];
    let mended = mesh(&points, &[[1, 0, 2], [0, 1, 4], [0, 4, 3], [4, 1, 3]]);
    for source in 0..5 {
        let found = distances(&mended, &[source as u32], Exact);
        assert_relative_eq!(found[..], straight(&mended, source)[..], epsilon = 1e-9);
    }
}

#[test]
fn tangles_give_distances_between_the_straight_line_and_the_edges() {
    for seed in 0..120 {
        let shape = tangle(seed);
        let source = shape.triangles()[0][0];
        let [edges, exact] = [Edges(Links::Edges), Exact].map(|m| distances(&shape, &[source], m));
        let floor = straight(&shape, source as usize);
        for (vertex, &distance) in exact.iter().enumerate() {
            assert!(floor[vertex] - 1e-9 <= distance && distance <= edges[vertex] + 1e-9);
            let back = distances(&shape, &[vertex as u32], Exact)[source as usize];
            assert_relative_eq!(back, distance, epsilon = 1e-9);
        }
        for found in [FastMarching, Heat].map(|method| distances(&shape, &[source], method)) {
            for (vertex, distance) in found.into_iter().enumerate() {
                assert_eq!(distance.is_finite(), edges[vertex].is_finite(), "{seed}");
                assert!(distance >= floor[vertex] - 1e-9);
            }
        }
    }
}

#[test]
fn meshes_and_clouds_of_a_sphere_give_great_circles() {
    let samples = sample_surface(&sphere(4), 3_000, 1).unwrap();
    let points = samples.iter().map(|sample| sample.position.coords.normalize().into());
    let cloud = Mesh::point_cloud(points.collect()).unwrap();
    assert_eq!(geodesic_distances(&cloud, &[0], Exact), Err(Error::NoTriangles));
    for (shape, method, limit) in [
        (&sphere(4), Exact, 1e-3),
        (&sphere(4), FastMarching, 5e-3),
        (&sphere(4), Heat, 0.015),
        (&cloud, FastMarching, 0.01),
        (&cloud, Heat, 0.025),
    ] {
        let arcs = straight(shape, 0).into_iter().map(|chord| 2.0 * (chord / 2.0).min(1.0).asin());
        let error = error(&distances(shape, &[0], method), &Vec::from_iter(arcs));
        assert!(error < limit, "{method:?}: {error}");
    }
}

#[test]
fn a_whole_boundary_is_zero_and_the_rest_near_the_nearest_source() {
    let grid = square(32);
    let depth = |p: &Point| p.x.min(p.y).min(1.0 - p.x).min(1.0 - p.y);
    let depths: Vec<_> = grid.positions().iter().map(depth).collect();
    let rim: Vec<u32> = (0..depths.len() as u32).filter(|&v| depths[v as usize] == 0.0).collect();
    let ring = torus(30);
    let each = Geodesics::new(&ring, Exact).unwrap().table(&[3, 700, 2_000]).unwrap();
    let nearest = each.fold_axis(ndarray::Axis(0), f64::INFINITY, |a, b| a.min(*b)).to_vec();
    for (method, limit) in METHODS.into_iter().zip([1e-12, 0.01, 0.05, 0.05]) {
        let found = distances(&grid, &rim, method);
        assert!(rim.iter().all(|&vertex| found[vertex as usize] == 0.0));
        let errors =
            [error(&found, &depths), error(&distances(&ring, &[3, 700, 2_000], method), &nearest)];
        assert!(errors.iter().all(|&error| error < limit), "{method:?}: {errors:?}");
    }
}

#[test]
fn separate_triangles_and_loose_vertices_are_infinitely_far() {
    let first = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    let points = [&first[..], &first.map(|[x, y, _]| [x, y, 1.0]), &[[5.0; 3]]].concat();
    let shape = mesh(&points, &[[0, 1, 2], [3, 4, 5]]);
    for method in METHODS {
        let reached = |sources: &[u32]| -> Vec<usize> {
            let found = distances(&shape, sources, method);
            (0..7).filter(|&vertex| found[vertex] != f64::INFINITY).collect()
        };
        assert_eq!(reached(&[0]), [0, 1, 2]);
        assert_eq!(reached(&[4, 5]), [3, 4, 5]);
        assert_eq!(reached(&[6]), [6]);
        assert_eq!(reached(&[]), [0; 0]);
        let refusal = Error::SourceOutOfRange { vertex: 7, vertices: 7 };
        assert_eq!(geodesic_distances(&shape, &[7], method), Err(refusal));
    }
    assert_eq!(Geodesics::new(&shape, Exact).unwrap().farthest_points(2, 6).unwrap(), [0, 3]);
}

#[test]
fn heat_crosses_a_strip_on_which_it_would_underflow() {
    let points = (0..8_002).map(|v| [f64::from(v / 2), f64::from(v % 2), 0.0]).collect::<Vec<_>>();
    let triangles: Vec<_> = (0..8_000).map(|v| [v, v + 1, v + 2]).collect();
    let strip = mesh(&points, &triangles);
    let found = distances(&strip, &[0], Heat);
    assert_relative_eq!(found[100..], straight(&strip, 0)[100..], max_relative = 0.01);
}

#[test]
fn soups_units_and_tables_change_nothing() {
    let solid = shaken(&torus(9), 0.03, 0);
    let corners = solid.triangles().as_flattened();
    let wound = |t: u32| {
        if t.is_multiple_of(3) {
            [3 * t, 3 * t + 2, 3 * t + 1]
        } else {
            [3 * t, 3 * t + 1, 3 * t + 2]
        }
    };
    for (method, scale) in METHODS.into_iter().flat_map(|m| [(m, 1e-9), (m, PI * 1e9)]) {
        let points = corners.iter().map(|&v| solid.positions()[v as usize] * scale).collect();
        let soup = Mesh::new(points, (0..solid.triangles().len() as u32).map(wound).collect());
        let sources: Vec<u32> = (0..11).map(|number| 97 * number).collect();
        let table = Geodesics::new(&soup.unwrap(), method).unwrap().table(&sources).unwrap();
        for (row, &source) in table.outer_iter().zip(&sources) {
            let plain = distances(&solid, &[corners[source as usize]], method);
            for (found, &vertex) in row.iter().zip(corners) {
                assert_relative_eq!(found / scale, plain[vertex as usize], epsilon = 1e-7);
            }
        }
    }
}
