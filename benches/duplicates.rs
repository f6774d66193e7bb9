//! Closest points, alignment, and the search for duplicates among many files.

use criterion::{Criterion, criterion_group, criterion_main};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_mesh::{AlignOptions, Mesh, Point, Proximity, align, primitives, sample_surface};
use shapeprint_retrieval::find_duplicates;
use shapeprint_samples::{Transformation::*, transform};

fn stretched(mesh: &Mesh, [y, z]: [f64; 2]) -> Mesh {
    mesh.map_positions(|p| Point::new(p.x, p.y * y, p.z * z)).unwrap()
}

fn pairs(criterion: &mut Criterion) {
    for cells in [20, 100] {
        let round = primitives::torus(cells);
        let oval = stretched(&round, [0.6, 1.0]);
        let mut group = criterion.benchmark_group(format!("{} triangles", oval.triangles().len()));
        group.sample_size(10);
        let (proximity, queries) =
            (Proximity::new(oval.clone()), sample_surface(&round, 10_000, 0));
        let queries = queries.unwrap();
        group.bench_function("10000 closest points", |b| {
            b.iter(|| queries.iter().filter_map(|q| proximity.closest(&q.position)).count())
        });
        for (name, shape, change) in [
            ("align a copy", &oval, Renumber),
            ("align a round copy", &round, Renumber),
            ("align a remeshed copy", &oval, Remesh { ratio: 0.7 }),
        ] {
            let copy = transform(shape, &[change, Rigid], 0).unwrap().mesh;
            let options = AlignOptions::within(0.02);
            group.bench_function(name, |b| {
                b.iter(|| align(&copy, shape, &options).unwrap().unwrap())
            });
        }
    }
}

fn collections(criterion: &mut Criterion) {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), Pcg64::seed_from_u64(0));
    let kinds = [primitives::cube(3), primitives::sphere(2), primitives::torus(8)];
    let (mut files, mut part) = (Vec::new(), kinds[0].clone());
    for number in 0..4000 {
        if number % 20 != 1 {
            part = stretched(&kinds[number % 3], [(); 2].map(|()| random.random_range(0.1..1.0)));
        }
        let name = format!("{number}.stl");
        let path = folder.path().join(&name);
        let posed = transform(&part, &[Rigid], number as u64).unwrap().mesh;
        shapeprint_mesh_io::write(&path, &posed).unwrap();
        files.push((name, path));
    }
    let mut group = criterion.benchmark_group("duplicates, one in twenty");
    group.sample_size(10);
    for count in [400, 4000] {
        group.bench_function(format!("{count} files"), |b| {
            b.iter(|| find_duplicates(&files[..count], &Default::default()))
        });
    }
}

criterion_group!(benches, pairs, collections);
criterion_main!(benches);
