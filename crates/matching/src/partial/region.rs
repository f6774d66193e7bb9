//! From a fit of simplified copies to the map, and the region that it covers.

use rayon::prelude::*;
use shapeprint_mesh::{Handedness, Mesh, Point, Proximity};

use super::{PartMatch, fit::Placed, resized::Resized};
use crate::{
    Error, Matchable, PointMap, Side,
    dense::images::{Detail, Images},
};

/// A vertex of the whole is covered if the part's image passes this near.
const NEAR: f64 = 0.005;
/// For a cloud, so many times the mean spacing of its points is near too.
const SPACINGS: f64 = 1.0;

pub fn conclude(part: &Resized, whole: &Matchable, placed: &Placed) -> Result<PartMatch, Error> {
    let original = part.original;
    let surface = &original.surface.map_positions(|point| point * f64::from(part.scale))?;
    let merged = |&vertex: &u32| part.fine.merged_into[vertex as usize];
    let to_fine: &Vec<_> = &original.to_fine.iter().map(merged).collect();
    let detail = Detail { surface, to_fine, fine: &part.fine.level, ..original.detail() };
    let images = Images::new(detail, whole, &placed.fit, Side::Source);
    let nearest = images.nearest(whole);

    let share = f64::from(part.scale * placed.fit.deformation.scales[0]).powi(2);
    let mut covered =
        covered(Mesh::new(images.points, surface.triangles().to_vec())?, whole, share);
    nearest.iter().for_each(|&vertex| covered[vertex as usize] = true);
    let region = whole.from_original.iter().map(|&vertex| covered[vertex as usize]).collect();

    let worths = part.fine.level.smooth(placed.worths.clone(), 4);
    let repaired = || original.from_original.iter().map(|&vertex| vertex as usize);
    let targets = repaired().map(|v| Some(whole.to_original[nearest[v] as usize] as u32));
    // A smooth patch lies close in many places, so only shared relief is evidence.
    let evidence = 2.0 * placed.alike - 1.0;
    let confidence =
        repaired().map(|v| (evidence * worths[to_fine[v] as usize]).clamp(0.0, 1.0).sqrt());
    let map = PointMap::new(targets.collect(), whole.vertex_count())?;
    let map = map.with_confidence(confidence.collect())?;
    Ok(PartMatch { map, region, share, handedness: Handedness::Same })
}

/// For each vertex of the repaired whole, whether `image` passes by it.
fn covered(image: Mesh, whole: &Matchable, share: f64) -> Vec<bool> {
    let spacing = (share / image.positions().len() as f64).sqrt();
    let near = if image.is_point_cloud() { NEAR.max(SPACINGS * spacing) } else { NEAR };
    let image = Proximity::new(image);
    let is_near = |point: &Point| image.closest_within(point, near).is_some();
    whole.surface.positions().par_iter().with_min_len(1024).map(is_near).collect()
}
