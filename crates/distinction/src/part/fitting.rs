//! Laying a part on a surface, by iterating closest points from the part alone.

use shapeprint_mesh::{Alignable, Contact, Motion, Point, Size, icp_step};

use super::{Part, Placement, Proposal};

/// Each round takes so many of the best motions, with so many probes, for at most so many steps.
const ROUNDS: [[usize; 3]; 3] = [[12, 32, 4], [4, 64, 10], [2, super::PROBES, 12]];
/// A part shrinks into any thick enough surface, so its scale may change by this factor at most.
const MOST_RESCALING: f64 = 1.35;
/// A reflection must leave gaps this many times smaller to be preferred, beyond a gap of rounding.
const REFLECTION: f64 = 1.2;
const ROUNDING: f64 = 1e-3;

#[derive(Clone, Copy)]
struct Fit {
    motion: Motion,
    proposed_scale: f64,
    /// The mean, in radii of the placed part.
    gap: f64,
}

/// `proposals` are for one shape, the best first.
pub(super) fn place(part: &Part, surface: &Alignable, proposals: &[Proposal]) -> Option<Placement> {
    let start = |&Proposal { motion, .. }| Fit { motion, proposed_scale: motion.scale, gap: 0.0 };
    let mut fits: Vec<Fit> = proposals.iter().map(start).collect();
    let cost = |fit: &Fit| match fit.motion.rotation.determinant() < 0.0 {
        true => REFLECTION * fit.gap + ROUNDING,
        false => fit.gap,
    };
    for [count, probes, steps] in ROUNDS {
        fits.truncate(count);
        let probes = &part.probes[..probes.min(part.probes.len())];
        fits.iter_mut().for_each(|fit| *fit = descend(*fit, probes, part.size, surface, steps));
        fits.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
    }
    let Fit { motion, gap, .. } = *fits.first().filter(|fit| fit.gap.is_finite())?;
    Some(Placement { shape: proposals[0].shape, distance: gap as f32, motion })
}

fn descend(start: Fit, probes: &[Point], size: f64, surface: &Alignable, steps: usize) -> Fit {
    let (mut best, mut motion) = (Fit { gap: f64::INFINITY, ..start }, start.motion);
    for _ in 0..steps {
        let touches = probes.iter().map(|probe| touch(motion.apply(probe), surface));
        let Some(touches) = touches.collect::<Option<Vec<_>>>() else { break };
        let mean = touches.iter().map(|(_, gap)| gap).sum::<f64>() / probes.len() as f64;
        let (gap, before) = (mean / (size * motion.scale), best.gap);
        if gap < before {
            best = Fit { motion, gap, ..start };
        }
        if gap > 0.98 * before || gap < 1e-6 {
            break;
        }
        // These weights lower the sum of the gaps, so a local difference is not spread over the rest.
        let contacts =
            || touches.iter().map(|&(at, gap)| Contact { weight: 1.0 / (mean + gap), ..at });
        let is_in_range =
            |next: &Motion| (next.scale / start.proposed_scale).ln().abs() < MOST_RESCALING.ln();
        let resized = icp_step(contacts(), &motion, surface, Size::Fit).filter(is_in_range);
        let Some(next) = resized.or_else(|| icp_step(contacts(), &motion, surface, Size::Keep))
        else {
            break;
        };
        motion = next;
    }
    best
}

fn touch(point: Point, surface: &Alignable) -> Option<(Contact, f64)> {
    let (closest, mesh) = (surface.proximity().closest(&point)?, surface.mesh());
    let way = (point - closest.position).try_normalize(1e-9 * surface.radius());
    let face = mesh.triangles().get(closest.element as usize);
    let normal = face.and_then(|face| way.or_else(|| mesh.area_vector(face).try_normalize(0.0)));
    let contact = Contact { on_moving: point, on_fixed: closest.position, normal, weight: 1.0 };
    Some((contact, closest.distance))
}
