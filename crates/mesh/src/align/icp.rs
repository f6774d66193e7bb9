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

/// Two points that should meet, in the fixed shape's coordinates.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Contact {
    /// The point of the moving shape, already moved.
    pub on_moving: Point,
    /// The point of the fixed shape.
    pub on_fixed: Point,
    /// A unit vector, if only the gap along it counts.
    pub normal: Option<Vector>,
    /// How much the squared gap counts.
    pub weight: f64,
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
        let gaps = || contacts.iter().map(|&(_, gap)| gap);
        let mean = gaps().map(|gap| gap.distance * gap.at.weight).sum::<f64>() / total_weight;
        stalls += usize::from(mean > 0.95 * least);
        least = least.min(mean);
        let wider = |a: Gap, b: Gap| if b.distance > a.distance { b } else { a };
        let widest = gaps().fold(contacts[0].1, wider);
        if widest.distance < best.1.distance {
            best = (motion, widest);
        }
        if stalls == 2 || best.1.distance < 1e-6 * fixed.radius {
            break;
        }
        let reweighted = contacts.iter().map(|&(contact, gap)| Contact {
            weight: contact.weight / (mean + gap.distance),
            ..contact
        });
        let Some(next) = icp_step(reweighted, &motion, fixed, size) else { break };
        motion = next;
    }
    best
}

fn contact(views: &[View; 2], probe: &Probe, likely: f64) -> Option<(Contact, Gap)> {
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
    let (forward, weight) = (&views[0].motion, probe.weight);
    let contact = match probe.side {
        Side::Moving => Contact { on_moving: point, on_fixed: closest.position, normal, weight },
        Side::Fixed => Contact {
            on_moving: forward.apply(&closest.position),
            on_fixed: probe.point,
            normal: normal.map(|normal| forward.rotation * normal),
            weight,
        },
    };
    Some((contact, gap))
}

/// One step of [`icp`], for callers who find their own `contacts` under `motion`: Gauss-Newton in
/// rotation, shift and logarithmic scale. There is none if the weights are all zero or not finite.
pub fn icp_step(
    contacts: impl IntoIterator<Item = Contact>,
    motion: &Motion,
    fixed: &Alignable,
    size: Size,
) -> Option<Motion> {
    let (centre, radius) = (fixed.frame.centre, fixed.radius);
    let (mut system, mut slope) = (SMatrix::<f64, 7, 7>::zeros(), SVector::<f64, 7>::zeros());
    let axes = [Vector::x(), Vector::y(), Vector::z()];
    for Contact { on_moving, on_fixed, normal, weight } in contacts {
        let arm = (on_moving - centre) / radius;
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
