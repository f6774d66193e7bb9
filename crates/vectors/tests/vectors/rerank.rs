use approx::assert_relative_eq;
use ndarray::{Array2, Axis, array, s};
use shapeprint_vectors::{
    Error, Metric, NeighbourGraph, Reach, Reranking, Scanner, nearest_of, rerank_matrix,
};

use crate::{random_rows, with_threads};

const BOTH: [Reranking; 2] = [Reranking::Diffusion, Reranking::Transduction];

fn matrix(rows: &Array2<f32>) -> Array2<f32> {
    let distance =
        |(a, b)| Metric::Euclidean.distance(&rows.row(a).to_vec(), &rows.row(b).to_vec());
    Array2::from_shape_fn((rows.nrows(), rows.nrows()), distance)
}

/// Classes of `size` points, each strung along a line of its own, so that its ends are far apart.
fn strings(classes: usize, size: usize) -> Array2<f32> {
    let (centres, directions) = (random_rows(classes, 8, 1), random_rows(classes, 8, 2));
    let noise = random_rows(classes * size, 8, 3);
    Array2::from_shape_fn(noise.dim(), |(point, axis)| {
        let along = 1.6 * ((point % size) as f32 / (size - 1) as f32 - 0.5);
        let class = [point / size, axis];
        centres[class] + along * directions[class] + 0.05 * noise[[point, axis]]
    })
}

fn first_tier(distances: &Array2<f32>, size: usize) -> f64 {
    let hits = distances.rows().into_iter().enumerate().map(|(query, row)| {
        let found = nearest_of(row.iter().copied(), size);
        found.iter().filter(|item| item.index as usize / size == query / size).count() - 1
    });
    hits.sum::<usize>() as f64 / (distances.nrows() * (size - 1)) as f64
}

#[test]
fn one_set_of_defaults_helps_small_and_large_classes() {
    for (classes, size) in [(12, 4), (60, 4), (30, 10), (12, 30)] {
        let distances = matrix(&strings(classes, size));
        let before = first_tier(&distances, size);
        for how in BOTH {
            let after = first_tier(&rerank_matrix(distances.view(), how).unwrap(), size);
            assert!(1.0 - after < 0.8 * (1.0 - before), "{how:?}, {size}: {before} to {after}");
        }
    }
}

#[test]
fn an_outside_query_is_ranked_as_if_it_had_been_indexed() {
    let rows = strings(10, 12);
    let scanner = Scanner::new(rows.slice(s![..119, ..]).to_owned(), Metric::Euclidean).unwrap();
    let graph = NeighbourGraph::of_rows(&scanner, Reranking::NEIGHBOURS).unwrap();
    for how in BOTH {
        let mut row = scanner.distances(&rows.row(119).to_vec()).unwrap();
        how.within(Reach::Near)
            .apply_to_row(&mut row, None, |item| graph.neighbours(item))
            .unwrap();
        let inside = rerank_matrix(matrix(&rows).view(), how).unwrap();
        assert_eq!(row, inside.slice(s![119, ..119]).to_vec());
    }
}

#[test]
fn a_copy_comes_first_and_gets_the_ranking_of_its_original() {
    let scanner = Scanner::new(random_rows(400, 6, 4), Metric::Euclidean).unwrap();
    let graph = NeighbourGraph::of_rows(&scanner, Reranking::NEIGHBOURS).unwrap();
    let search = |query: &[f32], itself| {
        let mut found = scanner.nearest(query, 300).unwrap();
        Reranking::Diffusion
            .within(Reach::Near)
            .apply(&mut found, itself, |item| graph.neighbours(item))
            .unwrap();
        found
    };
    for item in 0..60 {
        let found = search(scanner.row(item), None);
        assert_eq!((found[0].index, found[0].distance), (item, 0.0));
        assert!(found.is_sorted());
        assert_eq!(found, search(scanner.row(item), Some(item)));
        let nearly: Vec<_> = scanner.row(item).iter().map(|x| x + 0.03).collect();
        assert_eq!(search(&nearly, None)[0].index, item);
    }
}

#[test]
fn each_reach_changes_its_shortlist_and_nothing_beyond() {
    let scanner = Scanner::new(random_rows(1100, 6, 4), Metric::Euclidean).unwrap();
    let graph = NeighbourGraph::of_rows(&scanner, Reranking::NEIGHBOURS).unwrap();
    let plain = scanner.nearest(scanner.row(0), 1100).unwrap();
    for (reach, length) in [(Reach::Near, 256), (Reach::Wide, 1024)] {
        let (mut found, how) = (plain.clone(), Reranking::Diffusion.within(reach));
        how.apply(&mut found, Some(0), |item| graph.neighbours(item)).unwrap();
        assert!(found[length - 1].distance < plain[length - 1].distance);
        assert_eq!(found[length..], plain[length..]);
    }
}

#[test]
fn units_numbering_and_threads_do_not_matter() {
    let distances = matrix(&random_rows(280, 5, 5));
    let order: Vec<_> = (0..280).map(|item| item * 11 % 280).collect();
    let shuffle = |table: &Array2<f32>| table.select(Axis(0), &order).select(Axis(1), &order);
    let rerank = |table: &Array2<f32>| rerank_matrix(table.view(), Reranking::Diffusion).unwrap();
    let expected = with_threads(1, || rerank(&distances));
    assert_eq!(with_threads(3, || rerank(&distances)), expected);
    for unit in [2.0_f32.powi(-90), 2.0_f32.powi(90)] {
        let found = rerank(&(shuffle(&distances) * unit)) / unit;
        for (found, expected) in found.iter().zip(&shuffle(&expected)) {
            assert_relative_eq!(found, expected, max_relative = 1e-3);
        }
    }
}

#[test]
fn degenerate_collections_give_distances() {
    let far = f32::INFINITY;
    let copies = Array2::from_shape_fn((30, 30), |(a, b)| f32::from(a / 12 != b / 12));
    let apart = array![[0.0, 1.0, far], [1.0, 0.0, far], [far, far, 0.0]];
    for distances in [Array2::zeros((0, 0)), array![[0.0]], Array2::zeros((9, 9)), copies, apart] {
        for how in BOTH {
            let reranked = rerank_matrix(distances.view(), how).unwrap();
            for (after, before) in reranked.iter().zip(&distances) {
                assert!((before / 32.0..=*before).contains(after), "{before} became {after}");
            }
        }
    }
}

#[test]
fn what_is_not_a_distance_is_refused() {
    let rerank = |table: Array2<f32>| rerank_matrix(table.view(), Reranking::Diffusion);
    let error = rerank(array![[0.0, -1.0], [1.0, 0.0]]);
    assert_eq!(error, Err(Error::NotADistance { item: 1, value: -1.0 }));
    let error = rerank(array![[0.0, 1.0], [f32::NAN, 0.0]]);
    assert!(matches!(error, Err(Error::NotADistance { item: 0, .. })));
    assert!(matches!(rerank(Array2::zeros((2, 3))), Err(Error::Mismatch { .. })));
}
