//! Laplacians, heat flow and spectral descriptors, on a small and a large mesh.

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_descriptors::{hks, scale_invariant_hks, wks};
use shapeprint_mesh::{Mesh, Vector, primitives};
use shapeprint_spectral::{
    HeatFlow, PreparedShape, cotangent_laplacian, point_cloud_laplacian, robust_laplacian,
};

/// Tori of about 7,000 and 70,000 vertices, shaken so that many edges need a flip.
fn meshes() -> [Mesh; 2] {
    let mut random = Pcg64::seed_from_u64(0);
    [48, 153].map(|cells| {
        let reach = 0.4 / f64::from(cells);
        let mut shake = || Vector::from_fn(|_, _| random.random_range(-reach..reach));
        primitives::torus(cells).map_positions(|p| p + shake()).unwrap()
    })
}

fn time<T, E: std::fmt::Debug>(
    criterion: &mut Criterion,
    name: &str,
    mesh: &Mesh,
    job: impl Fn() -> Result<T, E>,
) {
    let id = BenchmarkId::new(name, mesh.positions().len());
    criterion.bench_with_input(id, &(), |bencher, ()| bencher.iter(|| job().unwrap()));
}

fn laplacians(criterion: &mut Criterion) {
    for mesh in &meshes() {
        time(criterion, "laplacian/prepare", mesh, || {
            PreparedShape::new(mesh, &Default::default())
        });
        time(criterion, "laplacian/cotangent", mesh, || cotangent_laplacian(mesh));
        time(criterion, "laplacian/robust", mesh, || robust_laplacian(mesh));
        time(criterion, "laplacian/cloud", mesh, || {
            point_cloud_laplacian(mesh, &Default::default())
        });
    }
}

fn heat(criterion: &mut Criterion) {
    for mesh in &meshes() {
        let laplacian = robust_laplacian(mesh).unwrap();
        let values =
            Array2::from_shape_fn((laplacian.mass().len(), 8), |(v, j)| (v % (j + 2)) as f64);
        for t in [1e-3, 0.05, 10.0] {
            let flow = || HeatFlow::new(&laplacian, t);
            time(criterion, &format!("heat/kernel at {t}"), mesh, || flow()?.kernel(0));
            time(criterion, &format!("heat/8 columns at {t}"), mesh, || {
                flow()?.diffuse(values.view())
            });
        }
    }
}

fn descriptors(criterion: &mut Criterion) {
    for mesh in &meshes() {
        let shape = PreparedShape::new(mesh, &Default::default()).unwrap();
        let modes = shape.modes().unwrap();
        time(criterion, "descriptor/hks", mesh, || hks(modes, &Default::default()));
        time(criterion, "descriptor/si-hks", mesh, || {
            scale_invariant_hks(modes, &Default::default())
        });
        time(criterion, "descriptor/wks", mesh, || wks(modes, &Default::default()));
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = laplacians, heat, descriptors
}
criterion_main!(benches);
