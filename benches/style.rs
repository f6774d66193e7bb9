//! Style queries over 1,000 generated pieces of furniture.

use criterion::{Criterion, criterion_group, criterion_main};
use shapeprint_collection::{Catalogue, Compatibility, Item, Piece, Similarity, StyleMeasure};
use shapeprint_samples::{FurnitureKind, FurnitureOptions, furniture};

fn queries<M: StyleMeasure>(criterion: &mut Criterion, name: &str) {
    let options =
        FurnitureOptions { kinds: FurnitureKind::ALL.into(), count: 200, ..Default::default() };
    let (mut items, mut meshes) = (Vec::new(), Vec::new());
    for piece in furniture(&options).unwrap() {
        let (kind, style) = (piece.kind.name().into(), Some(piece.style.name().into()));
        items.push(Item { name: piece.name, kind, style });
        meshes.push(piece.mesh);
    }
    let triplets = Item::triplets(&items);
    let catalogue = Catalogue::<M>::train(items, &meshes, &triplets).unwrap();
    let unseen = furniture(&FurnitureOptions { count: 4, seed: 1, ..options }).unwrap();
    let mut unseen = unseen.iter().cycle().map(|piece| Piece { mesh: &piece.mesh, kind: "" });
    let mut known = (0..meshes.len()).step_by(37).cycle().map(|item| catalogue.summary(item));

    let mut group = criterion.benchmark_group(name);
    group.sample_size(20);
    group.bench_function("query by a new shape", |b| {
        b.iter(|| {
            let query = catalogue.measure().summarise(unseen.next().unwrap()).unwrap();
            catalogue.search(&[&query], 10, |_| true)
        })
    });
    group.bench_function("query by a known shape", |b| {
        b.iter(|| catalogue.search(&[known.next().unwrap()], 10, |_| true))
    });
    group.bench_function("tag", |b| b.iter(|| catalogue.tag(known.next().unwrap())));
}

fn both(criterion: &mut Criterion) {
    queries::<Similarity>(criterion, "similarity");
    queries::<Compatibility>(criterion, "compatibility");
}

criterion_group!(benches, both);
criterion_main!(benches);
