//! Whether two aligned meshes stand for their curved surfaces by the same facets.
//!
//! Then no remeshing lies between them, however their flat faces are divided, and what differs is an edit.

use shapeprint_mesh::{Motion, Triangle};

use super::comparison::Shape;

/// Two facets are parallel if their angle is under this share of the turn to the next facet.
const PARALLEL: f64 = 0.1;
/// At least this share of each mesh's curved facets are parallel to the other's. Remeshing leaves about
/// a tenth so, by chance.
const MOST: f64 = 0.45;

pub(super) fn are_same(moving: &Shape, fixed: &Shape, motion: &Motion) -> bool {
    parallel_share(moving, fixed, motion) >= MOST
        && parallel_share(fixed, moving, &motion.inverse()) >= MOST
}

fn parallel_share(from: &Shape, to: &Shape, motion: &Motion) -> f64 {
    let (mesh, other) = (from.alignable.mesh(), to.alignable.mesh());
    let is_parallel = |(triangle, number): (&Triangle, u32)| {
        let turn = from.chords.turn_at(number, triangle)?;
        let [a, b, c] = mesh.corners(triangle);
        let centre = motion.apply(&(a + ((b - a) + (c - a)) / 3.0));
        let below = other.element(to.alignable.proximity().closest(&centre)?.element);
        let own = motion.rotation * mesh.area_vector(triangle).try_normalize(0.0)?;
        Some(own.cross(&other.area_vector(&below).try_normalize(0.0)?).norm() < PARALLEL * turn)
    };
    let curved = mesh.triangles().iter().zip(0..).filter_map(is_parallel);
    let (parallel, all) = curved.fold((0, 0), |(yes, all), own| (yes + u32::from(own), all + 1));
    f64::from(parallel) / f64::from(all.max(1))
}
