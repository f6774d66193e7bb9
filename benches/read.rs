//! Reading each format, from a small file and a large one.

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use shapeprint_mesh::primitives;
use shapeprint_mesh_io::{read, write};

fn reading(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let mut group = criterion.benchmark_group("read");
    group.sample_size(20);
    for sphere in [3, 8].map(primitives::sphere) {
        // Most files hold single precision.
        let mesh = sphere.map_positions(|point| point.cast::<f32>().cast()).unwrap();
        let triangles = mesh.triangles().len();
        group.throughput(Throughput::Elements(triangles as u64));
        for extension in ["off", "obj", "ply", "stl", "xyz"] {
            let path = folder.path().join(format!("sphere.{extension}"));
            write(&path, &mesh).unwrap();
            group.bench_function(BenchmarkId::new(extension, triangles), |bencher| {
                bencher.iter(|| read(&path).unwrap());
            });
        }
    }
    group.finish();
}

criterion_group!(benches, reading);
criterion_main!(benches);
