//! Learning a vocabulary, and pooling one shape's descriptors with it.

use criterion::{Criterion, criterion_main};
use ndarray::{Array2, s};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_bof::{KMeansOptions, Quantisation, kmeans};

fn benchmarks() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let mut random = Pcg64::seed_from_u64(0);
    let rows = Array2::from_shape_simple_fn((100_000, 32), || random.random::<f32>());
    let options = KMeansOptions { max_rounds: 25, tolerance: 0.0, ..KMeansOptions::new(64) };
    for count in [10_000, 100_000] {
        criterion.bench_function(&format!("kmeans/{count}"), |bencher| {
            bencher.iter(|| kmeans(rows.slice(s![..count, ..]), &options).unwrap());
        });
    }
    let shape = rows.slice(s![..5000, ..]);
    let vocabulary = kmeans(shape, &options).expect("the rows are distinct").vocabulary;
    for (name, how) in [("hard", Quantisation::Hard), ("soft", Quantisation::Soft { sigma: 0.3 })] {
        criterion.bench_function(&format!("bag/{name}"), |bencher| {
            bencher.iter(|| vocabulary.bag(shape, None, how).unwrap());
        });
    }
}

criterion_main!(benchmarks);
