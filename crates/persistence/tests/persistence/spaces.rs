use ndarray::{Array2, array};
use rand::Rng;
use shapeprint_persistence::{
    Complex, Error, MatchingOptions, Slice, Slices, Space, Sweep, bottleneck, matching_distance,
};

use crate::{INFINITY, random};

/// The definition: lines at every angle through points on the falling diagonal.
fn dense_sweep(complex: &Complex, functions: [&Array2<f64>; 2]) -> f64 {
    let lines = (1..80).flat_map(|angle| (-60..=60).map(move |offset| (angle, offset)));
    let distances = lines.map(|(angle, offset)| {
        let (up, across) = (f64::from(angle) * std::f64::consts::PI / 160.0).sin_cos();
        let offset = f64::from(offset) / 60.0;
        let [first, second] = functions.map(|function| {
            let entry =
                |a: f64, b: f64| across.min(up) * ((a - offset) / across).max((b + offset) / up);
            let values: Vec<_> = function.outer_iter().map(|row| entry(row[0], row[1])).collect();
            complex.diagram(&values, Sweep::Sublevel).unwrap().points
        });
        bottleneck(&first, &second).unwrap()
    });
    distances.fold(0.0, f64::max)
}

#[test]
fn both_methods_keep_their_bounds_against_a_dense_sweep() {
    let grid = Complex::grid(&[4, 5]).unwrap();
    for seed in 0..4 {
        let mut random = random(seed);
        let [f, g] = [(); 2].map(|()| Array2::from_shape_simple_fn((20, 2), || random.random()));
        let dense = dense_sweep(&grid, [&f, &g]);
        let found =
            matching_distance((&grid, f.view()), (&grid, g.view()), &Default::default()).unwrap();
        assert!(found.converged && found.upper - found.lower <= 0.02);
        assert!(dense <= found.upper && (dense - found.lower).abs() <= 0.02, "{dense} {found:?}");

        for steps in [2, 10] {
            let slices = Slices::grid(&[[0.0, 1.0]; 2], steps).unwrap();
            assert_eq!(
                (slices.all().len(), slices.error()),
                ((2 * steps + 1).pow(2), 1.0 / steps as f64)
            );
            let [a, b] = [&f, &g].map(|values| Space::new(&grid, values.view(), &slices).unwrap());
            let sliced = a.distance(&b).unwrap();
            assert!(sliced <= found.upper && dense <= sliced + slices.error());
        }
    }
}

#[test]
fn a_slice_tells_how_far_along_its_line_a_value_is_reached() {
    let slice = Slice::through(&[1.0, -1.0], &[1.0, 2.0]).unwrap();
    assert_eq!(
        [[4.0, 5.0], [4.0, 0.0], [0.0, 7.0]].map(|values| slice.at(values)),
        [3.0, 3.0, 4.0]
    );
    let level = Slice::through(&[0.0; 2], &[1.0, 0.0]);
    assert!(matches!(level, Err(Error::BadOption { name: "direction", .. })));
}

#[test]
fn a_space_separates_what_its_coordinates_cannot() {
    // Each coordinate is a ramp. The two rise together in one function, and cross in the other.
    let line = Complex::grid(&[3]).unwrap();
    let together = array![[0.0, 0.0], [0.5, 0.5], [1.0, 1.0]];
    let crossing = array![[0.0, 1.0], [0.5, 0.5], [1.0, 0.0]];
    for column in 0..2 {
        let diagram = |f: &Array2<f64>| line.diagram(&f.column(column).to_vec(), Sweep::Sublevel);
        assert_eq!(diagram(&together).unwrap().points, diagram(&crossing).unwrap().points);
    }
    let options = MatchingOptions::default();
    let found =
        matching_distance((&line, together.view()), (&line, crossing.view()), &options).unwrap();
    assert!(found.lower >= 0.48 && found.lower <= 0.5 && found.upper >= 0.5, "{found:?}");
}

#[test]
fn raising_one_of_three_coordinates_moves_the_space_by_as_much() {
    let (line, mut random) = (Complex::grid(&[6]).unwrap(), random(0));
    let f = Array2::from_shape_simple_fn((6, 3), || random.random());
    let g = &f + &array![0.0, 0.0, 0.25];
    let options = MatchingOptions { most_slices: 3000, ..Default::default() };
    let found = matching_distance((&line, f.view()), (&line, g.view()), &options).unwrap();
    assert!((found.lower - 0.25).abs() < 1e-12 && !found.converged && found.slices <= 3000);
}

#[test]
fn unlike_spaces_are_infinitely_far_or_refused() {
    let (joined, apart) = (Complex::grid(&[2]).unwrap(), Complex::graph(2, &[]).unwrap());
    let (f, options) = (array![[0.0, 1.0], [1.0, 0.0]], MatchingOptions::default());
    let found = matching_distance((&joined, f.view()), (&apart, f.view()), &options).unwrap();
    assert_eq!((found.lower, found.upper), (INFINITY, INFINITY));

    let slices = |steps| Slices::grid(&[[0.0, 1.0]; 2], steps).unwrap();
    let [coarse, fine] = [1, 2].map(|steps| Space::new(&joined, f.view(), &slices(steps)).unwrap());
    assert_eq!(coarse.distance(&fine), Err(Error::DifferentSlices));
    let holed = array![[0.0, 1.0], [f64::NAN, 0.0]];
    assert!(matches!(
        Space::new(&joined, holed.view(), &slices(1)),
        Err(Error::BadValue { vertex: 1, .. })
    ));
}
