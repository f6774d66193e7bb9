//! The eigensolver and the Cholesky solver on plain matrices.

use std::f64::consts::PI;

use nalgebra::DMatrix;
use ndarray::{Array1, Array2, Axis};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_mesh::primitives;
use shapeprint_spectral::{
    Cholesky, EigenError, EigenOptions, Eigenbasis, cotangent_laplacian, lowest_eigenpairs,
};
use sprs::{CsMat, TriMat};

use crate::with_threads;

type Matrix = CsMat<f64>;

/// Sums the entries, each off-diagonal one with its mirror image.
fn symmetric(size: usize, entries: impl IntoIterator<Item = (usize, usize, f64)>) -> Matrix {
    let mut matrix = TriMat::new((size, size));
    for (i, j, value) in entries {
        matrix.add_triplet(i, j, value);
        if i != j {
            matrix.add_triplet(j, i, value);
        }
    }
    matrix.to_csr()
}

fn graph(size: usize, edges: impl IntoIterator<Item = (usize, usize, f64)>) -> Matrix {
    symmetric(size, edges.into_iter().flat_map(|(i, j, w)| [(i, i, w), (j, j, w), (i, j, -w)]))
}

fn path(size: usize) -> Matrix {
    graph(size, (1..size).map(|i| (i - 1, i, 1.0)))
}

fn path_value(size: usize, rank: usize) -> f64 {
    2.0 - 2.0 * (PI * rank as f64 / size as f64).cos()
}

fn options(count: usize) -> EigenOptions {
    EigenOptions { count, ..Default::default() }
}

/// The largest magnitude, or NaN if there is one.
fn largest<'a>(values: impl IntoIterator<Item = &'a f64>) -> f64 {
    values.into_iter().map(|value| value.abs()).max_by(f64::total_cmp).unwrap()
}

/// Solves, and checks the values against `exact` and the vectors against the matrices.
fn check(
    stiffness: &Matrix,
    mass: &Matrix,
    options: EigenOptions,
    mut exact: Vec<f64>,
) -> Eigenbasis {
    let what = format!("{} of {}, seed {}", options.count, mass.rows(), options.seed);
    let basis = lowest_eigenpairs(stiffness.view(), mass.view(), &options).expect(&what);
    exact.sort_by(f64::total_cmp);
    let next =
        exact.iter().skip(options.count - 1).find(|value| value.abs() > 1e-13 * largest(&exact));
    let scale = largest(&exact[..options.count]);
    let scale = if scale > 1e-13 * largest(&exact) { scale } else { *next.unwrap_or(&1.0) };
    let allowed = options.tolerance * scale + 1e-14 * largest(&exact);
    assert_eq!(basis.values.len(), options.count);
    assert!(basis.values.is_sorted());
    for (rank, (found, exact)) in basis.values.iter().zip(&exact).enumerate() {
        assert!((found - exact).abs() <= allowed, "{what}: value {rank} is {found}, not {exact}");
    }
    let weighed = mass * &basis.vectors;
    let skew = largest(&(basis.vectors.t().dot(&weighed) - Array2::<f64>::eye(options.count)));
    assert!(skew <= 0.05 * options.tolerance.max(1e-8), "{what}: skew {skew}");
    let residuals = stiffness * &basis.vectors - weighed * Array1::from(basis.values.clone());
    let lifted = Cholesky::new(mass.view()).unwrap().solve((&residuals / scale).view()).unwrap();
    for (square, reported) in
        (residuals / scale * lifted).sum_axis(Axis(0)).iter().zip(&basis.residuals)
    {
        assert!(square.sqrt() <= allowed / scale, "{what}: residual {}", square.sqrt());
        assert!(
            (square.sqrt() - reported / scale).abs() <= 0.1 * allowed / scale,
            "{what}: reported {reported}"
        );
    }
    basis
}

fn dense_values(stiffness: &Matrix, mass: &Matrix) -> Vec<f64> {
    let dense = |matrix: &Matrix| {
        DMatrix::from_fn(matrix.rows(), matrix.rows(), |i, j| {
            matrix.get(i, j).copied().unwrap_or(0.0)
        })
    };
    let root = dense(mass).cholesky().unwrap().unpack();
    let half = root.solve_lower_triangular(&dense(stiffness)).unwrap();
    root.solve_lower_triangular(&half.transpose()).unwrap().symmetric_eigenvalues().data.into()
}

#[test]
fn a_path_has_cosine_eigenvalues_for_any_count() {
    let cases = [
        (1, 1),
        (2, 2),
        (9, 1),
        (60, 60),
        (70, 9),
        (300, 1),
        (300, 2),
        (500, 499),
        (4_000, 100),
        (1_500, 450),
    ];
    for (size, count) in cases {
        let exact = (0..size).map(|rank| path_value(size, rank)).collect::<Vec<_>>();
        let exact = if size == 1 { vec![1.0] } else { exact };
        let stiffness = if size == 1 { Matrix::eye(1) } else { path(size) };
        let basis = check(&stiffness, &Matrix::eye(size), options(count), exact);
        assert!(size == 1 || basis.values[0] == 0.0 && basis.vectors[[0, 0]] > 0.0);
    }
}

#[test]
fn random_pencils_match_the_dense_solution() {
    for seed in 0..120 {
        let mut random = Pcg64::seed_from_u64(seed);
        let size = random.random_range(2..260);
        let (degree, decades) = (random.random_range(1..5), random.random_range(0.0..2.0));
        let mut edges = |count: usize| -> Vec<_> {
            let mut edge = || {
                (
                    random.random_range(0..size),
                    random.random_range(0..size),
                    10_f64.powf(decades * random.random_range(-1.0..1.0)),
                )
            };
            (0..count).map(|_| edge()).filter(|(i, j, _)| i != j).collect()
        };
        let stiffness = match seed % 3 {
            0 => graph(size, edges(degree * size)),
            1 => symmetric(size, edges(degree * size).into_iter().chain([(0, 0, -1.0)])),
            _ => &graph(size, edges(degree * size)) + &Matrix::eye(size).map(|_| -3.0),
        };
        let coupling = graph(size, edges(if seed % 2 == 0 { 0 } else { size }));
        let mass =
            &coupling + &symmetric(size, (0..size).map(|i| (i, i, random.random_range(0.1..2.0))));
        let count = if seed % 5 == 0 { size } else { random.random_range(1..=size.div_ceil(3)) };
        let tolerance = [1e-3, 1e-6, 1e-6, 1e-9][random.random_range(0..4)];
        check(
            &stiffness,
            &mass,
            EigenOptions { count, tolerance, seed },
            dense_values(&stiffness, &mass),
        );
    }
}

#[test]
fn every_copy_of_a_repeated_eigenvalue_is_found() {
    // A hypercube has the eigenvalue 2j once for each way to choose j of its dimensions.
    let corners = 1_usize << 9;
    let edges = (0..corners).flat_map(|i| (0..9).map(move |bit| (i, i | 1 << bit, 1.0)));
    let hypercube = graph(corners, edges.filter(|(i, j, _)| i != j));
    for count in [5, 10, 46, 100, 140] {
        let exact = (0..corners).map(|i| 2.0 * f64::from(i.count_ones())).collect();
        check(&hypercube, &Matrix::eye(corners), options(count), exact);
    }

    let star = graph(2_000, (1..2_000).map(|leaf| (0, leaf, 1.0)));
    check(
        &star,
        &Matrix::eye(2_000),
        options(100),
        [vec![0.0, 2_000.0], vec![1.0; 1_998]].concat(),
    );

    // Twenty equal legs repeat half of the values nineteen times.
    let joint = |i: usize| (if i % 15 == 1 { 0 } else { i - 1 }, i, 1.0);
    let (spider, unit) = (graph(301, (1..301).map(joint)), Matrix::eye(301));
    for count in [12, 30, 70] {
        check(&spider, &unit, options(count), dense_values(&spider, &unit));
    }
}

#[test]
fn a_fine_sphere_keeps_its_multiplicities() {
    let laplacian = cotangent_laplacian(&primitives::sphere(5)).unwrap();
    let basis =
        lowest_eigenpairs(laplacian.stiffness(), laplacian.mass_matrix().view(), &options(150))
            .unwrap();
    for (rank, value) in basis.values.iter().enumerate() {
        let degree = rank.isqrt() as f64;
        assert!((value - degree * (degree + 1.0)).abs() <= 0.02 * value, "{rank}: {value}");
    }
}

#[test]
fn components_are_merged_in_order() {
    for (sizes, count) in
        [(vec![3; 400], 100), (vec![3; 60], 100), (vec![900, 40, 1, 2, 300, 300], 80)]
    {
        let (mut edges, mut exact, mut first) = (Vec::new(), Vec::new(), 0);
        for size in sizes {
            edges.extend((first + 1..first + size).map(|i| (i - 1, i, 1.0)));
            exact.extend((0..size).map(|rank| path_value(size, rank)));
            first += size;
        }
        check(&graph(first, edges), &Matrix::eye(first), options(count), exact);
    }
}

#[test]
fn outliers_offsets_and_wide_gaps_are_handled() {
    let unit = Matrix::eye(300);
    let diagonal = |entry: &dyn Fn(usize) -> f64| {
        &path(300) + &symmetric(300, (0..300).map(|i| (i, i, entry(i))))
    };
    let matrices = [
        diagonal(&|i| if i == 7 { -1e6 } else { 0.0 }),
        diagonal(&|_| 1e4),
        diagonal(&|_| -1e4),
        diagonal(&|i| if i < 12 { 0.0 } else { 1e5 }),
        diagonal(&|i| 1.05_f64.powi(i as i32)),
        graph(300, (1..300).map(|i| (i - 1, i, if i % 20 == 0 { 1e-7 } else { 1.0 }))),
    ];
    for matrix in &matrices {
        for count in [1, 10, 25] {
            check(matrix, &unit, options(count), dense_values(matrix, &unit));
        }
    }
}

#[test]
fn low_pairs_stay_accurate_beside_values_eleven_decades_higher() {
    for seed in 0..20 {
        let stiffness = graph(4, [(0, 1, 3e-6), (1, 2, 1e2), (2, 3, 70.0), (1, 3, 2.0)]);
        let mass = symmetric(4, [(0, 0, 1.0), (1, 1, 1.0), (2, 2, 2e-4), (3, 3, 1e-4)]);
        let options = EigenOptions { seed, ..options(2) };
        let basis = lowest_eigenpairs(stiffness.view(), mass.view(), &options).unwrap();
        assert!((basis.values[1] / (3e-6 * (1.0 + 1.0 / 1.0003)) - 1.0).abs() < 1e-6);
        assert!(largest(&basis.residuals) < 1e-10, "{:?}", basis.residuals);
    }
}

#[test]
fn units_do_not_matter() {
    for (stiff, heavy) in [(1e-100, 1e100), (1e100, 1e-100), (1.0, 1e-16), (1e30, 1e30)] {
        let exact = (0..400).map(|rank| path_value(400, rank) * stiff / heavy).collect();
        check(&path(400).map(|x| x * stiff), &Matrix::eye(400).map(|_| heavy), options(20), exact);
    }
}

#[test]
fn the_result_is_the_same_at_any_thread_count_and_storage_order() {
    let laplacian = cotangent_laplacian(&primitives::torus(60)).unwrap();
    let solve = |threads, stiffness: &Matrix| {
        with_threads(threads, || {
            lowest_eigenpairs(stiffness.view(), laplacian.mass_matrix().view(), &options(20))
                .unwrap()
        })
    };
    let by_rows = laplacian.stiffness().to_owned();
    assert!(solve(1, &by_rows) == solve(3, &by_rows.clone().transpose_into()));
}

#[test]
fn projection_undoes_reconstruction() {
    let mass = &path(90) + &Matrix::eye(90);
    let basis = lowest_eigenpairs(path(90).view(), mass.view(), &options(12)).unwrap();
    let coefficients = Array2::from_shape_fn((12, 3), |(i, j)| (i * 3 + j) as f64);
    let functions = basis.reconstruct(coefficients.view()).unwrap();
    assert!(largest(&(basis.project(functions.view()).unwrap() - &coefficients)) < 1e-7);
    assert!(matches!(
        basis.project(coefficients.view()),
        Err(EigenError::WrongRows { rows: 12, .. })
    ));
}

#[test]
fn bad_matrices_are_refused_with_the_place() {
    let unit = Matrix::eye(5);
    let message = |stiffness: &Matrix, mass: &Matrix, options| {
        lowest_eigenpairs(stiffness.view(), mass.view(), &options).unwrap_err().to_string()
    };
    let lopsided = CsMat::new((5, 5), vec![0, 0, 0, 0, 1, 1], vec![1], vec![2.0]);
    let massless = symmetric(5, [0, 1, 2, 4].map(|i| (i, i, 1.0)));
    for (found, expected) in [
        (message(&lopsided, &unit, options(2)), "not symmetric: 2.0 at (3, 1), 0.0 at (1, 3)"),
        (message(&symmetric(5, [(2, 2, f64::NAN)]), &unit, options(2)), "not finite at (2, 2)"),
        (
            message(&path(5), &massless, options(2)),
            "mass matrix is not positive definite, first seen at row 3",
        ),
        (
            message(&path(5), &(&unit + &symmetric(5, [(0, 1, 2.0)])), options(2)),
            "not positive definite",
        ),
        (message(&path(5), &Matrix::eye(4), options(2)), "is 4 × 4, expected 5 × 5"),
        (message(&path(5), &unit, options(6)), "6 eigenpairs asked of a 5 × 5"),
        (
            message(&path(5), &unit, EigenOptions { tolerance: f64::NAN, ..options(2) }),
            "tolerance NaN",
        ),
    ] {
        assert!(found.contains(expected), "{found}");
    }
}

#[test]
fn empty_requests_and_zero_matrices_have_plain_answers() {
    for (size, count) in [(0, 0), (200, 0), (200, 7)] {
        let zero = CsMat::zero((size, size));
        let basis = lowest_eigenpairs(
            zero.view(),
            (&path(size) + &Matrix::eye(size)).view(),
            &options(count),
        )
        .unwrap();
        assert_eq!((basis.values, basis.vectors.dim()), (vec![0.0; count], (size, count)));
    }
}

#[test]
fn wide_supernodes_are_factored_alike_at_any_thread_count() {
    // Links between far rows fill the factor in, until hundreds of its columns are dense.
    for size in [45, 2500] {
        let link = |i: usize, step: usize| (i, (i * step + 1) % size, 1.0 + (i % 7) as f64);
        let links = (0..size).flat_map(|i| [link(i, 1), link(i, 37), link(i, 611)]);
        let matrix = &graph(size, links.filter(|(i, j, _)| i != j)) + &Matrix::eye(size);
        let exact = Array2::from_shape_fn((size, 3), |(i, j)| ((i * 13 + j * 7) % 10) as f64);
        let [alone, shared] = [1, 3].map(|threads| {
            with_threads(threads, || Cholesky::new(matrix.view())?.solve((&matrix * &exact).view()))
                .unwrap()
        });
        assert!(alone == shared);
        assert!(largest(&(alone - exact)) < 1e-10);
    }
}

#[test]
fn cholesky_solves_many_sides_and_refuses_an_indefinite_matrix() {
    // The larger one is cut into branches.
    for cells in [3, 70] {
        let laplacian = cotangent_laplacian(&primitives::torus(cells)).unwrap();
        let matrix = &laplacian.stiffness() + &laplacian.mass_matrix();
        let exact =
            Array2::from_shape_fn((matrix.rows(), 11), |(i, j)| ((i * 13 + j * 7) % 10) as f64);
        let solved =
            Cholesky::new(matrix.view()).unwrap().solve((&matrix * &exact).view()).unwrap();
        assert!(largest(&(solved - exact)) < 1e-9);
    }
    let indefinite = symmetric(3, [(0, 0, 1.0), (1, 1, -1.0), (2, 2, 1.0)]);
    assert!(matches!(
        Cholesky::new(indefinite.view()),
        Err(EigenError::NotPositiveDefinite { row: 1, .. })
    ));
}
