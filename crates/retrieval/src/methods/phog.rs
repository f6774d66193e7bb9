use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use shapeprint_descriptors::phog::{
    COLOUR_WEIGHT, Geometric, Hybrid, Photometric, Representatives, Surface,
};
use shapeprint_mesh::Mesh;

use crate::{AnyMethod, Method, MethodError, Metric};

/// A part's unit is the distance within which a typical shape has one in this many of the others.
const NEAR_ONE_IN: usize = 20;
/// The least geometric, photometric and hybrid units: about half of what a change of pose does.
/// They keep a part from magnifying noise where the whole collection is alike in it.
const LEAST_UNITS: [f32; 3] = [0.15, 6.0, 0.3];

/// The `phog` method: the sum of the three normalised distances of
/// [`shapeprint_descriptors::phog`]. A shape without colour is compared by the geometric one, taken
/// three times.
pub type Phog = PhogOptions<PhogParts<true, true, true>>;
/// The `phog-geometric` method: that part alone.
pub type PhogGeometric = PhogOptions<PhogParts<true, false, false>>;
/// The `phog-photometric` method: that part alone. It refuses a shape without colour.
pub type PhogPhotometric = PhogOptions<PhogParts<false, true, false>>;
/// The `phog-hybrid` method: that part alone. It refuses a shape without colour.
pub type PhogHybrid = PhogOptions<PhogParts<false, false, true>>;

/// Which parts a method uses.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct PhogParts<const GEOMETRIC: bool, const PHOTOMETRIC: bool, const HYBRID: bool>;

/// The options of [`Phog`], and of each of its parts alone.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, bound = "Parts: Default")]
pub struct PhogOptions<Parts> {
    /// The [`PhogParts`], which the method's name already tells.
    #[serde(skip)]
    pub parts: Parts,
    /// The resolution of the copy that is described. Default 1,700.
    pub triangles: usize,
    /// For the hybrid part, the distance from black to white on a shape of area 1. Default 4.
    pub colour_weight: f64,
}

impl<Parts: Default> Default for PhogOptions<Parts> {
    fn default() -> Self {
        Self { parts: Parts::default(), triangles: 1700, colour_weight: COLOUR_WEIGHT }
    }
}

/// The method of this name with a weight of colour, if it has a hybrid part.
pub fn phog_with_colour_weight(name: &str, colour_weight: f64) -> Option<AnyMethod> {
    let whole = AnyMethod::new(Phog { colour_weight, ..Default::default() });
    let hybrid = AnyMethod::new(PhogHybrid { colour_weight, ..Default::default() });
    [whole, hybrid].into_iter().find(|method| method.name() == name)
}

/// What is measured on one shape. A part that is not computed is empty.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Features {
    geometric: Option<Geometric>,
    photometric: Vec<f32>,
    hybrid: Vec<f32>,
}

impl Features {
    fn vectors(&self, representatives: Option<&Representatives>) -> [Vec<f32>; 3] {
        let geometric = representatives.zip(self.geometric.as_ref());
        let geometric = geometric.map(|(chosen, shape)| chosen.vector(shape)).unwrap_or_default();
        [geometric, self.photometric.clone(), self.hybrid.clone()]
    }
}

/// What is learned from a collection.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Model {
    representatives: Option<Representatives>,
    /// What each part's distance is divided by.
    units: [f32; 3],
    /// The length of the geometric part, which comes first in a signature.
    geometric_length: usize,
}

impl<const G: bool, const P: bool, const H: bool> Method for PhogOptions<PhogParts<G, P, H>> {
    const NAME: &'static str = match (G, P, H) {
        (true, true, true) => "phog",
        (true, false, false) => "phog-geometric",
        (false, true, false) => "phog-photometric",
        (false, false, true) => "phog-hybrid",
        _ => panic!("a method is all three parts, or one"),
    };
    const VERSION: u32 = 1;
    const SUMMARY: &'static str = match (G, P) {
        (true, true) => "Persistence of colour, of shape and of both: textured meshes in any pose",
        (true, false) => "PHOG's shape alone: diagrams and gradients of representative functions",
        (false, true) => "PHOG's colour alone: diagrams of patches in CIELAB",
        (false, false) => "PHOG's geodesic distance in position and colour, alone",
    };

    type Features = Features;
    type Model = Model;

    fn sample_size(&self) -> usize {
        if G { 512 } else { 0 }
    }

    fn uses_colour(&self) -> bool {
        G && P
    }

    fn features(&self, shape: &Mesh) -> Result<Features, MethodError> {
        let surface = Surface::new(shape, self.triangles)?;
        let geometric = G.then(|| Geometric::new(&surface)).transpose()?;
        let mut features = Features { geometric, photometric: Vec::new(), hybrid: Vec::new() };
        if G && !surface.has_colour() {
            return Ok(features);
        }
        if P {
            features.photometric = Photometric::new(&surface)?.vector();
        }
        if H {
            features.hybrid = Hybrid::new(&surface, self.colour_weight)?.vector();
        }
        Ok(features)
    }

    fn fit(&self, sample: &[&Features]) -> Result<Model, MethodError> {
        fit(sample)
    }

    fn describe(&self, model: &Model, features: &Features) -> Result<Vec<f32>, MethodError> {
        let parts = features.vectors(model.representatives.as_ref()).into_iter().zip(model.units);
        Ok(parts.flat_map(|(part, unit)| part.into_iter().map(move |entry| entry / unit)).collect())
    }

    fn distance(&self, model: &Model, a: &[f32], b: &[f32]) -> f32 {
        let shorter = a.len().min(b.len());
        if G && P && shorter == model.geometric_length {
            3.0 * Metric::Manhattan.distance(&a[..shorter], &b[..shorter])
        } else {
            Metric::Manhattan.distance(a, b)
        }
    }

    fn metric(&self) -> Option<Metric> {
        (!self.uses_colour()).then_some(Metric::Manhattan)
    }
}

fn fit(sample: &[&Features]) -> Result<Model, MethodError> {
    let shapes: Vec<_> = sample.iter().filter_map(|shape| shape.geometric.as_ref()).collect();
    let representatives =
        (!shapes.is_empty()).then(|| Representatives::choose(&shapes)).transpose()?;
    let vectors: Vec<_> =
        sample.iter().map(|shape| shape.vectors(representatives.as_ref())).collect();
    let units = std::array::from_fn(|part| {
        let present = vectors.iter().map(|parts| &parts[part][..]).filter(|v| !v.is_empty());
        near_distance(&present.collect::<Vec<_>>()).max(LEAST_UNITS[part])
    });
    let geometric_length = vectors.first().map_or(0, |[geometric, ..]| geometric.len());
    Ok(Model { representatives, units, geometric_length })
}

/// Dividing by this gives the parts the same noise among near shapes. The mean distance would
/// instead mute the part that tells far shapes apart best.
fn near_distance(vectors: &[&[f32]]) -> f32 {
    let nth = |mut values: Vec<f32>, n: usize| *values.select_nth_unstable_by(n, f32::total_cmp).1;
    if vectors.len() <= NEAR_ONE_IN {
        return 0.0;
    }
    let around = |a: &&[f32]| {
        let distances = vectors.iter().map(|b| Metric::Manhattan.distance(a, b));
        nth(distances.collect(), vectors.len() / NEAR_ONE_IN)
    };
    nth(vectors.par_iter().map(around).collect(), vectors.len() / 2)
}
