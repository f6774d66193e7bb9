use ndarray::{Array2, aview1};

use crate::{
    Error,
    diagram::lifetime,
    error::{check_limit, check_points, check_range, require},
};

/// What a persistence image covers. Only those made with the same options can be compared.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ImageOptions {
    /// The births at the outer edges of the first and last column. Default 0 to 1.
    pub births: [f64; 2],
    /// The lifetimes at the outer edges of the first and last row. Default 0 to 1.
    pub lifetimes: [f64; 2],
    /// Rows and columns. Default 20 × 20.
    pub size: [usize; 2],
    /// The standard deviation of each point's Gaussian, in the function's units. Default 0.05.
    pub spread: f64,
}

impl Default for ImageOptions {
    fn default() -> Self {
        Self { births: [0.0, 1.0], lifetimes: [0.0, 1.0], size: [20; 2], spread: 0.05 }
    }
}

/// A Gaussian at each point's birth and lifetime, weighted by the lifetime and integrated over each
/// pixel: Adams et al., "Persistence Images: A Stable Vector Representation of Persistent
/// Homology", 2017.
///
/// Set the ranges in `options` to suit the function: points far outside them leave the image blank.
///
/// Infinite points are refused: pass the rows through [`clamped`](crate::clamped) or
/// [`without_infinite`](crate::without_infinite).
pub fn image(points: &[[f64; 2]], options: &ImageOptions) -> Result<Array2<f64>, Error> {
    let &ImageOptions { births, lifetimes, size: [rows, columns], spread } = options;
    check_points("the diagram", points)?;
    check_range("births", births)?;
    check_range("lifetimes", lifetimes)?;
    require(spread > 0.0 && spread.is_finite(), "spread", spread, "positive and finite")?;
    require(rows.min(columns) >= 1, "size", 0.0, "at least 1")?;
    check_limit("pixels", rows.saturating_mul(columns), 1 << 26)?;
    let mut pixels = Array2::zeros((rows, columns));
    let (mut across, mut up) = (vec![0.0; columns], vec![0.0; rows]);
    for (row, point) in points.iter().enumerate() {
        let weight = lifetime(point);
        if !weight.is_finite() {
            return Err(Error::InfinitePoint { row });
        }
        integrate(&mut across, births, point[0], spread);
        integrate(&mut up, lifetimes, weight, spread);
        for (mut line, share) in pixels.rows_mut().into_iter().zip(&up) {
            line.scaled_add(weight * share, &aview1(&across));
        }
    }
    Ok(pixels)
}

/// The mass of a Gaussian in each of some equal bins.
fn integrate(bins: &mut [f64], [low, high]: [f64; 2], mean: f64, spread: f64) {
    let width = (high - low) / bins.len() as f64;
    let below = |edge: usize| normal_below((low + width * edge as f64 - mean) / spread);
    let mut before = below(0);
    for (bin, edge) in bins.iter_mut().zip(1..) {
        let after = below(edge);
        (*bin, before) = ((after - before).max(0.0), after);
    }
}

/// The normal distribution function, to within 7.5·10⁻⁸: Abramowitz and Stegun, "Handbook of
/// Mathematical Functions", 1964, formula 26.2.17.
fn normal_below(x: f64) -> f64 {
    const TERMS: [f64; 5] = [1.330274429, -1.821255978, 1.781477937, -0.356563782, 0.319381530];
    let t = 1.0 / (1.0 + 0.2316419 * x.abs());
    let density = (-0.5 * x * x).exp() / std::f64::consts::TAU.sqrt();
    let tail = density * TERMS.iter().fold(0.0, |sum, term| (sum + term) * t);
    if x < 0.0 { tail } else { 1.0 - tail }
}
