use std::f64::consts::{LN_2, TAU};

use ndarray::{Array2, ArrayView1, Axis, concatenate, s};
use shapeprint_spectral::Modes;

use crate::{
    Error, Source, Units,
    error::{check_positive, require},
    source::ScaledSpectrum,
};

/// The signal is so smooth in log t that finer sampling changes the result by under 10⁻⁴.
const SAMPLES_PER_OCTAVE: f64 = 2.0;
/// At this many times 1/λ₁, the slowest mode has decayed to 10⁻⁷.
const SETTLED: f64 = 16.0;

/// Where the range of times lies.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Window {
    /// It ends at 16 over the first non-zero eigenvalue, when the heat has settled.
    #[default]
    Automatic,
    /// It starts at this time.
    From(f64),
}

/// Options of [`scale_invariant_hks()`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ScaleInvariantOptions {
    /// How many of the lowest frequencies to keep: at most `octaves`, and 6 by default.
    pub frequencies: usize,
    /// How many times the time doubles within the window: 1 to 200, and 24 by default. Use the same
    /// for all shapes that are to be compared.
    pub octaves: usize,
    /// By default, automatic.
    pub window: Window,
    /// The units of the window's times; by default, unit area.
    pub units: Units,
}

impl Default for ScaleInvariantOptions {
    fn default() -> Self {
        Self { frequencies: 6, octaves: 24, window: Window::Automatic, units: Units::default() }
    }
}

/// The scale-invariant heat kernel signature of each vertex.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ScaleInvariantHks {
    /// A row for each vertex. Column j is for j cycles across the window.
    pub values: Array2<f64>,
    /// The time at which the window starts.
    pub start: f64,
    /// The length of the window.
    pub octaves: usize,
    /// The spectrum and the units.
    pub source: Source,
}

/// The magnitudes of the Fourier transform of d ln HKS / dτ, where t = 2^τ.
///
/// Bronstein and Kokkinos, "Scale-invariant heat kernel signatures for non-rigid shape
/// recognition", 2010. Scaling a shape only shifts that derivative along τ. Here it is taken in
/// closed form, and the transform is an integral over τ, so the values do not depend on the step.
pub fn scale_invariant_hks(
    modes: &Modes,
    options: &ScaleInvariantOptions,
) -> Result<ScaleInvariantHks, Error> {
    let &ScaleInvariantOptions { frequencies, octaves, window, units } = options;
    require((1..=200).contains(&octaves), "octaves", octaves as f64, "from 1 to 200")?;
    let is_resolved = (1..=octaves).contains(&frequencies);
    require(is_resolved, "frequencies", frequencies as f64, "from 1 to `octaves`")?;
    let spectrum = ScaledSpectrum::for_sums(modes, units)?;
    let start = match window {
        Window::Automatic => SETTLED / spectrum.first() / (octaves as f64).exp2(),
        Window::From(start) => start,
    };
    check_positive("window", start)?;
    check_positive("end of the window", start * (octaves as f64).exp2() * spectrum.last())?;

    let samples = octaves * SAMPLES_PER_OCTAVE as usize;
    let time = |sample: usize| start * ((sample as f64 + 0.5) / SAMPLES_PER_OCTAVE).exp2();
    let times: Vec<f64> = (0..samples).map(time).collect();
    // The heat, then its derivative times the step.
    let decays = spectrum.decays(&times);
    let mut responses = concatenate![Axis(1), decays, decays];
    for ((mode, sample), slope) in responses.slice_mut(s![.., samples..]).indexed_iter_mut() {
        *slope *= spectrum.values[mode] * times[sample] * LN_2 / SAMPLES_PER_OCTAVE;
    }
    let angle = |(frequency, sample)| TAU * (frequency * sample) as f64 / samples as f64;
    let angles = Array2::from_shape_fn((frequencies, samples), angle);
    let (cosines, sines) = (angles.cos(), angles.sin());

    let values = modes.map_filtered(responses.view(), frequencies, |vertex, sums, row| {
        let (heat, slopes) = sums.split_at_mut(samples);
        let equilibrium = modes.equilibrium(vertex);
        slopes.iter_mut().zip(heat).for_each(|(slope, heat)| *slope /= *heat + equilibrium);
        let slopes = ArrayView1::from(&*slopes);
        for (frequency, magnitude) in row.iter_mut().enumerate() {
            let real = slopes.dot(&cosines.row(frequency));
            let imaginary = slopes.dot(&sines.row(frequency));
            *magnitude = (real * real + imaginary * imaginary).sqrt();
        }
    })?;
    Ok(ScaleInvariantHks { values, start, octaves, source: spectrum.source })
}
