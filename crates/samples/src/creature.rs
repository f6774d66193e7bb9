use nalgebra::Isometry3;
use rand::SeedableRng;
use rand_pcg::Pcg64;
use shapeprint_mesh::Mesh;

use crate::{
    Error, Proportions, Species,
    error::check_range,
    pose,
    skeleton::Skeleton,
    skin::{self, Binding},
    surface_nets,
};

/// How to build a [`Creature`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CreatureOptions {
    /// Its build. Default: the usual one of its species.
    pub proportions: Proportions,
    /// About how many vertices it has, from 1,000 to 200,000. Default: 2,000.
    pub vertices: usize,
}

impl Default for CreatureOptions {
    fn default() -> Self {
        Self { proportions: Proportions::default(), vertices: 2000 }
    }
}

/// One articulated individual: a closed, connected, outward-wound surface of genus 0, about two
/// units long, that stands along +y and faces +z.
#[derive(Debug, Clone)]
pub struct Creature {
    skeleton: Skeleton,
    rest: Mesh,
    skin: Vec<Binding>,
}

impl Creature {
    /// Builds the skeleton, and meshes the body at rest.
    pub fn new(species: Species, options: &CreatureOptions) -> Result<Self, Error> {
        options.proportions.check()?;
        check_range("vertices", options.vertices as f64, 1000.0..=200_000.0)?;
        let skeleton = Skeleton::new(species, &options.proportions);
        let rest = surface_nets::mesh(&skeleton, options.vertices)
            .ok_or(Error::LimbsTouch { species: species.name() })?;
        let skin = skin::bind(&skeleton, rest.positions());
        Ok(Self { skeleton, rest, skin })
    }

    /// The surface with every joint at rest.
    pub fn rest(&self) -> &Mesh {
        &self.rest
    }

    /// The surface in a random pose, with the vertex numbers and triangles of [`rest`](Self::rest).
    ///
    /// A seed gives the same pose at any number of vertices.
    pub fn pose(&self, seed: u64) -> Mesh {
        self.moved(&self.bone_motions(seed))
    }

    /// A loop through the [`pose`](Self::pose)s with these seeds, with `steps` frames from each to
    /// the next. Between the poses, limbs may pass through each other.
    pub fn motion(&self, seeds: &[u64], steps: usize) -> Vec<Mesh> {
        let keys: Vec<_> = seeds.iter().map(|&seed| self.bone_motions(seed)).collect();
        let frame = |frame: usize| {
            let ends = [0, 1].map(|ahead| &keys[(frame / steps + ahead) % keys.len()][..]);
            self.moved(&pose::between(&self.skeleton, ends, (frame % steps) as f64 / steps as f64))
        };
        (0..keys.len() * steps).map(frame).collect()
    }

    fn bone_motions(&self, seed: u64) -> Vec<Isometry3<f64>> {
        pose::random(&self.skeleton, &mut Pcg64::seed_from_u64(seed))
    }

    fn moved(&self, motions: &[Isometry3<f64>]) -> Mesh {
        let positions = skin::deform(self.rest.positions(), &self.skin, motions);
        Mesh::new(positions, self.rest.triangles().to_vec()).expect("rigid motions stay finite")
    }
}
