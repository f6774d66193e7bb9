//! Kavan, Collins, Žára and O'Sullivan, "Skinning with dual quaternions", 2007. Unlike blended
//! matrices, they keep a bent joint round.

use nalgebra::{DualQuaternion, Isometry3, UnitDualQuaternion};
use shapeprint_mesh::Point;

use crate::skeleton::Skeleton;

/// How far a bone's pull reaches beyond the nearest bone's surface, in its own radii.
const REACH: f64 = 0.9;
const BONES_PER_VERTEX: usize = 5;

/// The bones that move one vertex, with their weights, heaviest first.
#[derive(Debug, Clone)]
pub(crate) struct Binding([(usize, f64); BONES_PER_VERTEX]);

pub(crate) fn bind(skeleton: &Skeleton, positions: &[Point]) -> Vec<Binding> {
    let mut pulls = Vec::new();
    let bind_vertex = |position: &Point| {
        pulls.clear();
        pulls.extend(skeleton.bones.iter().map(|bone| bone.cone.distance(position)).enumerate());
        let nearest = pulls.iter().map(|pull| pull.1).fold(f64::INFINITY, f64::min);
        pulls.retain_mut(|(bone, pull)| {
            let reach = REACH * skeleton.bones[*bone].cone.radii[0];
            *pull = (1.0 - (*pull - nearest) / reach).powi(3);
            *pull > 0.0
        });
        pulls.sort_by(|a, b| b.1.total_cmp(&a.1));
        Binding(std::array::from_fn(|rank| pulls.get(rank).copied().unwrap_or_default()))
    };
    positions.iter().map(bind_vertex).collect()
}

/// Moves `positions` with one motion for each bone.
pub(crate) fn deform(
    positions: &[Point],
    skin: &[Binding],
    motions: &[Isometry3<f64>],
) -> Vec<Point> {
    // Each motion is its parent's times a turn of under 180°, so neighbours agree in sign.
    let motions: Vec<_> = motions.iter().map(|m| *UnitDualQuaternion::from_isometry(m)).collect();
    let deform_vertex = |(position, Binding(pulls)): (&Point, &Binding)| {
        let zero = DualQuaternion::identity() * 0.0;
        let blend = pulls.iter().fold(zero, |sum, &(bone, weight)| sum + motions[bone] * weight);
        UnitDualQuaternion::new_normalize(blend).to_isometry() * position
    };
    positions.iter().zip(skin).map(deform_vertex).collect()
}
