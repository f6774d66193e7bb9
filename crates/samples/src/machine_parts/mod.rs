//! Machine parts, tessellated as a CAD program would: long thin triangles on flat faces and along
//! cylinders, and every vertex on the true surface. Lengths are in millimetres.

mod flat;
mod round;
mod solid;

use std::collections::HashSet;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_mesh::Mesh;

use self::solid::Solid;
use crate::{Error, error::check_range};

/// A near neighbour has one proportion moved by this share of its range.
const NEIGHBOUR_STEP: f64 = 0.3;
/// Beyond this, the families run out of distinct parts.
const MOST_PARTS: f64 = 200_000.0;

/// How one kind of part is drawn.
#[derive(Debug)]
struct Family {
    name: &'static str,
    /// How many numbers from 0 to 1 choose a part. The first is its size.
    freedom: usize,
    dimensions: fn(&[f64]) -> Vec<f64>,
    build: fn(&[f64], &mut Solid),
    is_chiral: fn(&[f64]) -> bool,
}

static FAMILIES: [Family; 7] = [
    round::BOLT,
    flat::BRACKET,
    round::FLANGE,
    round::GEAR,
    flat::PLATE,
    round::SHAFT,
    round::SPACER,
];

/// A bolt, bracket, flange, gear, plate, shaft or spacer, which can be meshed at any fineness.
#[derive(Debug, Clone)]
pub struct MachinePart {
    family: &'static Family,
    dimensions: Vec<f64>,
}

impl MachinePart {
    /// The kind of part, such as `flange`.
    pub fn family(&self) -> &'static str {
        self.family.name
    }

    /// Whether it differs from its mirror image, as the brackets and helical gears do.
    pub fn is_chiral(&self) -> bool {
        (self.family.is_chiral)(&self.dimensions)
    }

    /// A closed mesh, wound outward, on which a full circle has `segments` sides: from 12 to 1,000.
    pub fn mesh(&self, segments: u32) -> Result<Mesh, Error> {
        check_range("the number of segments", segments.into(), 12.0..=1000.0)?;
        let mut solid = Solid::new(segments);
        (self.family.build)(&self.dimensions, &mut solid);
        solid.finish()
    }
}

/// `count` different parts, up to 200,000, in about equal shares of the families.
///
/// They come in pairs of near neighbours, which differ in one proportion: a longer bolt, a wider
/// bore, a hole that has moved. Dimensions are whole or half millimetres.
///
/// ```
/// let parts = shapeprint_samples::machine_parts(28, 0)?;
/// let flange = parts.iter().find(|part| part.family() == "flange").unwrap();
/// let (coarse, fine) = (flange.mesh(16)?, flange.mesh(96)?);
/// assert!((coarse.volume() / fine.volume() - 1.0).abs() < 0.04);
/// # Ok::<(), shapeprint_samples::Error>(())
/// ```
pub fn machine_parts(count: usize, seed: u64) -> Result<Vec<MachinePart>, Error> {
    check_range("the number of parts", count as f64, 0.0..=MOST_PARTS)?;
    let (mut random, mut seen) = (Pcg64::seed_from_u64(seed), HashSet::new());
    let mut parts = Vec::with_capacity(count + 1);
    for family in FAMILIES.iter().cycle() {
        if parts.len() >= count {
            break;
        }
        let mut choices: Vec<f64> = (0..family.freedom).map(|_| random.random()).collect();
        let first = (family.dimensions)(&choices);
        let changed = &mut choices[random.random_range(1..family.freedom)];
        *changed += NEIGHBOUR_STEP.copysign(0.5 - *changed);
        let pair = [first, (family.dimensions)(&choices)];
        let keys =
            pair.each_ref().map(|d| (family.name, Vec::from_iter(d.iter().map(|x| x.to_bits()))));
        if keys[0] != keys[1] && !keys.iter().any(|key| seen.contains(key)) {
            seen.extend(keys);
            parts.extend(pair.map(|dimensions| MachinePart { family, dimensions }));
        }
    }
    parts.truncate(count);
    Ok(parts)
}

/// The multiple of `step` that is nearest to `choice` of the way through the range.
fn pick(choice: f64, [low, high]: [f64; 2], step: f64) -> f64 {
    ((low + choice * (high - low)) / step).round().max(1.0) * step
}
