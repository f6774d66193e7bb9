use std::f64::consts::PI;

use nalgebra::DMatrix;
use shapeprint_mesh::{Mesh, primitives};
use shapeprint_spectral::*;

use crate::shapes::*;

const BOTH: [Discretisation; 2] = [Discretisation::Robust, Discretisation::Cotangent];

fn options(count: usize, discretisation: Discretisation) -> EigenvalueOptions {
    EigenvalueOptions { count, discretisation, ..Default::default() }
}

fn values(shape: &Mesh, options: EigenvalueOptions) -> Vec<f64> {
    eigenvalues(shape, &options).unwrap().values
}

/// Linear finite elements, assembled and solved densely on the vertices that are kept.
fn dense_elements(mesh: &Mesh, kept: &[usize]) -> Vec<f64> {
    let mut mass = DMatrix::<f64>::zeros(mesh.positions().len(), mesh.positions().len());
    for triangle in mesh.triangles() {
        for (&a, &b) in triangle.iter().flat_map(|a| triangle.iter().map(move |b| (a, b))) {
            let share = if a == b { 6.0 } else { 12.0 };
            mass[(a as usize, b as usize)] += mesh.area_vector(triangle).norm() / share;
        }
    }
    let stiffness = dense_stiffness(&cotangent_laplacian(mesh).unwrap());
    let [stiffness, mass] = [stiffness, mass].map(|all| all.select_rows(kept).select_columns(kept));
    let inverse = mass.cholesky().unwrap().l().try_inverse().unwrap();
    let reduced = &inverse * stiffness * inverse.transpose();
    let mut values = reduced.symmetric_eigenvalues().as_slice().to_vec();
    values.sort_by(f64::total_cmp);
    values
}

#[test]
fn the_consistent_mass_gives_what_a_dense_solve_does() {
    let closed = potato(2);
    let all = dense_elements(&closed, &Vec::from_iter(0..162));
    assert_close(&values(&closed, options(40, Discretisation::Cotangent)), &all[..40], 1e-8);
    assert_close(&values(&closed, options(500, Discretisation::Cotangent)), &all, 1e-8);

    // Decimation leaves such fins: one triangle, once from each side.
    let [a, b, c] = closed.triangles()[0];
    let triangles = [closed.triangles(), &[[a, b, c], [a, c, b]]].concat();
    let pinched = Mesh::new(closed.positions().to_vec(), triangles).unwrap();
    let all = dense_elements(&pinched, &Vec::from_iter(0..162));
    assert_close(&values(&pinched, options(40, Discretisation::Cotangent)), &all[..40], 1e-8);

    let flat = primitives::square(12);
    let is_inside = |&v: &usize| flat.positions()[v].xy().iter().all(|x| x * (1.0 - x) > 0.01);
    let inside: Vec<_> = (0..169).filter(is_inside).collect();
    let open = jittered(&flat, [0.02; 3], 3);
    let held = EigenvalueOptions { boundary: Boundary::Dirichlet, ..options(20, BOTH[1]) };
    assert_eq!(eigenvalues(&open, &held).unwrap().held_vertices, 48);
    assert_close(&values(&open, held), &dense_elements(&open, &inside)[..20], 1e-8);
}

#[test]
fn a_square_has_its_analytic_tones_under_both_boundaries() {
    let tones = [
        (Boundary::Neumann, [0.0, 1.0, 1.0, 2.0, 4.0, 4.0]),
        (Boundary::Dirichlet, [2.0, 5.0, 5.0, 8.0, 10.0, 10.0]),
    ];
    // A seam is not a border.
    let square = unwelded(&primitives::square(40));
    for (discretisation, (boundary, tones)) in BOTH.into_iter().flat_map(|d| tones.map(|t| (d, t)))
    {
        let found = values(&square, EigenvalueOptions { boundary, ..options(6, discretisation) });
        assert_close(&found, &tones.map(|tone| tone * PI * PI), 0.01);
    }
}

#[test]
fn normalised_values_ignore_size_winding_and_numbering() {
    let sizes = [
        (Normalisation::Area, 4.0 * PI),
        (Normalisation::Volume, (4.0 * PI / 3.0).powf(2.0 / 3.0)),
    ];
    let sphere = disguised(&moved(&primitives::sphere(3), 250.0, [1e4; 3]), 1).0;
    for (discretisation, (normalisation, size)) in
        BOTH.into_iter().flat_map(|d| sizes.map(|s| (d, s)))
    {
        let plain = EigenvalueOptions { normalisation, ..options(5, discretisation) };
        assert_close(&values(&sphere, plain), &[0.0, 2.0, 2.0, 2.0, 6.0].map(|x| x * size), 0.015);
        let reweighted =
            values(&sphere, EigenvalueOptions { reweighting: Reweighting::Index, ..plain });
        assert_close(&reweighted, &[0.0, 1.0, 2.0 / 3.0, 0.5, 1.2].map(|x| x * size), 0.015);
    }
}

#[test]
fn the_default_is_the_spectrum_with_a_zero_for_each_component() {
    let pair = joined(&[potato(2), moved(&potato(3), 0.7, [9.0; 3])]);
    for shape in [cloud(&pair), pair] {
        let found = eigenvalues(&shape, &options(30, Discretisation::Robust)).unwrap();
        assert_eq!((found.components, &found.values[..2]), (2, &[0.0; 2][..]));
        assert_close(&found.values, &spectrum(&shape, 30).unwrap().values, 1e-8);
    }
}

#[test]
fn closed_sheets_that_touch_stay_apart_in_the_plain_mode() {
    let cubes = joined(&[primitives::cube(3), moved(&primitives::cube(3), 1.0, [1.0; 3])]);
    let components = BOTH.map(|mode| eigenvalues(&cubes, &options(3, mode)).unwrap().components);
    assert_eq!(components, [1, 2]);
}

#[test]
fn what_has_no_answer_is_refused() {
    let usual = EigenvalueOptions::default();
    let by_volume = EigenvalueOptions { normalisation: Normalisation::Volume, ..usual };
    let held = EigenvalueOptions { boundary: Boundary::Dirichlet, ..usual };
    for (shape, options, message) in [
        (primitives::square(4), by_volume, "open along 16 edges"),
        (primitives::square(1), held, "every vertex is on the boundary"),
        (cloud(&potato(2)), held, "a Dirichlet boundary needs triangles"),
        (cloud(&potato(2)), options(5, Discretisation::Cotangent), "needs triangles"),
        (potato(1), options(0, Discretisation::Robust), "`count` is 0,"),
    ] {
        let error = eigenvalues(&shape, &options).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
