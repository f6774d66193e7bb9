use std::f64::consts::PI;

use approx::assert_relative_eq;
use ndarray::{Array2, ArrayView1, Axis};
use shapeprint_mesh::{Mesh, Point, primitives};
use shapeprint_spectral::*;

use crate::shapes::*;

#[track_caller]
fn checked_spectrum(shape: &Mesh, count: usize) -> Spectrum {
    let found = spectrum(shape, count).unwrap();
    assert_eq!(found.vectors.dim(), (shape.positions().len(), found.values.len()));
    assert!(found.values.is_sorted() && found.values[0] == 0.0);
    let mass = ArrayView1::from(&found.mass).insert_axis(Axis(1));
    let error =
        found.vectors.t().dot(&(&found.vectors * &mass)) - Array2::<f64>::eye(found.values.len());
    assert!(error.iter().all(|entry| entry.abs() < 1e-6), "not orthonormal under the mass");
    found
}

#[test]
fn the_sphere_has_its_analytic_spectrum_with_every_repeat() {
    let sphere = primitives::sphere(4);
    assert_close(&checked_spectrum(&sphere, 36).values, &sphere_values(36), 0.015);
    assert_close(&checked_spectrum(&cloud(&sphere), 36).values, &sphere_values(36), 0.015);
}

#[test]
fn an_open_patch_has_the_neumann_spectrum_and_small_residuals() {
    let patch = primitives::square(40);
    let found = checked_spectrum(&patch, 8);
    assert_close(&found.values, &[0., 1., 1., 2., 4., 4., 5., 5.].map(|x| x * PI * PI), 3e-3);

    let laplacian = robust_laplacian(&patch).unwrap();
    for (vector, value) in found.vectors.columns().into_iter().zip(&found.values) {
        let rows = laplacian.stiffness().to_owned();
        let squares =
            rows.outer_iterator().zip(&found.mass).zip(vector).map(|((row, mass), own)| {
                let product: f64 = row.iter().map(|(column, entry)| entry * vector[column]).sum();
                (product - value * mass * own).powi(2) / mass
            });
        assert!(squares.sum::<f64>().sqrt() <= 1e-6 * found.values[7]);
    }
}

#[test]
fn spectra_carry_the_units_of_the_file() {
    for shape in [potato(2), cloud(&potato(2))] {
        let unit = checked_spectrum(&shape, 12);
        for scale in [1e-8, 1e-3, 1e8] {
            let scaled = checked_spectrum(&moved(&shape, scale, [0.0; 3]), 12);
            let values: Vec<f64> =
                scaled.values.iter().map(|value| value * scale * scale).collect();
            let mass: Vec<f64> = scaled.mass.iter().map(|mass| mass / scale / scale).collect();
            assert_close(&values, &unit.values, 1e-8);
            assert_close(&mass, &unit.mass, 1e-10);
        }
    }
}

#[test]
fn survey_coordinates_lose_nothing() {
    for shape in [potato(2), cloud(&potato(2))] {
        let far = checked_spectrum(&moved(&shape, 1.0, [6.5e5, 4.2e6, 300.0]), 12);
        assert_close(&far.values, &checked_spectrum(&shape, 12).values, 1e-7);
    }
}

#[test]
fn mixed_winding_and_renumbering_only_permute_the_rows() {
    let shape = potato(2);
    let (other, numbers) = disguised(&shape, 7);
    let (before, after) = (checked_spectrum(&shape, 10), checked_spectrum(&other, 10));
    assert_close(&after.values, &before.values, 1e-8);
    let restored = after.vectors.select(Axis(0), &numbers).abs();
    assert_close(restored.as_slice().unwrap(), before.vectors.abs().as_slice().unwrap(), 1e-4);
}

#[test]
fn unwelded_seams_do_not_cut_the_surface() {
    let shape = potato(2);
    let (whole, cut) = (checked_spectrum(&shape, 10), checked_spectrum(&unwelded(&shape), 10));
    assert_eq!(cut.components, 1);
    assert_close(&cut.values, &whole.values, 1e-8);
    assert_relative_eq!(cut.mass.iter().sum::<f64>(), shape.area(), max_relative = 1e-12);
    let corners = shape.triangles().as_flattened().iter();
    let expected: Vec<f64> = corners.map(|&v| whole.vectors[[v as usize, 1]].abs()).collect();
    assert_close(&cut.vectors.column(1).abs().to_vec(), &expected, 1e-4);
}

#[test]
fn loose_vertices_add_no_zero_eigenvalue() {
    let shape = primitives::sphere(2);
    let stray = mesh(&[[0.0, 0.0, 1.5], [0.0, 0.0, -900.0]], &[]);
    let found = checked_spectrum(&joined(&[stray, shape.clone()]), 9);
    assert_eq!((found.components, &found.mass[..2]), (1, &[0.0; 2][..]));
    assert_close(&found.values, &checked_spectrum(&shape, 9).values, 1e-8);
    // Vertex 10 of the sphere is its north pole.
    assert_eq!(found.vectors.row(0), found.vectors.row(2 + 10));
}

#[test]
fn zero_area_faces_leave_the_spectrum_alone() {
    let shape = potato(3);
    let (n, [a, b, c]) = (shape.positions().len() as u32, shape.triangles()[0]);
    let [p, q, _] = shape.corners(&[a, b, c]);
    let line = |x: f64| p + (q - p) * x;
    // A repeated corner, a whisker on the surface, and a flat triangle on its own.
    let points: [Point; 5] = [0.5, 90.0, 200.0, 300.0, 500.0].map(line);
    let flawed = extended(&shape, &points, &[[a, a, b], [a, b, n + 1], [n + 2, n + 3, n + 4]]);
    let expected = checked_spectrum(&shape, 12).values;
    assert_close(&checked_spectrum(&flawed, 12).values, &expected, 1e-8);

    // A T-junction, closed by a flat triangle.
    let mut triangles = flawed.triangles().to_vec();
    triangles.splice(..1, [[a, n, c], [n, b, c], [a, b, n]]);
    let stitched =
        checked_spectrum(&Mesh::new(flawed.positions().to_vec(), triangles).unwrap(), 12);
    assert_close(&stitched.values, &expected, 2e-3);
}

#[test]
fn pieces_are_counted_and_their_spectra_merge() {
    // The strip has far more low eigenvalues than its share of the area suggests.
    let strip = primitives::square(6).map_positions(|p| Point::new(30.0 * p.x, 0.01 * p.y, 9.0));
    let parts = [
        moved(&potato(1), 0.5, [7.0; 3]),
        potato(2),
        strip.unwrap(),
        moved(&potato(2), 1.0, [-9.0; 3]),
    ];
    let shape = joined(&parts);
    let expected = dense_values(&robust_laplacian(&shape).unwrap());
    for count in [1, 3, 4, 5, 40] {
        let found = checked_spectrum(&shape, count);
        assert_eq!(found.components, 4);
        assert!(found.values.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-6), "{count}");
        assert_eq!(found.values.len(), count);
    }
}

#[test]
fn modes_are_the_non_zero_pairs_however_many_pieces_there_are() {
    let size = |i: u32| 1.0 + f64::from(i) / 50.0;
    let crumb = |i: u32| moved(&primitives::sphere(0), size(i), [f64::from(i) * 9.0, 0.0, 0.0]);
    let crumbs = joined(&(0..60).map(crumb).collect::<Vec<_>>());
    let options = ShapeOptions { eigenpairs: 10, ..ShapeOptions::default() };
    let shape = PreparedShape::new(&crumbs, &options).unwrap();
    let first = spectrum(&primitives::sphere(0), 2).unwrap().values[1];
    let expected: Vec<f64> = (0..9).map(|mode| first / size(59 - mode / 3).powi(2)).collect();
    assert_close(shape.modes().unwrap().values(), &expected, 1e-8);
    assert_eq!(shape.modes().unwrap().components(), 60);
    assert_eq!(shape.spectrum().unwrap(), checked_spectrum(&crumbs, 10));
}

#[test]
fn tiny_meshes_give_all_the_pairs_they_have() {
    let triangle = mesh(&[[0., 0., 0.], [1., 0., 0.], [0.4, 0.8, 0.]], &[[0, 1, 2]]);
    let pair = joined(&[triangle.clone(), moved(&triangle, 2.0, [5.0; 3])]);
    for shape in [triangle, pair, primitives::cube(1), primitives::sphere(1)] {
        let expected = dense_values(&robust_laplacian(&shape).unwrap());
        let n = expected.len();
        for count in [n - 1, n, n + 1, usize::MAX] {
            assert_close(&checked_spectrum(&shape, count).values, &expected[..count.min(n)], 1e-8);
        }
    }
}

#[test]
fn projection_uses_the_mass_so_that_reconstruction_returns_the_function() {
    let shape = unwelded(&potato(1));
    let found = checked_spectrum(&shape, 42);
    let coordinates = Array2::from_shape_fn((240, 3), |(v, axis)| shape.positions()[v][axis]);
    let restored = found.reconstruct(found.project(coordinates.view()).unwrap().view()).unwrap();
    assert!((restored - &coordinates).iter().all(|error| error.abs() < 1e-8));
    assert!(
        found.project(coordinates.t()).unwrap_err().to_string().contains("3 rows, expected 240")
    );
}

#[test]
fn a_prepared_shape_lends_the_same_data_each_time() {
    let shape = PreparedShape::new(&potato(2), &ShapeOptions::default()).unwrap();
    assert!(std::ptr::eq(shape.laplacian().unwrap(), shape.laplacian().unwrap()));
    let lent = shape.eigenbasis().unwrap();
    assert!(std::ptr::eq(&lent.values[1..], shape.modes().unwrap().values()));
}

#[test]
fn shapes_without_a_surface_are_refused() {
    let line = [[0., 0., 0.], [1., 0., 0.], [3., 0., 0.]];
    for (result, cause) in [
        (spectrum(&mesh(&[], &[]), 5), "0 distinct points"),
        (spectrum(&mesh(&line, &[[0, 1, 2]]), 5), "any area"),
        (spectrum(&mesh(&line, &[[0, 1, 1]]), 5), "any area"),
        (spectrum(&potato(1), 0), "`eigenpairs` is 0"),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
