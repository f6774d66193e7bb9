//! Finding the meshes that have triangles in common, without comparing every two.

use shapeprint_mesh::{Mesh, Triangle};
use xxhash_rust::xxh3::xxh3_64;

/// A mesh simplified to half keeps about a tenth of the triangles, and so a dozen of these.
const SIZE: usize = 128;
/// Squared lengths keep 8 of their 23 bits, so rounding seldom changes one.
const DROPPED_BITS: u32 = 15;

/// The least hashes of the shapes of a mesh's triangles, in rising order: Broder, *On the
/// resemblance and containment of documents* (1997).
#[derive(Debug, Clone, Default)]
pub(super) struct Sketch(pub Box<[u32]>);

impl Sketch {
    pub fn new(mesh: &Mesh) -> Self {
        let hash = |triangle: &Triangle| {
            let [a, b, c] = mesh.corners(triangle);
            // The factor takes round lengths off the borders between two values.
            let rounded =
                |square: f64| ((square * std::f64::consts::E) as f32).to_bits() >> DROPPED_BITS;
            let mut sides = [b - a, c - b, a - c].map(|side| rounded(side.norm_squared()));
            sides.sort_unstable();
            xxh3_64(sides.map(u32::to_le_bytes).as_flattened()) as u32
        };
        let mut least = Vec::with_capacity(SIZE + 1);
        for hash in mesh.triangles().iter().map(hash) {
            if (least.len() < SIZE || hash < least[SIZE - 1])
                && let Err(place) = least.binary_search(&hash)
            {
                least.insert(place, hash);
                least.truncate(SIZE);
            }
        }
        Self(least.into())
    }

    /// Whether some triangle is in both.
    pub fn meets(&self, other: &Self) -> bool {
        self.0.iter().any(|hash| other.0.binary_search(hash).is_ok())
    }
}
