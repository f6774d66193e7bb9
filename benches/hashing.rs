//! Learning hashes, scanning them, and making the damaged copies that they learn from.

use criterion::{Criterion, criterion_main};
use ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_bof::{HashOptions, Hasher};
use shapeprint_mesh::primitives;
use shapeprint_samples::{Distortion, transform};
use shapeprint_vectors::HammingScanner;

fn benchmarks() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let mut random = Pcg64::seed_from_u64(0);
    let rows = Array2::from_shape_simple_fn((10_000, 128), || random.random::<f32>());
    let groups: Vec<usize> = (0..rows.nrows()).map(|row| row / 10).collect();
    let fit = || Hasher::fit(rows.view(), &groups, &HashOptions::default());
    criterion.bench_function("hash/fit", |bencher| bencher.iter(fit));
    let hasher = fit().expect("the groups differ");
    criterion.bench_function("hash/codes", |bencher| {
        bencher.iter(|| hasher.codes(rows.view()).unwrap())
    });

    for (count, words) in [(1_000_000, 1), (100_000, 16)] {
        let codes = Array2::from_shape_simple_fn((count, words), || random.random());
        let scanner = HammingScanner::new(codes.view()).expect("the size is usable");
        let query = codes.row(0).to_vec();
        criterion.bench_function(&format!("hamming/{count}x{}", 64 * words), |bencher| {
            bencher.iter(|| scanner.nearest(&query, 10).unwrap());
        });
    }

    let ball = primitives::sphere(5);
    for kind in Distortion::all() {
        let change = kind.at(5, &ball).expect("5 is a strength");
        criterion.bench_function(&format!("damage/{kind}"), |bencher| {
            bencher.iter(|| transform(&ball, &[change], 0).unwrap());
        });
    }
}

criterion_main!(benchmarks);
