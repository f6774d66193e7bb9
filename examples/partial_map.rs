//! Finds a damaged piece of a creature on the whole, in another pose and other units.
//!
//! `cargo run --release --example partial_map` writes `partial_map.png`: the piece in the colours
//! of its matches, then the whole, grey where the piece does not cover it.

mod gallery;

use anyhow::Result;
use shapeprint_matching::{guide_colours, match_part};
use shapeprint_samples::{Creature, CreatureOptions, Species, Transformation, transform};

const GREY: [u8; 3] = [190; 3];

fn main() -> Result<()> {
    let cat =
        Creature::new(Species::Cat, &CreatureOptions { vertices: 12_000, ..Default::default() })?;
    let damage = [
        Transformation::Cut { share: 0.35 },
        Transformation::Holes { share: 0.25 },
        Transformation::Scale { factor: 25.4 },
        Transformation::Renumber,
    ];
    let (part, whole) = (transform(&cat.pose(1), &damage, 3)?.mesh, cat.pose(2));

    let found = match_part(&part, &whole, &Default::default())?;

    let share = part.area() / (25.4_f64.powi(2) * whole.area());
    println!("Share of the whole: {:.2}, truly {share:.2}", found.share);
    println!("Mean confidence: {:.2}", found.map.mean_confidence().unwrap_or(f64::NAN));

    let colours = guide_colours(&whole);
    let carried = found.map.pull_back(&colours)?.into_iter().flatten().collect();
    let covered =
        colours.iter().zip(&found.region).map(|(&own, &inside)| if inside { own } else { GREY });
    gallery::save("partial_map.png", vec![(part, carried), (whole, covered.collect())], 420)
}
