use ndarray::{Array2, Axis};
use shapeprint_persistence::{Diagram, Slice, Sweep};

use super::{Surface, longest};
use crate::Error;

const CLASSES: usize = 16;
/// A difference of colour that is hardly visible. It keeps noise on a plain surface small.
const FAINT: f64 = 3.0;
/// What the logarithm of a contrast, and a CIELAB unit of the mean colour, count for in a vector.
const CONTRAST_WEIGHT: f64 = 0.2;
const TONE_WEIGHT: f64 = 0.02;
/// A point and a direction for each line through the plane of a\* and b\*.
const LINES: [[[f64; 2]; 2]; 5] = [
    [[0.0, 0.0], [1.0, 1.0]],
    [[0.0, 0.0], [1.0, 2.5]],
    [[0.0, 0.0], [2.5, 1.0]],
    [[20.0, -20.0], [1.0, 1.0]],
    [[-20.0, 20.0], [1.0, 1.0]],
];
const SIGNS: [[f64; 2]; 4] = [[1.0, 1.0], [-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0]];

/// The patches of a surface's colour: how many there are, and how they stand out.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Photometric {
    /// After heat has spread the colours for times 0.005 and 0.025, on a shape of area 1. Small
    /// patches fade first, so lifetimes tell of size as well as contrast.
    pub scales: [ColourDiagrams; 2],
    /// The mean CIELAB colour.
    pub tone: [f64; 3],
}

/// Diagrams in dimension 0, with each piece's eldest class ended at its last value.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ColourDiagrams {
    /// For L\*, a\* and b\*, the sublevel and the superlevel diagram.
    pub channels: Vec<[Diagram; 2]>,
    /// Five slices of the persistence space of (±a\*, ±b\*), for each choice of signs.
    pub slices: Vec<Diagram>,
}

impl Photometric {
    /// Fails with [`Error::NoColour`] if the shape has none.
    pub fn new(surface: &Surface) -> Result<Self, Error> {
        let [fine, coarse] = surface.colours()?;
        let areas = ndarray::Array1::from(surface.mesh().vertex_areas());
        let tone = [0, 1, 2].map(|channel| fine.column(channel).dot(&areas) / areas.sum());
        Ok(Self { scales: [diagrams(surface, fine)?, diagrams(surface, coarse)?], tone })
    }

    /// The mean colour; and for each diagram the logarithm of its longest lifetime, and the next
    /// ones as shares of that, which exposure changes little.
    pub fn vector(&self) -> Vec<f32> {
        let mut entries = self.tone.map(|channel| TONE_WEIGHT * channel).to_vec();
        for scale in &self.scales {
            for diagram in scale.channels.iter().flatten().chain(&scale.slices) {
                let mut lifetimes = longest(diagram, CLASSES);
                let contrast = lifetimes.next().unwrap_or(0.0) + FAINT;
                entries.push(CONTRAST_WEIGHT * contrast.ln());
                entries.extend(lifetimes.map(|lifetime| lifetime / contrast));
            }
        }
        entries.into_iter().map(|entry| entry as f32).collect()
    }
}

fn diagrams(surface: &Surface, colours: &Array2<f64>) -> Result<ColourDiagrams, Error> {
    let columns: Vec<_> = colours.axis_iter(Axis(1)).map(|channel| channel.to_vec()).collect();
    let channels = columns.iter().map(|channel| surface.both_diagrams(channel));
    let mut slices = Vec::new();
    for [point, direction] in LINES {
        let slice = Slice::through(&point, &direction)?;
        for [a_sign, b_sign] in SIGNS {
            let chroma = columns[1].iter().zip(&columns[2]);
            let values: Vec<_> = chroma.map(|(a, b)| slice.at([a_sign * a, b_sign * b])).collect();
            slices.push(surface.diagram(&values, Sweep::Sublevel)?);
        }
    }
    Ok(ColourDiagrams { channels: channels.collect::<Result<_, _>>()?, slices })
}
