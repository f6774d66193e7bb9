//! Linear and quadratic assignment.

use criterion::{Criterion, criterion_group, criterion_main};
use ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_assignment::{
    AuctionOptions, Method, Options, linear_assignment, match_points, sparse_assignment,
};
use sprs::TriMat;

fn linear(criterion: &mut Criterion) {
    let (mut group, mut random) = (criterion.benchmark_group("linear"), Pcg64::seed_from_u64(0));
    group.sample_size(10);
    for size in [100, 1000] {
        let costs = Array2::from_shape_simple_fn((size, size), || random.random());
        group.bench_function(format!("dense, {size}"), |b| {
            b.iter(|| linear_assignment(costs.view()).unwrap())
        });
    }
    for size in [5000, 50_000] {
        let mut entries = TriMat::new((size, size));
        for entry in 0..16 * size {
            entries.add_triplet(entry / 16, random.random_range(0..size), random.random());
        }
        let (costs, options) = (entries.to_csr(), AuctionOptions::new(10.0));
        let solve = || sparse_assignment(costs.view(), &options).unwrap();
        group.bench_function(format!("sparse, {size}"), |b| b.iter(solve));
    }
}

fn quadratic(criterion: &mut Criterion) {
    let (mut group, mut random) = (criterion.benchmark_group("points"), Pcg64::seed_from_u64(0));
    group.sample_size(10);
    for size in [30, 100, 300] {
        let source = Array2::from_shape_simple_fn((size, 2), || random.random::<f64>());
        let target = source.map(|value| value + 0.02 * random.random::<f64>());
        for method in [Method::Spectral, Method::Rrwm, Method::Ipfp, Method::LocalSearch] {
            let options = Options { method, ..Options::default() };
            let solve = || match_points(source.view(), target.view(), 0.1, &options).unwrap();
            group.bench_function(format!("{method:?}, {size}"), |b| b.iter(solve));
        }
    }
}

criterion_group!(benches, linear, quadratic);
criterion_main!(benches);
