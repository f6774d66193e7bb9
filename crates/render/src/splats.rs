//! Points drawn as balls.

use nalgebra::Vector3;

use crate::{Scene, projection::Projection, tiles::Target};

const PROBES: usize = 15;
/// In a random sample of a surface, discs that reach this many neighbours leave e⁻⁵ of it bare.
const NEIGHBOURS: usize = 5;
const LARGEST_RADIUS: f32 = 0.06;
/// A disc of this radius in pixels always holds a pixel centre.
const SMALLEST_DISC: f32 = 0.71;

/// The median distance from a few of the points to their fifth nearest neighbour, with
/// duplicates counted once.
pub(crate) fn radius(points: &[Vector3<f32>]) -> f32 {
    // No surface in view needs more, and the cap bounds the pixels drawn however points cluster.
    let largest = LARGEST_RADIUS.min(10.0 / (points.len() as f32).sqrt());
    let mut reaches: [f32; PROBES] = std::array::from_fn(|probe| {
        let centre = points[(2 * probe + 1) * points.len() / (2 * PROBES)];
        let mut nearest = [largest * largest; NEIGHBOURS];
        for point in points {
            let squared = (point - centre).norm_squared();
            if squared < nearest[NEIGHBOURS - 1] && squared > 0.0 && !nearest.contains(&squared) {
                nearest[NEIGHBOURS - 1] = squared;
                nearest.sort_by(f32::total_cmp);
            }
        }
        nearest[NEIGHBOURS - 1]
    });
    reaches.select_nth_unstable_by(PROBES / 2, f32::total_cmp).1.sqrt()
}

fn disc_radius(scene: &Scene, projection: &Projection) -> f32 {
    (scene.splat_radius * projection.pixels_per_unit).max(SMALLEST_DISC)
}

pub(crate) fn draw(scene: &Scene, projection: &Projection, target: &mut Target) {
    let radius = disc_radius(scene, projection);
    let bulge = scene.splat_radius * projection.depth_per_unit / radius;
    let covered = |centre: f32, size: usize| {
        (centre - radius + 1.0) as usize..((centre + radius + 1.0) as usize).min(size)
    };
    for (owner, point) in scene.points.iter().enumerate() {
        let centre = projection.apply(point);
        for row in covered(centre.y, target.height) {
            for column in covered(centre.x, target.width) {
                let squared = (column as f32 - centre.x).powi(2) + (row as f32 - centre.y).powi(2);
                // Not a number outside the disc, and so never nearer.
                let depth = centre.z - bulge * (radius * radius - squared).sqrt();
                let (tile, lane) = target.locate([row, column]);
                if depth < target.depths[tile].0[lane] {
                    target.depths[tile].0[lane] = depth;
                    target.owners[tile].0[lane] = owner as u32;
                }
            }
        }
    }
}

/// The normal of the surface through the points seen around `owner`, on either side of it.
pub(crate) fn normal(
    scene: &Scene,
    projection: &Projection,
    target: &Target,
    owner: usize,
) -> Vector3<f32> {
    let (point, step) = (scene.points[owner], 1.5 * disc_radius(scene, projection));
    let centre = projection.apply(&point);
    // A point farther off than this is across an outline.
    let reach = 4.0 * step / projection.pixels_per_unit;
    let neighbour = |right: f32, down: f32| {
        let row = ((centre.y + down + 0.5) as usize).min(target.height - 1);
        let column = ((centre.x + right + 0.5) as usize).min(target.width - 1);
        let offset = target.owner([row, column]).map(|other| scene.points[other] - point);
        offset.filter(|offset| offset.norm() < reach).unwrap_or_default()
    };
    let across = neighbour(step, 0.0) - neighbour(-step, 0.0);
    across.cross(&(neighbour(0.0, -step) - neighbour(0.0, step)))
}
