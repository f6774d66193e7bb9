//! The global search: many starts meet a few probes, and the few that survive meet them all.

use nalgebra::Matrix3;
use rayon::prelude::*;
use shapeprint_mesh::{Handedness, Motion, Point, Vector};

use super::{
    fit::{Fit, Pose},
    rotations::{half_turns, spread, turns},
};

/// Probes that a start has met when the field is cut, and the share of it that goes on.
const HEATS: [(usize, usize); 3] = [(6, 4), (24, 3), (72, 1)];
/// Probes for the first refinement of a start, and for the second.
const FEW: usize = 96;
const MANY: usize = 768;
/// Refined starts of one round that meet all probes.
const FINALISTS: usize = 3;
/// The worst probes of each finalist that are kept as witnesses.
const WITNESSES: usize = 6;
/// A finalist whose mean gap so far is this many times the best meets no more probes.
const HOPELESS: f64 = 2.0;
const MOST_ROUNDS: usize = 5;
/// A pose that leaves less than this share of the radius on a mesh can be rivalled only by a symmetry.
const CLOSE: f64 = 5e-4;
/// No symmetry mixes principal axes whose spreads differ by this share of the shape's size.
const DISTINCT: f64 = 0.05;

struct Search<'a> {
    fit: &'a Fit<'a>,
    best: Pose,
    /// Probes that refuted some pose, the latest first. On an almost symmetric shape, they lie on
    /// the few features that tell its turns apart.
    witnesses: Vec<Point>,
    /// Poses that have met all probes.
    judged: Vec<Motion>,
    rivals: Vec<Motion>,
}

pub(super) struct Found {
    pub best: Pose,
    /// Poses that came near the best of their round, on few probes.
    pub rivals: Vec<Motion>,
}

/// The pose with the least mean gap over all probes, as far as it is found.
pub(super) fn best_pose(fit: &Fit, handedness: Handedness) -> Found {
    let (from, to) = (fit.probed.frame().axes, fit.surface.frame().axes);
    let frames_differ = from.determinant() * to.determinant() < 0.0;
    let flip = if frames_differ == (handedness == Handedness::Mirrored) { 1.0 } else { -1.0 };
    let from = Matrix3::from_diagonal(&Vector::new(1.0, 1.0, flip)) * from;
    let start = |rotation: Matrix3<f64>| fit.centred(to.transpose() * rotation * from);

    let best = Pose { motion: start(Matrix3::identity()), cost: f64::INFINITY };
    let mut search =
        Search { fit, best, witnesses: Vec::new(), judged: Vec::new(), rivals: Vec::new() };
    // Shapes that lie together already stay so, whatever their symmetries.
    let unmoved = (handedness == Handedness::Same).then(Motion::identity);
    search.play(unmoved.into_iter().chain(half_turns().map(start)).collect());
    let is_pinned = is_pinned(fit, &search.best);
    if !is_pinned && !fit.is_exact(&search.best) {
        let starts = turns(72).into_iter().chain(spread(2_000)).map(start).collect();
        search.play(shortlist(fit, starts, fit.first_probes(FEW), 40, 8.0));
    }
    // The best pose has the centre and the axes more exactly than any start, so turn that one.
    for _ in 0..MOST_ROUNDS {
        let Pose { motion, cost } = search.best;
        if fit.is_exact(&search.best) {
            break;
        }
        let centre = fit.surface.frame().centre;
        let pivot = motion.inverse().apply(&centre);
        let turned = |turn: Matrix3<f64>| {
            Motion::taking(
                &pivot,
                &centre,
                to.transpose() * turn * to * motion.rotation,
                motion.scale,
            )
        };
        search.play(if is_pinned {
            half_turns().map(turned).collect()
        } else {
            let starts = turns(360).into_iter().map(turned).collect();
            shortlist(fit, starts, &search.telling_probes(FEW), 24, 2.5)
        });
        if search.best.cost > 0.98 * cost {
            break;
        }
    }
    let Search { best, rivals, .. } = search;
    let best = if fit.is_exact(&best) { best } else { fit.refine(&best.motion, &fit.probes, 8) };
    Found { best, rivals }
}

/// Whether only half turns about the principal axes could fit as well as `pose`.
fn is_pinned(fit: &Fit, pose: &Pose) -> bool {
    let spreads = fit.surface.frame().variances.map(f64::sqrt);
    !fit.surface.mesh().is_point_cloud()
        && pose.cost < CLOSE * fit.surface.radius()
        && (spreads.x - spreads.y).min(spreads.y - spreads.z) > DISTINCT
}

impl Search<'_> {
    /// Witnesses in turn with ordinary probes, and then more of those.
    fn telling_probes(&self, count: usize) -> Vec<Point> {
        let mut witnesses = self.witnesses.iter();
        let pairs =
            self.fit.probes.iter().flat_map(|probe| witnesses.next().into_iter().chain([probe]));
        pairs.take(count).copied().collect()
    }

    /// Refines the starts, and judges the best of those that are new.
    fn play(&mut self, starts: Vec<Motion>) {
        let (fit, few) = (self.fit, self.telling_probes(FEW));
        let mut poses: Vec<_> =
            starts.par_iter().map(|start| fit.refine(start, &few, 20)).collect();
        let rank = |pose: &Pose| if fit.is_exact(pose) { 0.0 } else { pose.cost };
        poses.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
        for pose in poses.iter().take_while(|pose| pose.cost < HOPELESS * poses[0].cost) {
            if !self.rivals.iter().any(|old| is_near(old, &pose.motion, 1.5)) {
                self.rivals.push(pose.motion);
            }
        }
        let mut finalists = 0;
        for pose in poses {
            if self.judged.iter().any(|old| is_near(old, &pose.motion, 0.3)) {
                continue;
            }
            self.judge(fit.refine(&pose.motion, &self.telling_probes(MANY), 30).motion);
            finalists += 1;
            if finalists == FINALISTS || fit.is_exact(&self.best) {
                break;
            }
        }
    }

    fn judge(&mut self, motion: Motion) {
        let fit = self.fit;
        let (mut gaps, mut cost) = (Vec::new(), 0.0);
        for probes in fit.probes.chunks(2 * MANY) {
            gaps.par_extend(probes.par_iter().map(|probe| (fit.gap(&motion, probe), probe)));
            cost = gaps.iter().map(|(gap, _)| gap).sum::<f64>() / gaps.len() as f64;
            if cost > HOPELESS * self.best.cost {
                break;
            }
        }
        if cost < self.best.cost {
            self.best = Pose { motion, cost };
        }
        gaps.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut worst: Vec<Point> = Vec::new();
        let apart = 0.03 * fit.probed.radius();
        for &(_, probe) in gaps.iter().take_while(|(gap, _)| *gap > cost) {
            if worst.len() < WITNESSES && worst.iter().all(|other| (other - probe).norm() > apart) {
                worst.push(*probe);
            }
        }
        self.witnesses.retain(|old| !worst.contains(old));
        self.witnesses.splice(..0, worst);
        self.judged.push(motion);
    }
}

/// Up to `count` starts that fit the probes best, at least `degrees` apart.
fn shortlist(
    fit: &Fit,
    starts: Vec<Motion>,
    probes: &[Point],
    count: usize,
    degrees: f64,
) -> Vec<Motion> {
    let mut field: Vec<_> = starts.into_iter().map(|motion| Pose { motion, cost: 0.0 }).collect();
    let mut met = 0;
    for (total, divisor) in HEATS {
        let fresh = &probes[met..total.min(probes.len())];
        field.par_iter_mut().for_each(|Pose { motion, cost }| {
            *cost += fresh.iter().map(|probe| fit.gap(motion, probe)).sum::<f64>();
        });
        field.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        field.truncate(field.len() / divisor);
        met += fresh.len();
    }
    let mut chosen: Vec<Motion> = Vec::new();
    for Pose { motion, .. } in field {
        if chosen.len() < count && !chosen.iter().any(|other| is_near(other, &motion, degrees)) {
            chosen.push(motion);
        }
    }
    chosen
}

pub(super) fn is_near(first: &Motion, second: &Motion, degrees: f64) -> bool {
    first.rotation.dot(&second.rotation) > 1.0 + 2.0 * degrees.to_radians().cos()
}
