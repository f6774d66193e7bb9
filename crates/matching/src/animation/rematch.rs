//! Places a posed model on a scan rigidly, with no guess to start from.
//!
//! Drost, Ulrich, Navab and Ilic, *Model Globally, Match Locally: Efficient and Robust 3D Object
//! Recognition* (2010). Pairs of surfels vote, so the parts that kept their shape outvote the rest.

use std::f32::consts::TAU;

use nalgebra::{Matrix3, Rotation3, UnitQuaternion};
use rayon::prelude::*;
use shapeprint_mesh::{Groups, plane_across};

use super::{
    fit::Equations,
    limbs::misfit,
    scan::Scan,
    surfel::{Rigid, Surfel, carry, merge, taking},
};
use crate::vec3::Vec3;

/// The distance between voters, among a thousand samples.
const VOTER_SPACING: f32 = 3.0;
const LENGTH_BINS: usize = 20;
const COSINE_BINS: usize = 9;
const TURN_BINS: usize = 24;
/// The most popular placements, which are refined.
const PLACEMENTS: usize = 24;
/// The angle and the distance within which placements settle alike.
const SAME_START: [f32; 2] = [0.15, 2.0];
/// The surfels that a rigid fit looks at, and how far each step looks.
const PROBES: usize = 900;
const REACHES: [f32; 10] = [4.0, 4.0, 4.0, 3.0, 3.0, 3.0, 2.0, 2.0, 2.0, 2.0];
/// In the misfit of a rigid placement, a sample that the other frame saw to be empty.
const DENIED_MISFIT: f32 = 0.7;

/// A surfel with a frame whose last axis is its normal.
struct Voter {
    surfel: Surfel,
    frame: Matrix3<f32>,
}

impl Voter {
    fn spread(surfels: &[Surfel], spacing: f32) -> Vec<Self> {
        // Halved lengths make normals count double, which keeps the sides of thin parts apart.
        let scaled = |by: f32| move |s: &Surfel| Surfel { point: s.point * by, ..*s };
        let voter = |surfel: Surfel| {
            let [x, y] = plane_across(surfel.normal.cast()).map(|axis| axis.cast());
            Self { surfel, frame: Matrix3::from_columns(&[x, y, surfel.normal]) }
        };
        let (merged, _) = merge(surfels.iter().map(scaled(0.5)), 0.5 * spacing);
        merged.iter().map(scaled(2.0)).map(voter).collect()
    }

    /// The bin of the pair's shape, and the other's bearing around this normal, in turns.
    fn pair(&self, other: &Self, spacing: f32) -> Option<(usize, f32)> {
        let step = other.surfel.point - self.surfel.point;
        let (local, length) = (self.frame.tr_mul(&step), step.norm());
        let [here, there] = [self.surfel.normal, other.surfel.normal];
        let bin = |cosine: f32| {
            (((cosine + 1.0) * 0.5 * COSINE_BINS as f32) as usize).min(COSINE_BINS - 1)
        };
        let cosines = [local.z / length, there.dot(&step) / length, here.dot(&there)];
        let length_bin = (length / spacing) as usize;
        (1..LENGTH_BINS).contains(&length_bin).then(|| {
            let key =
                cosines.iter().fold(length_bin, |key, &cosine| key * COSINE_BINS + bin(cosine));
            (key, local.y.atan2(local.x) / TAU)
        })
    }
}

/// Motions that may take `posed` onto the scan.
pub fn placements(posed: &[Surfel], scan: &Scan) -> Vec<Rigid> {
    let spacing = VOTER_SPACING * (scan.samples.len().max(posed.len() / 3) as f32 / 1000.0).sqrt();
    let (model, seen) = (Voter::spread(posed, spacing), Voter::spread(&scan.samples, spacing));
    let pairs_of = |(number, voter): (usize, &Voter)| {
        let pairs = model.iter().filter_map(|other| voter.pair(other, spacing));
        pairs.map(|(key, bearing)| (key as u32, (number as u32, bearing))).collect::<Vec<_>>()
    };
    let pairs: Vec<_> = model.par_iter().enumerate().flat_map_iter(pairs_of).collect();
    let table = Groups::new(LENGTH_BINS * COSINE_BINS.pow(3), pairs.iter().copied());
    let elect = |voter: &Voter| {
        let mut votes = vec![0.0_f32; model.len() * TURN_BINS];
        for (key, bearing) in seen.iter().filter_map(|other| voter.pair(other, spacing)) {
            // A common shape of pair, as on flat parts, says little.
            let weight = (table.of(key).len() as f32 + 10.0).sqrt().recip();
            for &(number, theirs) in table.of(key) {
                let turn = ((bearing - theirs + 2.0) * TURN_BINS as f32 + 0.5) as usize % TURN_BINS;
                votes[number as usize * TURN_BINS + turn] += weight;
            }
        }
        let (winner, &votes) = votes.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1))?;
        let (partner, turn) = (&model[winner / TURN_BINS], (winner % TURN_BINS) as f32);
        let spin = Rotation3::from_axis_angle(&Vec3::z_axis(), TAU * turn / TURN_BINS as f32);
        let rotation = voter.frame * spin.matrix() * partner.frame.transpose();
        let rotation =
            UnitQuaternion::from_rotation_matrix(&Rotation3::from_matrix_unchecked(rotation));
        Some((votes, taking(&partner.surfel.point, &voter.surfel.point, rotation)))
    };
    let mut elected: Vec<_> = seen.par_iter().filter_map(elect).collect();
    elected.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut kept: Vec<Rigid> = Vec::new();
    for (_, motion) in elected {
        if kept.len() < PLACEMENTS
            && !kept.iter().any(|other| are_alike(other, &motion, SAME_START))
        {
            kept.push(motion);
        }
    }
    kept
}

/// Whether two placements differ by less than an angle and a distance.
pub fn are_alike(a: &Rigid, b: &Rigid, [angle, distance]: [f32; 2]) -> bool {
    let difference = a * b.inverse();
    difference.rotation.angle() < angle && difference.translation.vector.norm() < distance
}

/// Refines a placement by closest points, and gives its [`misfit`] for each sample of the scan.
pub fn settle(posed: &[Surfel], scan: &Scan, mut motion: Rigid) -> (f32, Rigid) {
    let step = posed.len().div_ceil(PROBES);
    let probes = |motion: Rigid| posed.iter().step_by(step).map(move |probe| probe.moved(&motion));
    for reach in REACHES {
        let mut equations = Equations::default();
        for probe in probes(motion).filter(|probe| scan.may_show(probe)) {
            let Some(target) = scan.near(&probe.point).map(|s| scan.samples[s]) else { continue };
            let wanted = target.point - probe.point;
            let square =
                wanted.norm_squared() + 6.0 * (target.normal - probe.normal).norm_squared();
            let weight = (1.0 - square / (reach * reach)).max(0.0).powi(2);
            if weight > 0.0 {
                equations.add_along(
                    &probe.point,
                    &wanted,
                    &((target.normal + probe.normal) * 0.5),
                    weight,
                );
                equations.add(&probe.point, &wanted, 0.03 * weight);
            }
        }
        motion = equations.solve(&Vec3::zeros()) * motion;
    }
    let total: f32 = probes(motion).map(|probe| misfit(scan, &probe, |_| 1.0)).sum();
    (total * step as f32 / scan.samples.len() as f32, motion)
}

/// [`settle`] for a model that is posed in the first scan, where what would lie in that one's empty
/// space counts too.
pub fn settle_between([from, scan]: [&Scan; 2], posed: &[Surfel], start: Rigid) -> (f32, Rigid) {
    let (misfit, motion) = settle(posed, scan, start);
    let back = motion.inverse();
    let denied =
        scan.samples.iter().filter(|sample| from.is_empty_at(&carry(&back, &sample.point)));
    (misfit + DENIED_MISFIT * (denied.count() as f32 / scan.samples.len() as f32), motion)
}
