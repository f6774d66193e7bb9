//! What the index costs beside its methods, measured with a method that does no work.

use std::fs;

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use shapeprint_mesh::{Mesh, primitives};
use shapeprint_retrieval::{AnyMethod, Index, Method, MethodError, UpdateOptions};

const SHAPES: u32 = 500;

/// Has features and signatures of a usual size.
#[derive(Default, serde::Serialize, serde::Deserialize)]
struct Idle;

impl Method for Idle {
    const NAME: &'static str = "idle";
    const VERSION: u32 = 1;
    const SUMMARY: &'static str = "Does nothing";
    type Features = Vec<f32>;
    type Model = ();

    fn sample_size(&self) -> usize {
        256
    }

    fn features(&self, shape: &Mesh) -> Result<Vec<f32>, MethodError> {
        Ok(vec![shape.positions()[0].x as f32; 16_000])
    }

    fn fit(&self, _: &[&Vec<f32>]) -> Result<(), MethodError> {
        Ok(())
    }

    fn describe(&self, (): &(), features: &Vec<f32>) -> Result<Vec<f32>, MethodError> {
        Ok(features[..512].into())
    }

    fn distance(&self, (): &(), a: &[f32], b: &[f32]) -> f32 {
        (a[0] - b[0]).abs()
    }
}

fn index(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let (shapes, path) = (folder.path().join("shapes"), folder.path().join("index"));
    fs::create_dir(&shapes).unwrap();
    for size in 1..=SHAPES {
        let shape = primitives::cube(13).map_positions(|point| point * f64::from(size)).unwrap();
        shapeprint_mesh_io::write(shapes.join(format!("{size}.ply")), &shape).unwrap();
    }
    let options = UpdateOptions { method: Some(AnyMethod::new(Idle)), ..UpdateOptions::default() };
    let update = || {
        let mut index = Index::open_or_create(&path).unwrap();
        index.update(&[&shapes], &options).unwrap();
        index
    };

    let mut group = criterion.benchmark_group("index of 2,000-triangle shapes");
    group.sample_size(10).throughput(Throughput::Elements(SHAPES.into()));
    group.bench_function("create", |bencher| {
        bencher.iter_batched(|| fs::remove_file(&path), |_| update(), BatchSize::PerIteration);
    });
    group.bench_function("update, nothing changed", |bencher| bencher.iter(update));
    let index = update();
    group.bench_function("load and search", |bencher| {
        bencher.iter(|| index.searcher(None).unwrap().search_name("1.ply", 10).unwrap());
    });
    group.finish();
}

criterion_group!(benches, index);
criterion_main!(benches);
