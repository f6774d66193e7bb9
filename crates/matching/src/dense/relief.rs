//! Bumps and hollows, which stay with the surface when it bends and stretches.

use super::level::Level;
use crate::vec3::Vec3;

/// Above this curvature, on a surface of unit area, the response grows only logarithmically.
const SHARP: f32 = 15.0;
/// The steps of smoothing from each scale to the next.
const FINE_STEPS: usize = 1;
const MIDDLE_STEPS: usize = 5;
const BROAD_STEPS: usize = 24;
const FINE_WEIGHT: f32 = 1.0;
const BROAD_WEIGHT: f32 = 0.25;
/// Less squared relief than this is noise, so two plain surfaces are alike.
const PLAIN: f32 = 1e-3;

/// Mean curvature, split into a fine, a middle and a broad band.
pub fn relief(level: &Level) -> Vec<Vec3> {
    let curvature = |vertex: usize| {
        let (mut turn, mut size) = (0.0, 1e-12);
        for spoke in level.spokes.of(vertex) {
            let change = level.normals[spoke.to as usize] - level.normals[vertex];
            turn += spoke.weight * change.dot(&spoke.span);
            size += spoke.weight * spoke.span.norm_squared();
        }
        (turn / size / SHARP).asinh()
    };
    let fine = level.smooth((0..level.len()).map(curvature).collect(), FINE_STEPS);
    let middle = level.smooth(fine.clone(), MIDDLE_STEPS);
    let broad = level.smooth(middle.clone(), BROAD_STEPS);
    let bands = |v: usize| {
        Vec3::new(
            (fine[v] - middle[v]) * FINE_WEIGHT,
            middle[v] - broad[v],
            broad[v] * BROAD_WEIGHT,
        )
    };
    (0..level.len()).map(bands).collect()
}

/// From −1 to 1, how alike the two finer bands are over weighted pairs of vertices.
pub fn correlation(
    [ours, theirs]: [&[Vec3]; 2],
    pairs: impl Iterator<Item = (usize, usize, f32)>,
) -> f32 {
    let products = |(a, b, weight): (usize, usize, f32)| {
        let (a, b) = (ours[a].xy(), theirs[b].xy());
        Vec3::new(a.dot(&b), a.dot(&a), b.dot(&b)) * weight
    };
    let sums = pairs.map(products).sum::<Vec3>().add_scalar(PLAIN);
    sums.x / (sums.y * sums.z).sqrt()
}
