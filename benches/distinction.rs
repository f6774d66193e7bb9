//! Describing regions, finding their neighbours, and searching.

use criterion::{Criterion, criterion_group, criterion_main};
use shapeprint_distinction::{
    Basis, Collection, MatchOptions, Matcher, NeighbourLists, NeighbourSearch, Part, Regions,
};
use shapeprint_samples::{CollectionOptions, collection};

fn regions(criterion: &mut Criterion) {
    let samples = collection(&CollectionOptions { poses: 4, ..Default::default() }).unwrap();
    let describe = |shape: usize| Regions::new(&samples[shape].mesh, &Default::default()).unwrap();
    let regions: Vec<_> = (0..samples.len()).map(describe).collect();
    let basis = Basis::fit(&regions.iter().collect::<Vec<_>>()).unwrap();
    let shapes: Vec<_> = regions.iter().map(|shape| basis.signature(shape).unwrap()).collect();
    let classes = (0..shapes.len()).map(|shape| Some(shape / 4)).collect();
    let collection = Collection::new(shapes.clone(), classes).unwrap();

    let mut group = criterion.benchmark_group(format!("{} shapes", shapes.len()));
    group.sample_size(10);
    group.bench_function("describe one", |b| b.iter(|| describe(0)));
    for search in [NeighbourSearch::Scan, NeighbourSearch::CoverTree] {
        let lists = || NeighbourLists::new(&shapes, 8, search).unwrap();
        group.bench_function(format!("8 neighbours, {search:?}"), |b| b.iter(lists));
    }
    let matcher = Matcher::new(&collection, &MatchOptions::default()).unwrap();
    group.bench_function("top 10", |b| {
        b.iter(|| matcher.query(&shapes[0], Some(0)).search(10).unwrap())
    });
    let part = Part::fragment(&samples[0].mesh, &basis).unwrap();
    let surface = |shape: usize| anyhow::Ok(samples[shape].mesh.clone());
    group.bench_function("top 10 by part", |b| {
        b.iter(|| part.search(&shapes, 10, surface).unwrap())
    });
}

criterion_group!(benches, regions);
criterion_main!(benches);
