use std::f64::consts::PI;

use approx::assert_relative_eq;
use nalgebra::{DMatrix, DVector};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_mesh::{Mesh, Point, Vector, primitives};
use shapeprint_spectral::*;

use crate::{shapes::*, with_threads};

fn cloud_laplacian(mesh: &Mesh) -> Laplacian {
    point_cloud_laplacian(mesh, &CloudOptions::default()).unwrap()
}

fn lowest(laplacian: &Laplacian, count: usize) -> Vec<f64> {
    let options = EigenOptions { count, ..EigenOptions::default() };
    lowest_eigenpairs(laplacian.stiffness(), laplacian.mass_matrix().view(), &options)
        .unwrap()
        .values
}

#[track_caller]
fn assert_weights_are_a_graph(laplacian: &Laplacian) {
    let stiffness = laplacian.stiffness();
    for (row, entries) in stiffness.outer_iterator().enumerate() {
        assert!(entries.data().iter().sum::<f64>().abs() <= 1e-12 * entries[row]);
        for (column, &entry) in entries.iter().filter(|&(column, _)| column != row) {
            assert!(entry < 0.0 && stiffness.get(column, row) == Some(&entry));
        }
    }
    assert!(laplacian.mass().iter().all(|&mass| mass > 0.0 && mass.is_finite()));
}

#[track_caller]
fn assert_same_after_renumbering(before: &Laplacian, after: &Laplacian, numbers: &[usize]) {
    let (n, renumbered) = (numbers.len(), dense_stiffness(after));
    let restored = DMatrix::from_fn(n, n, |i, j| renumbered[(numbers[i], numbers[j])]);
    assert_close(restored.as_slice(), dense_stiffness(before).as_slice(), 1e-7);
    let mass: Vec<f64> = numbers.iter().map(|&new| after.mass()[new]).collect();
    assert_close(&mass, before.mass(), 1e-7);
}

/// Random triangles on few points, so that most edges are non-manifold.
fn tangle(seed: u64) -> Mesh {
    let mut random = Pcg64::seed_from_u64(seed);
    let points = (0..12).map(|_| Vector::from_fn(|_, _| random.random()).into()).collect();
    let triangles =
        (0..120).map(|t| [t % 12, random.random_range(0..12), random.random_range(0..12)]);
    Mesh::new(points, triangles.collect()).unwrap()
}

#[test]
fn cotangent_weights_of_a_right_triangle() {
    let triangle = mesh(&[[0., 0., 0.], [2., 0., 0.], [0., 1., 0.]], &[[0, 1, 2]]);
    let laplacian = cotangent_laplacian(&triangle).unwrap();
    let expected = [1.25, -0.25, -1.0, -0.25, 0.25, 0.0, -1.0, 0.0, 1.0];
    assert_close(dense_stiffness(&laplacian).as_slice(), &expected, 1e-15);
    assert_close(laplacian.mass(), &[1.0 / 3.0; 3], 1e-15);
}

#[test]
fn robust_equals_cotangent_on_a_delaunay_mesh() {
    let sphere = primitives::sphere(2);
    let unchanged: Vec<usize> = (0..sphere.positions().len()).collect();
    let (plain, robust) =
        (cotangent_laplacian(&sphere).unwrap(), robust_laplacian(&sphere).unwrap());
    assert_same_after_renumbering(&plain, &robust, &unchanged);
}

#[test]
fn flips_in_the_plane_give_the_delaunay_weights_found_by_brute_force() {
    let grid = primitives::square(8);
    let mut random = Pcg64::seed_from_u64(3);
    let is_inside = |p: &Point| p.x.min(p.y) > 0.0 && p.x.max(p.y) < 1.0;
    let mut shake = || Vector::new(random.random(), random.random(), 0.0) * 0.04;
    let sheet = grid.map_positions(|p| if is_inside(p) { p + shake() } else { *p }).unwrap();

    let points = sheet.positions();
    let n = points.len() as u32;
    let triples = (0..n).flat_map(|a| (0..a).flat_map(move |b| (0..b).map(move |c| [a, b, c])));
    let has_empty_circle = |triangle: &[u32; 3]| {
        let [a, b, c] = sheet.corners(triangle);
        let (u, v) = (b - a, c - a);
        let normal = u.cross(&v);
        let radius = (v * u.norm_squared() - u * v.norm_squared()).cross(&normal)
            / (2.0 * normal.norm_squared());
        normal.norm() > 1e-9
            && points.iter().all(|p| (p - a - radius).norm() > radius.norm() - 1e-9)
    };
    let delaunay = Mesh::new(points.to_vec(), triples.filter(has_empty_circle).collect()).unwrap();
    assert_eq!(delaunay.triangles().len(), sheet.triangles().len());

    let expected = dense_stiffness(&cotangent_laplacian(&delaunay).unwrap());
    let found = dense_stiffness(&robust_laplacian(&sheet).unwrap());
    let unflipped = dense_stiffness(&cotangent_laplacian(&sheet).unwrap());
    assert!((&unflipped - &expected).amax() > 0.1);
    assert_close(found.as_slice(), expected.as_slice(), 1e-12);
}

#[test]
fn an_obtuse_triangle_flips_its_boundary_into_two_cones() {
    // Each sharp corner becomes the tip of a cone, whose one edge weighs tan(corner angle) / 2.
    let triangle = mesh(&[[0., 0., 0.], [5., 0., 0.], [2., 1., 0.]], &[[0, 1, 2]]);
    let laplacian = robust_laplacian(&triangle).unwrap();
    let (a, b) = (1.0 / 4.0, 1.0 / 6.0);
    let expected = [a, 0.0, -a, 0.0, b, -b, -a, -b, a + b];
    assert_close(dense_stiffness(&laplacian).as_slice(), &expected, 1e-14);
    assert_relative_eq!(laplacian.mass().iter().sum::<f64>(), 2.5, max_relative = 1e-14);
}

#[test]
fn robust_weights_are_positive_and_keep_the_area_on_any_mesh() {
    let open = jittered(&primitives::square(9), [0.05; 3], 2);
    for shape in (0..40).map(tangle).chain([potato(3), open]) {
        let laplacian = robust_laplacian(&shape).unwrap();
        assert_weights_are_a_graph(&laplacian);
        assert_relative_eq!(
            laplacian.mass().iter().sum::<f64>(),
            shape.area(),
            max_relative = 1e-3
        );
    }
}

#[test]
fn robust_laplacian_ignores_rotation_numbering_and_winding() {
    // Shearing by whole cells makes flips end in squares, whose diagonals are a free choice.
    let sheared = primitives::square(6).map_positions(|p| Point::new(p.x + 2.0 * p.y, p.y, 0.0));
    let open = jittered(&primitives::square(9), [0.05; 3], 2);
    for shape in (0..10).map(tangle).chain([potato(2), open, primitives::cube(3), sheared.unwrap()])
    {
        let (other, numbers) = disguised(&shape, 5);
        let (before, after) =
            (robust_laplacian(&shape).unwrap(), robust_laplacian(&other).unwrap());
        assert_same_after_renumbering(&before, &after, &numbers);
    }
}

#[test]
fn faces_that_overlap_in_a_plane_or_are_flat_keep_their_order_under_rotation() {
    // Round one edge: three faces in one half-plane, one flat face, and two others.
    let apexes = [
        [0.3, 0.2, 0.],
        [0.8, 0.1, 0.],
        [1.4, 0.9, 0.],
        [0.4, 0., 0.],
        [0.5, -0.1, 0.2],
        [0.9, 0., -0.7],
    ];
    let triangles: Vec<[u32; 3]> = (2..8).map(|apex| [0, 1, apex]).collect();
    let shape = mesh(&[&[[0., 0., 0.], [1., 0., 0.]], &apexes[..]].concat(), &triangles);
    for seed in 0..30 {
        let (other, numbers) = disguised(&shape, seed);
        let (before, after) =
            (robust_laplacian(&shape).unwrap(), robust_laplacian(&other).unwrap());
        assert_same_after_renumbering(&before, &after, &numbers);
    }
}

#[test]
fn mass_on_a_cube_has_the_symmetry_of_the_cube() {
    assert_close(robust_laplacian(&primitives::cube(1)).unwrap().mass(), &[0.75; 8], 1e-14);
}

#[test]
fn three_pages_of_a_book_have_the_spectrum_of_a_star() {
    // Across the spine, a page's slowest mode is a quarter wave, and two of those are independent.
    let page = primitives::square(24);
    let turn = |angle: f64| {
        page.map_positions(|p| Point::new(p.x * angle.cos(), p.x * angle.sin(), 0.25 * p.y))
            .unwrap()
    };
    let book = spectrum(&joined(&[turn(0.0), turn(2.0), turn(4.5)]), 4).unwrap();
    assert_close(&book.values, &[0.0, PI * PI / 4.0, PI * PI / 4.0, PI * PI], 3e-3);
}

#[test]
fn the_cotangent_laplacian_lists_zero_area_triangles() {
    let points = [[0., 0., 0.], [1., 0., 0.], [2., 0., 0.], [0., 1., 0.]];
    let flawed = mesh(&points, &[[3, 3, 0], [0, 1, 3], [0, 2, 1], [1, 2, 3]]);
    let message = cotangent_laplacian(&flawed).unwrap_err().to_string();
    assert!(message.contains("triangles 0, 2"), "{message}");
    assert_weights_are_a_graph(&robust_laplacian(&flawed).unwrap());

    let options = ShapeOptions { laplacian: MeshLaplacian::Cotangent, ..ShapeOptions::default() };
    let message =
        PreparedShape::new(&flawed, &options).unwrap().laplacian().unwrap_err().to_string();
    assert!(message.contains("triangle 2"), "{message}");
}

#[test]
fn laplacians_have_the_positive_sign_and_measure_dirichlet_energy() {
    let sheet = primitives::square(10);
    let x = DVector::from_iterator(121, sheet.positions().iter().map(|p| 3.0 * p.x + 4.0 * p.y));
    for laplacian in
        [cotangent_laplacian(&sheet), robust_laplacian(&sheet), Ok(cloud_laplacian(&sheet))]
    {
        let energy = x.dot(&(dense_stiffness(&laplacian.unwrap()) * &x));
        assert_relative_eq!(energy, 25.0, max_relative = 1e-9);
    }
}

#[test]
fn a_cloud_on_the_sphere_has_the_spectrum_and_area_of_the_sphere() {
    let sphere = jittered(&primitives::sphere(4), [0.02; 3], 4);
    let laplacian =
        cloud_laplacian(&sphere.map_positions(|p| p.coords.normalize().into()).unwrap());
    assert_weights_are_a_graph(&laplacian);
    assert_relative_eq!(laplacian.mass().iter().sum::<f64>(), 4.0 * PI, max_relative = 0.01);
    assert_close(&lowest(&laplacian, 16), &sphere_values(16), 0.02);
}

#[test]
fn a_cloud_laplacian_ignores_rotation_and_numbering() {
    for shape in [cloud(&potato(3)), cloud(&primitives::square(12))] {
        let (other, numbers) = disguised(&shape, 6);
        assert_same_after_renumbering(&cloud_laplacian(&shape), &cloud_laplacian(&other), &numbers);
    }
}

#[test]
fn duplicate_points_keep_their_rows_and_leave_the_spectrum_alone() {
    let clean = cloud(&potato(2));
    let copies: Vec<Point> = (0..90).map(|i| clean.positions()[i.min(40)]).collect();
    let doubled = extended(&clean, &copies, &[]);
    let laplacian = cloud_laplacian(&doubled);
    assert_eq!(laplacian.mass().len(), 162 + 90);
    assert_eq!(laplacian, cloud_laplacian(&doubled));
    assert_weights_are_a_graph(&laplacian);
    let expected = dense_values(&cloud_laplacian(&clean));
    assert_close(&dense_values(&laplacian)[..20], &expected[..20], 1e-5);
    assert_close(&spectrum(&doubled, 20).unwrap().values, &expected[..20], 1e-8);
}

#[test]
fn collinear_points_have_the_spectrum_of_a_segment() {
    let points = (0..=200).map(|i| Point::new(0.6, 0.0, 0.8) * f64::from(i) / 200.0).collect();
    let laplacian = cloud_laplacian(&Mesh::point_cloud(points).unwrap());
    assert_weights_are_a_graph(&laplacian);
    assert_close(&dense_values(&laplacian)[..3], &[0.0, PI * PI, 4.0 * PI * PI], 0.02);
}

#[test]
fn clouds_that_sample_no_surface_still_get_a_row_for_each_point() {
    let lattice = (0..216).map(|i| Point::new((i % 6).into(), (i / 6 % 6).into(), (i / 36).into()));
    let three = vec![Point::origin(), Point::new(1.0, 0.0, 0.0), Point::new(0.0, 1.0, 0.0)];
    let outlier = extended(&cloud(&potato(2)), &[Point::new(1e4, 0.0, 0.0)], &[]);
    for points in [lattice.collect(), three, outlier.positions().to_vec()] {
        let laplacian = cloud_laplacian(&Mesh::point_cloud(points.clone()).unwrap());
        assert_eq!(laplacian.mass().len(), points.len());
        assert_weights_are_a_graph(&laplacian);
    }
}

#[test]
fn a_graph_sums_parallel_edges_and_ignores_loops() {
    let laplacian =
        graph_laplacian(4, &[(0, 1, 1.0), (1, 0, 2.0), (2, 2, 9.0), (2, 1, 0.5)]).unwrap();
    let expected = [3., -3., 0., 0., -3., 3.5, -0.5, 0., 0., -0.5, 0.5, 0., 0., 0., 0., 0.];
    assert_eq!(dense_stiffness(&laplacian).as_slice(), expected);
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let sphere = primitives::sphere(0);
    let two_points = mesh(&[[0., 0., 0.], [1., 0., 0.], [1., 0., 0.]], &[]);
    for (result, cause) in [
        (robust_laplacian(&two_points), "no triangles"),
        (robust_laplacian(&moved(&sphere, 0.0, [0.0; 3])), "any area"),
        (robust_laplacian(&moved(&sphere, 1e200, [0.0; 3])), "rescale"),
        (cotangent_laplacian(&moved(&sphere, 1e200, [0.0; 3])), "rescale"),
        (
            point_cloud_laplacian(&moved(&sphere, 1e200, [0.0; 3]), &CloudOptions::default()),
            "rescale",
        ),
        (point_cloud_laplacian(&two_points, &CloudOptions::default()), "2 distinct points"),
        (point_cloud_laplacian(&sphere, &CloudOptions { neighbours: 1 }), "`neighbours` is 1"),
        (graph_laplacian(2, &[(0, 2, 1.0)]), "vertex 2"),
        (graph_laplacian(2, &[(0, 1, 1.0), (0, 1, -1.0)]), "edge 1"),
        (graph_laplacian(2, &[(0, 1, f64::NAN)]), "edge 0"),
        (graph_laplacian(2, &[]).unwrap().with_mass(vec![1.0, 0.0]), "vertex 1"),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn laplacians_are_the_same_at_any_thread_count() {
    let shape = potato(6);
    assert!(shape.triangles().len() > 70_000);
    let all = || {
        [
            cotangent_laplacian(&shape).unwrap(),
            robust_laplacian(&shape).unwrap(),
            cloud_laplacian(&shape),
        ]
    };
    assert!(with_threads(1, all) == with_threads(3, all));
}
