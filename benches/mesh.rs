//! Repair, spatial queries and simplification.

use criterion::{Criterion, criterion_group, criterion_main};
use shapeprint_mesh::{
    Defects, Mesh, RayCaster, SimplifyOptions, nearest_neighbours, primitives, refine, repair,
    sample_surface, simplify,
};

fn soup(mesh: &Mesh) -> Mesh {
    let corners = mesh.triangles().iter().flat_map(|t| mesh.corners(t)).collect();
    let triangles = (0..mesh.triangles().len() as u32).map(|t| [3 * t, 3 * t + 1, 3 * t + 2]);
    Mesh::new(corners, triangles.collect()).unwrap()
}

fn whole_mesh(criterion: &mut Criterion) {
    for mesh in [primitives::torus(40), primitives::torus(200)] {
        let triangles = mesh.triangles().len();
        let mut group = criterion.benchmark_group(format!("{triangles} triangles"));
        group.sample_size(20);
        let (soup, tenth) = (soup(&mesh), SimplifyOptions::to_triangles(triangles / 10));
        group.bench_function("repair", |b| b.iter(|| repair(&mesh)));
        group.bench_function("repair a soup", |b| b.iter(|| repair(&soup)));
        group.bench_function("defects", |b| b.iter(|| Defects::new(&mesh)));
        group.bench_function("simplify to 10%", |b| b.iter(|| simplify(&mesh, &tenth).unwrap()));
        group.bench_function("refine a cube", |b| {
            b.iter(|| refine(&primitives::cube(1), 0.0, triangles).unwrap())
        });
        group.bench_function("30 neighbours", |b| {
            b.iter(|| nearest_neighbours(mesh.positions(), 30))
        });
        group.bench_function("10000 samples", |b| {
            b.iter(|| sample_surface(&mesh, 10_000, 0).unwrap())
        });
    }
}

fn thickness(criterion: &mut Criterion) {
    let mesh = primitives::torus(18);
    let samples = sample_surface(&mesh, 3000, 0).unwrap();
    let inward = |triangle: u32| -mesh.area_vector(&mesh.triangles()[triangle as usize]);
    criterion.bench_function("build and 3000 rays on 1944 triangles", |b| {
        b.iter(|| {
            let caster = RayCaster::new(&mesh);
            samples
                .iter()
                .filter_map(|s| caster.cast(&s.position, &inward(s.triangle), 1e-6))
                .count()
        })
    });
}

criterion_group!(benches, whole_mesh, thickness);
criterion_main!(benches);
