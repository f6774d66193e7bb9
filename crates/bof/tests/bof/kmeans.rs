use approx::assert_relative_eq;
use ndarray::{Array2, Axis, array, s};
use shapeprint_bof::{Error, KMeansOptions, kmeans};

use crate::{assert_refused, random_rows, squared_distance, with_threads};

#[test]
fn ends_at_a_fixed_point_of_lloyds_iteration() {
    for (count, columns, words) in [(1, 1, 1), (33, 1, 5), (500, 7, 13), (2500, 33, 6)] {
        let rows = random_rows(count, columns, 1);
        let options =
            KMeansOptions { tolerance: 0.0, max_rounds: 500, ..KMeansOptions::new(words) };
        let found = kmeans(rows.view(), &options).unwrap();
        assert!(found.converged);
        let centres = found.vocabulary.words();
        let mut inertia = 0.0;
        for (row, &label) in rows.outer_iter().zip(&found.labels) {
            let own = squared_distance(row, centres.row(label as usize));
            assert!(centres.outer_iter().all(|word| own <= squared_distance(row, word) + 1e-12));
            inertia += own;
        }
        assert_relative_eq!(found.inertia, inertia, max_relative = 1e-12);
        for (word, centre) in (0..).zip(centres.outer_iter()) {
            let members: Vec<_> = (0..count).filter(|&row| found.labels[row] == word).collect();
            let mean = rows.select(Axis(0), &members).mean_axis(Axis(0)).unwrap();
            assert!(squared_distance(mean.view(), centre) < 1e-24);
        }
    }
}

#[test]
fn recovers_tight_clusters_far_from_the_origin_at_any_scale() {
    let (centres, noise) = (random_rows(10, 5, 2), random_rows(400, 5, 3));
    for scale in [1e-30, 1.0, 1e30] {
        let rows = Array2::from_shape_fn(noise.dim(), |(row, column)| {
            ((1e4 + centres[[row % 10, column]] + 0.01 * noise[[row, column]]) * scale) as f32
        });
        let labels = kmeans(rows.view(), &KMeansOptions::new(10)).unwrap().labels;
        assert!((0..400).all(|a| (0..10).all(|b| (labels[a] == labels[b]) == (a % 10 == b))));
    }
}

#[test]
fn strides_and_thread_count_change_nothing() {
    let table = random_rows(6, 10_000, 4).mapv(|entry| entry as f32);
    let strided = table.slice(s![..;-1, ..;2]).reversed_axes();
    let options = KMeansOptions { max_rounds: 5, ..KMeansOptions::new(9) };
    let plain = with_threads(1, || kmeans(strided.as_standard_layout().view(), &options).unwrap());
    assert_eq!(plain, with_threads(3, || kmeans(strided, &options).unwrap()));
    assert_eq!((plain.rounds, plain.converged), (5, false));
}

#[test]
fn duplicates_allow_as_many_words_as_distinct_rows() {
    let rows = Array2::from_shape_fn((100, 2), |(row, _)| (row % 3) as f32);
    assert_eq!(kmeans(rows.view(), &KMeansOptions::new(3)).unwrap().inertia, 0.0);
    for words in [4, 101, usize::MAX] {
        let error = kmeans(rows.view(), &KMeansOptions::new(words)).unwrap_err();
        assert_eq!(error, Error::TooFewRows { words, distinct: 3 });
    }
    let zeros = Array2::<f32>::zeros((5, 2));
    assert_eq!(kmeans(zeros.view(), &KMeansOptions::new(1)).unwrap().inertia, 0.0);
}

#[test]
fn bad_input_is_named() {
    let one = KMeansOptions::new(1);
    for bad in [f64::NAN, f64::NEG_INFINITY, 1e200] {
        let error = kmeans(array![[0.0, 1.0], [bad, 2.0]].view(), &one).unwrap_err();
        assert!(matches!(error, Error::OutOfRange { row: 1, column: 0, .. }), "{error}");
    }
    for shape in [(0, 3), (3, 0)] {
        let result = kmeans(Array2::<f32>::zeros(shape).view(), &one);
        assert!(matches!(result, Err(Error::Empty { .. })));
    }
    let with = |options| kmeans(array![[1.0]].view(), &options);
    assert_refused(with(KMeansOptions::new(0)), "words is 0");
    assert_refused(with(KMeansOptions { tolerance: f64::NAN, ..one }), "tolerance is NaN");
}

#[test]
fn single_odd_rows_among_many_get_their_own_words() {
    let mut rows = random_rows(50_000, 2, 5);
    rows[[123, 0]] = 1e4;
    rows[[45_678, 1]] = -1e4;
    let start = KMeansOptions { max_rounds: 0, ..KMeansOptions::new(3) };
    assert!(kmeans(rows.view(), &start).unwrap().inertia < 1e5);

    // Beside a remote row, the near one is too slight to be sampled.
    rows.fill(0.0);
    rows[[7, 0]] = 1e9;
    rows[[8, 0]] = 1.0;
    assert_eq!(kmeans(rows.view(), &start).unwrap().inertia, 0.0);
}
