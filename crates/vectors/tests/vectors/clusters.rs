use approx::assert_relative_eq;
use ndarray::{Array2, Axis, array};
use shapeprint_vectors::{
    DbscanOptions, DiffusionMapOptions, Error, Metric, dbscan, diffusion_map,
};

use crate::random_rows;

const DENSITY: DbscanOptions =
    DbscanOptions { radius: 1.0, least_neighbours: 4, metric: Metric::Euclidean };

#[test]
fn dbscan_follows_chains_of_cores_and_gives_a_rim_to_the_nearest() {
    // 2.1 is within reach of both 1.2 and 2.9, but is no core and so does not join them.
    let places = [0.0, 0.3, 0.6, 0.9, 1.2, 2.1, 2.9, 3.3, 3.6, 3.9, 9.0];
    let rows = Array2::from_shape_fn((places.len(), 1), |(row, _)| places[row]);
    let expected = [0, 0, 0, 0, 0, 1, 1, 1, 1, 1].map(Some).into_iter().chain([None]);
    assert_eq!(dbscan(rows.view(), &DENSITY).unwrap(), expected.collect::<Vec<_>>());

    let mut backwards = rows.view();
    backwards.invert_axis(Axis(0));
    let expected = [None].into_iter().chain([0, 0, 0, 0, 0, 1, 1, 1, 1, 1].map(Some));
    assert_eq!(dbscan(backwards, &DENSITY).unwrap(), expected.collect::<Vec<_>>());
    let error = dbscan(array![[0.0, 0.0], [2e15, 0.0]].t(), &DENSITY);
    assert_eq!(error, Err(Error::OutOfRange { row: 0, column: 1, value: 2e15 }));
}

#[test]
fn a_diffusion_map_keeps_the_distances_between_random_walks() {
    let between = |rows: &Array2<f32>, a: usize, b: usize| (&rows.row(a) - &rows.row(b)).pow2();
    let points = random_rows(12, 2, 0);
    let distances = Array2::from_shape_fn((12, 12), |(a, b)| between(&points, a, b).sum().sqrt());
    let options = DiffusionMapOptions { width: 0.5, steps: 2, dimensions: 99 };
    let map = diffusion_map(distances.view(), &options).unwrap();
    assert_eq!(map.dim(), (12, 11));

    let links = distances.mapv(|distance| (-4.0 * distance * distance).exp());
    let degrees = links.sum_axis(Axis(1));
    let step = &links / &degrees.view().insert_axis(Axis(1));
    let walks = step.dot(&step);
    for ((a, b), _) in distances.indexed_iter() {
        let expected = (between(&walks, a, b) / &degrees).sum() * degrees.sum();
        assert_relative_eq!(between(&map, a, b).sum(), expected, epsilon = 1e-4);
    }
    let error = diffusion_map(array![[0.0, -1.0], [1.0, 0.0]].view(), &options).unwrap_err();
    assert!(error.to_string().starts_with("`distance` is -1"), "{error}");
}
