use shapeprint_spectral::PreparedShape;

use crate::{Error, HksOptions, Peak, Times, error::require, hks, peaks};

/// Options of [`stable_points()`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct StablePointOptions {
    /// The time of the heat kernel signature, at an area of 1. Default 0.01. A shorter time finds
    /// smaller parts, and needs more eigenpairs: about 0.5 / `time`.
    pub time: f64,
    /// How far a peak of the signature's logarithm must stand above the pass to a higher one.
    /// Default 0.25. At 0, every local maximum counts.
    pub prominence: f64,
}

impl Default for StablePointOptions {
    fn default() -> Self {
        Self { time: 0.01, prominence: 0.25 }
    }
}

/// Feature points, and what chose them.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct StablePoints {
    /// On the repaired copy, the most prominent first; see [`PreparedShape::original_vertices`].
    pub peaks: Vec<Peak>,
    /// The options as given.
    pub options: StablePointOptions,
}

/// The prominent maxima of the heat kernel signature: the tips of limbs, ears and tails, in any
/// pose. A shape without such parts, like a ball, has none.
///
/// Sun, Ovsjanikov and Guibas, "A concise and provably informative multi-scale signature based on
/// heat diffusion", 2009, take every local maximum. Keeping those that persist drops the ones that
/// noise and meshing make.
pub fn stable_points(
    shape: &PreparedShape,
    options: &StablePointOptions,
) -> Result<StablePoints, Error> {
    let least = options.prominence;
    require(least >= 0.0, "prominence", least, "zero or more")?;
    let at_time = HksOptions { times: Times::Explicit(vec![options.time]), ..Default::default() };
    let heat = hks(shape.modes()?, &at_time)?.values.mapv_into(f64::ln);
    let mut peaks = peaks(shape.laplacian()?, heat.column(0))?;
    peaks.retain(|peak| peak.prominence >= least);
    Ok(StablePoints { peaks, options: *options })
}
