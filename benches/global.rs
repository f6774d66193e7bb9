//! The global descriptors of rigid shapes, their shared steps and their distances.

use criterion::{Criterion, criterion_group, criterion_main};
use shapeprint_mesh::{Frame, Point, primitives::torus, voxelise};
use shapeprint_retrieval::methods::princeton;

fn descriptors(criterion: &mut Criterion) {
    for cells in [30, 300] {
        let mesh = torus(cells).map_positions(|p| Point::new(1.5 * p.x, p.y, p.z)).unwrap();
        let mut group = criterion.benchmark_group(format!("{} triangles", mesh.triangles().len()));
        group.sample_size(10);
        let voxelised = || voxelise(&mesh, Point::origin(), 3.0, 63).unwrap();
        let grid = voxelised();
        group.bench_function("frame", |b| b.iter(|| Frame::new(&mesh)));
        group.bench_function("voxelise", |b| b.iter(voxelised));
        group.bench_function("distance transform", |b| b.iter(|| grid.squared_distances(13)));
        for method in princeton::all() {
            let fitted = method.fit(&[]).unwrap();
            group.bench_function(method.name(), |b| b.iter(|| fitted.describe(&mesh).unwrap()));
        }
    }
}

fn distances(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("distance");
    for method in princeton::all() {
        let fitted = method.fit(&[]).unwrap();
        let [first, second] = [5, 20].map(|cells| fitted.describe(&torus(cells)).unwrap());
        group.bench_function(method.name(), |b| b.iter(|| fitted.distance(&first, &second)));
    }
}

criterion_group!(benches, descriptors, distances);
criterion_main!(benches);
