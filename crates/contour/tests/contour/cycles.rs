use approx::assert_relative_eq;
use ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_contour::Cycle;

/// The plain search from every start.
fn cubic_search(costs: &Array2<f32>) -> f64 {
    let (n, m) = costs.dim();
    let from_start = |start: usize| {
        let cost = |i: usize, j: usize| f64::from(costs[[i % n, (start + j) % m]]);
        let mut energies = Array2::from_elem((n + 1, m + 1), f64::INFINITY);
        energies[[0, 0]] = 0.0;
        for (i, j) in ndarray::indices((n + 1, m + 1)) {
            for (a, b) in [(1, 0), (0, 1), (1, 1)].into_iter().filter(|&(a, b)| a <= i && b <= j) {
                let length = ((a as f64 / n as f64).powi(2) + (b as f64 / m as f64).powi(2)).sqrt();
                let step = length * (cost(i, j) + cost(i - a, j - b)) / 2.0;
                energies[[i, j]] = energies[[i, j]].min(energies[[i - a, j - b]] + step);
            }
        }
        energies[[n, m]]
    };
    (0..m).map(from_start).fold(f64::INFINITY, f64::min)
}

#[test]
fn the_cheapest_cycle_is_that_of_the_cubic_search() {
    let mut random = Pcg64::seed_from_u64(0);
    let sizes = [(2, 2), (3, 17), (40, 2), (9, 65), (30, 66), (70, 100), (12, 131), (7, 300)];
    for size in sizes.into_iter().flat_map(|size| [size; 3]) {
        let noise = Array2::from_shape_simple_fn(size, || random.random::<f32>());
        // Many ties, paths that wander far, and plain noise.
        for costs in [noise.round(), noise.powi(8), noise] {
            let cycle = Cycle::cheapest(costs.view()).unwrap();
            let energy = cycle.energy(costs.view());
            assert_relative_eq!(energy, cubic_search(&costs), max_relative = 1e-5);
            assert_relative_eq!(cycle.inverse().energy(costs.t()), energy, epsilon = 1e-12);
            let transposed = Cycle::cheapest(costs.t()).unwrap();
            assert_relative_eq!(transposed.energy(costs.t()), energy, max_relative = 1e-5);
        }
    }
}

#[test]
fn a_free_diagonal_is_found_at_every_shift() {
    for shift in 0..140 {
        let costs = Array2::from_shape_fn((140, 140), |(i, j)| f32::from((i + shift) % 140 != j));
        let cycle = Cycle::cheapest(costs.view()).unwrap();
        assert!(cycle.pairs().eq((0..140).map(|i| [i, (i + shift) % 140])), "{shift}");
    }
}

#[test]
fn equal_costs_measure_the_diagonal_of_the_unit_square() {
    let costs = Array2::from_elem((90, 90), 3.0);
    let energy = Cycle::cheapest(costs.view()).unwrap().energy(costs.view());
    assert_relative_eq!(energy, 3.0 * 2_f64.sqrt(), epsilon = 1e-12);
}

#[test]
fn unusable_costs_are_named() {
    let mut costs = Array2::zeros((4, 4));
    costs[[2, 3]] = f32::NAN;
    let message = Cycle::cheapest(costs.view()).unwrap_err().to_string();
    assert!(message.starts_with("cost (2, 3) is NaN"), "{message}");
    let message = Cycle::cheapest(Array2::zeros((0, 4)).view()).unwrap_err().to_string();
    assert!(message.contains("at least 2"), "{message}");
}
