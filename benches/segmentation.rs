//! Consistent segmentation.

use criterion::{Criterion, criterion_group, criterion_main};
use shapeprint_collection::{CoAlignOptions, Guidance, Sampled, Segmenter, co_align};
use shapeprint_samples::{FurnitureKind, FurnitureOptions, furniture};

fn segmentation(criterion: &mut Criterion) {
    let kinds = vec![FurnitureKind::Chair];
    let chairs = furniture(&FurnitureOptions { kinds, count: 128, ..Default::default() }).unwrap();
    let shapes: Vec<_> = chairs.iter().map(|chair| Sampled::new(&chair.mesh).unwrap()).collect();
    let alignment = CoAlignOptions::default();
    let placements = co_align(&shapes, &alignment).unwrap();
    let learn = || Segmenter::learn(&shapes, &placements, &alignment, Guidance::None).unwrap();
    let segmenter = learn();
    let mut group = criterion.benchmark_group("segmentation");
    group.sample_size(10).bench_function("discover the parts of 128 chairs", |b| b.iter(learn));
    group.bench_function("segment a chair", |b| {
        b.iter(|| segmenter.segment(&shapes[0], &placements[0]).unwrap().of(&chairs[0].mesh));
    });
}

criterion_group!(benches, segmentation);
criterion_main!(benches);
