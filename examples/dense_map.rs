//! Matches two poses of a creature, scores the map, and draws it.
//!
//! `cargo run --release --example dense_map` writes `dense_map.png`: the source on the left, each
//! vertex in the colour of its match on the right.

mod gallery;

use anyhow::Result;
use shapeprint_matching::{Ruler, guide_colours, match_shapes};
use shapeprint_samples::{Creature, CreatureOptions, Species, Transformation, transform};

fn main() -> Result<()> {
    let cat =
        Creature::new(Species::Cat, &CreatureOptions { vertices: 8000, ..Default::default() })?;
    let changes = [
        Transformation::Remesh { ratio: 0.8 },
        Transformation::Scale { factor: 25.4 },
        Transformation::Rigid,
        Transformation::Renumber,
    ];
    let (source, changed) = (cat.pose(1), transform(&cat.pose(2), &changes, 0)?);
    let target = changed.mesh;

    let map = match_shapes(&source, &target, &Default::default())?.map;

    let truth: Vec<[u32; 2]> = (0..).zip(changed.vertex_map).map(Into::into).collect();
    let errors = Ruler::new(&target)?.errors(&map, &truth)?;
    println!("Mean geodesic error × 100: {:.2}", 100.0 * errors.mean().unwrap_or(f64::NAN));
    println!("Mean confidence: {:.2}", map.mean_confidence().unwrap_or(f64::NAN));

    let colours = guide_colours(&target);
    let carried = map.pull_back(&colours)?.into_iter().map(Option::unwrap_or_default).collect();
    gallery::save("dense_map.png", vec![(source, carried), (target, colours)], 600)
}
