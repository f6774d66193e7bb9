//! Diagrams, and the distances between them.

use criterion::{Criterion, criterion_group, criterion_main};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_mesh::primitives::torus;
use shapeprint_persistence::{Complex, Sweep, bottleneck, hausdorff, wasserstein};

fn diagrams(criterion: &mut Criterion) {
    for mesh in [torus(70), torus(225)] {
        let (count, mut random) = (mesh.positions().len(), Pcg64::seed_from_u64(0));
        let mut group = criterion.benchmark_group(format!("{count} vertices"));
        group.sample_size(20);
        let prepare = || Complex::surface(count, mesh.triangles());
        group.bench_function("prepare", |b| b.iter(prepare));
        let (surface, up) = (prepare().unwrap(), Sweep::Sublevel);
        let height: Vec<f64> = mesh.positions().iter().map(|point| point.x).collect();
        let noise = (0..count).map(|_| random.random()).collect();
        for (name, values) in [("height", height), ("noise", noise)] {
            group.bench_function(format!("{name}, 0"), |b| {
                b.iter(|| surface.diagram(&values, up).unwrap())
            });
            group.bench_function(format!("{name}, all"), |b| {
                b.iter(|| surface.diagrams(&values, up).unwrap())
            });
        }
    }
}

fn distances(criterion: &mut Criterion) {
    for count in [50, 500, 5000] {
        let mut random = Pcg64::seed_from_u64(0);
        let mut point = |_| random.random::<[f64; 2]>();
        let [first, second] = [(); 2].map(|()| {
            (0..count).map(&mut point).map(|[a, b]| [a.min(b), a.max(b)]).collect::<Vec<_>>()
        });
        let mut group = criterion.benchmark_group(format!("{count} points"));
        group.sample_size(10);
        group.bench_function("hausdorff", |b| b.iter(|| hausdorff(&first, &second).unwrap()));
        group.bench_function("bottleneck", |b| b.iter(|| bottleneck(&first, &second).unwrap()));
        let options = Default::default();
        group.bench_function("wasserstein", |b| {
            b.iter(|| wasserstein(&first, &second, &options).unwrap())
        });
    }
}

criterion_group!(benches, diagrams, distances);
criterion_main!(benches);
