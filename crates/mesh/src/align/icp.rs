use nalgebra::{Rotation3, SMatrix, SVector};

use super::{
    Alignable, Motion, Size,
    probes::{Gap, Probe, Side, View, probes},
};
use crate::{Point, Vector};

const MAX_STEPS: usize = 40;
/// Holds still what the shapes leave free, such as a cylinder's turn about its axis.
const DAMPING: f64 = 1e-7;

/// Refines `start` by iterating closest points, until the shapes come no nearer.
///
/// Residuals are point-to-plane, after Chen and Medioni, *Object modelling by registration of
/// multiple range images* (1992), or point-to-point against a cloud. Both shapes are sampled, so
/// they should cover the same object. The sum of distances is lowered, not of their squares, so a
/// local difference is not spread over the rest.
pub fn icp(moving: &Alignable, fixed: &Alignable, start: &Motion, size: Size) -> Motion {
    descend(moving, fixed, &probes(moving, fixed), start, size).0
}

/// A probe and its closest point, in the fixed shape's coordinates.
struct Contact {
    on_moving: Point,
    on_fixed: Point,
    /// None against a cloud.
    normal: Option<Vector>,
    gap: Gap,
}

/// Of the motions met, the one whose widest gap among the probes is least, and that gap.
pub(super) fn descend(
    moving: &Alignable,
    fixed: &Alignable,
    probes: &[Probe],
    start: &Motion,
    size: Size,
) -> (Motion, Gap) {
    let mut best = (*start, Gap { distance: f64::INFINITY, at: probes[0] });
    let (mut motion, mut least, mut stalls) = (*start, f64::INFINITY, 0);
    let total_weight: f64 = probes.iter().map(|probe| probe.weight).sum();
    for _ in 0..MAX_STEPS {
        let views = View::both(moving, fixed, &motion);
        let contacts = probes.iter().map(|probe| contact(&views, probe, 4.0 * least));
        let Some(contacts) = contacts.collect::<Option<Vec<_>>>() else { break };
        let gaps = || contacts.iter().map(|contact| contact.gap);
        let mean = gaps().map(|gap| gap.distance * gap.at.weight).sum::<f64>() / total_weight;
        stalls += usize::from(mean > 0.95 * least);
        least = least.min(mean);
        let wider = |a: Gap, b: Gap| if b.distance > a.distance { b } else { a };
        let widest = gaps().fold(contacts[0].gap, wider);
        if widest.distance < best.1.distance {
            best = (motion, widest);
        }
        if stalls == 2 || best.1.distance < 1e-6 * fixed.radius {
            break;
        }
        let Some(next) = step(&contacts, mean, &motion, fixed, size) else { break };
        motion = next;
    }
    best
}

fn contact(views: &[View; 2], probe: &Probe, likely: f64) -> Option<Contact> {
    let view = &views[probe.side as usize];
    let point = view.motion.apply(&probe.point);
    let closest = view.closest(&point, likely / view.unit)?;
    let mesh = view.to.mesh();
    let normal = mesh.triangles().get(closest.element as usize).and_then(|triangle| {
        // Beyond an edge, the way to the closest point holds an open surface in its own plane.
        let way = (point - closest.position).try_normalize(1e-9 * view.to.radius);
        way.or_else(|| mesh.area_vector(triangle).try_normalize(0.0))
    });
    let gap = Gap { distance: closest.distance * view.unit, at: *probe };
    let forward = &views[0].motion;
    Some(match probe.side {
        Side::Moving => Contact { on_moving: point, on_fixed: closest.position, normal, gap },
        Side::Fixed => Contact {
            on_moving: forward.apply(&closest.position),
            on_fixed: probe.point,
            normal: normal.map(|normal| forward.rotation * normal),
            gap,
        },
    })
}

/// One reweighted Gauss-Newton step in rotation, shift and logarithmic scale.
fn step(
    contacts: &[Contact],
    mean: f64,
    motion: &Motion,
    fixed: &Alignable,
    size: Size,
) -> Option<Motion> {
    let (centre, radius) = (fixed.frame.centre, fixed.radius);
    let (mut system, mut slope) = (SMatrix::<f64, 7, 7>::zeros(), SVector::<f64, 7>::zeros());
    let axes = [Vector::x(), Vector::y(), Vector::z()];
    for Contact { on_moving, on_fixed, normal, gap } in contacts {
        let (arm, weight) = ((on_moving - centre) / radius, gap.at.weight / (mean + gap.distance));
        for n in if normal.is_some() { normal.as_slice() } else { &axes } {
            let (turn, growth) = (arm.cross(n), if size == Size::Fit { arm.dot(n) } else { 0.0 });
            let row = SVector::from([turn.x, turn.y, turn.z, n.x, n.y, n.z, growth]);
            system += row * weight * row.transpose();
            slope += row * (weight * n.dot(&(on_fixed - on_moving)) / radius);
        }
    }
    let damped = system + SMatrix::from_diagonal_element(DAMPING * system.trace());
    let change = damped.cholesky()?.solve(&slope);
    let [turn, shift] = [0, 3].map(|i| Vector::new(change[i], change[i + 1], change[i + 2]));
    Some(Motion::taking(
        &motion.inverse().apply(&centre),
        &(centre + shift * radius),
        Rotation3::new(turn) * motion.rotation,
        motion.scale * change[6].exp(),
    ))
}
