use approx::assert_relative_eq;
use ndarray::{Array2, Axis, array, aview1};
use shapeprint_bof::{pool, pool_pairs};

use crate::random_rows;

#[test]
fn pairs_are_the_double_sum_over_the_kernel() {
    let (codes, basis) = (random_rows(600, 3, 0), random_rows(600, 4, 1) - 0.5);
    let (weights, responses) = (random_rows(600, 1, 2), [1.0, 0.5, 0.25, 0.0]);
    let kernel = (&basis * &aview1(&responses)).dot(&basis.t());
    let weighted = &codes * &weights / weights.sum();
    let expected = weighted.t().dot(&kernel).dot(&weighted);
    let found = pool_pairs(codes.view(), weights.as_slice(), basis.view(), &responses).unwrap();
    assert_relative_eq!(Vec::from_iter(found)[..], Vec::from_iter(expected)[..], epsilon = 1e-14);
}

#[test]
fn pairs_tell_apart_arrangements_with_the_same_bag() {
    // The heat kernel of a ring of four rows, whose eigenvalues are 0, 2, 2 and 4.
    let basis =
        array![[1., 1., 1., 1.], [1., 1., -1., -1.], [1., -1., -1., 1.], [1., -1., 1., -1.]];
    let responses = [1.0, 0.5, 0.5, 0.25];
    for (words, mixed) in [([0, 0, 1, 1], 0.125), ([0, 1, 0, 1], 0.1875)] {
        let codes = Array2::<f32>::eye(2).select(Axis(0), &words);
        let pairs = pool_pairs(codes.view(), None, basis.view(), &responses).unwrap();
        assert_eq!(pairs.sum_axis(Axis(1)).to_vec(), pool(codes.view(), None).unwrap());
        assert_eq!(pairs[[0, 1]], mixed);
    }
}

#[test]
fn pairs_refuse_inputs_that_do_not_fit() {
    let (codes, basis) = (random_rows(5, 2, 0), random_rows(5, 2, 1));
    let message = |basis: Array2<f64>, responses: &[f64]| {
        pool_pairs(codes.view(), None, basis.view(), responses).unwrap_err().to_string()
    };
    assert!(message(random_rows(4, 2, 1), &[1.0, 1.0]).contains("5 rows of the basis"));
    assert!(message(basis.clone(), &[1.0]).contains("2 responses"));
    assert!(message(basis.clone(), &[1.0, f64::NAN]).contains("response 1"));
    assert!(message(basis * f64::NAN, &[1.0, 1.0]).contains("row 0, column 0"));
}
