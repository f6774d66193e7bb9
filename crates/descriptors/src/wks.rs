use ndarray::Array2;
use shapeprint_spectral::Modes;

use crate::{
    Error, Source, Units,
    error::{check_count, require},
    source::{ScaledSpectrum, gentle_exp, spread},
};

/// The width as a share of the range of ln λ: seven steps, when there are 100 energies.
const WIDTH_SHARE: f64 = 7.0 / 127.0;
/// The least automatic width, for a spectrum with almost no range.
const LEAST_WIDTH: f64 = 0.01;

/// The bands of energy, which is ln λ, at which the signature is sampled.
#[derive(Debug, Clone, PartialEq)]
pub enum Energies {
    /// Evenly spaced, two widths inside the first non-zero eigenvalue and the last. The width is
    /// 7/127 of that range.
    Automatic {
        /// How many bands.
        count: usize,
    },
    /// These bands. Use the same for all shapes that are to be compared.
    Explicit {
        /// The centre of each band.
        centres: Vec<f64>,
        /// The standard deviation of every band.
        width: f64,
    },
}

/// Options of [`wks()`].
#[derive(Debug, Clone, PartialEq)]
pub struct WksOptions {
    /// By default, 100 automatic bands.
    pub energies: Energies,
    /// By default, unit area.
    pub units: Units,
}

impl Default for WksOptions {
    fn default() -> Self {
        Self { energies: Energies::Automatic { count: 100 }, units: Units::default() }
    }
}

/// The wave kernel signature of each vertex.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Wks {
    /// A row for each vertex and a column for each band. A column integrates to 1 over the shape.
    pub values: Array2<f64>,
    /// The centre of each column's band.
    pub energies: Vec<f64>,
    /// The standard deviation of every band.
    pub width: f64,
    /// The spectrum and the units.
    pub source: Source,
}

/// The mean of φ(x)² over each band of energy, without the zero eigenvalues.
///
/// Aubry, Schlickewei and Cremers, "The wave kernel signature: a quantum mechanical approach to
/// shape analysis", 2011. The last modes [`fade`](Modes::fade) out. A band beyond the spectrum takes
/// the nearest modes.
pub fn wks(modes: &Modes, options: &WksOptions) -> Result<Wks, Error> {
    let spectrum = ScaledSpectrum::for_sums(modes, options.units)?;
    let kept = spectrum.fade.partition_point(|&fade| fade > 0.0);
    let (energies, width) = match &options.energies {
        &Energies::Automatic { count } => {
            check_count("count", count)?;
            let (low, high) = (spectrum.first().ln(), spectrum.last().ln());
            let width = WIDTH_SHARE * (high - low);
            (spread(low + 2.0 * width, high - 2.0 * width, count).collect(), width.max(LEAST_WIDTH))
        }
        Energies::Explicit { centres, width } => {
            check_count("number of energies", centres.len())?;
            for &centre in centres {
                require(centre.abs() < 700.0, "energy", centre, "the logarithm of an eigenvalue")?;
            }
            require((1e-9..1e9).contains(width), "width", *width, "from 1e-9 to 1e9")?;
            (centres.clone(), *width)
        }
    };

    let levels: Vec<f64> = spectrum.values[..kept].iter().map(|value| value.ln()).collect();
    let mut responses = Array2::zeros((spectrum.values.len(), energies.len()));
    for (mut band, energy) in responses.columns_mut().into_iter().zip(&energies) {
        let exponent = |level: &f64| -0.5 * ((energy - level) / width).powi(2);
        // Relative to the strongest mode, so that a band in a gap does not underflow to nothing.
        let strongest = levels.iter().map(exponent).fold(f64::NEG_INFINITY, f64::max);
        for ((response, level), fade) in band.iter_mut().zip(&levels).zip(&spectrum.fade) {
            *response = fade * gentle_exp(exponent(level) - strongest);
        }
        band *= spectrum.factor / band.sum();
    }
    Ok(Wks {
        values: modes.filter_diagonal(responses.view())?,
        energies,
        width,
        source: spectrum.source,
    })
}
