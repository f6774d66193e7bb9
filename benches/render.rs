//! Many small views of one shape, and thumbnails.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use shapeprint_mesh::{Mesh, Point, primitives, sample_surface};
use shapeprint_render::{Renderer, Scene, thumbnail};
use shapeprint_samples::{Creature, CreatureOptions, Species};

/// 7,000 triangles: a finely meshed cat on a slab of huge triangles and slivers.
fn soup() -> Mesh {
    let options = CreatureOptions { vertices: 3400, ..Default::default() };
    let cat = Creature::new(Species::Cat, &options).unwrap().pose(0);
    let (mut positions, mut triangles) = (cat.positions().to_vec(), cat.triangles().to_vec());
    let slab = primitives::cube(4);
    let first = positions.len() as u32;
    let place = |p: &Point| Point::new(2.0 * p.x - 1.0, 0.05 * p.y - 0.7, 2.0 * p.z - 1.0);
    positions.extend(slab.positions().iter().map(place));
    triangles.extend(slab.triangles().iter().map(|triangle| triangle.map(|v| v + first)));
    Mesh::new(positions, triangles).unwrap()
}

fn views(criterion: &mut Criterion) {
    let mesh = soup();
    let scene = Scene::new(&mesh).unwrap();
    let sides = primitives::sphere(1);
    let camera = |side: &Point| scene.camera(side.coords).unwrap();
    let cameras: Vec<_> = sides.positions().iter().map(camera).collect();
    let mut group = criterion.benchmark_group("42 views");
    for size in [64, 128, 256] {
        let mut renderer = Renderer::new(size, size).unwrap();
        group.bench_function(BenchmarkId::new("depth", size), |b| {
            b.iter(|| {
                for camera in &cameras {
                    black_box(renderer.view(&scene, camera).unwrap().depth());
                }
            })
        });
        group.bench_function(BenchmarkId::new("normals", size), |b| {
            b.iter(|| {
                for camera in &cameras {
                    black_box(renderer.view(&scene, camera).unwrap().normals());
                }
            })
        });
    }
}

fn thumbnails(criterion: &mut Criterion) {
    let points = sample_surface(&soup(), 100_000, 0).unwrap();
    let cloud = Mesh::point_cloud(points.iter().map(|point| point.position).collect()).unwrap();
    let mut group = criterion.benchmark_group("thumbnail");
    for (name, mesh) in
        [("7k triangles", soup()), ("1M triangles", primitives::torus(408)), ("100k points", cloud)]
    {
        group.bench_function(name, |b| b.iter(|| thumbnail(&mesh, &Default::default()).unwrap()));
    }
}

criterion_group!(benches, views, thumbnails);
criterion_main!(benches);
