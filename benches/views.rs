//! The descriptor from depth views: drawing, fitting, describing and comparing.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use shapeprint_descriptors::views::{ViewBasis, ViewHistograms, view_distance};
use shapeprint_mesh::{Mesh, sample_surface, subdivide};
use shapeprint_samples::{CollectionOptions, collection};

fn views(criterion: &mut Criterion) {
    let options = CollectionOptions { poses: 8, vertices: 3500, ..Default::default() };
    let samples = collection(&options).unwrap();
    let small = &samples[0].mesh;
    let large = (0..3).fold(small.clone(), |mesh, _| subdivide(&mesh).unwrap());
    let points = sample_surface(small, 100_000, 0).unwrap();
    let cloud = Mesh::point_cloud(points.iter().map(|point| point.position).collect()).unwrap();

    let mut group = criterion.benchmark_group("views");
    group.sample_size(20);
    for (name, shape) in
        [("7k triangles", small), ("450k triangles", &large), ("100k points", &cloud)]
    {
        group.bench_function(name, |b| b.iter(|| ViewHistograms::new(shape).unwrap()));
    }
    let views: Vec<_> = samples.iter().map(|s| ViewHistograms::new(&s.mesh).unwrap()).collect();
    let sample: Vec<_> = views.iter().cycle().take(512).collect();
    group.bench_function("fit on 512", |b| b.iter(|| ViewBasis::fit(&sample)));
    let basis = ViewBasis::fit(&sample);
    group.bench_function("signature", |b| b.iter(|| basis.signature(&views[0]).unwrap()));
    let [first, second] = [0, 9].map(|shape| basis.signature(&views[shape]).unwrap());
    group.bench_function("distance", |b| b.iter(|| view_distance(black_box(&first), &second)));
}

criterion_group!(benches, views);
criterion_main!(benches);
