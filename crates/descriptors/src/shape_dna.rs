use shapeprint_spectral::Modes;

use crate::{Error, Source, Units, error::check_count, source::ScaledSpectrum};

/// Options of [`shape_dna()`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ShapeDnaOptions {
    /// How many eigenvalues; 50 by default. A mesh with too few vertices gives all that it has.
    pub count: usize,
    /// By default, unit area.
    pub units: Units,
}

impl Default for ShapeDnaOptions {
    fn default() -> Self {
        Self { count: 50, units: Units::default() }
    }
}

/// The spectrum of a shape, as a descriptor of the whole.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ShapeDna {
    /// The lowest non-zero eigenvalues, ascending.
    pub values: Vec<f64>,
    /// The spectrum and the units.
    pub source: Source,
}

/// The lowest non-zero eigenvalues, by default multiplied by the area.
///
/// Reuter, Wolter and Peinecke, "Laplace-Beltrami spectra as 'Shape-DNA' of surfaces and solids",
/// 2006.
pub fn shape_dna(modes: &Modes, options: &ShapeDnaOptions) -> Result<ShapeDna, Error> {
    check_count("count", options.count)?;
    let ScaledSpectrum { mut values, source, .. } = ScaledSpectrum::new(modes, options.units)?;
    if values.len() < options.count && !modes.is_complete() {
        return Err(Error::TooFewModes { found: values.len(), needed: options.count });
    }
    values.truncate(options.count);
    Ok(ShapeDna { values, source })
}
