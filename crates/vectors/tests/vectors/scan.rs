use approx::assert_relative_eq;
use ndarray::{Array2, array, s};
use shapeprint_vectors::{Error, Metric, Neighbour, NeighbourGraph, Scanner, fuse};

use crate::{random_rows, with_threads};

const METRICS: [Metric; 2] = [Metric::Euclidean, Metric::Manhattan];

fn assert_exact(rows: &Array2<f32>, queries: &Array2<f32>, count: usize) {
    for metric in METRICS {
        let scanner = Scanner::new(rows.clone(), metric).unwrap();
        // Its first few queries are answered without bytes, so these are asked until it has them.
        let rounds = 40_usize.div_ceil(queries.nrows());
        let batches = (0..rounds).map(|_| scanner.nearest_batch(queries.view(), count).unwrap());
        let batches: Vec<_> = batches.collect();
        assert!(batches.iter().all(|batch| *batch == batches[0] && batch.len() == queries.nrows()));
        for (query, found) in queries.rows().into_iter().zip(&batches[0]) {
            let query = query.to_vec();
            let distances = rows.rows().into_iter().map(|r| metric.distance(&query, &r.to_vec()));
            let mut all: Vec<_> = (0..)
                .zip(distances)
                .map(|(index, distance)| Neighbour { index, distance })
                .collect();
            all.sort();
            all.truncate(count);
            assert_eq!(*found, all, "{metric:?} on {:?}", rows.dim());
            assert_eq!(scanner.nearest(&query, count).unwrap(), all);
        }
    }
}

#[test]
fn distances_follow_their_definitions_at_any_length_and_scale() {
    for (length, scale) in (0..80).zip([1.0, 1e-30, 1e30].into_iter().cycle()) {
        let rows = random_rows(2, length, 1) * scale;
        let (a, b) = (rows.row(0).to_vec(), rows.row(1).to_vec());
        let gaps = a.iter().zip(&b).map(|(a, b)| f64::from(a - b).abs());
        let expected = [gaps.clone().map(|gap| gap * gap).sum::<f64>().sqrt(), gaps.sum()];
        for (metric, expected) in METRICS.into_iter().zip(expected) {
            let found = metric.distance(&a, &b);
            assert_relative_eq!(found, expected as f32, epsilon = 0.0, max_relative = 1e-5);
        }
    }
    assert_eq!(Metric::Euclidean.distance(&[1.0], &[1.0, 2.0]), f32::INFINITY);
}

#[test]
fn scans_equal_brute_force_at_every_size() {
    for (rows, columns) in
        [(0, 3), (1, 1), (63, 2), (64, 4), (65, 5), (2000, 3), (301, 17), (900, 191)]
    {
        for count in [0, 1, 10, usize::MAX] {
            assert_exact(&random_rows(rows, columns, 2), &random_rows(6, columns, 3), count);
        }
    }
    assert_exact(&random_rows(200, 8, 2), &random_rows(300, 8, 3), 3);
    assert_exact(&random_rows(70, 66_000, 2).mapv(f32::signum), &random_rows(1, 66_000, 2), 1);
}

#[test]
fn scans_stay_exact_where_bytes_say_little() {
    let (rows, queries) = (random_rows(1500, 12, 4), random_rows(9, 12, 5));
    let changes: [fn(usize, usize, f32) -> f32; 9] = [
        // The grid is fitted to the even rows.
        |row, _, x| (row % 2) as f32 * x * 1e14,
        |_, _, x| x * 1e14,
        |_, _, x| x * 1e-17,
        |_, _, x| x * 1e-35,
        |_, _, x| 1e4 + x * 1e-2,
        |row, _, x| (row % 3) as f32 * 1e3 + x * 1e-2,
        |row, column, x| if (row, column) == (7, 2) { 1e9 } else { x },
        |_, column, x| x * 0.2_f32.powi(column as i32),
        |_, _, x| x.round(),
    ];
    for change in changes {
        let changed = |table: &Array2<f32>| {
            Array2::from_shape_fn(table.dim(), |(r, c)| change(r, c, table[[r, c]]))
        };
        assert_exact(&changed(&rows), &changed(&queries), 7);
        assert_exact(&changed(&rows), &queries, 7);
        assert_exact(&rows, &changed(&queries), 7);
    }
}

#[test]
fn ties_come_in_the_order_of_the_rows_at_any_thread_count() {
    let rows = random_rows(40_000, 64, 6).mapv(|x| (x * 0.52).round());
    let query = Array2::zeros((1, 64));
    for threads in [1, 3] {
        with_threads(threads, || assert_exact(&rows, &query, 50));
    }
}

#[test]
fn tables_may_have_any_layout() {
    let rows = random_rows(90, 90, 7);
    assert_exact(&rows.clone().reversed_axes(), &random_rows(90, 5, 8).reversed_axes(), 4);
    assert_exact(&rows.clone().slice_move(s![10..80, ..]), &rows, 4);
}

#[test]
fn bad_input_is_named() {
    let build = |rows| Scanner::new(rows, Metric::Euclidean);
    let error = build(array![[0.0, 1.0], [f32::NAN, 2.0]]).err();
    assert!(matches!(error, Some(Error::OutOfRange { row: 1, column: 0, .. })));
    assert!(matches!(build(Array2::zeros((3, 0))).err(), Some(Error::UnusableSize { .. })));
    let scanner = build(array![[0.0, 1.0]]).unwrap();
    let error = scanner.nearest(&[0.0, 2e15], 1).unwrap_err();
    assert_eq!(error, Error::OutOfRange { row: 0, column: 1, value: 2e15 });
    assert_eq!(scanner.distances(&[0.0]).unwrap_err().to_string(), "expected 2 columns, found 1");
}

#[test]
fn borrowed_rows_give_the_same_answers_and_the_same_errors() {
    let (rows, queries) = (random_rows(130, 21, 1), random_rows(9, 21, 2));
    for metric in METRICS {
        for rows in [rows.clone(), &rows * 9e14, rows.slice(s![..21, ..]).t().to_owned()] {
            let found = |scanner: Scanner| scanner.nearest(&[0.5; 21], 3).unwrap();
            let borrowing = Scanner::borrowing(rows.view(), metric).unwrap();
            assert_eq!(found(borrowing), found(Scanner::new(rows, metric).unwrap()));
        }
        for (place, value) in [([0, 0], f32::INFINITY), ([129, 20], f32::NAN), ([70, 5], 1.1e15)] {
            let mut bad = rows.clone();
            bad[place] = value;
            let mut near_it = [0.0; 21];
            near_it[place[1]] = 1e15;
            let scanner = || Scanner::borrowing(bad.view(), metric).unwrap();
            let (again, first) = (scanner(), queries.slice(s![..0, ..]));
            let errors = [
                scanner().nearest(&near_it, 1).err(),
                scanner().distances(&near_it).err(),
                scanner().nearest_batch(queries.view(), 1).err(),
                NeighbourGraph::of_rows(&scanner(), 2).err(),
                again.nearest_batch(first, 1).err(),
            ];
            let repeated = (0..20).map(|_| again.nearest(&[0.0; 21], 1).err());
            for error in errors.into_iter().chain(repeated) {
                assert!(
                    matches!(error, Some(Error::OutOfRange { row, column, .. }) if [row, column] == place)
                );
            }
        }
    }
}

#[test]
fn fusion_is_the_geometric_mean() {
    assert_eq!([fuse([3.0]), fuse([2.0, 8.0]), fuse([0.0, 5.0])], [3.0, 4.0, 0.0]);
    assert_relative_eq!(fuse([1e-30, 2e30, 4.0]), 2.0);
    assert_eq!([fuse([]), fuse([0.0, f32::INFINITY])], [f32::INFINITY; 2]);
}
