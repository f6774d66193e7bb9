//! Slides rigid patches of the moving shape over the fixed one, to where they fit best.
//!
//! An elastic fit clings to the contacts it starts with, so a limb stays as twisted as the rough
//! map left it. But most of a limb is rigid, and a rigid patch slides freely under the symmetric
//! objective of Rusinkiewicz, *A Symmetric Objective Function for ICP* (2019).

use nalgebra::{Isometry3, Matrix6, Point3, Quaternion, UnitQuaternion, Vector6};
use rayon::prelude::*;

use super::{
    Matchable,
    deformation::Pull,
    fit::Fit,
    level::{Level, Vec3},
};

/// Patches lie around the first samples of the atlas, out to this geodesic radius.
const PATCHES: usize = 96;
const RADIUS: f32 = 0.12;
/// About how many vertices of a patch probe the fixed surface, and the fewest that can hold it.
const PROBES: f32 = 48.0;
const LEAST_PROBES: usize = 8;
const STEPS: usize = 6;
/// Holds still a patch that could slide for ever, as on a cylinder.
const DAMPING: f32 = 0.001;
/// The distance that counts as much as a unit difference of normal.
const NORMAL_COST: f32 = 0.02;
/// The height over the fixed surface that halves the weight of a probe, at first and at last.
const FIRST_RANGE: f32 = 0.01;
const LAST_RANGE: f32 = 0.003;
/// How much unlike normals weaken a probe.
const TURN_DOUBT: f32 = 10.0;
/// The mean weights of its probes at which a patch has no trust, and full trust.
const POOR: f32 = 0.5;
const GOOD: f32 = 0.8;

/// A vertex of the moving shape at rest, about the centre of its patch.
struct Probe {
    point: Vec3,
    normal: Vec3,
    /// The nearest vertex of the fixed shape.
    partner: u32,
}

struct Patch {
    /// The vertices, each with a share that falls from 1 in the middle to 0 at the rim.
    members: Vec<(usize, f32)>,
    centre: Vec3,
    probes: Vec<Probe>,
    /// From about the centre onto the fixed shape.
    motion: Isometry3<f32>,
}

/// Where the patches would put each vertex, starting from a fit of the fine levels.
///
/// A patch that has changed its shape, as at a joint, has no trust.
pub fn pulls([moving, fixed]: [&Matchable; 2], fit: &Fit) -> Vec<Pull> {
    let slid = (0..PATCHES).into_par_iter().filter_map(|sample| {
        let mut patch = Patch::new(moving, sample, fit)?;
        let closeness = patch.slide(&fixed.fine);
        (closeness > POOR).then_some((patch, (closeness - POOR) / (GOOD - POOR)))
    });
    let level = &moving.fine;
    let mut sums = vec![(Pull::default(), 1e-20); level.len()];
    for (Patch { members, centre, motion, .. }, trust) in slid.collect::<Vec<_>>() {
        for (vertex, share) in members {
            let ((sum, total), trust) = (&mut sums[vertex], trust * share);
            let weight = trust * trust;
            sum.point += (motion * Point3::from(level.points[vertex] - centre)).coords * weight;
            sum.normal += motion.rotation * level.normals[vertex] * weight;
            sum.trust = sum.trust.max(trust.min(1.0));
            *total += weight;
        }
    }
    let mean = |(sum, total): (Pull, f32)| Pull {
        point: sum.point / total,
        normal: sum.normal / total,
        ..sum
    };
    sums.into_iter().map(mean).collect()
}

impl Patch {
    /// The patch around a sample, laid where `fit` has it on average.
    fn new(shape: &Matchable, sample: usize, fit: &Fit) -> Option<Self> {
        let (level, distances) = (&shape.fine, shape.atlas.distances.row(sample));
        let share = |&parent: &u32| 1.0 - (distances[parent as usize] / RADIUS).powi(2);
        let members: Vec<_> = shape
            .to_coarse
            .iter()
            .map(share)
            .enumerate()
            .filter(|&(_, share)| share > 0.0)
            .collect();
        let vertices = members.iter().map(|&(vertex, _)| vertex);
        let spacing = vertices.clone().map(|v| level.areas[v]).sum::<f32>() / PROBES;
        let mut owed = 0.0;
        let is_due = |&vertex: &usize| {
            owed += level.areas[vertex];
            let is_due = owed >= spacing;
            owed -= if is_due { spacing } else { 0.0 };
            is_due
        };
        let chosen: Vec<_> = vertices.filter(is_due).collect();
        if chosen.len() < LEAST_PROBES {
            return None;
        }
        let mean =
            |points: &[Vec3]| chosen.iter().map(|&v| points[v]).sum::<Vec3>() / chosen.len() as f32;
        // q and −q are the same rotation.
        let add = |sum: Quaternion<f32>, q| if sum.dot(q) < 0.0 { sum - q } else { sum + q };
        let turns = chosen.iter().map(|&v| fit.deformation.rotations[v].quaternion());
        let turn = UnitQuaternion::new_normalize(turns.fold(Quaternion::default(), add));
        let motion = Isometry3::from_parts(mean(&fit.deformation.points).into(), turn);
        let centre = mean(&level.points);
        let probe = |&v: &usize| Probe {
            point: level.points[v] - centre,
            normal: level.normals[v],
            partner: fit.contacts.forth[v],
        };
        Some(Self { probes: chosen.iter().map(probe).collect(), members, centre, motion })
    }

    /// Takes Gauss-Newton steps, and returns from 0 to 1 how closely the patch then lies.
    fn slide(&mut self, fixed: &Level) -> f32 {
        for step in 0..STEPS {
            let range = FIRST_RANGE + (LAST_RANGE - FIRST_RANGE) * step as f32 / STEPS as f32;
            let mut matrix = Matrix6::identity() * (DAMPING * self.probes.len() as f32);
            let mut side = Vector6::zeros();
            for (slope, height, weight) in self.heights(fixed, range) {
                matrix += (slope * weight) * slope.transpose();
                side += slope * (weight * height);
            }
            let Some(factors) = matrix.cholesky() else { return 0.0 };
            let change = factors.solve(&side);
            let turn = UnitQuaternion::new(change.fixed_rows::<3>(0) / RADIUS);
            self.motion.rotation = turn * self.motion.rotation;
            self.motion.translation.vector += change.fixed_rows::<3>(3);
        }
        let total: f32 = self.heights(fixed, LAST_RANGE).map(|(_, _, weight)| weight).sum();
        total / self.probes.len() as f32
    }

    /// For each probe: how a turn and a shift lift it, the height of `fixed` over it, and a weight.
    fn heights(
        &mut self,
        fixed: &Level,
        range: f32,
    ) -> impl Iterator<Item = (Vector6<f32>, f32, f32)> {
        let (turn, centre) =
            (self.motion.rotation.to_rotation_matrix(), self.motion.translation.vector);
        self.probes.iter_mut().map(move |probe| {
            let (arm, normal) = (turn * probe.point, turn * probe.normal);
            probe.partner = nearest(fixed, probe.partner, centre + arm, normal);
            let partner = probe.partner as usize;
            let up = (normal + fixed.normals[partner]) * 0.5;
            let height = (fixed.points[partner] - centre - arm).dot(&up);
            let tilt = 1.0 - normal.dot(&fixed.normals[partner]);
            let torque = arm.cross(&up) / RADIUS;
            let weight = 1.0 / (1.0 + (height / range).powi(2) + TURN_DOUBT * tilt * tilt);
            (Vector6::new(torque.x, torque.y, torque.z, up.x, up.y, up.z), height, weight)
        })
    }
}

/// Walks downhill from `start`, so that no probe jumps to a limb that lies close.
fn nearest(level: &Level, mut start: u32, point: Vec3, normal: Vec3) -> u32 {
    let key = |vertex: u32| {
        let v = vertex as usize;
        let cost = (level.points[v] - point).norm_squared()
            + ((level.normals[v] - normal) * NORMAL_COST).norm_squared();
        u64::from(cost.to_bits()) << 32 | u64::from(vertex)
    };
    loop {
        let around = level.spokes.of(start as usize).iter();
        let best = around.fold(key(start), |best, spoke| best.min(key(spoke.to))) as u32;
        if std::mem::replace(&mut start, best) == best {
            return best;
        }
    }
}

#[cfg(test)]
mod tests {
    use shapeprint_samples::{Creature, Species};

    use super::*;
    use crate::dense::{deformation::Deformation, pairing::Pairing};

    #[test]
    fn patches_slide_back_from_a_displaced_fit() {
        let cat = Creature::new(Species::Cat, &Default::default()).unwrap().pose(1);
        let shape = Matchable::new(&cat).unwrap();
        let (level, shift) = (&shape.fine, Vec3::new(0.01, -0.008, 0.006));
        let points = level.points.iter().map(|point| point + shift).collect();
        let same: Vec<_> = (0..level.len() as u32).collect();
        let fit = Fit {
            deformation: Deformation::through(level, points, &level.normals),
            contacts: Pairing { forth: same.clone(), back: same },
        };
        let pulls = pulls([&shape, &shape], &fit);
        let is_home = |&(pull, point): &(&Pull, &Vec3)| {
            pull.trust > 0.5 && (pull.point - point).norm() < 0.1 * shift.norm()
        };
        let home = pulls.iter().zip(&level.points).filter(is_home).count();
        assert!(10 * home > 8 * level.len(), "{home} of {}", level.len());
    }
}
