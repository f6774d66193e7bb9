use ndarray::Array2;

use crate::{
    Error,
    error::{check_limit, check_points, check_range, require},
};

/// Where landscapes are sampled. Only those made with the same options can be compared.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LandscapeOptions {
    /// The first and last level. Default 0 to 1.
    pub range: [f64; 2],
    /// How many evenly spaced levels, at least 2. Default 100.
    pub samples: usize,
    /// How many landscapes. Default 5.
    pub layers: usize,
}

impl Default for LandscapeOptions {
    fn default() -> Self {
        Self { range: [0.0, 1.0], samples: 100, layers: 5 }
    }
}

/// A row for each layer and a column for each level: Bubenik, "Statistical Topological Data
/// Analysis Using Persistence Landscapes", 2015.
///
/// Each point raises a tent of slope 1 between its birth and death, and row k is the k-th highest
/// tent. A class that never dies raises a ramp. No entry differs between two diagrams by more than
/// their bottleneck distance.
///
/// Set the range in `options` to suit the function: tents outside it leave the table at zero.
pub fn landscapes(points: &[[f64; 2]], options: &LandscapeOptions) -> Result<Array2<f64>, Error> {
    let &LandscapeOptions { range: [first, last], samples, layers } = options;
    check_points("the diagram", points)?;
    check_range("range", options.range)?;
    require(samples >= 2, "samples", samples as f64, "at least 2")?;
    require(layers >= 1, "layers", layers as f64, "at least 1")?;
    check_limit("entries in the landscapes", samples.saturating_mul(layers), 1 << 26)?;
    let step = (last - first) / (samples - 1) as f64;
    let mut table = Array2::zeros((layers, samples));
    for &[birth, death] in points {
        let (low, high) = (birth.min(death), birth.max(death));
        let end = (((high - first) / step + 1.0) as usize).min(samples);
        for sample in ((low - first) / step) as usize..end {
            let level = first + step * sample as f64;
            let mut tent = (level - low).min(high - level);
            if tent > table[[layers - 1, sample]] {
                for higher in table.column_mut(sample) {
                    (*higher, tent) = (tent.max(*higher), tent.min(*higher));
                }
            }
        }
    }
    Ok(table)
}
