//! Scans, graphs and re-ranking, against brute force and known answers.

mod clusters;
mod graph;
mod rerank;
mod scan;

use ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

/// Entries spread evenly between -1 and 1.
fn random_rows(rows: usize, columns: usize, seed: u64) -> Array2<f32> {
    let mut random = Pcg64::seed_from_u64(seed);
    Array2::from_shape_simple_fn((rows, columns), || random.random_range(-1.0..1.0))
}

fn with_threads<T: Send>(threads: usize, job: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(job)
}
