use serde::{Deserialize, Serialize};
use shapeprint_descriptors::colour::{ColouredSurface, appearance};
use shapeprint_mesh::Mesh;

use super::{Auto, auto, shape_dna::log_spectrum, working_copy};
use crate::{CandidateVector, Method, MethodError, Metric};

/// The resolution of the copy that gives the appearance and the eigenvalues.
const TRIANGLES: usize = 3000;
const EIGENVALUES: usize = 20;
/// What a non-rigid distance of one spread counts for. It is squared first, since poses of one
/// object differ by a small one.
const COST_OF_SPREAD: f32 = 2.0;
/// What a distance of 1 between the logarithms of the eigenvalues counts for.
const COST_OF_SPECTRUM: f32 = 1.3;
/// The rigid distance between unrelated shapes.
const UNRELATED_SHAPES: f32 = 1.3;
/// The distance between unrelated appearances.
const UNRELATED_COLOURS: f32 = 0.6;

/// The `textured` method: shape and colour together.
///
/// With s the distance between the shapes and c that between their
/// [`Appearance`](shapeprint_descriptors::colour::Appearance)s, the distance is
/// √((1 − w) s⁴ + w c). The power lets colour decide among poses of like shapes, and shape among
/// unlike ones. s is that of [`Auto`] with the lowest eigenvalues added, which tell individuals
/// apart. Where either shape has no colour, c is taken to be 0.6 s, so geometry alone decides.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Textured {
    /// w: from 0 for shape alone to 1 for colour alone. Default 0.5.
    pub colour_weight: f32,
    /// The options of the rigid and non-rigid parts.
    pub shape: Auto,
}

impl Default for Textured {
    fn default() -> Self {
        Self { colour_weight: 0.5, shape: Auto::default() }
    }
}

/// What [`Textured`] measures on one shape.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Features {
    shape: auto::Features,
    /// Empty if the shape has no spectrum.
    log_spectrum: Vec<f32>,
    /// Empty if the shape has no colour.
    appearance: Vec<f32>,
}

impl Textured {
    fn check(&self) -> Result<(), MethodError> {
        let weight = self.colour_weight;
        let refusal = || format!("`colour_weight` is {weight:?}, but must be from 0 to 1").into();
        (0.0..=1.0).contains(&weight).then_some(()).ok_or_else(refusal)
    }
}

impl Method for Textured {
    const NAME: &'static str = "textured";
    const VERSION: u32 = 1 + Auto::VERSION;
    const SUMMARY: &'static str = "Shape and colour together: scans and textured models";

    type Features = Features;
    type Model = auto::Model;

    fn sample_size(&self) -> usize {
        self.shape.sample_size()
    }

    fn uses_colour(&self) -> bool {
        true
    }

    fn features(&self, shape: &Mesh) -> Result<Features, MethodError> {
        self.check()?;
        let (features, surface) =
            rayon::join(|| self.shape.features(shape), || spectrum_and_appearance(shape));
        let features = features?;
        // Like `auto`, it needs no spectrum; but a colour is never dropped in silence.
        let (log_spectrum, appearance) =
            if shape.colouring().is_some() { surface? } else { surface.unwrap_or_default() };
        Ok(Features { shape: features, log_spectrum, appearance })
    }

    fn fit(&self, sample: &[&Features]) -> Result<auto::Model, MethodError> {
        self.shape.fit(&Vec::from_iter(sample.iter().map(|features| &features.shape)))
    }

    /// The spectrum and the appearance, each after its length, and then the signature of `auto`.
    fn describe(&self, model: &auto::Model, features: &Features) -> Result<Vec<f32>, MethodError> {
        let mut signature = Vec::new();
        for part in [&features.log_spectrum, &features.appearance] {
            signature.push(part.len() as f32);
            signature.extend(part);
        }
        signature.extend(self.shape.describe(model, &features.shape)?);
        Ok(signature)
    }

    /// Those of `auto`, and the appearance as a third aspect.
    fn candidate_vectors(&self, model: &auto::Model, signature: &[f32]) -> Vec<CandidateVector> {
        let (colour, shape) = auto::parts(auto::parts(signature).1);
        let mut vectors = self.shape.candidate_vectors(model, shape);
        vectors.extend(
            (!colour.is_empty()).then(|| CandidateVector { aspect: 2, numbers: colour.into() }),
        );
        vectors
    }

    fn is_signature(&self, model: &auto::Model, numbers: &[f32]) -> bool {
        self.shape.is_signature(model, auto::parts(auto::parts(numbers).1).1)
    }

    fn distance(&self, model: &auto::Model, a: &[f32], b: &[f32]) -> f32 {
        let [(a_spectrum, a), (b_spectrum, b)] = [a, b].map(auto::parts);
        let [(a_colour, a), (b_colour, b)] = [a, b].map(auto::parts);
        let between = |a: &[f32], b: &[f32]| {
            (!a.is_empty() && a.len() == b.len()).then(|| Metric::Euclidean.distance(a, b))
        };
        let (rigid, spreads) = self.shape.gaps(model, a, b);
        let mut fourth_power = rigid.powi(4);
        if let Some((spreads, spectra)) = spreads.zip(between(a_spectrum, b_spectrum)) {
            let costs = [COST_OF_SPREAD * spreads * spreads, COST_OF_SPECTRUM * spectra];
            let intrinsic = (costs[0].powi(2) + costs[1].powi(2)).powi(2);
            fourth_power = fourth_power.min((auto::COST_OF_POSE * rigid).powi(4) + intrinsic);
        }
        fourth_power /= UNRELATED_SHAPES.powi(4);
        let by_geometry = || UNRELATED_COLOURS * fourth_power.sqrt().sqrt();
        let colour = between(a_colour, b_colour).unwrap_or_else(by_geometry);
        ((1.0 - self.colour_weight) * fourth_power + self.colour_weight * colour).sqrt()
    }
}

fn spectrum_and_appearance(shape: &Mesh) -> Result<(Vec<f32>, Vec<f32>), MethodError> {
    let surface = ColouredSurface::or_black(shape, TRIANGLES)?;
    let prepared = working_copy::with_modes(&surface.mesh, EIGENVALUES)?;
    let looks = shape.colouring().map(|_| appearance(&prepared, &surface.colours)).transpose()?;
    let looks = looks.map(|looks| looks.joined()).unwrap_or_default();
    Ok((log_spectrum(prepared.modes()?, EIGENVALUES)?, looks))
}
