//! Colour on surfaces, and the `textured` method.

use criterion::{Criterion, criterion_group, criterion_main};
use shapeprint_descriptors::colour::{ColouredSurface, appearance};
use shapeprint_mesh::primitives::torus;
use shapeprint_retrieval::{AnyMethod, methods::Textured};
use shapeprint_samples::{Canvas, Pattern};
use shapeprint_spectral::{PreparedShape, ShapeOptions};

fn colour(criterion: &mut Criterion) {
    for cells in [50, 160] {
        let mesh = Canvas::new(&torus(cells)).unwrap().paint(Pattern::Spots);
        let mut group = criterion.benchmark_group(format!("{} triangles", mesh.triangles().len()));
        group.sample_size(10);
        let surface = ColouredSurface::new(&mesh, 3000).unwrap();
        let options = ShapeOptions { eigenpairs: 21, ..ShapeOptions::default() };
        let shape = PreparedShape::new(&surface.mesh, &options).unwrap();
        let fitted = AnyMethod::new(Textured::default()).fit(std::slice::from_ref(&mesh)).unwrap();
        group.bench_function("coloured surface", |b| b.iter(|| ColouredSurface::new(&mesh, 3000)));
        group.bench_function("appearance", |b| {
            b.iter(|| appearance(&shape, &surface.colours).unwrap())
        });
        group.bench_function("textured", |b| b.iter(|| fitted.describe(&mesh).unwrap()));
    }
}

criterion_group!(benches, colour);
criterion_main!(benches);
