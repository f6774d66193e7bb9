//! Consistent segmentation, and the style compatibility that builds on it.

use criterion::{Criterion, criterion_group, criterion_main};
use shapeprint_collection::{
    Catalogue, CoAlignOptions, Compatibility, Guidance, Item, Piece, Sampled, Segmenter,
    StyleMeasure, co_align,
};
use shapeprint_samples::{Furniture, FurnitureKind, FurnitureOptions, furniture};

fn pieces(kinds: &[FurnitureKind], count: usize) -> Vec<Furniture> {
    furniture(&FurnitureOptions { kinds: kinds.into(), count, ..Default::default() }).unwrap()
}

fn segmentation(criterion: &mut Criterion) {
    let chairs = pieces(&[FurnitureKind::Chair], 128);
    let shapes: Vec<_> = chairs.iter().map(|chair| Sampled::new(&chair.mesh).unwrap()).collect();
    let alignment = CoAlignOptions::default();
    let placements = co_align(&shapes, &alignment).unwrap();
    let learn = || Segmenter::learn(&shapes, &placements, &alignment, Guidance::None).unwrap();
    let segmenter = learn();
    let mut group = criterion.benchmark_group("segmentation");
    group.sample_size(10).bench_function("discover the parts of 128 chairs", |b| b.iter(learn));
    group.bench_function("segment a chair", |b| {
        b.iter(|| segmenter.segment(&shapes[0], &placements[0]).unwrap().of(&chairs[0].mesh));
    });
}

fn compatibility(criterion: &mut Criterion) {
    let shop = pieces(&[FurnitureKind::Chair, FurnitureKind::Table], 33);
    let (query, shop) = shop.split_last().unwrap();
    let item = |piece: &Furniture| Item {
        name: piece.name.clone(),
        kind: piece.kind.name().into(),
        style: Some(piece.style.name().into()),
    };
    let (items, meshes): (Vec<_>, Vec<_>) = shop.iter().map(|p| (item(p), p.mesh.clone())).unzip();
    let triplets = Item::triplets(&items);
    let mut catalogue = Catalogue::<Compatibility>::train(items, &meshes, &triplets).unwrap();
    for copy in (0..shop.len()).cycle().take(1000 - shop.len()) {
        catalogue.push(item(&shop[copy]), catalogue.summary(copy).clone());
    }
    criterion.bench_function("compatibility/a new table against 1,000 shapes", |b| {
        b.iter(|| {
            let piece = Piece { mesh: &query.mesh, kind: "table" };
            catalogue.search(&[&catalogue.measure().summarise(piece).unwrap()], 10, |_| true)
        });
    });
}

criterion_group!(benches, segmentation, compatibility);
criterion_main!(benches);
