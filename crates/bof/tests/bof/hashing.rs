use approx::assert_relative_eq;
use ndarray::{Array2, ArrayView1, array, s};
use shapeprint_bof::{Error, HashOptions, Hasher, Whitening};

use crate::{assert_refused, random_rows, with_threads};

/// Row i is of group i % 10. Only the last 10 columns tell groups apart, and the first 6 are loud.
fn noisy_groups(rows: usize, seed: u64) -> (Array2<f64>, Vec<usize>) {
    let mut table = random_rows(rows, 16, seed) * 0.2;
    table.slice_mut(s![.., ..6]).mapv_inplace(|entry| entry * 100.0);
    (0..rows).for_each(|row| table[[row, 6 + row % 10]] += 1.0);
    (table, (0..rows).map(|row| row % 10).collect())
}

fn hamming(a: ArrayView1<u64>, b: ArrayView1<u64>) -> u32 {
    a.iter().zip(b).map(|(a, b)| (a ^ b).count_ones()).sum()
}

#[test]
fn unseen_rows_are_nearer_to_all_of_their_group_than_to_any_other() {
    let ((train, groups), (test, _)) = (noisy_groups(400, 1), noisy_groups(60, 2));
    for (bits, scale) in [(64, 1.0), (100, 1e-40), (300, 1e40)] {
        let options = HashOptions { bits, ..HashOptions::default() };
        let hasher = Hasher::fit(((&train + 50.0) * scale).view(), &groups, &options).unwrap();
        let codes = hasher.codes(((&test + 50.0) * scale).view()).unwrap();
        assert_eq!(codes.dim(), (60, bits.div_ceil(64)));
        for (row, code) in codes.outer_iter().enumerate() {
            assert!(code[codes.ncols() - 1].leading_zeros() as usize >= 64 * codes.ncols() - bits);
            let mut others: Vec<_> = (0..60).collect();
            others.sort_by_key(|&other| (hamming(code, codes.row(other)), other % 10 == row % 10));
            assert!(others[..6].iter().all(|other| other % 10 == row % 10), "{bits} bits");
        }
    }
}

#[test]
fn codes_follow_the_stated_layout_and_not_the_threads() {
    let (rows, groups) = noisy_groups(600, 3);
    let rows = rows.mapv(|entry| entry as f32);
    let fit = || Hasher::fit(rows.view(), &groups, &HashOptions { bits: 70, seed: 4 }).unwrap();
    let hasher = with_threads(1, fit);
    assert_eq!(hasher, with_threads(3, fit));
    let restored = Hasher::new(hasher.directions().to_owned(), hasher.thresholds().to_owned());
    let codes = restored.unwrap().codes(rows.view()).unwrap();
    for (row, code) in rows.outer_iter().zip(codes.outer_iter()) {
        let heights = hasher.directions().dot(&row.mapv(f64::from)) - hasher.thresholds();
        assert!((0..70).all(|bit| (code[bit / 64] >> (bit % 64) & 1 == 1) == (heights[bit] > 0.0)));
    }
}

#[test]
fn whitening_inverts_the_softened_covariance() {
    let differences = random_rows(50, 4, 5).dot(&random_rows(4, 4, 6));
    let map = Whitening::of_differences(differences.view(), 0.1).unwrap().map;
    let softened = differences.t().dot(&differences) / (50.0 * 0.1) + Array2::<f64>::eye(4);
    let error = map.t().dot(&softened).dot(&map) - Array2::<f64>::eye(4);
    assert_relative_eq!(error.pow2().sum(), 0.0, epsilon = 1e-20);
}

#[test]
fn what_cannot_be_hashed_is_refused() {
    let fit = |rows: &Array2<f64>, groups: &[usize], bits| {
        Hasher::fit(rows.view(), groups, &HashOptions { bits, seed: 0 })
    };
    let rows = array![[0.0, 1.0], [1.0, 0.0], [2.0, 2.0]];
    assert_refused(fit(&rows, &[7, 7, 7], 8), "groups that differ is 1");
    assert_refused(
        fit(&Array2::from_elem((4, 2), 0.1), &[0, 0, 0, 1], 8),
        "groups that differ is 1",
    );
    assert_refused(fit(&rows, &[0, 1, 1], 0), "bits is 0");
    assert_refused(fit(&rows, &[0, 1], 8), "expected 3 groups, found 2");
    let spoilt = array![[0.0, 1.0], [1.0, f64::NAN]];
    assert!(matches!(fit(&spoilt, &[0, 1], 8), Err(Error::OutOfRange { row: 1, column: 1, .. })));

    let hasher = fit(&rows, &[0, usize::MAX, 5], 8).unwrap();
    assert_refused(hasher.codes(spoilt.view()), "row 1, column 1 is NaN");
    assert_refused(hasher.codes(rows.t()), "expected 2 columns, found 3");
}
