//! Fast paths against brute force, on seeded inputs full of ties.

mod diagrams;
mod distances;
mod spaces;
mod vectors;

use rand::SeedableRng;
use rand_pcg::Pcg64;

const INFINITY: f64 = f64::INFINITY;

fn random(seed: u64) -> Pcg64 {
    Pcg64::seed_from_u64(seed)
}
