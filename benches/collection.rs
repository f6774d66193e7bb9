//! Parts against wholes, and collections of poses and of specimens, of growing size.

use criterion::{Criterion, criterion_group, criterion_main};
use rayon::prelude::*;
use shapeprint_matching::{
    CollectionOptions, Landmarks, Matchable, Mirror, PartOptions, match_collection, match_part,
    match_shapes,
};
use shapeprint_samples::{
    Creature, CreatureOptions, Organ, Species, SpecimenOptions, Transformation, specimens,
    transform,
};

fn cat(vertices: usize) -> Creature {
    Creature::new(Species::Cat, &CreatureOptions { vertices, ..Default::default() }).unwrap()
}

fn parts(criterion: &mut Criterion) {
    for vertices in [5_000, 50_000] {
        let cat = cat(vertices);
        let [source, whole] = [1, 2].map(|seed| cat.pose(seed));
        let half = transform(&source, &[Transformation::Cut { share: 0.5 }], 0).unwrap().mesh;
        let mut group = criterion.benchmark_group(format!("{vertices} vertices"));
        group.sample_size(10);
        group.bench_function("whole", |b| {
            b.iter(|| match_shapes(&source, &whole, &Default::default()).unwrap())
        });
        for (name, share) in [("half", None), ("half of known size", Some(0.5))] {
            let options = PartOptions { share, ..Default::default() };
            group.bench_function(name, |b| b.iter(|| match_part(&half, &whole, &options).unwrap()));
        }
    }
}

fn collections(criterion: &mut Criterion) {
    let cat = cat(5_000);
    let mut group = criterion.benchmark_group("collection");
    group.sample_size(10);
    for count in [20, 200] {
        let prepare = |seed| Matchable::new(&cat.pose(seed)).unwrap();
        let shapes = || (0..count).into_par_iter().map(prepare).collect::<Vec<_>>();
        group.bench_function(format!("{count} shapes"), |b| {
            b.iter(|| {
                assert_eq!(
                    match_collection(&shapes(), &Default::default()).unwrap().strangers().count(),
                    0
                )
            })
        });
    }
}

fn landmarks(criterion: &mut Criterion) {
    let crown = Organ::Crown.ancestor(0).unwrap();
    let either = CollectionOptions { mirror: Mirror::Allowed, ..Default::default() };
    let mut group = criterion.benchmark_group("landmarks");
    group.sample_size(10);
    for count in [20, 200] {
        group.bench_function(format!("{count} crowns"), |b| {
            let options = SpecimenOptions { count, vertices: 5_000, ..Default::default() };
            let teeth = specimens(&crown, &options).unwrap();
            b.iter(|| {
                let shapes = teeth.par_iter().map(|tooth| Matchable::new(&tooth.mesh).unwrap());
                let shapes: Vec<_> = shapes.collect();
                Landmarks::new(&match_collection(&shapes, &either).unwrap(), &shapes, 256).unwrap()
            })
        });
    }
}

criterion_group!(benches, parts, collections, landmarks);
criterion_main!(benches);
