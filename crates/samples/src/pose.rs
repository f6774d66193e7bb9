use std::f64::consts::TAU;

use nalgebra::{Isometry3, UnitQuaternion};
use rand::Rng;
use shapeprint_mesh::Vector;

use crate::{
    cone::RoundCone,
    skeleton::{Bone, Chain, Skeleton},
    species::Joint,
};

const ATTEMPTS: usize = 40;
/// The gap kept between bones that are apart at rest.
const CLEARANCE: f64 = 0.02;

/// A motion for each bone. Chains are posed in turn, and again while they run into those before.
pub(crate) fn random(skeleton: &Skeleton, rng: &mut impl Rng) -> Vec<Isometry3<f64>> {
    let mut motions: Vec<Isometry3<f64>> = Vec::new();
    for chain in &skeleton.chains {
        let mut best = (f64::INFINITY, Vec::new());
        for _ in 0..ATTEMPTS {
            motions.truncate(chain.bones.start);
            let wave = Wave::random(rng);
            for (step, bone) in skeleton.bones[chain.bones.clone()].iter().enumerate() {
                let rotation = UnitQuaternion::new(turn(bone, wave.at(step), rng));
                let own = Isometry3::rotation_wrt_point(rotation, bone.cone.start);
                motions.push(bone.parent.map_or(own, |parent| motions[parent] * own));
            }
            let depth = deepest_collision(skeleton, chain, &motions);
            if depth < best.0 {
                best = (depth, motions.clone());
            }
            if depth == 0.0 {
                break;
            }
        }
        motions = best.1;
    }
    motions
}

/// The pose in which each joint has turned a `share` of the way from one pose to another.
pub(crate) fn between(
    skeleton: &Skeleton,
    ends: [&[Isometry3<f64>]; 2],
    share: f64,
) -> Vec<Isometry3<f64>> {
    let mut motions: Vec<Isometry3<f64>> = Vec::new();
    for (number, bone) in skeleton.bones.iter().enumerate() {
        let [from, to] = ends.map(|pose| {
            let parent = bone.parent.map_or_else(UnitQuaternion::identity, |p| pose[p].rotation);
            (parent.inverse() * pose[number].rotation).scaled_axis()
        });
        let rotation = UnitQuaternion::new(from.lerp(&to, share));
        let own = Isometry3::rotation_wrt_point(rotation, bone.cone.start);
        motions.push(bone.parent.map_or(own, |parent| motions[parent] * own));
    }
    motions
}

/// A bend that changes smoothly along a chain.
struct Wave {
    phase: f64,
    frequency: f64,
    heading: f64,
    twist: f64,
}

impl Wave {
    fn random(rng: &mut impl Rng) -> Self {
        Self {
            phase: rng.random_range(0.0..TAU),
            frequency: rng.random_range(0.25..0.75),
            heading: rng.random_range(0.0..TAU),
            twist: rng.random_range(-0.12..0.12),
        }
    }

    /// The strength, from -1 to 1, and the heading of the bend at a joint.
    fn at(&self, step: usize) -> (f64, f64) {
        let step = step as f64;
        ((self.phase + self.frequency * step).sin(), self.heading + self.twist * step)
    }
}

/// The axis of a joint's turn, as long as the angle.
fn turn(bone: &Bone, (strength, heading): (f64, f64), rng: &mut impl Rng) -> Vector {
    let along = bone.cone.direction;
    let across = |heading: f64| {
        let side = along.cross(&Vector::y()).try_normalize(1e-6).unwrap_or_else(Vector::x);
        side * heading.cos() + along.cross(&side) * heading.sin()
    };
    let degrees = match bone.joint {
        Joint::Fixed => Vector::zeros(),
        Joint::Ball(most) => across(rng.random_range(0.0..TAU)) * most * rng.random::<f64>().sqrt(),
        Joint::Hinge(towards, low, high) => {
            along.cross(&Vector::from(towards)).normalize() * rng.random_range(low..high)
        }
        Joint::Curl(most) => across(heading) * most * strength,
    };
    degrees.map(f64::to_radians)
}

/// How far `chain` reaches into the posed bones that it is clear of at rest.
fn deepest_collision(skeleton: &Skeleton, chain: &Chain, motions: &[Isometry3<f64>]) -> f64 {
    let gap = |cone: &RoundCone, fraction: f64, other: &RoundCone| {
        let (centre, radius) = cone.ball(fraction);
        other.distance(&centre) - radius
    };
    let rest = |bone: usize| &skeleton.bones[bone].cone;
    let posed: Vec<_> =
        motions.iter().enumerate().map(|(b, motion)| rest(b).moved(motion)).collect();
    let mut deepest: f64 = 0.0;
    for bone in chain.bones.clone() {
        for other in 0..bone {
            for fraction in [0.2, 0.4, 0.6, 0.8, 1.0] {
                let now = gap(&posed[bone], fraction, &posed[other]);
                if now < CLEARANCE && gap(rest(bone), fraction, rest(other)) > 3.0 * CLEARANCE {
                    deepest = deepest.max(CLEARANCE - now);
                }
            }
        }
    }
    deepest
}
