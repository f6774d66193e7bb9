//! Scores every matcher of whole shapes on two poses of a creature.
//!
//! `cargo run --release --example matchers`

use anyhow::Result;
use shapeprint_matching::{
    DenseMethod, Match, MatchOptions, Ruler, SparseMethod, SparseOptions, match_shapes,
    match_sparsely,
};
use shapeprint_samples::{Creature, Species, Transformation, transform};

fn main() -> Result<()> {
    let cat = Creature::new(Species::Cat, &Default::default())?;
    let changed = transform(&cat.pose(2), &[Transformation::Rigid, Transformation::Renumber], 0)?;
    let (source, target) = (cat.pose(1), changed.mesh);

    let truth: Vec<[u32; 2]> = (0..).zip(changed.vertex_map).map(Into::into).collect();
    let ruler = Ruler::new(&target)?;
    let score = |name: String, found: Match| {
        let error = ruler.errors(&found.map, &truth)?.mean().unwrap_or(f64::NAN);
        println!("{name:9} {:.2}", 100.0 * error);
        anyhow::Ok(())
    };

    println!("Mean geodesic error × 100");
    for method in [DenseMethod::Elastic, DenseMethod::ZoomOut] {
        let options = MatchOptions { method, ..Default::default() };
        score(format!("{method:?}"), match_shapes(&source, &target, &options)?)?;
    }
    for method in [SparseMethod::Spectral, SparseMethod::Ransac, SparseMethod::Planned] {
        let options = SparseOptions { method, ..Default::default() };
        score(format!("{method:?}"), match_sparsely(&source, &target, &options)?)?;
    }
    Ok(())
}
