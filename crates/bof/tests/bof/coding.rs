//! The lasso, the elastic net and matching pursuit.

use approx::assert_abs_diff_eq;
use ndarray::{Array1, Array2, Axis, array, concatenate, s};
use shapeprint_bof::{Dictionary, Error, OmpOptions, Penalty, pool};

use crate::{assert_refused, directions, random_rows, with_threads};

/// Sums of decaying exponentials, like heat kernel signatures: all nearly parallel.
fn curves(count: usize, seed: u64) -> Array2<f64> {
    let decays =
        Array2::from_shape_fn((30, 24), |(i, t)| (-0.01 * i as f64 * 1.2_f64.powi(t as i32)).exp());
    let curves = random_rows(count, 30, seed).powi(4).dot(&decays);
    &curves / &curves.pow2().sum_axis(Axis(1)).sqrt().insert_axis(Axis(1))
}

/// The worst breach of the optimality conditions, worked out from the rows themselves.
fn breach(atoms: &Array2<f64>, rows: &Array2<f64>, penalty: Penalty) -> f64 {
    let codes = Dictionary::new(atoms.clone()).unwrap().lasso(rows.view(), penalty).unwrap();
    let codes = codes.to_dense();
    let slopes = (rows - &codes.dot(atoms)).dot(&atoms.t()) - penalty.l2 * &codes;
    let breach = |(&value, &slope): (&f64, &f64)| {
        if value == 0.0 {
            slope.abs() - penalty.l1
        } else {
            (slope - penalty.l1 * value.signum()).abs()
        }
    };
    codes.iter().zip(&slopes).map(breach).max_by(|a, b| a.partial_cmp(b).unwrap()).unwrap()
}

#[test]
fn orthonormal_atoms_give_soft_thresholding() {
    let dictionary = Dictionary::new(Array2::<f32>::eye(3)).unwrap();
    let rows = array![[3.0, -0.5, -2.0], [0.0, 0.0, 0.0]];
    let codes = dictionary.lasso(rows.view(), Penalty { l1: 1.0, l2: 3.0 }).unwrap();
    assert_eq!(codes.to_dense(), array![[0.5, 0.0, -0.25], [0.0, 0.0, 0.0]]);
    assert_eq!(dictionary.objective(rows.view(), Penalty::lasso(1.0)), Ok(4.125 / 2.0));
}

#[test]
fn codes_meet_the_optimality_conditions() {
    let mut problems = vec![(curves(64, 1), curves(200, 2)), (curves(64, 1), curves(64, 1))];
    for (seed, (count, columns)) in (0..).zip([(1, 1), (5, 20), (64, 32), (150, 7), (37, 37)]) {
        problems.push((directions(count, columns, seed), directions(60, columns, seed + 9)));
    }
    // Small whole numbers bring ties, and zero, equal, opposite and dependent atoms.
    let whole = |count, seed| (random_rows(count, 4, seed) * 3.0 - 1.0).floor();
    problems.push((whole(90, 3), whole(200, 4) + whole(200, 5)));
    for (number, (atoms, rows)) in problems.iter().enumerate() {
        for l1 in [0.5, 0.1, 1e-3, 1e-6] {
            for l2 in [0.0, 1e-6, 0.1] {
                let breach = breach(atoms, rows, Penalty { l1, l2 });
                assert!(breach < 1e-9, "problem {number}, penalties {l1} and {l2}: {breach}");
            }
        }
    }
}

#[test]
fn without_a_penalty_codes_are_least_squares_fits() {
    for count in [6, 40] {
        assert!(
            breach(&directions(count, 12, 0), &directions(50, 12, 1), Penalty::lasso(0.0)) < 1e-9
        );
    }
}

#[test]
fn the_elastic_net_shares_among_equal_atoms_and_the_lasso_picks_one() {
    let dictionary = Dictionary::new(array![[1.0, 0.0], [0.0, 0.0], [1.0, 0.0]]).unwrap();
    let code = |l2| dictionary.lasso(array![[4.0, 1.0]].view(), Penalty { l1: 1.0, l2 }).unwrap();
    assert_eq!(code(0.0).data(), [3.0]);
    assert_abs_diff_eq!(
        code(1.0).to_dense().as_slice().unwrap(),
        &[1.0, 0.0, 1.0][..],
        epsilon = 1e-12
    );
}

#[test]
fn codes_follow_scale_and_ignore_layout_precision_and_threads() {
    let (atoms, rows) = (directions(40, 12, 0), directions(1500, 12, 1));
    let code = |atoms: &Array2<f64>, rows: &Array2<f64>, l1| {
        Dictionary::new(atoms.clone())
            .unwrap()
            .lasso(rows.view(), Penalty::lasso(l1))
            .unwrap()
            .to_dense()
    };
    let codes = with_threads(1, || code(&atoms, &rows, 0.1));
    let by_columns = rows.t().as_standard_layout().t().to_owned();
    assert_eq!(codes, with_threads(3, || code(&atoms, &by_columns, 0.1)));
    for scale in [1e-60, 1e60] {
        assert!((code(&atoms, &(&rows * scale), 0.1 * scale) / scale - &codes).abs().sum() < 1e-6);
        assert!((code(&(&atoms * scale), &rows, 0.1 * scale) * scale - &codes).abs().sum() < 1e-6);
    }
    let single = Dictionary::new(atoms.mapv(|entry| entry as f32)).unwrap();
    let single = single.lasso(rows.mapv(|entry| entry as f32).view(), Penalty::lasso(0.1)).unwrap();
    assert!((single.to_dense().mapv(f64::from) - &codes).abs().mean().unwrap() < 1e-7);

    let weights = random_rows(1500, 1, 2).into_raw_vec_and_offset().0;
    let bag = Dictionary::new(atoms).unwrap().bag(rows.view(), Some(&weights), Penalty::lasso(0.1));
    assert_abs_diff_eq!(
        bag.unwrap()[..],
        pool(codes.view(), Some(&weights)).unwrap()[..],
        epsilon = 1e-12
    );
}

#[test]
fn pursuit_takes_the_closest_angle_and_fits_by_least_squares() {
    let lengths = random_rows(50, 1, 2) * 10.0 + 0.1;
    let (units, rows) = (directions(50, 10, 0), directions(100, 10, 1));
    let atoms = &units * &lengths;
    let dictionary = Dictionary::new(atoms.clone()).unwrap();
    let mut residuals = rows.clone();
    for count in 1..=10 {
        let codes = dictionary.omp(rows.view(), OmpOptions::new(count)).unwrap();
        let cosines = residuals.dot(&units.t()).abs();
        residuals = &rows - &codes.to_dense().dot(&atoms);
        for (row, code) in codes.outer_iterator().enumerate() {
            let closest = (0..50).max_by(|&a, &b| cosines[[row, a]].total_cmp(&cosines[[row, b]]));
            assert!(code.nnz() == count && code.indices().contains(&closest.unwrap()));
            assert!(
                code.indices()
                    .iter()
                    .all(|&atom| units.row(atom).dot(&residuals.row(row)).abs() < 1e-10)
            );
        }
    }
}

#[test]
fn pursuit_stops_at_the_residual_and_skips_useless_atoms() {
    let axes = Array2::<f64>::eye(4).slice(s![..3, ..]).to_owned();
    let atoms = concatenate![Axis(0), Array2::zeros((1, 4)), axes, axes];
    let (dictionary, rows) =
        (Dictionary::new(atoms.clone()).unwrap(), array![[4.0, -2.0, 0.3, 0.4]]);
    let fit = |residual| {
        let codes =
            dictionary.omp(rows.view(), OmpOptions { atoms: usize::MAX, residual }).unwrap();
        (codes.nnz(), codes.to_dense().row(0).dot(&atoms))
    };
    assert_eq!(fit(0.0), (3, array![4.0, -2.0, 0.3, 0.0]));
    assert_eq!(fit(0.6), (2, array![4.0, -2.0, 0.0, 0.0]));
    assert_eq!(fit(5.0), (0, Array1::zeros(4)));
}

#[test]
fn bad_input_is_named() {
    let (dictionary, penalty) =
        (Dictionary::new(directions(5, 2, 0)).unwrap(), Penalty::lasso(0.1));
    let spoilt = array![[0.0, 1.0], [f64::NAN, 0.0]];
    let errors = [
        dictionary.lasso(spoilt.view(), penalty).unwrap_err(),
        dictionary.omp(spoilt.view(), OmpOptions::new(1)).unwrap_err(),
        Dictionary::new(spoilt).unwrap_err(),
    ];
    assert!(
        errors.iter().all(|error| matches!(error, Error::OutOfRange { row: 1, column: 0, .. }))
    );
    assert_refused(dictionary.lasso(directions(1, 3, 0).view(), penalty), "2 columns, found 3");
    for l1 in [-1.0, f64::NAN] {
        assert_refused(dictionary.lasso(dictionary.atoms(), Penalty::lasso(l1)), "the penalty l1");
    }
    assert_refused(Dictionary::new(Array2::<f32>::ones((5000, 1))), "atoms is 5000");
    let overflow =
        Dictionary::new(array![[1e-30_f32]]).unwrap().lasso(array![[1e30]].view(), penalty);
    assert_eq!(overflow, Err(Error::Unsolved { row: 0 }));
}
