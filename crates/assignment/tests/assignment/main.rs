//! The solvers against exhaustive search, and against each other.

mod linear;
mod quadratic;

use ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

fn random_table(rows: usize, columns: usize, seed: u64) -> Array2<f64> {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    Array2::from_shape_simple_fn((rows, columns), || random.random())
}

/// Every one-to-one pairing, partial ones included.
fn pairings(sources: usize, targets: u32) -> Vec<Vec<Option<u32>>> {
    (0..sources).fold(vec![Vec::new()], |starts, _| {
        let extend = |start: Vec<Option<u32>>| {
            let free = (0..targets).map(Some).filter(|target| !start.contains(target));
            free.chain([None]).map(|next| [&start[..], &[next]].concat()).collect::<Vec<_>>()
        };
        starts.into_iter().flat_map(extend).collect()
    })
}

fn matched(targets: &[Option<u32>]) -> impl Iterator<Item = [usize; 2]> {
    targets.iter().enumerate().filter_map(|(source, &target)| Some([source, target? as usize]))
}

#[track_caller]
fn assert_refused<T>(result: Result<T, shapeprint_assignment::Error>, cause: &str) {
    let Err(error) = result else { panic!("accepted, in spite of {cause:?}") };
    assert!(error.to_string().contains(cause), "{error}");
}
