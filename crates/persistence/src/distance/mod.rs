//! Distances between diagrams.
//!
//! A point is matched with a point of the other diagram or with the diagonal. Infinite points can
//! only be matched with points that are infinite in the same way.

mod auction;
mod bottleneck;
mod hausdorff;
mod market;
mod tree;
mod wasserstein;

pub use bottleneck::bottleneck;
pub use hausdorff::hausdorff;
pub use wasserstein::{Norm, WassersteinOptions, wasserstein};

use crate::{Error, diagram::lifetime, error::check_points};

const NOBODY: u32 = u32::MAX;

/// A diagram's points by the way in which they are infinite, without those on the diagonal.
#[derive(Default)]
struct Parts {
    finite: Vec<[f64; 2]>,
    /// For each way, the finite coordinates in ascending order, with 0 where there is none.
    infinite: [Vec<f64>; 9],
}

impl Parts {
    fn of_both(first: &[[f64; 2]], second: &[[f64; 2]]) -> Result<[Self; 2], Error> {
        check_points("the first diagram", first)?;
        check_points("the second diagram", second)?;
        Ok([first, second].map(Self::new))
    }

    fn new(points: &[[f64; 2]]) -> Self {
        let mut parts = Self { finite: Vec::with_capacity(points.len()), ..Self::default() };
        let way = |value: f64| if value.is_finite() { 0 } else { 1 + usize::from(value > 0.0) };
        for &point in points.iter().filter(|[birth, death]| birth != death) {
            match 3 * way(point[0]) + way(point[1]) {
                0 => parts.finite.push(point),
                kind => parts.infinite[kind].push(point.iter().filter(|v| v.is_finite()).sum()),
            }
        }
        parts.infinite.iter_mut().for_each(|values| values.sort_unstable_by(f64::total_cmp));
        parts
    }

    /// The lengths of the best matching of the infinite points, if there is any matching. On a
    /// line, matching in order is best for every convex cost.
    fn infinite_gaps(&self, other: &Self) -> Option<Vec<f64>> {
        let kinds = || self.infinite.iter().zip(&other.infinite);
        let gaps = kinds().flat_map(|(a, b)| a.iter().zip(b).map(|(a, b)| (a - b).abs()));
        kinds().all(|(a, b)| a.len() == b.len()).then(|| gaps.collect())
    }
}

/// The distance to the diagonal in the maximum norm.
#[inline(always)]
fn height(point: &[f64; 2]) -> f64 {
    lifetime(point) / 2.0
}
