//! The network, with random weights, and the steps around it.

#[path = "../crates/embedding/tests/embedding/tiny.rs"]
mod tiny;

use criterion::{Criterion, criterion_group, criterion_main};
use shapeprint_embedding::{
    Network, Patches, Precision, ViewFeatures, ViewSpace, draw_views, signature_distance,
};
use shapeprint_mesh::primitives::{cube, torus};

fn network(criterion: &mut Criterion) {
    let (folder, ring) = (tempfile::tempdir().unwrap(), torus(40));
    tiny::write_network(folder.path(), 0, false);
    criterion.bench_function("draw 12 views", |timer| timer.iter(|| draw_views(&ring)));

    let views: Vec<_> = draw_views(&ring).unwrap().iter().map(Patches::new).collect();
    let networks = [Precision::Int8, Precision::Float32]
        .map(|precision| Network::load(folder.path(), precision).unwrap());
    for network in &networks {
        let name = format!("two blocks on 12 views, {:?}", network.precision());
        criterion.bench_function(&name, |timer| timer.iter(|| network.tokens(&views).unwrap()));
    }

    let shapes = [ring, cube(1)].map(|shape| ViewFeatures::of_shape(&networks[0], &shape).unwrap());
    let space = ViewSpace::fit(&shapes.each_ref()).unwrap();
    let [a, b] = shapes.map(|shape| space.signature(&shape).unwrap());
    criterion
        .bench_function("compare two shapes", |timer| timer.iter(|| signature_distance(&a, &b)));
}

criterion_group!(benches, network);
criterion_main!(benches);
