//! What all spectral descriptors start from.

use ndarray::Array2;
use shapeprint_spectral::Modes;

use crate::Error;

/// The size at which a shape is described. Times, energies and values are all in these units.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Units {
    /// As if the shape were scaled to an area of 1, so that its own units do not matter.
    #[default]
    UnitArea,
    /// The units of the mesh's coordinates.
    File,
}

/// The spectrum that a descriptor was made from.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Source {
    /// The units of the descriptor and of its parameters.
    pub units: Units,
    /// The shape's area in the units of its coordinates.
    pub area: f64,
    /// How many non-zero eigenpairs there were.
    pub modes: usize,
    /// The number of connected components. Heat and waves do not pass between them.
    pub components: usize,
}

/// Non-zero eigenvalues in the chosen units. There is at least one.
pub(crate) struct ScaledSpectrum {
    pub source: Source,
    pub values: Vec<f64>,
    /// See [`Modes::fade`].
    pub fade: Vec<f64>,
    /// What eigenvalues and squared eigenvectors are multiplied by.
    pub factor: f64,
}

impl ScaledSpectrum {
    pub fn new(modes: &Modes, units: Units) -> Result<Self, Error> {
        if modes.values().is_empty() {
            return Err(Error::TooFewModes { found: 0, needed: 1 });
        }
        let (area, components) = (modes.area(), modes.components());
        let factor = if units == Units::UnitArea { area } else { 1.0 };
        Ok(Self {
            source: Source { units, area, modes: modes.values().len(), components },
            values: modes.values().iter().map(|value| value * factor).collect(),
            fade: modes.fade(),
            factor,
        })
    }

    /// For sums over the faded modes, which say nothing if even the first has faded out.
    pub fn for_sums(modes: &Modes, units: Units) -> Result<Self, Error> {
        let spectrum = Self::new(modes, units)?;
        if spectrum.fade[0] == 0.0 {
            return Err(Error::OneCutEigenspace { found: spectrum.values.len() });
        }
        Ok(spectrum)
    }

    pub fn first(&self) -> f64 {
        self.values[0]
    }

    pub fn last(&self) -> f64 {
        self.values[self.values.len() - 1]
    }

    /// The faded exp(−λt), with a row for each mode and a column for each time.
    pub fn decays(&self, times: &[f64]) -> Array2<f64> {
        Array2::from_shape_fn((self.values.len(), times.len()), |(mode, column)| {
            self.fade[mode] * gentle_exp(-self.values[mode] * times[column])
        })
    }
}

/// The exponential, but zero where products with it would be subnormal, and so very slow.
pub(crate) fn gentle_exp(exponent: f64) -> f64 {
    if exponent < -200.0 { 0.0 } else { exponent.exp() }
}

/// `count` evenly spaced numbers from `low` to `high`; a single one lies in the middle.
pub(crate) fn spread(low: f64, high: f64, count: usize) -> impl Iterator<Item = f64> {
    let share = move |i: usize| if count == 1 { 0.5 } else { i as f64 / (count - 1) as f64 };
    (0..count).map(move |i| low + (high - low) * share(i))
}
