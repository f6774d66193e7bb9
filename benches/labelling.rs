//! Sampling, co-aligning and labelling generated chairs.

use criterion::{Criterion, criterion_group, criterion_main};
use shapeprint_collection::{Labeller, Viewed, co_align};
use shapeprint_samples::{FurnitureKind, FurnitureOptions, Placement, furniture};

fn chairs(criterion: &mut Criterion) {
    let (kinds, placement) = (vec![FurnitureKind::Chair], Placement::Arbitrary);
    let chairs = furniture(&FurnitureOptions { kinds, count: 400, placement, seed: 0 }).unwrap();
    let sample = |shape: usize| Viewed::new(&chairs[shape].mesh).unwrap();
    let shapes: Vec<_> = (0..chairs.len()).map(sample).collect();
    let align = || co_align(&shapes, &Default::default()).unwrap();
    let labeller = Labeller::new(&shapes, &align()).unwrap();
    let given: Vec<_> = chairs[..100].iter().map(|chair| chair.subclass).enumerate().collect();

    let mut group = criterion.benchmark_group("400 chairs");
    group.sample_size(10);
    group.bench_function("sample one", |b| b.iter(|| sample(0)));
    group.bench_function("co-align", |b| b.iter(align));
    group.bench_function("label", |b| b.iter(|| labeller.label(&given).unwrap()));
}

criterion_group!(benches, chairs);
criterion_main!(benches);
