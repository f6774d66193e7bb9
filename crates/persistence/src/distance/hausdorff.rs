use shapeprint_base::with_simd;

use super::{
    Parts, height,
    tree::{Cost, Tree},
};
use crate::Error;

/// The farthest that a point of either diagram lies from the other diagram or the diagonal, in the
/// maximum norm.
///
/// Points may share a nearest point, so this ignores multiplicity, and never exceeds the
/// [`bottleneck`](super::bottleneck()) distance. It is infinite if only one diagram has infinite
/// points.
pub fn hausdorff(first: &[[f64; 2]], second: &[[f64; 2]]) -> Result<f64, Error> {
    let [first, second] = Parts::of_both(first, second)?;
    let mut distance = 0.0_f64;
    for (from, to) in [(&first, &second), (&second, &first)] {
        for (values, others) in from.infinite.iter().zip(&to.infinite) {
            distance = values.iter().map(|&value| gap(value, others)).fold(distance, f64::max);
        }
        distance = farthest(&from.finite, &Tree::new(to.finite.clone()), distance);
    }
    Ok(distance)
}

/// The distance in one direction, or `at_least` if that is more.
pub(super) fn farthest(points: &[[f64; 2]], others: &Tree, mut at_least: f64) -> f64 {
    with_simd(
        #[inline(always)]
        || {
            for point in points {
                if height(point) > at_least {
                    let [nearest] = others.best(*point, &Cost::LENGTH, height(point));
                    at_least = at_least.max(nearest.value);
                }
            }
            at_least
        },
    )
}

fn gap(value: f64, ascending: &[f64]) -> f64 {
    let place = ascending.partition_point(|&other| other < value);
    let around = ascending[place.saturating_sub(1)..].iter().take(2);
    around.map(|other| (other - value).abs()).fold(f64::INFINITY, f64::min)
}
