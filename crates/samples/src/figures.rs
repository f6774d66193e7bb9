use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;
use shapeprint_mesh::Mesh;

use crate::{Creature, CreatureOptions, Error, Proportions, Species, error::check_range};

/// How far a figure's number of vertices strays from the one asked for.
const MESHING_SPREAD: f64 = 0.15;

/// What [`figures()`] makes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FigureOptions {
    /// How many people, from 1 to 10,000. Default: 40.
    pub individuals: usize,
    /// How many poses of each, from 1 to 1,000. Default: 10.
    pub poses: usize,
    /// The spread of [`Proportions::random`] between individuals, up to 0.3. Default: 0.1.
    pub variation: f64,
    /// About how many vertices each has, from 1,200 to 100,000. Default: 2,000.
    pub vertices: usize,
    /// Default: 0.
    pub seed: u64,
}

impl Default for FigureOptions {
    fn default() -> Self {
        Self { individuals: 40, poses: 10, variation: 0.1, vertices: 2000, seed: 0 }
    }
}

/// One person in one pose.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Figure {
    /// A relative path without extension, such as `person_07/pose_03`.
    pub name: String,
    /// Who it is, counted from 0.
    pub individual: usize,
    /// The build that all poses of this person share.
    pub proportions: Proportions,
    /// The surface.
    pub mesh: Mesh,
}

/// Generates people who differ only in their proportions, each in many poses, person by person.
///
/// The task is to find the same individual in another pose. Each figure is meshed anew at a
/// resolution of its own, so that its triangles do not give it away. Asking for more individuals or
/// poses leaves the others as they were.
pub fn figures(options: &FigureOptions) -> Result<Vec<Figure>, Error> {
    check_range("individuals", options.individuals as f64, 1.0..=10_000.0)?;
    check_range("poses", options.poses as f64, 1.0..=1000.0)?;
    check_range("variation", options.variation, 0.0..=0.3)?;
    check_range("vertices", options.vertices as f64, 1200.0..=100_000.0)?;
    let mut seeds = Pcg64::seed_from_u64(options.seed);
    let mut orders = Vec::new();
    for individual in 0..options.individuals {
        let mut seeds = Pcg64::from_rng(&mut seeds);
        let proportions = Proportions::random(options.variation, seeds.random());
        let order = |pose| (individual, pose, proportions, Pcg64::from_rng(&mut seeds));
        orders.extend((0..options.poses).map(order));
    }
    let generate = |(individual, pose, proportions, mut rng): (usize, usize, _, Pcg64)| {
        let resolution = 1.0 + MESHING_SPREAD * rng.random_range(-1.0..1.0);
        let vertices = (options.vertices as f64 * resolution) as usize;
        let person = Creature::new(Species::Human, &CreatureOptions { proportions, vertices })?;
        let name = format!("person_{individual:02}/pose_{pose:02}");
        Ok(Figure { name, individual, proportions, mesh: person.pose(rng.random()) })
    };
    orders.into_par_iter().map(generate).collect()
}
