//! Rigid alignment: an exact fit ends the search early, and a noisy one goes through all of it.

use criterion::{Criterion, criterion_group, criterion_main};
use shapeprint_matching::{RigidOptions, align_rigidly};
use shapeprint_mesh::{Point, primitives::torus};
use shapeprint_samples::{
    Transformation::{Noise, Rigid},
    transform,
};

fn alignment(criterion: &mut Criterion) {
    for cells in [40, 130] {
        let bend = |p: &Point| Point::new(2.0 * p.x, p.y + 0.3 * p.x.exp(), p.z + p.y * p.y);
        let fixed = torus(cells).map_positions(bend).unwrap();
        let mut group = criterion.benchmark_group(format!("{} vertices", fixed.positions().len()));
        group.sample_size(10);
        for (name, deviation) in [("exact", 0.0), ("noisy", 0.002)] {
            let moving = transform(&fixed, &[Noise { deviation }, Rigid], 0).unwrap().mesh;
            group.bench_function(name, |b| {
                b.iter(|| align_rigidly(&moving, &fixed, &RigidOptions::default()).unwrap())
            });
        }
    }
}

criterion_group!(benches, alignment);
criterion_main!(benches);
