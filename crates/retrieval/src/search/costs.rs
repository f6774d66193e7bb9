//! What a method costs in space and time, measured on the spot.

use std::time::{Duration, Instant};

use super::{Ranker, Searcher};
use crate::{Error, update::source::read_shape};

/// The most shapes that are timed.
const SAMPLE: usize = 64;
/// Each timing stops at the first shape that ends after this long.
const PATIENCE: Duration = Duration::from_millis(500);

/// Means over a sample of the collection, on one thread of this machine.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Costs {
    /// The size of a shape's signatures.
    pub signature_bytes: f64,
    /// Reading and describing one shape, without fitting. None if the sample's files are gone.
    pub build_seconds: Option<f64>,
    /// One query's distances to all shapes, re-ranking included, divided by their number.
    pub compare_seconds: Option<f64>,
}

impl Ranker<'_> {
    /// Measures the costs, which takes up to about a second.
    pub fn costs(&self) -> Result<Costs, Error> {
        let Searcher { methods, catalogue, .. } = self.searcher;
        let items = methods[0].len();
        let numbers = methods.iter().flat_map(|method| (0..items).map(|i| method.of(i).len()));
        let bytes = numbers.sum::<usize>() * size_of::<f32>();
        // The order of hashes is as good as a random one.
        let sample =
            || (0..items).filter_map(|item| catalogue.positions_of(item).next()).take(SAMPLE);
        let build = |position: usize| {
            let entry = &catalogue.entry(position);
            let shape = (!entry.missing).then(|| read_shape(entry).ok())??.0;
            methods.iter().try_for_each(|method| method.fitted.describe(&shape).ok().map(drop))
        };
        let compare = |position| self.distances(position).ok().map(drop);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build();
        Ok(pool.map_err(|cause| methods[0].failure(cause))?.install(|| Costs {
            signature_bytes: bytes as f64 / f64::from(items.max(1)),
            build_seconds: mean_seconds(sample(), build),
            compare_seconds: mean_seconds(sample(), compare).map(|row| row / f64::from(items)),
        }))
    }
}

/// Over the shapes for which `job` succeeds.
fn mean_seconds(
    shapes: impl Iterator<Item = usize>,
    job: impl Fn(usize) -> Option<()>,
) -> Option<f64> {
    let begun = Instant::now();
    let timed = shapes.take_while(|_| begun.elapsed() < PATIENCE).filter_map(|shape| {
        let started = Instant::now();
        job(shape).map(|()| started.elapsed().as_secs_f64())
    });
    let seconds: Vec<_> = timed.collect();
    (!seconds.is_empty()).then(|| seconds.iter().sum::<f64>() / seconds.len() as f64)
}
