//! Tests of the public interface.

mod edge_paths;
mod methods;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use shapeprint_mesh::{Mesh, Vector};

/// Few random triangles on a lattice: pieces, loose vertices, zero lengths and repeated corners.
fn tangle(seed: u64) -> Mesh {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let positions =
        (0..40).map(|_| Vector::from_fn(|_, _| f64::from(random.random_range(0..4))).into());
    let positions = positions.collect();
    let triangles = (0..1 + seed % 40).map(|_| [(); 3].map(|()| random.random_range(0..40)));
    Mesh::new(positions, triangles.collect()).unwrap()
}
