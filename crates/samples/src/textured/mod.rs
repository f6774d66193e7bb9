//! A benchmark of textured shapes: any meshes, painted with patterns and scanned anew.

mod canvas;
mod capture;
mod pattern;

pub use canvas::Canvas;
pub use capture::recapture;
pub use pattern::Pattern;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;
use shapeprint_mesh::Mesh;

use crate::{Creature, CreatureOptions, Error, Species, error::check_range};

/// Enough to show the finest pattern.
const VERTICES: usize = 4000;

/// What [`painted_creatures`] makes.
#[derive(Debug, Clone, PartialEq)]
pub struct PaintedOptions {
    /// How many samples of each species in each pattern, from 1 to 1,000. Default: 4.
    pub poses: usize,
    /// Default: all.
    pub patterns: Vec<Pattern>,
    /// As in [`recapture`]. Default: 1.
    pub strength: f64,
    /// Default: 0.
    pub seed: u64,
}

impl Default for PaintedOptions {
    fn default() -> Self {
        Self { poses: 4, patterns: Pattern::ALL.to_vec(), strength: 1.0, seed: 0 }
    }
}

/// A painted shape with its graded label.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Painted {
    /// A relative path without extension, such as `cat-spots/cat_03`.
    pub name: String,
    /// Its species and pattern, such as `cat/spots`.
    pub class: String,
    /// The surface, with vertex colours.
    pub mesh: Mesh,
}

/// Generates every species in every pattern. Each sample has a pose of its own, and has gone
/// through [`recapture`].
///
/// It stands in for the set of Cerri and others, "SHREC'13 Track: Retrieval on Textured 3D Models",
/// 2013.
pub fn painted_creatures(options: &PaintedOptions) -> Result<Vec<Painted>, Error> {
    check_range("poses", options.poses as f64, 1.0..=1000.0)?;
    let mut seeds = Pcg64::seed_from_u64(options.seed);
    let mut samples = Vec::new();
    for &species in Species::ALL {
        let build = CreatureOptions { vertices: VERTICES, ..CreatureOptions::default() };
        let creature = Creature::new(species, &build)?;
        let canvas = Canvas::new(creature.rest())?;
        let landmarks: Vec<_> =
            (0..creature.rest().positions().len() as u32).map(|vertex| [vertex; 2]).collect();
        let mut orders = Vec::new();
        for &pattern in &options.patterns {
            orders.extend((0..options.poses).map(|pose| (pattern, pose, seeds.random())));
        }
        let generate = |(pattern, number, [pose, scan]): (Pattern, usize, [u64; 2])| {
            let painted = canvas.posed(&creature.pose(pose), &landmarks)?.paint(pattern);
            let (species, pattern) = (species.name(), pattern.name());
            let name = format!("{species}-{pattern}/{species}_{number:02}");
            let class = format!("{species}/{pattern}");
            Ok(Painted { name, class, mesh: recapture(&painted, options.strength, scan)? })
        };
        samples.extend(orders.into_par_iter().map(generate).collect::<Result<Vec<_>, Error>>()?);
    }
    Ok(samples)
}
