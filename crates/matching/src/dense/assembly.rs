//! A rough map between shapes of several pieces.
//!
//! No path leads from one piece to another, so votes cannot say where the others belong. Their
//! places in space can.

use shapeprint_mesh::Alignable;

use super::{Matchable, nearest::nearest_both_ways, pairing::Pairing};
use crate::{Error, RigidOptions, best_rigid_motion, vec3::Vec3};

/// The distance that counts as much as a unit difference of normal.
const NORMAL_COST: f32 = 0.01;

/// The pairing of the coarse levels under the best rigid motion, if either is in pieces.
pub fn rigid_pairing(shapes: [&Matchable; 2]) -> Result<Option<Pairing>, Error> {
    let is_whole = |shape: &&Matchable| {
        (0..=u8::MAX).all(|sample| shape.atlas.distance(0, sample).is_finite())
    };
    if shapes.iter().all(is_whole) {
        return Ok(None);
    }
    let [moving, fixed] = shapes.map(|shape| Alignable::new(&shape.fine.mesh));
    let motion = best_rigid_motion(&moving?, &fixed?, &RigidOptions::default());
    let (turn, shift) = (motion.rotation.cast::<f32>(), motion.translation.cast::<f32>());
    let row = |point: Vec3, normal: Vec3| [point, normal * NORMAL_COST].map(<[f32; 3]>::from);
    let [ours, theirs] = shapes.map(|shape| shape.coarse.points.iter().zip(&shape.coarse.normals));
    let ours: Vec<_> =
        ours.flat_map(|(point, normal)| row(turn * point + shift, turn * normal)).collect();
    let theirs: Vec<_> = theirs.flat_map(|(&point, &normal)| row(point, normal)).collect();
    Ok(Some(nearest_both_ways(ours.as_flattened(), theirs.as_flattened(), 6)))
}
