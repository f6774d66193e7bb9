//! Dense maps between two poses.

use criterion::{Criterion, criterion_group, criterion_main};
use shapeprint_matching::{DenseMethod, MatchOptions, Matchable, Sharing};
use shapeprint_samples::{Creature, CreatureOptions, Species};

fn dense(criterion: &mut Criterion) {
    for vertices in [5_000, 50_000] {
        let cat = Creature::new(Species::Cat, &CreatureOptions { vertices, ..Default::default() });
        let poses = [1, 2].map(|seed| cat.as_ref().unwrap().pose(seed));
        let [source, target] = poses.each_ref().map(|pose| Matchable::new(pose).unwrap());
        let mut group = criterion.benchmark_group(format!("dense, {vertices} vertices"));
        group.sample_size(10);
        group.bench_function("prepare", |b| b.iter(|| Matchable::new(&poses[0])));
        for (name, options) in [
            ("elastic", MatchOptions::default()),
            ("zoom out", MatchOptions { method: DenseMethod::ZoomOut, ..Default::default() }),
            ("one to one", MatchOptions { sharing: Sharing::OneToOne, ..Default::default() }),
        ] {
            group.bench_function(name, |b| b.iter(|| source.match_to(&target, &options).unwrap()));
        }
    }
}

criterion_group!(benches, dense);
criterion_main!(benches);
