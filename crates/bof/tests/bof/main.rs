//! Tests of the public interface.

mod coding;
mod dictionaries;
mod hashing;
mod kmeans;
mod pairs;
mod pooling;

use ndarray::{Array2, ArrayView1, Axis};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

fn random_rows(rows: usize, columns: usize, seed: u64) -> Array2<f64> {
    let mut random = Pcg64::seed_from_u64(seed);
    Array2::from_shape_simple_fn((rows, columns), || random.random())
}

/// Random rows of length 1.
fn directions(rows: usize, columns: usize, seed: u64) -> Array2<f64> {
    let rows = random_rows(rows, columns, seed) - 0.5;
    &rows / &rows.pow2().sum_axis(Axis(1)).sqrt().insert_axis(Axis(1))
}

fn squared_distance(a: ArrayView1<f64>, b: ArrayView1<f64>) -> f64 {
    (&a - &b).pow2().sum()
}

fn with_threads<T: Send>(threads: usize, job: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(job)
}

#[track_caller]
fn assert_refused<T>(result: Result<T, shapeprint_bof::Error>, cause: &str) {
    let Err(error) = result else { panic!("accepted, in spite of {cause:?}") };
    assert!(error.to_string().contains(cause), "{error}");
}
