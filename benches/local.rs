//! The local descriptors and the bag of pairs, on a small and a ten times larger input.

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use shapeprint_bof::pool_pairs;
use shapeprint_descriptors::{local, scale_invariant_hks, stable_points};
use shapeprint_mesh::{Colouring, primitives};
use shapeprint_spectral::PreparedShape;

fn descriptors(criterion: &mut Criterion) {
    for cells in [48, 153] {
        let mesh = primitives::torus(cells);
        let stripes =
            mesh.positions().iter().map(|p| [(127.0 * (1.0 + (9.0 * p.x).sin())) as u8; 3]);
        let stripes = Colouring::Vertex(stripes.collect());
        let mesh = mesh.with_colouring(stripes).unwrap();
        let shape = PreparedShape::new(&mesh, &Default::default()).unwrap();
        let modes = shape.modes().unwrap();
        let fields = scale_invariant_hks(modes, &Default::default()).unwrap().values;
        let codes = modes.vectors().pow2();

        let mut time = |name: &str, job: &dyn Fn() -> bool| {
            let id = BenchmarkId::new(name, mesh.positions().len());
            criterion.bench_with_input(id, &(), |bencher, ()| bencher.iter(|| assert!(job())));
        };
        time("curvature", &|| local::curvatures(&shape, &Default::default()).is_ok());
        time("spin-image", &|| local::spin_images(&shape, &Default::default()).is_ok());
        time("shape-context", &|| local::shape_contexts(&shape, &Default::default()).is_ok());
        time("intrinsic-shape-context", &|| {
            local::intrinsic_shape_contexts(&shape, fields.view(), &Default::default()).is_ok()
        });
        time("colour-hks", &|| local::colour_hks(&shape, &Default::default()).is_ok());
        time("volumetric-hks", &|| local::volumetric_hks(&shape, &Default::default()).is_ok());
        time("stable-points", &|| stable_points(&shape, &Default::default()).is_ok());
        time("pairs", &|| {
            pool_pairs(codes.view(), Some(modes.mass()), modes.vectors(), &modes.fade()).is_ok()
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = descriptors
}
criterion_main!(benches);
