//! The part at one scale, meshed as densely as the whole so that their reliefs can be compared.

use std::f32::consts::TAU;

use super::{bridges::bridge, charts::bearing};
use crate::{
    Error, Matchable,
    dense::{
        level::{Level, laplacian},
        matchable::{COARSE_VERTICES, FINE_VERTICES, reduce},
        relief::relief,
    },
    vec3::{Vec3, unit},
};

/// Fewer vertices than this cannot keep the outline of a part.
const LEAST_VERTICES: usize = 350;
/// A vertex is on the rim if its spokes leave a gap of this share of a turn.
const RIM_GAP: f32 = 0.42;

/// A level whose areas add up to the part's share of the whole.
pub struct Layer {
    pub level: Level,
    /// For each vertex of the finer level that it was made from, the vertex that it merged into.
    pub merged_into: Vec<u32>,
    pub relief: Vec<Vec3>,
    pub is_rim: Vec<bool>,
}

/// Two simplified copies of the part.
pub struct Resized<'a> {
    pub original: &'a Matchable,
    pub scale: f32,
    /// Made from the original's fine level.
    pub fine: Layer,
    pub coarse: Layer,
}

impl<'a> Resized<'a> {
    pub fn new(original: &'a Matchable, whole: &Matchable, scale: f32) -> Result<Self, Error> {
        let share = scale * scale;
        let count = |of_whole: usize| LEAST_VERTICES.max((share * of_whole as f32) as usize);
        let (fine, to_fine) =
            simplified(&original.fine, count(whole.fine.len().min(FINE_VERTICES)), scale)?;
        let (coarse, to_coarse) = simplified(&fine, count(COARSE_VERTICES), 1.0)?;
        let fine_relief = relief(&fine);
        let coarse_relief = fine.merge(&fine_relief, &to_coarse, coarse.len());
        let layer = |mut level: Level, merged_into, relief| {
            let is_rim = (0..level.len()).map(|vertex| is_rim(&level, vertex)).collect();
            bridge(&mut level);
            level.areas.iter_mut().for_each(|area| *area *= share);
            Layer { level, merged_into, relief, is_rim }
        };
        let (fine, coarse) =
            (layer(fine, to_fine, fine_relief), layer(coarse, to_coarse, coarse_relief));
        Ok(Self { original, scale, fine, coarse })
    }
}

fn simplified(level: &Level, vertices: usize, scale: f32) -> Result<(Level, Vec<u32>), Error> {
    let (mesh, merged_into) = reduce(&level.mesh, vertices)?;
    let mesh = mesh.map_positions(|point| point * f64::from(scale))?;
    let normals = level.merge(&level.normals, &merged_into, mesh.positions().len());
    let laplacian = laplacian(&mesh)?;
    Ok((Level::new(mesh, laplacian, normals.into_iter().map(unit).collect()), merged_into))
}

fn is_rim(level: &Level, vertex: usize) -> bool {
    let tangents = level.tangents(vertex);
    let bearings = level.spokes.of(vertex).iter().map(|spoke| bearing(&tangents, &spoke.span));
    let mut angles: Vec<_> = bearings.map(|bearing| bearing.im.atan2(bearing.re)).collect();
    angles.sort_by(f32::total_cmp);
    angles.extend(angles.first().map(|first| first + TAU));
    angles.is_empty() || angles.windows(2).any(|pair| pair[1] - pair[0] > RIM_GAP * TAU)
}
