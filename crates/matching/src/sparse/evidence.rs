//! How well a source sample fits each target sample, given some landmarks.
//!
//! A landmark supports a pair whose distances to it agree. An isometry also keeps the angles
//! between the ways to the landmarks, so one rotation of the tangent plane should carry all their
//! directions over. A mirror image reverses those angles, and that tells left from right.

use shapeprint_mesh::Handedness;

use super::{LandmarkDistances, samples::Field};

/// A source sample and a target sample that are taken to match.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Landmark {
    pub source: usize,
    pub target: usize,
    pub weight: f32,
}

/// The likelihood of a change of distance, on a shape of unit area.
#[derive(Debug, Clone, Copy)]
pub(super) struct Model {
    /// The change at which a landmark gives no more support: at distance 0, and for each unit.
    tolerance: [f32; 2],
    /// The inverse of the distance at which a landmark counts half.
    falloff: f32,
    /// Farther landmarks do not count.
    pub horizon: f32,
    /// The least that a landmark can give.
    floor: f32,
    /// The cost of bringing a sample near a landmark that it should be far from.
    repulsion: f32,
}

impl Model {
    pub fn new(distances: LandmarkDistances) -> Self {
        let horizon = f32::INFINITY;
        match distances {
            LandmarkDistances::Plain => {
                let floor = f32::NEG_INFINITY;
                Self { tolerance: [0.15, 0.0], falloff: 0.0, horizon, floor, repulsion: 0.0 }
            }
            LandmarkDistances::Robust => {
                Self { tolerance: [0.1, 0.25], falloff: 2.5, horizon, floor: 0.0, repulsion: 2.0 }
            }
        }
    }

    /// For a map that is roughly right: a robust model now trusts only landmarks within a few times
    /// `reach`, whose distances are the least distorted.
    pub fn local(self, reach: f32) -> Self {
        if self.falloff == 0.0 {
            return self;
        }
        let (falloff, horizon) = (1.0 / reach, 3.0 * reach);
        Self { tolerance: [0.25, 0.3], falloff, horizon, repulsion: 0.5, ..self }
    }

    #[inline(always)]
    pub fn weight(&self, distance: f32) -> f32 {
        1.0 / (1.0 + (distance * self.falloff).powi(2))
    }

    #[inline(always)]
    pub fn sharpness(&self, distance: f32) -> f32 {
        1.0 / (self.tolerance[0] + self.tolerance[1] * distance)
    }

    /// 1 for no change, falling as the logarithm of a Gaussian until it meets the floor.
    #[inline(always)]
    pub fn agreement(&self, change: f32, sharpness: f32) -> f32 {
        at_least(1.0 - (change * sharpness).powi(2), self.floor)
    }

    /// What a landmark adds to the fit and to the turn, given its gradients on the two shapes. The
    /// fit plus the length of the turn is the support less the misfit under the best rotation.
    #[inline(always)]
    pub fn terms(&self, support: f32, [x, y]: [f32; 2], [u, v]: [f32; 2]) -> [f32; 3] {
        let turning = at_least(support, 0.0);
        let fit = support - 0.5 * turning * (x * x + y * y + u * u + v * v);
        [fit, turning * (x * u + y * v), turning * (x * v - y * u)]
    }
}

#[inline(always)]
pub(super) fn at_least(value: f32, floor: f32) -> f32 {
    if value > floor { value } else { floor }
}

/// The sums over the landmarks so far, for one source sample and each target sample.
#[derive(Clone)]
pub(super) struct Evidence {
    fits: Vec<f32>,
    /// The rotations between the directions, as complex numbers. The sum is long if they agree.
    turns: [Vec<f32>; 2],
    /// The support that a perfect match would have.
    pub weight: f32,
}

impl Evidence {
    pub fn new(targets: usize) -> Self {
        let zeros = vec![0.0; targets];
        Self { turns: [zeros.clone(), zeros.clone()], fits: zeros, weight: 0.0 }
    }

    /// Adds a landmark, whose fields on the source and on the target are given.
    #[inline(always)]
    pub fn add(
        &mut self,
        (model, handedness): (&Model, Handedness),
        sample: usize,
        [source, target]: [&Field; 2],
        weight: f32,
    ) {
        let (distance, [x, y]) = source.at(sample, handedness);
        let (nearness, sharpness) = (model.weight(distance), model.sharpness(distance));
        let count = self.fits.len();
        let [real, imaginary] = self.turns.each_mut().map(|sums| &mut sums[..count]);
        let [us, vs] = target.gradients.each_ref().map(|values| &values[..count]);
        let (fits, distances) = (&mut self.fits[..], &target.distances[..count]);
        for t in 0..count {
            let agreement = model.agreement(distances[t] - distance, sharpness);
            let terms = model.terms(weight * nearness * agreement, [x, y], [us[t], vs[t]]);
            let crowding = at_least(model.weight(distances[t]) - nearness, 0.0);
            fits[t] += terms[0] - weight * model.repulsion * crowding * (1.0 - agreement);
            real[t] += terms[1];
            imaginary[t] += terms[2];
        }
        self.weight += weight * nearness;
    }

    /// The support for one target sample, from 0 to 1.
    pub fn share(&self, target: usize) -> f32 {
        let support = self.fits[target] + self.turns[0][target].hypot(self.turns[1][target]);
        (support / self.weight.max(f32::MIN_POSITIVE)).clamp(0.0, 1.0)
    }

    /// Adds `scale` times the support of each target sample to `sums`.
    #[inline(always)]
    pub fn add_supports(&self, scale: f32, sums: &mut [f32]) {
        let turns = self.turns[0].iter().zip(&self.turns[1]);
        for (sum, (fit, (re, im))) in sums.iter_mut().zip(self.fits.iter().zip(turns)) {
            *sum += scale * (fit + (re * re + im * im).sqrt());
        }
    }
}
