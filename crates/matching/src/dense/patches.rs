//! Slides rigid patches of the moving shape over the fixed one, to where they fit best.
//!
//! An elastic fit clings to the contacts it starts with, so a limb stays as twisted as the rough
//! map left it. But most of a limb is rigid, and a rigid patch slides freely under the symmetric
//! objective of Rusinkiewicz, *A Symmetric Objective Function for ICP* (2019).

use std::f32::consts::TAU;

use nalgebra::{Isometry3, Matrix3, Matrix6, Quaternion, Translation3, UnitQuaternion, Vector6};
use rayon::prelude::*;
use shapeprint_mesh::Groups;

use super::{
    Matchable,
    deformation::{Deformation, Pull},
    fit::Fit,
    level::Level,
    relief,
    rings::Rings,
};
use crate::vec3::Vec3;

/// A patch lies around each sample of the atlas, out to this geodesic radius.
const RADIUS: f32 = 0.075;
/// About how many vertices of a patch probe the fixed surface, and the fewest that can hold it.
const PROBES: f32 = 32.0;
const LEAST_PROBES: usize = 8;
const STEPS: usize = 3;
/// Holds still a patch that could slide for ever, as on a cylinder.
const DAMPING: f32 = 0.004;
/// The height over the fixed surface that halves the weight of a probe, at first and at last.
const FIRST_RANGE: f32 = 0.012;
const LAST_RANGE: f32 = 0.0015;
/// How much unlike normals weaken a probe.
const TURN_DOUBT: f32 = 10.0;
/// The mean weights of its probes at which a patch has no trust, and full trust.
const POOR: f32 = 0.35;
const GOOD: f32 = 0.7;
/// A patch that is not [`GOOD`] tries the motions of so many better ones, from this near.
const BORROWED: usize = 2;
const NEAR: f32 = 0.14;
/// What a perfect correlation of relief adds to the merit of a motion.
const RESEMBLANCE: f32 = 0.4;
/// The merit that a borrowed motion must gain.
const MARGIN: f32 = 0.02;
/// A patch whose mean normal is shorter than this wraps around a limb.
const WRAPPED: f32 = 0.6;
/// Such a patch tries so many equal turns about the limb, which must gain this merit.
const TWISTS: usize = 4;
const TWIST_MARGIN: f32 = 0.05;
/// A vertex takes the rotation of a patch with this trust, if its own is off by this angle.
const LEADING_TRUST: f32 = 0.2;
const LAG: f32 = 0.8;

/// Where a patch looks for its place.
#[derive(Clone, Copy, PartialEq)]
pub enum Search {
    Nearby,
    AroundLimbs,
}

/// Overlapping patches that cover the fine level of a shape.
pub struct Patches<'a> {
    moving: &'a Matchable,
    fixed: &'a Matchable,
    /// Of the fixed shape's fine level.
    rings: &'a Rings,
    patches: Vec<Patch>,
}

struct Patch {
    sample: u8,
    /// The vertices, each with a share that falls from 1 in the middle to 0 at the rim.
    members: Vec<(usize, f32)>,
    centre: Vec3,
    probes: Vec<Probe>,
}

/// A vertex of the moving shape at rest, about the centre of its patch.
struct Probe {
    vertex: usize,
    point: Vec3,
    normal: Vec3,
}

/// A patch laid on the fixed shape.
struct Placement {
    /// From about the centre.
    motion: Isometry3<f32>,
    /// For each probe, the nearest vertex.
    partners: Vec<u32>,
    /// From 0 to 1.
    closeness: f32,
    merit: f32,
}

impl<'a> Patches<'a> {
    pub fn new([moving, fixed]: [&'a Matchable; 2], rings: &'a Rings) -> Self {
        let merged = (0..).zip(&moving.to_coarse).map(|(vertex, &parent)| (parent, vertex));
        let children = Groups::new(moving.coarse.len(), merged);
        let patch = |sample| Patch::new(moving, &children, sample);
        Self { moving, fixed, rings, patches: (0..=u8::MAX).filter_map(patch).collect() }
    }

    /// Where the patches would put each vertex, starting from a fit of the fine levels.
    ///
    /// A patch that has changed its shape, as at a joint, has no trust. Pulls are too weak to
    /// untwist a thin limb, so vertices that lag far behind their best patch are turned at once.
    pub fn pulls(&self, fit: &mut Fit, search: Search) -> Vec<Pull> {
        let slide = |patch: &Patch| {
            let partners = patch.probes.iter().map(|probe| fit.contacts.forth[probe.vertex]);
            let own = self.slide(patch, patch.mean_motion(&fit.deformation), partners.collect());
            if search == Search::AroundLimbs { self.twist(patch, &own).unwrap_or(own) } else { own }
        };
        let mut placements: Vec<_> = self.patches.par_iter().map(slide).collect();
        self.spread(&mut placements);

        let level = &self.moving.fine;
        let mut sums = vec![(Pull::default(), 1e-20); level.len()];
        let mut leaders = vec![(LEADING_TRUST, None); level.len()];
        for (patch, Placement { motion, closeness, .. }) in self.patches.iter().zip(&placements) {
            let trust = (closeness - POOR).max(0.0) / (GOOD - POOR);
            let (turn, shift) = (motion.rotation.to_rotation_matrix(), motion.translation.vector);
            for &(vertex, share) in &patch.members {
                let ((sum, total), trust) = (&mut sums[vertex], trust * share);
                let weight = trust * trust;
                sum.point += (turn * (level.points[vertex] - patch.centre) + shift) * weight;
                sum.normal += turn * level.normals[vertex] * weight;
                sum.trust = sum.trust.max(trust.min(1.0));
                *total += weight;
                if trust > leaders[vertex].0 {
                    leaders[vertex] = (trust, Some(motion.rotation));
                }
            }
        }
        for (turn, (_, leader)) in fit.deformation.rotations.iter_mut().zip(leaders) {
            *turn = leader.filter(|leader| leader.angle_to(turn) > LAG).unwrap_or(*turn);
        }
        let mean = |(sum, total): (Pull, f32)| Pull {
            point: sum.point / total,
            normal: sum.normal / total,
            ..sum
        };
        sums.into_iter().map(mean).collect()
    }

    /// A better place for a patch that wraps around a limb, if it finds one by turning about it.
    ///
    /// Low eigenfunctions hardly vary around a thin limb, so it may start with any twist.
    fn twist(&self, patch: &Patch, own: &Placement) -> Option<Placement> {
        let (axis, mut partners) = (patch.limb_axis()?, own.partners.clone());
        let turned = |step: usize| {
            let turn = UnitQuaternion::new(axis * (TAU * step as f32 / TWISTS as f32));
            let rough = self.slide(patch, own.motion * turn, partners.clone());
            // Contacts walk, so they follow the patch round from one turn to the next.
            partners.clone_from(&rough.partners);
            self.slide(patch, rough.motion, rough.partners)
        };
        own.beaten_by((1..TWISTS).map(turned), TWIST_MARGIN)
    }

    /// Lets each patch borrow in turn, outwards from the best.
    ///
    /// So a good fit runs along a whole limb, into parts that began too far off to slide home.
    fn spread(&self, placements: &mut [Placement]) {
        let mut waiting: Vec<_> = placements.iter().map(|own| own.merit).enumerate().collect();
        while let Some(next) =
            (0..waiting.len()).max_by(|&a, &b| waiting[a].1.total_cmp(&waiting[b].1))
        {
            let (number, _) = waiting.remove(next);
            if let Some(better) = self.borrow(number, placements) {
                placements[number] = better;
            }
            for (other, priority) in &mut waiting {
                if self.are_near(&self.patches[number], &self.patches[*other]) {
                    *priority = priority.max(placements[number].merit);
                }
            }
        }
    }

    fn are_near(&self, patch: &Patch, other: &Patch) -> bool {
        self.moving.atlas.distance(patch.sample, other.sample) < NEAR
    }

    /// A better place for a patch, if it finds one by moving as a neighbour does.
    fn borrow(&self, number: usize, placements: &[Placement]) -> Option<Placement> {
        let (patch, own) = (&self.patches[number], &placements[number]);
        if own.closeness > GOOD {
            return None;
        }
        let is_lender = |(other, placement): &(&Patch, &Placement)| {
            placement.merit > own.merit && self.are_near(patch, other)
        };
        let mut lenders: Vec<_> = self.patches.iter().zip(placements).filter(is_lender).collect();
        lenders.sort_by(|a, b| b.1.merit.total_cmp(&a.1.merit));
        let follow = |&(other, placement): &(&Patch, &Placement)| {
            let motion = placement.motion * Translation3::from(patch.centre - other.centre);
            self.slide(patch, motion, own.partners.clone())
        };
        own.beaten_by(lenders.iter().take(BORROWED).map(follow), MARGIN)
    }

    /// Takes Gauss-Newton steps from `motion`. The search for contacts starts at `partners`.
    fn slide(
        &self,
        patch: &Patch,
        mut motion: Isometry3<f32>,
        mut partners: Vec<u32>,
    ) -> Placement {
        let (fixed, count) = (&self.fixed.fine, patch.probes.len() as f32);
        for step in 0..STEPS {
            let range = FIRST_RANGE + (LAST_RANGE - FIRST_RANGE) * step as f32 / STEPS as f32;
            let mut matrix = Matrix6::identity() * (DAMPING * count);
            let mut side = Vector6::zeros();
            for (slope, height, weight) in
                patch.heights((fixed, self.rings), &motion, &mut partners, range)
            {
                matrix += (slope * weight) * slope.transpose();
                side += slope * (weight * height);
            }
            let Some(factors) = matrix.cholesky() else { break };
            let change = factors.solve(&side);
            motion.rotation =
                UnitQuaternion::new(change.fixed_rows::<3>(0) / RADIUS) * motion.rotation;
            motion.translation.vector += change.fixed_rows::<3>(3);
        }
        let heights = patch.heights((fixed, self.rings), &motion, &mut partners, LAST_RANGE);
        let closeness = heights.map(|(_, _, weight)| weight).sum::<f32>() / count;
        let pair = |(probe, &to): (&Probe, &u32)| (probe.vertex, to as usize, count.recip());
        let reliefs = [&self.moving.fine_relief[..], &self.fixed.fine_relief];
        let resemblance =
            relief::correlation(reliefs, patch.probes.iter().zip(&partners).map(pair));
        Placement { motion, partners, closeness, merit: closeness + RESEMBLANCE * resemblance }
    }
}

impl Placement {
    /// The best of `rivals`, if it has more merit by `margin`.
    fn beaten_by(&self, rivals: impl Iterator<Item = Self>, margin: f32) -> Option<Self> {
        let best = rivals.max_by(|a, b| a.merit.total_cmp(&b.merit));
        best.filter(|best| best.merit > self.merit + margin)
    }
}

impl Patch {
    /// The patch around a sample. `children` are the fine vertices of each coarse one.
    fn new(shape: &Matchable, children: &Groups<u32>, sample: u8) -> Option<Self> {
        let (level, mut members) = (&shape.fine, Vec::new());
        for (parent, distance) in shape.atlas.distances.row(sample as usize).iter().enumerate() {
            let share = 1.0 - (distance / RADIUS).powi(2);
            if share > 0.0 {
                members.extend(children.of(parent).iter().map(|&child| (child as usize, share)));
            }
        }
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
        let centre = chosen.iter().map(|&v| level.points[v]).sum::<Vec3>() / chosen.len() as f32;
        let probe = |vertex: usize| Probe {
            vertex,
            point: level.points[vertex] - centre,
            normal: level.normals[vertex],
        };
        Some(Self { sample, members, centre, probes: chosen.into_iter().map(probe).collect() })
    }

    /// If the patch wraps around a limb, the direction that its normals most avoid.
    fn limb_axis(&self) -> Option<Vec3> {
        let normals = self.probes.iter().map(|probe| probe.normal);
        let is_wrapped = normals.clone().sum::<Vec3>().norm() < WRAPPED * self.probes.len() as f32;
        is_wrapped.then(|| {
            let spread = normals.map(|n| n * n.transpose()).sum::<Matrix3<f32>>().symmetric_eigen();
            spread.eigenvectors.column(spread.eigenvalues.imin()).into_owned()
        })
    }

    /// The motion that lays the patch where `deformation` has it on average.
    fn mean_motion(&self, deformation: &Deformation) -> Isometry3<f32> {
        let vertices = self.probes.iter().map(|probe| probe.vertex);
        let centre = vertices.clone().map(|v| deformation.points[v]).sum::<Vec3>();
        // q and −q are the same rotation.
        let add = |sum: Quaternion<f32>, q| if sum.dot(q) < 0.0 { sum - q } else { sum + q };
        let turns = vertices.map(|v| deformation.rotations[v].quaternion());
        let turn = UnitQuaternion::new_normalize(turns.fold(Quaternion::default(), add));
        Isometry3::from_parts((centre / self.probes.len() as f32).into(), turn)
    }

    /// For each probe: how a turn and a shift lift it, the height of `fixed` over it, and a weight.
    fn heights(
        &self,
        (fixed, rings): (&Level, &Rings),
        motion: &Isometry3<f32>,
        partners: &mut [u32],
        range: f32,
    ) -> impl Iterator<Item = (Vector6<f32>, f32, f32)> {
        let (turn, centre) = (motion.rotation.to_rotation_matrix(), motion.translation.vector);
        self.probes.iter().zip(partners).map(move |(probe, partner)| {
            let (arm, normal) = (turn * probe.point, turn * probe.normal);
            *partner = rings.nearest(*partner, centre + arm, normal);
            let partner = *partner as usize;
            let up = (normal + fixed.normals[partner]) * 0.5;
            let height = (fixed.points[partner] - centre - arm).dot(&up);
            let tilt = 1.0 - normal.dot(&fixed.normals[partner]);
            let torque = arm.cross(&up) / RADIUS;
            let weight = 1.0 / (1.0 + (height / range).powi(2) + TURN_DOUBT * tilt * tilt);
            (Vector6::new(torque.x, torque.y, torque.z, up.x, up.y, up.z), height, weight)
        })
    }
}

#[cfg(test)]
mod tests {
    use shapeprint_samples::{Creature, Species};

    use super::*;
    use crate::dense::pairing::Pairing;

    #[test]
    fn patches_slide_back_from_a_displaced_fit() {
        let cat = Creature::new(Species::Cat, &Default::default()).unwrap().pose(1);
        let shape = Matchable::new(&cat).unwrap();
        let (level, shift) = (&shape.fine, Vec3::new(0.01, -0.008, 0.006));
        let points = level.points.iter().map(|point| point + shift).collect();
        let same: Vec<_> = (0..level.len() as u32).collect();
        let mut fit = Fit {
            deformation: Deformation::through(level, points, &level.normals),
            contacts: Pairing { forth: same.clone(), back: same },
        };
        // As in a match, the patches take a few steps at a time and the surface follows.
        let rings = Rings::new(&shape.fine);
        let patches = Patches::new([&shape, &shape], &rings);
        for _ in 0..3 {
            let pulls = patches.pulls(&mut fit, Search::Nearby);
            let drawn = fit.deformation.points.iter_mut().zip(pulls);
            drawn.for_each(|(point, pull)| *point = point.lerp(&pull.point, pull.trust));
        }
        let pulls = patches.pulls(&mut fit, Search::Nearby);
        let is_home = |&(pull, point): &(&Pull, &Vec3)| {
            pull.trust > 0.5 && (pull.point - point).norm() < 0.1 * shift.norm()
        };
        let home = pulls.iter().zip(&level.points).filter(is_home).count();
        assert!(10 * home > 8 * level.len(), "{home} of {}", level.len());
    }

    #[test]
    fn patches_on_limbs_turn_back_from_half_a_twist() {
        let cat = Creature::new(Species::Cat, &Default::default()).unwrap().pose(1);
        let shape = Matchable::new(&cat).unwrap();
        let rings = Rings::new(&shape.fine);
        let patches = Patches::new([&shape, &shape], &rings);
        let is_home = |placement: &Placement| placement.motion.rotation.angle() < 0.2;
        let (mut wrapped, mut slid, mut turned) = (0, 0, 0);
        for patch in &patches.patches {
            let Some(axis) = patch.limb_axis() else { continue };
            let partners = patch.probes.iter().map(|probe| probe.vertex as u32).collect();
            let own =
                patches.slide(patch, Isometry3::new(patch.centre, axis * TAU / 2.0), partners);
            wrapped += 1;
            slid += usize::from(is_home(&own));
            turned += usize::from(patches.twist(patch, &own).as_ref().is_some_and(is_home));
        }
        assert!(slid == 0 && 2 * turned > wrapped, "{slid} and {turned} of {wrapped}");
    }
}
