//! Geodesic distances and farthest-point sampling.

use criterion::{Criterion, criterion_group, criterion_main};
use shapeprint_geodesic::{EdgePaths, Geodesics, Links, Method};
use shapeprint_mesh::primitives::torus;

fn edge_paths(criterion: &mut Criterion) {
    for mesh in [torus(25), torus(130)] {
        for links in [Links::Edges, Links::Unfolded] {
            let name = format!("{} vertices, {links:?}", mesh.positions().len());
            let mut group = criterion.benchmark_group(name);
            group.sample_size(20);
            let paths = EdgePaths::new(&mesh, links).unwrap();
            let sources = paths.farthest_points(64, 0).unwrap().vertices;
            group.bench_function("prepare", |b| b.iter(|| EdgePaths::new(&mesh, links)));
            group.bench_function("one source", |b| b.iter(|| paths.distances(&[0]).unwrap()));
            group.bench_function("64 farthest points", |b| b.iter(|| paths.farthest_points(64, 0)));
            group.bench_function("table of 64", |b| b.iter(|| paths.table(&sources).unwrap()));
        }
    }
}

fn methods(criterion: &mut Criterion) {
    for mesh in [torus(25), torus(80)] {
        for method in [Method::Exact, Method::FastMarching, Method::Heat] {
            let name = format!("{} vertices, {method:?}", mesh.positions().len());
            let mut group = criterion.benchmark_group(name);
            group.sample_size(10);
            let geodesics = Geodesics::new(&mesh, method).unwrap();
            let sources = geodesics.farthest_points(8, 0).unwrap();
            group.bench_function("prepare", |b| b.iter(|| Geodesics::new(&mesh, method)));
            group.bench_function("table of 8", |b| b.iter(|| geodesics.table(&sources).unwrap()));
        }
    }
}

criterion_group!(benches, edge_paths, methods);
criterion_main!(benches);
