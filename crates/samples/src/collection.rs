use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;
use shapeprint_mesh::Mesh;

use crate::{
    Creature, CreatureOptions, Error, Proportions, Species, error::check_range,
    random::random_similarity,
};

/// What a [`collection`] holds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CollectionOptions {
    /// How many samples of each species, from 1 to 100,000. Default: 6.
    pub poses: usize,
    /// The spread of [`Proportions::random`] between individuals, up to 0.3. Default: 0.05.
    pub variation: f64,
    /// As in [`CreatureOptions`]. Default: 2,000.
    pub vertices: usize,
    /// Default: upright.
    pub placement: Placement,
    /// Default: 0.
    pub seed: u64,
}

impl Default for CollectionOptions {
    fn default() -> Self {
        let vertices = CreatureOptions::default().vertices;
        Self { poses: 6, variation: 0.05, vertices, placement: Placement::Upright, seed: 0 }
    }
}

/// Where samples lie in space. It changes nothing else about them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Placement {
    /// At the origin, standing along +y.
    Upright,
    /// Each turned and shifted at random, and scaled by a factor from 0.1 to 10.
    Arbitrary,
}

/// A shape with its label.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// A relative path without extension, such as `cat/cat_03`.
    pub name: String,
    /// The name of its species.
    pub class: &'static str,
    /// The surface.
    pub mesh: Mesh,
}

/// Generates individuals of every species in random poses, species by species.
///
/// Asking for more poses adds samples and leaves the others as they were.
pub fn collection(options: &CollectionOptions) -> Result<Vec<Sample>, Error> {
    check_range("poses", options.poses as f64, 1.0..=100_000.0)?;
    check_range("variation", options.variation, 0.0..=0.3)?;
    let mut seeds = Pcg64::seed_from_u64(options.seed);
    let mut orders = Vec::new();
    for &species in Species::ALL {
        let mut seeds = Pcg64::from_rng(&mut seeds);
        orders.extend((0..options.poses).map(|number| (species, number, seeds.random())));
    }
    let generate = |(species, number, seed)| sample(species, number, seed, options);
    orders.into_par_iter().map(generate).collect()
}

fn sample(
    species: Species,
    number: usize,
    seed: u64,
    options: &CollectionOptions,
) -> Result<Sample, Error> {
    let mut rng = Pcg64::seed_from_u64(seed);
    let proportions = Proportions::random(options.variation, rng.random());
    let creature =
        Creature::new(species, &CreatureOptions { proportions, vertices: options.vertices })?;
    let mut mesh = creature.pose(rng.random());
    if options.placement == Placement::Arbitrary {
        let placement = random_similarity(&mut rng);
        mesh = mesh.map_positions(|point| placement * point).expect("the factor is bounded");
    }
    let class = species.name();
    Ok(Sample { name: format!("{class}/{class}_{number:02}"), class, mesh })
}
