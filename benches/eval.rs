//! Scoring a distance matrix, and tying labels to shapes.

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_eval::{Labels, evaluate};

/// Numeric ids in classes of equal size.
fn table(shapes: usize, class_size: usize) -> String {
    (0..shapes).map(|shape| format!("{shape},class {}\n", shape / class_size)).collect()
}

fn scores(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("evaluate");
    let mut rng = Pcg64::seed_from_u64(0);
    for (shapes, class_size) in [(900, 10), (5000, 20), (5000, 500)] {
        let truth = Labels::parse(&table(shapes, class_size), "l.csv").unwrap().ground_truth();
        let distances = Array2::from_shape_simple_fn((shapes, shapes), || rng.random::<f32>());
        group.throughput(Throughput::Elements(distances.len() as u64));
        group.bench_function(BenchmarkId::new(format!("classes of {class_size}"), shapes), |b| {
            b.iter(|| evaluate(distances.view(), &truth).unwrap())
        });
    }
}

fn labels(criterion: &mut Criterion) {
    let text = table(20_000, 20);
    let names: Vec<_> = (0..20_000).map(|id| format!("db/{}/m{id}/m{id}.off", id / 100)).collect();
    let parse = || Labels::parse(&text, "l.csv").unwrap();
    criterion.bench_function("parse 20k labels", |b| b.iter(parse));
    let labels = parse();
    criterion.bench_function("match 20k ids", |b| b.iter(|| labels.match_names(&names)));
}

criterion_group!(benches, scores, labels);
criterion_main!(benches);
