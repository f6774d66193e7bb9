//! Bends the part onto the whole, with one scale for all of it.

use nalgebra::{Rotation3, UnitQuaternion};
use shapeprint_mesh::Groups;

use super::{
    charts::PART_SAMPLES,
    growth::Guess,
    landmarks::{Landmarks, Pin},
    resized::{Layer, Resized},
};
use crate::{
    Error, Matchable,
    dense::{
        atlas::DIRECTIONS,
        contacts::{self, Costs, Site},
        deformation::{Deformation, Pull, Springs},
        fit::Fit,
        level::Level,
        nearest::nearest_both_ways,
        pairing::Pairing,
    },
    vec3::Vec3,
};

/// How far a pull is felt: at first, later, and on the fine level.
const STIFF: f32 = 0.1;
const SUPPLE: f32 = 0.05;
const FINE: f32 = 0.03;
/// The gap at which a pull is doubted: that of the guess, then those of contacts.
const GUIDE_RANGE: f32 = 0.1;
const COARSE_RANGE: f32 = 0.07;
const FINE_RANGE: f32 = 0.04;
/// The steps of a trial: after the guess alone, then after contacts, stiff and supple.
const GUIDED_STEPS: usize = 5;
const STIFF_STEPS: usize = 4;
const SUPPLE_STEPS: usize = 5;
/// The further steps of a finalist.
const SETTLING_STEPS: usize = 10;
const FINE_STEPS: usize = 12;
/// The distances that count as much as a unit difference of normal and of relief.
const COARSE_NORMAL: f32 = 0.06;
const COARSE_RELIEF: f32 = 0.3;
const FINE_NORMAL: f32 = 0.04;
const FINE_RELIEF: f32 = 0.2;
/// A vertex of the whole pulls only if the way to the part and back ends this near to it.
const ROUND_TRIP: f32 = 0.06;
/// The gap and the squared strain that halve the worth of a vertex.
const WORTH_RANGE: f32 = 0.03;
const WORTH_STRAIN: f32 = 0.05;
/// The powers of the likeness of relief, and of the score of the guess, in the merit of a fit.
const RELIEF_POWER: f32 = 2.0;
const SCORE_POWER: f32 = 1.5;
/// The part may grow or shrink by this factor from the scale that it was meshed for.
const MOST_GROWTH: f32 = 1.15;

/// The part at one scale, ready to be bent onto the whole.
pub struct Fitter<'a> {
    pub part: Resized<'a>,
    whole: &'a Matchable,
    coarse_sites: Vec<Site>,
    coarse_pins: Vec<Pin>,
    fine_pins: Vec<Pin>,
    stiff: Springs,
    supple: Springs,
}

/// A fit of one level, judged.
pub struct Placed {
    pub fit: Fit,
    /// From 0 to 1 for each vertex, how closely and rigidly it lies on the whole.
    pub worths: Vec<f32>,
    /// From 0 to 1, how alike the finer bumps and hollows are. Unrelated surfaces have about 0.5.
    pub alike: f32,
    /// Higher is better, whatever the scale.
    pub merit: f32,
    /// The score of the guess that it came from.
    score: f32,
}

/// A level of each shape.
struct Stage<'a> {
    part: &'a Layer,
    whole: &'a Level,
    whole_sites: &'a [Site],
    pins: &'a [Pin],
}

impl<'a> Fitter<'a> {
    pub fn new(
        part: Resized<'a>,
        whole: &'a Matchable,
        landmarks: &Landmarks,
    ) -> Result<Self, Error> {
        Ok(Self {
            coarse_pins: landmarks.pins(&[&part.fine, &part.coarse]),
            fine_pins: landmarks.pins(&[&part.fine]),
            coarse_sites: Site::at_rest(&whole.coarse, &whole.coarse_relief),
            stiff: Springs::new(&part.coarse.level, STIFF)?,
            supple: Springs::new(&part.coarse.level, SUPPLE)?,
            part,
            whole,
        })
    }

    /// A quick fit of the coarse levels.
    pub fn trial(&self, guess: &Guess) -> Result<Placed, Error> {
        let (stage, level) = (self.coarse(), &self.part.coarse.level);
        let (mut deformation, guides) = self.start(guess);
        for _ in 0..GUIDED_STEPS {
            let doubted = |(guide, point): (&Pull, &Vec3)| {
                let gap = (guide.point - point).norm() / GUIDE_RANGE;
                Pull { trust: guide.trust / (1.0 + gap * gap), ..*guide }
            };
            let pulls: Vec<_> = guides.iter().zip(&deformation.points).map(doubted).collect();
            deformation.relax(level, &self.stiff, &pulls)?;
            deformation.scales.fill(guess.scale / self.part.scale);
        }
        let mut fit = Fit { contacts: stage.nearest(&deformation), deformation };
        self.settle(&mut fit, &self.stiff, STIFF_STEPS)?;
        self.settle(&mut fit, &self.supple, SUPPLE_STEPS)?;
        Ok(stage.judge(fit, guess.score))
    }

    /// Lets a trial settle, and goes on to a fit of the fine levels.
    pub fn finish(&self, trial: &Placed) -> Result<Placed, Error> {
        let Fit { deformation, contacts } = &trial.fit;
        let mut fit = Fit { deformation: deformation.clone(), contacts: contacts.clone() };
        self.settle(&mut fit, &self.supple, SETTLING_STEPS)?;
        let (Resized { fine, coarse, .. }, whole) = (&self.part, self.whole);
        let mut fit = Fit {
            deformation: fit.deformation.refined(&coarse.level, &fine.level, &coarse.merged_into),
            contacts: fit.contacts.refined([&coarse.merged_into, &whole.to_coarse]),
        };
        let whole_sites = &Site::at_rest(&whole.fine, &whole.fine_relief);
        let stage = Stage { part: fine, whole: &whole.fine, whole_sites, pins: &self.fine_pins };
        let springs = Springs::new(&fine.level, FINE)?;
        let around = [&fine.level, &whole.fine].map(contacts::surroundings);
        for _ in 0..FINE_STEPS {
            stage.walk(&mut fit, Costs { normal: FINE_NORMAL, relief: FINE_RELIEF }, &around);
            stage.pull(&mut fit, &springs, FINE_RANGE)?;
        }
        // Contacts that were not chosen for their relief are a fair test of it.
        stage.walk(&mut fit, Costs { normal: 0.25 * FINE_NORMAL, relief: 0.0 }, &around);
        Ok(stage.judge(fit, trial.score))
    }

    fn coarse(&self) -> Stage<'_> {
        Stage {
            part: &self.part.coarse,
            whole: &self.whole.coarse,
            whole_sites: &self.coarse_sites,
            pins: &self.coarse_pins,
        }
    }

    fn settle(&self, fit: &mut Fit, springs: &Springs, steps: usize) -> Result<(), Error> {
        for _ in 0..steps {
            self.coarse().pull(fit, springs, COARSE_RANGE)?;
            fit.contacts = self.coarse().nearest(&fit.deformation);
        }
        Ok(())
    }

    /// Each vertex is carried rigidly by the anchor nearest to it, and drawn to that place.
    fn start(&self, guess: &Guess) -> (Deformation, Vec<Pull>) {
        let Resized { original, scale, fine, coarse } = &self.part;
        let mut counterparts = vec![0; coarse.level.len()];
        for (&ours, &theirs) in fine.merged_into.iter().zip(&original.to_coarse) {
            counterparts[coarse.merged_into[ours as usize] as usize] = theirs as usize;
        }
        let carry = |(vertex, &counterpart): (usize, &usize)| {
            let distance =
                |&sample: &usize| original.atlas.distances[[sample, counterpart]].to_bits();
            let anchor = guess.anchors[(0..PART_SAMPLES).min_by_key(distance).unwrap_or(0)];
            let from = original.atlas.samples[anchor.source as usize] as usize;
            let to = self.whole.atlas.samples[anchor.target as usize] as usize;
            let [cos, sin] = DIRECTIONS[anchor.turn as usize];
            let turn = nalgebra::Matrix3::new(cos, -sin, 0.0, sin, cos, 0.0, 0.0, 0.0, 1.0);
            let turn = self.whole.coarse.frame(to) * turn * original.coarse.frame(from).transpose();
            let offset = coarse.level.points[vertex] / *scale - original.coarse.points[from];
            let point = self.whole.coarse.points[to] + turn * offset * guess.scale;
            let normal = turn * coarse.level.normals[vertex];
            let rotation = UnitQuaternion::from(Rotation3::from_matrix_unchecked(turn));
            (rotation, Pull { point, normal, trust: anchor.weight })
        };
        let (rotations, guides): (Vec<_>, Vec<Pull>) =
            counterparts.iter().enumerate().map(carry).unzip();
        let points = guides.iter().map(|guide| guide.point).collect();
        (Deformation { points, rotations, scales: vec![guess.scale / scale; guides.len()] }, guides)
    }
}

impl Stage<'_> {
    fn sites(&self, deformation: &Deformation) -> Vec<Site> {
        Site::deformed(&self.part.level, &self.part.relief, deformation)
    }

    fn nearest(&self, deformation: &Deformation) -> Pairing {
        let costs = Costs { normal: COARSE_NORMAL, relief: COARSE_RELIEF };
        let [ours, theirs] = [&self.sites(deformation)[..], self.whole_sites]
            .map(|sites| sites.iter().map(|site| site.row(costs)).collect::<Vec<_>>());
        nearest_both_ways(ours.as_flattened(), theirs.as_flattened(), ours[0].len())
    }

    fn walk(&self, fit: &mut Fit, costs: Costs, around: &[Groups<u32>; 2]) {
        let sites = self.sites(&fit.deformation);
        contacts::walk(&mut fit.contacts, [&sites, self.whole_sites], costs, around);
    }

    /// One step towards the contacts. What the part does not cover must not draw its rim outward.
    fn pull(&self, fit: &mut Fit, springs: &Springs, range: f32) -> Result<(), Error> {
        let (Fit { deformation, contacts }, level) = (fit, &self.part.level);
        let covered_area = |(vertex, &partner): (usize, &u32)| {
            let returned = self.whole.points[contacts.forth[partner as usize] as usize];
            let is_near = (returned - self.whole.points[vertex]).norm() < ROUND_TRIP;
            f32::from(is_near && !self.part.is_rim[partner as usize]) * self.whole.areas[vertex]
        };
        let covered: Vec<_> = contacts.back.iter().enumerate().map(covered_area).collect();
        let sites = [&self.sites(deformation)[..], self.whole_sites];
        let mut pulls = contacts::pulls(sites, [&level.areas, &covered], contacts, range);
        self.pins.iter().for_each(|pin| pin.drag(self.part, &deformation.points, &mut pulls));
        deformation.relax(level, springs, &pulls)?;
        let growth = growth(level, deformation);
        deformation.scales.fill(growth.clamp(MOST_GROWTH.recip(), MOST_GROWTH));
        Ok(())
    }

    /// Over the part's area.
    fn mean(&self, values: impl Iterator<Item = f32>) -> f32 {
        let areas = &self.part.level.areas;
        values.zip(areas).map(|(value, area)| value * area).sum::<f32>() / areas.iter().sum::<f32>()
    }

    fn judge(&self, fit: Fit, score: f32) -> Placed {
        let mut unscaled = fit.deformation.clone();
        unscaled.points.iter_mut().for_each(|point| *point /= fit.deformation.scales[0]);
        let (strains, sites) = (unscaled.strains(&self.part.level), self.sites(&fit.deformation));
        let partners =
            fit.contacts.forth.iter().map(|&partner| &self.whole_sites[partner as usize]);
        let pairs = sites.iter().zip(partners);
        let worth = |((ours, theirs), strain): ((&Site, &Site), &f32)| {
            ours.closeness(theirs, WORTH_RANGE) / (1.0 + strain / WORTH_STRAIN)
        };
        let worths: Vec<_> = pairs.clone().zip(&strains).map(worth).collect();
        let mean = |of: fn(&Vec3, &Vec3) -> f32| {
            self.mean(pairs.clone().map(|(a, b)| of(&a.relief, &b.relief)))
        };
        let alike = 0.5
            + mean(|a, b| a.xy().dot(&b.xy()))
                / (mean(|a, b| a.xy().norm_squared() + b.xy().norm_squared()) + 1e-4);
        let merit =
            self.mean(worths.iter().copied()) * alike.powf(RELIEF_POWER) * score.powf(SCORE_POWER);
        Placed { fit, worths, alike, merit, score }
    }
}

/// The factor by which a level has grown.
///
/// Crumpling lengthens the spokes, and shortens their shadows on the turned spokes. Either measure
/// alone would feed on itself, so this lies between them.
fn growth(level: &Level, deformation: &Deformation) -> f32 {
    let (mut before, mut after, mut shadow) = (1e-12, 1e-12, 1e-12);
    for (vertex, (point, rotation)) in
        deformation.points.iter().zip(&deformation.rotations).enumerate()
    {
        let turn = rotation.to_rotation_matrix();
        for spoke in level.spokes.of(vertex) {
            let span = deformation.points[spoke.to as usize] - point;
            before += spoke.weight * spoke.span.norm_squared();
            after += spoke.weight * span.norm_squared();
            shadow += spoke.weight * span.dot(&(turn * spoke.span));
        }
    }
    0.5 * ((after / before).sqrt() + shadow / before)
}
