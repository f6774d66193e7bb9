//! Matches poses of a creature together, despite a flipped map and a stranger.
//!
//! `cargo run --release --example collection_maps` writes `collection_maps.png`: the colours of the
//! first pose carried to the others, and the stranger in grey.

mod gallery;

use anyhow::Result;
use shapeprint_matching::{Matchable, Verdict, guide_colours, match_pairs, synchronise};
use shapeprint_mesh::primitives;
use shapeprint_samples::{Creature, Species, Transformation, transform};

fn main() -> Result<()> {
    let cat = Creature::new(Species::Cat, &Default::default())?;
    let changes = [Transformation::Remesh { ratio: 2.0 }, Transformation::Renumber];
    let pose = |seed| Ok(transform(&cat.pose(seed), &changes, seed)?.mesh);
    let mut meshes = (1..=4).map(pose).collect::<Result<Vec<_>>>()?;
    meshes.push(primitives::torus(24));
    let shapes = meshes.iter().map(Matchable::new).collect::<Result<Vec<_>, _>>()?;

    // `match_collection` is these two calls. Between them, one map is made to take left to right.
    let mut maps = match_pairs(&shapes, &Default::default())?;
    if let Some(pair) = maps.iter_mut().find(|pair| !pair.shapes.contains(&4)) {
        let [source, target] = pair.shapes.map(|shape| &shapes[shape]);
        pair.map = source.mirrored()?.match_to(target, &Default::default())?.map;
        println!("Flipped: {:?}", pair.shapes);
    }
    let collection = synchronise(&shapes, &maps)?;

    for pair in collection.pairs.iter().filter(|pair| pair.verdict == Verdict::Repaired) {
        println!("Repaired: {:?}", pair.shapes);
    }
    println!("Strangers: {:?}", collection.strangers().collect::<Vec<_>>());

    let (colours, mut painted) = (guide_colours(&meshes[0]), Vec::new());
    for (shape, mesh) in meshes.into_iter().enumerate() {
        let carried = match collection.map(shape, 0) {
            Some(map) => map.pull_back(&colours)?.into_iter().flatten().collect(),
            None => vec![[190; 3]; mesh.positions().len()],
        };
        painted.push((mesh, carried));
    }
    gallery::save("collection_maps.png", painted, 260)
}
