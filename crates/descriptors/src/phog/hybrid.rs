use shapeprint_mesh::Vector;
use shapeprint_persistence::Diagram;

use super::{Surface, longest};
use crate::{Error, error::require};

/// The default weight of colour in a [`Hybrid`] description.
pub const COLOUR_WEIGHT: f64 = 4.0;
const CLASSES: usize = 12;

/// The mean geodesic distance on the surface in six dimensions, position and colour.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Hybrid {
    /// The function at each vertex of [`Surface::mesh`], for a shape of area 1.
    pub values: Vec<f64>,
    /// Its sublevel and superlevel diagrams, with each piece's eldest class ended at its last value.
    pub diagrams: [Diagram; 2],
    mean: f64,
}

impl Hybrid {
    /// `colour_weight` is the distance from black to white on a shape of area 1, from 0 to 1,000.
    /// At 0 the function is purely geometric. Fails with [`Error::NoColour`] if there is none.
    pub fn new(surface: &Surface, colour_weight: f64) -> Result<Self, Error> {
        let holds = (0.0..=1000.0).contains(&colour_weight);
        require(holds, "colour_weight", colour_weight, "from 0 to 1000")?;
        let ([colours, _], samples) = (surface.colours()?, &surface.samples);
        let area = surface.mesh().area();
        let scale = colour_weight * area.sqrt() / 100.0;
        let paths =
            samples.paths.lifted(|vertex| Vector::from_fn(|i, _| colours[[vertex, i]] * scale));
        let mut values = samples.means(&paths.table(&samples.vertices)?, 1);
        values.iter_mut().for_each(|value| *value /= area.sqrt());
        let parts = values.iter().zip(surface.mesh().vertex_areas());
        let mean = parts.map(|(value, part)| value * part / area).sum::<f64>().max(1e-6);
        Ok(Self { diagrams: surface.both_diagrams(&values)?, values, mean })
    }

    /// The logarithm of the function's mean, and the longest lifetimes as shares of that mean,
    /// which exposure changes little.
    pub fn vector(&self) -> Vec<f32> {
        let lifetimes = self.diagrams.iter().flat_map(|diagram| longest(diagram, CLASSES));
        let entries = lifetimes.map(|lifetime| lifetime / self.mean).chain([self.mean.ln()]);
        entries.map(|entry| entry as f32).collect()
    }
}
