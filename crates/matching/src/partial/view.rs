//! Mends the limbs of a part that is a range scan.
//!
//! One side of a limb is a strip that lies well on almost anything, and shadows cut it off from the
//! body. The whole has its limbs in one piece, so it is bent onto the scan instead.

use shapeprint_mesh::{Mesh, SurfacePoint, sample_surface};

use super::{fit::Placed, resized::Resized};
use crate::{
    Error, Matchable,
    animation::{Hint, Located, Surfel, locate},
    dense::level::Level,
    vec3::{Vec3, unit},
};

/// The mean of the normals of one view is at least this long.
const ONE_SIDED: f32 = 0.35;
/// The points drawn on the whole.
const POINTS: usize = 15_000;

/// Where the posed whole puts the vertices of the repaired part, if the part is one view.
pub fn located(
    part: &Resized,
    whole: &Matchable,
    placed: &Placed,
) -> Result<Option<Located>, Error> {
    let (Level { normals, areas, .. }, fit) = (&part.original.fine, &placed.fit);
    if normals.iter().zip(areas).map(|(normal, &area)| normal * area).sum::<Vec3>().norm()
        < ONE_SIDED
    {
        return Ok(None);
    }
    let growth = fit.deformation.scales[0];
    let view: Mesh = part.original.surface.map_positions(|p| p * f64::from(part.scale * growth))?;
    let hint = |(vertex, &partner): (usize, &u32)| Hint {
        on_scan: (part.fine.level.points[vertex] * growth).cast().into(),
        on_whole: surfel(&whole.fine, partner),
        turn: fit.deformation.rotations[vertex],
    };
    let hints: Vec<_> = fit.contacts.forth.iter().enumerate().map(hint).collect();
    Ok(locate(&surfels(&whole.fine)?, &view, &hints))
}

fn surfel(level: &Level, vertex: u32) -> Surfel {
    Surfel { point: level.points[vertex as usize], normal: level.normals[vertex as usize] }
}

fn surfels(level: &Level) -> Result<Vec<Surfel>, Error> {
    if level.mesh.is_point_cloud() {
        return Ok((0..level.len() as u32).map(|vertex| surfel(level, vertex)).collect());
    }
    let drawn = |point: &SurfacePoint| {
        let corners = level.mesh.element(point.triangle).into_iter().zip(point.weights);
        let normal = corners.map(|(vertex, weight)| level.normals[vertex as usize] * weight).sum();
        Surfel { point: point.position.coords.cast(), normal: unit(normal) }
    };
    Ok(sample_surface(&level.mesh, POINTS, 0)?.iter().map(drawn).collect())
}
