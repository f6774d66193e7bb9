//! Choosing among poses that the mean gap cannot tell apart, by what coincides exactly.

use rayon::prelude::*;
use shapeprint_mesh::{Motion, remnants};

use super::{
    facets::Facets,
    fit::{Fit, Pose},
    search::{Found, is_near},
};

/// A pose in which this share of the vertices coincide, and this many, was not met by chance.
const KEPT_SHARE: f64 = 0.15;
const KEPT_VERTICES: f64 = 4.5;
/// It may leave this many times the least mean gap. Beyond that, it aligns a piece that has moved.
const KEPT_COST: f64 = 2.5;
/// The rivals of the best pose leave at most this many times its mean gap, at so many probes.
const RIVAL_COST: f64 = 1.25;
const RIVAL_PROBES: usize = 384;
const MOST_RIVALS: usize = 24;
/// With a greater misfit, the clouds do not come from the same facets.
const SAME_FACETS: f64 = 0.8;

/// For two meshes of which one was simplified or edited from the other.
pub(super) fn by_kept_vertices(fit: &Fit, best: &Pose) -> Option<Motion> {
    let [ours, theirs] = [fit.probed, fit.surface].map(|shape| shape.mesh().positions().len());
    let found = match ours <= theirs {
        true => remnants(fit.probed, fit.surface),
        false => remnants(fit.surface, fit.probed),
    };
    let share = found.first()?.share;
    if share < KEPT_SHARE.max(KEPT_VERTICES / ours.min(theirs) as f64) {
        return None;
    }
    let tied = found.iter().take_while(|remnant| remnant.share == share);
    let motions = tied.map(|own| if ours <= theirs { own.motion } else { own.motion.inverse() });
    let poses = motions.map(|motion| fit.refine(&motion, &fit.probes, 1));
    let pose = poses.min_by(|a, b| a.cost.total_cmp(&b.cost))?;
    (pose.cost < KEPT_COST * best.cost).then_some(pose.motion)
}

/// For two clouds that were sampled from one mesh.
pub(super) fn by_facets(fit: &Fit, Found { best, rivals }: &Found) -> Option<Motion> {
    let (surface, probed) = (Facets::new(fit.surface)?, Facets::new(fit.probed)?);
    let probes = fit.first_probes(RIVAL_PROBES);
    let limit = RIVAL_COST * fit.refine(&best.motion, probes, 1).cost;
    let mut poses: Vec<Pose> = rivals.par_iter().map(|own| fit.refine(own, probes, 5)).collect();
    poses.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    let mut starts = vec![best.motion];
    for Pose { motion, .. } in poses.iter().take_while(|pose| pose.cost < limit) {
        if starts.len() <= MOST_RIVALS && !starts.iter().any(|old| is_near(old, motion, 1.0)) {
            starts.push(*motion);
        }
    }
    let finish = |start: &Motion| {
        let motion = probed.refine(&surface, start, fit.size);
        Pose { motion, cost: probed.misfit(&surface, &motion) }
    };
    let poses: Vec<Pose> = starts.par_iter().map(finish).collect();
    let pose = poses.into_iter().min_by(|a, b| a.cost.total_cmp(&b.cost))?;
    (pose.cost < SAME_FACETS).then_some(pose.motion)
}
