use std::f64::consts::PI;

use approx::assert_relative_eq;
use nalgebra::DMatrix;
use ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_mesh::primitives;
use shapeprint_spectral::*;

use crate::shapes::*;

/// The heat kernel between all pairs, by a dense matrix exponential.
fn dense_kernel(laplacian: &Laplacian, time: f64) -> DMatrix<f64> {
    let (symmetric, scale) = symmetrised(laplacian);
    (symmetric * -time).exp().component_mul(&(&scale * scale.transpose()))
}

/// Two random pieces and an isolated vertex, with weights over six orders of magnitude.
fn stiff_graph() -> Laplacian {
    let mut random = Pcg64::seed_from_u64(8);
    let mut edge = |i: usize| {
        let other = i % 60 / 30 * 30 + random.random_range(0..30);
        (i % 60, other, 10_f64.powf(random.random_range(-3.0..3.0)))
    };
    let graph = graph_laplacian(61, &(0..150).map(&mut edge).collect::<Vec<_>>()).unwrap();
    graph.with_mass((0..61).map(|i| 1.0 + f64::from(i % 7)).collect()).unwrap()
}

#[test]
fn kernels_match_the_dense_exponential_at_all_times() {
    for laplacian in [robust_laplacian(&potato(1)).unwrap(), stiff_graph()] {
        for time in (-16..7).map(|power| 3_f64.powi(power)).chain([0.0]) {
            let (flow, expected) =
                (HeatFlow::new(&laplacian, time).unwrap(), dense_kernel(&laplacian, time));
            for source in [0, 35, laplacian.mass().len() - 1] {
                let kernel = flow.kernel(source).unwrap();
                assert_close(&kernel, expected.column(source).as_slice(), 1e-9);
                assert!(kernel.iter().all(|&k| k >= 0.0));
            }
        }
    }
}

#[test]
fn many_columns_in_any_layout_diffuse_as_the_dense_exponential_says() {
    let laplacian = stiff_graph();
    let values =
        Array2::from_shape_fn((11, 61), |(column, vertex)| ((column * vertex) as f64).sin());
    let heat = DMatrix::from_fn(61, 11, |v, column| values[[column, v]] * laplacian.mass()[v]);
    for time in [0.01, 100.0] {
        let found = HeatFlow::new(&laplacian, time).unwrap().diffuse(values.t()).unwrap();
        let expected = (dense_kernel(&laplacian, time) * &heat).transpose();
        assert_close(found.as_slice().unwrap(), expected.as_slice(), 1e-9);
    }
}

#[test]
fn the_sphere_has_its_analytic_kernel_where_an_eigenbasis_would_fall_short() {
    let sphere = primitives::sphere(5);
    // At the first time, 100 eigenpairs hold under two thirds of the peak.
    for (time, tolerance) in [(0.01, 0.03), (0.1, 3e-3), (2.0, 1e-3)] {
        let legendre_series = |cosine: f64| {
            let (mut previous, mut current, mut sum) = (0.0, 1.0, 0.0);
            for l in (0..80).map(f64::from) {
                sum += (2.0 * l + 1.0) * (-l * (l + 1.0) * time).exp() * current / (4.0 * PI);
                (previous, current) =
                    (current, ((2.0 * l + 1.0) * cosine * current - l * previous) / (l + 1.0));
            }
            sum
        };
        let source = sphere.positions()[700].coords;
        let expected: Vec<f64> =
            sphere.positions().iter().map(|p| legendre_series(p.coords.dot(&source))).collect();
        assert_close(&heat_kernel(&sphere, 700, time).unwrap(), &expected, tolerance);
    }
}

#[test]
fn heat_settles_evenly_on_its_own_piece() {
    let (near, far) = (potato(2), moved(&potato(2), 1.0, [9.0; 3]));
    let expected = [vec![1.0 / near.area(); 162], vec![0.0; 162]].concat();
    let shape = joined(&[near, far]);
    for time in [1e3, 1e12, 1e18, f64::MAX] {
        assert_close(&heat_kernel(&shape, 5, time).unwrap(), &expected, 1e-9);
    }
}

#[test]
fn heat_crosses_seams_and_scales_with_the_shape() {
    let shape = potato(2);
    let corners = shape.triangles().as_flattened();
    for (scale, time) in [(1e-8, 0.05), (1e8, 0.05), (1e-8, 20.0), (1e8, 20.0)] {
        let whole = heat_kernel(&shape, corners[4] as usize, time).unwrap();
        let expected: Vec<f64> =
            corners.iter().map(|&v| whole[v as usize] / (scale * scale)).collect();
        let soup = moved(&unwelded(&shape), scale, [0.0; 3]);
        assert_close(&heat_kernel(&soup, 4, time * scale * scale).unwrap(), &expected, 1e-9);
    }
}

#[test]
fn diffusion_on_the_original_vertices_damps_an_eigenvector_by_its_rate() {
    let soup = joined(&[unwelded(&potato(2)), mesh(&[[7.0; 3]], &[])]);
    let shape = PreparedShape::new(&soup, &ShapeOptions::default()).unwrap();
    let Spectrum { values, vectors, .. } = shape.spectrum().unwrap();
    let mut start = vectors.clone();
    start.row_mut(960).fill(1e9);
    let diffused = shape.diffuse(start.view(), 0.1).unwrap();
    let expected = vectors.column(7).mapv(|entry| entry * (-0.1 * values[7]).exp());
    assert_close(&diffused.column(7).to_vec(), &expected.to_vec(), 1e-5);
}

#[test]
fn diffusion_distances_follow_from_the_kernel_at_twice_the_time() {
    let laplacian = stiff_graph();
    let kernel = dense_kernel(&laplacian, 0.6);
    let distance = |v: usize| (kernel[(3, 3)] + kernel[(v, v)] - 2.0 * kernel[(3, v)]).sqrt();
    let expected: Vec<f64> = (0..61).map(distance).collect();
    let modes =
        Modes::new(&laplacian, &EigenOptions { count: 61, ..EigenOptions::default() }).unwrap();
    assert_close(&modes.diffusion_distances(3, 0.3).unwrap(), &expected, 1e-6);
    let flow = HeatFlow::new(&laplacian, 0.3).unwrap();
    for vertex in [3, 9, 40, 60] {
        assert_relative_eq!(flow.distance(3, vertex).unwrap(), expected[vertex], epsilon = 1e-8);
    }
}

#[test]
fn bad_times_sources_and_values_are_refused() {
    let laplacian = stiff_graph();
    for time in [-1.0, f64::NAN, f64::INFINITY] {
        assert!(matches!(
            HeatFlow::new(&laplacian, time),
            Err(Error::BadOption { name: "time", .. })
        ));
    }
    let error = heat_kernel(&potato(1), 0, -1e300).unwrap_err().to_string();
    assert!(error.starts_with("`time` is -1e300,"), "{error}");
    let flow = HeatFlow::new(&laplacian, 1.0).unwrap();
    assert!(matches!(flow.kernel(61), Err(Error::VertexOutOfRange { vertex: 61, .. })));
    let refusal = |values: Array2<f64>| flow.diffuse(values.view()).unwrap_err().to_string();
    assert!(refusal(Array2::zeros((5, 1))).contains("5 rows, expected 61"));
    let mut values = Array2::zeros((61, 2));
    values[[7, 1]] = f64::NAN;
    assert!(refusal(values).contains("not finite at (7, 1)"));
}

#[test]
fn any_number_of_columns_flows_as_the_closed_form_says_on_a_large_shuffled_ring() {
    const SIZE: usize = 10_007;
    let vertex = |step: usize| step * 4099 % SIZE;
    let edges: Vec<_> = (0..SIZE).map(|step| (vertex(step), vertex(step + 1), 1.0)).collect();
    let ring = graph_laplacian(SIZE, &edges).unwrap();
    // The first time takes products, and the second solves.
    for (time, width) in [(30.0, 3), (30.0, 13), (1e5, 3), (1e5, 9)] {
        let angle = |column: usize| std::f64::consts::TAU * (column + 1) as f64 / SIZE as f64;
        let mut waves = Array2::zeros((SIZE, width));
        for (step, column) in (0..SIZE).flat_map(|step| (0..width).map(move |c| (step, c))) {
            waves[[vertex(step), column]] = (angle(column) * step as f64).cos();
        }
        let flowed = HeatFlow::new(&ring, time).unwrap().diffuse(waves.view()).unwrap();
        for ((row, column), wave) in waves.indexed_iter() {
            let decay = (-4.0 * time * (angle(column) / 2.0).sin().powi(2)).exp();
            assert!((flowed[[row, column]] - decay * wave).abs() < 1e-9, "{time} {width}");
        }
    }
}
