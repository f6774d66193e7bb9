use super::{Parts, auction::least_cost};
use crate::{Error, diagram::lifetime, error::require};

/// How a step between two points of the plane is measured.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Norm {
    /// The larger of the changes in birth and death.
    #[default]
    Maximum,
    /// The straight line.
    Euclidean,
}

impl Norm {
    pub(super) fn between(self, a: [f64; 2], b: [f64; 2]) -> f64 {
        let (across, up) = ((a[0] - b[0]).abs(), (a[1] - b[1]).abs());
        if self == Self::Maximum { across.max(up) } else { across.hypot(up) }
    }

    pub(super) fn to_diagonal(self, point: &[f64; 2]) -> f64 {
        lifetime(point) * if self == Self::Maximum { 0.5 } else { std::f64::consts::FRAC_1_SQRT_2 }
    }
}

/// Which Wasserstein distance, and how closely.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct WassersteinOptions {
    /// The power of the steps that are summed, from 1 to 100. Default 1.
    pub order: f64,
    /// Default [`Norm::Maximum`].
    pub norm: Norm,
    /// The result is at most 1 + this times the true distance. From 10⁻⁹ to 1; default 0.01.
    pub relative_error: f64,
}

impl Default for WassersteinOptions {
    fn default() -> Self {
        Self { order: 1.0, norm: Norm::Maximum, relative_error: 0.01 }
    }
}

/// The least, over all matchings, of (Σ stepᵒʳᵈᵉʳ)^(1/order), to within the relative error.
///
/// The result is the cost of an actual matching, so it is never too low. The bound holds however
/// far apart the coordinates' magnitudes are. Infinite points and empty diagrams are treated as
/// by [`bottleneck`](super::bottleneck()).
pub fn wasserstein(
    first: &[[f64; 2]],
    second: &[[f64; 2]],
    options: &WassersteinOptions,
) -> Result<f64, Error> {
    let &WassersteinOptions { order, relative_error: error, .. } = options;
    require((1.0..=100.0).contains(&order), "order", order, "from 1 to 100")?;
    require((1e-9..=1.0).contains(&error), "relative_error", error, "from 1e-9 to 1")?;
    let [first, second] = Parts::of_both(first, second)?;
    let Some(mut steps) = first.infinite_gaps(&second) else { return Ok(f64::INFINITY) };
    steps.push(least_cost(first.finite, second.finite, options));
    Ok(total(&steps, order))
}

/// (Σ stepᵒʳᵈᵉʳ)^(1/order), without overflow or underflow.
pub(super) fn total(steps: &[f64], order: f64) -> f64 {
    let longest = steps.iter().copied().fold(0.0, f64::max);
    if order == 1.0 || longest == 0.0 {
        return steps.iter().fold(0.0, |sum, step| sum + step);
    }
    longest * steps.iter().map(|step| (step / longest).powf(order)).sum::<f64>().powf(1.0 / order)
}
