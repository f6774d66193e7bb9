use std::f64::consts::LN_10;

use ndarray::{Array2, Axis};
use shapeprint_spectral::Modes;

use crate::{
    Error, Source, Units,
    error::{check_count, check_positive},
    source::{ScaledSpectrum, spread},
};

/// The times at which the heat kernel is sampled.
#[derive(Debug, Clone, PartialEq)]
pub enum Times {
    /// Evenly in log t, from 4 ln 10 over the last eigenvalue to the same over the first non-zero.
    Automatic {
        /// How many times.
        count: usize,
    },
    /// These times. Use the same for all shapes that are to be compared.
    Explicit(Vec<f64>),
}

/// What the values at each time are divided by.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum HeatScaling {
    /// Nothing.
    #[default]
    Plain,
    /// Their integral over the shape, the heat trace, so that all times weigh alike.
    ByTrace,
}

/// Options of [`hks()`].
#[derive(Debug, Clone, PartialEq)]
pub struct HksOptions {
    /// By default, 100 automatic times.
    pub times: Times,
    /// By default, plain.
    pub scaling: HeatScaling,
    /// By default, unit area.
    pub units: Units,
}

impl Default for HksOptions {
    fn default() -> Self {
        let (scaling, units) = Default::default();
        Self { times: Times::Automatic { count: 100 }, scaling, units }
    }
}

/// The heat kernel signature of each vertex.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Hks {
    /// A row for each vertex and a column for each time; all positive.
    pub values: Array2<f64>,
    /// The time of each column.
    pub times: Vec<f64>,
    /// What the columns were divided by.
    pub scaling: HeatScaling,
    /// The spectrum and the units.
    pub source: Source,
}

/// The heat that remains at each vertex: Σ exp(−λt) φ(x)², zero eigenvalues included.
///
/// Sun, Ovsjanikov and Guibas, "A concise and provably informative multi-scale signature based on
/// heat diffusion", 2009. The last modes [`fade`](Modes::fade) out. Below the automatic range of
/// times, the values fall short of the heat kernel's, for want of higher modes.
pub fn hks(modes: &Modes, options: &HksOptions) -> Result<Hks, Error> {
    let spectrum = ScaledSpectrum::for_sums(modes, options.units)?;
    let times: Vec<f64> = match &options.times {
        &Times::Automatic { count } => {
            check_count("count", count)?;
            let log_time = |value: f64| (4.0 * LN_10 / value).ln();
            spread(log_time(spectrum.last()), log_time(spectrum.first()), count)
                .map(f64::exp)
                .collect()
        }
        Times::Explicit(times) => {
            check_count("number of times", times.len())?;
            times.iter().try_for_each(|&time| check_positive("time", time))?;
            times.clone()
        }
    };
    let decays = spectrum.decays(&times);
    let scales = decays.sum_axis(Axis(0)).mapv(|sum| match options.scaling {
        HeatScaling::Plain => spectrum.factor,
        HeatScaling::ByTrace => spectrum.factor / (sum + modes.components() as f64),
    });
    let scales = scales.to_vec();
    let values = modes.map_filtered(decays.view(), times.len(), |vertex, sums, row| {
        let equilibrium = modes.equilibrium(vertex);
        for ((value, sum), scale) in row.iter_mut().zip(sums).zip(&scales) {
            *value = (*sum + equilibrium) * scale;
        }
    })?;
    Ok(Hks { values, times, scaling: options.scaling, source: spectrum.source })
}
