//! Reconstruction, with ten times the frames and ten times the points.

use criterion::{Criterion, criterion_group, criterion_main};
use shapeprint_matching::reconstruct;
use shapeprint_samples::{Creature, ScanOptions, Species, scan_animation};

fn animation(criterion: &mut Criterion) {
    let giraffe = Creature::new(Species::Giraffe, &Default::default()).unwrap();
    let mut group = criterion.benchmark_group("reconstruct");
    group.sample_size(10);
    for (steps, resolution) in [(4, 256), (4, 810), (40, 256)] {
        let options = ScanOptions { resolution, ..Default::default() };
        let scans = scan_animation(&giraffe.motion(&[1, 2, 3], steps), &options).unwrap();
        let frames: Vec<_> = scans.into_iter().map(|scan| scan.mesh).collect();
        group.bench_function(format!("{} frames, {resolution} pixels across", frames.len()), |b| {
            b.iter(|| reconstruct(&frames, &Default::default()).unwrap())
        });
    }
}

criterion_group!(benches, animation);
criterion_main!(benches);
