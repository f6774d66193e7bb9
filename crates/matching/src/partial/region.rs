//! From a fit of simplified copies to the map, and the region that it covers.

use rayon::prelude::*;
use shapeprint_mesh::{Handedness, KdTree, Mesh, Point, Proximity, Triangle};

use super::{PartMatch, fit::Placed, resized::Resized, view};
use crate::{
    Error, Matchable, PointMap, Side,
    animation::{Landing, Located},
    dense::images::{Detail, Images},
};

/// A vertex of the whole is covered if the part's image passes this near.
const NEAR: f64 = 0.005;
/// For a cloud, so many times the mean spacing of its points is near too.
const SPACINGS: f64 = 1.0;
/// The fit is finer than the posed whole, which overrules it only where they are this far apart.
const ASTRAY: f64 = 0.05;

/// `landmarks` are pairs of original vertices.
pub fn conclude(
    part: &Resized,
    whole: &Matchable,
    placed: &Placed,
    landmarks: &[[u32; 2]],
) -> Result<PartMatch, Error> {
    let original = part.original;
    let surface = &original.surface.map_positions(|point| point * f64::from(part.scale))?;
    let merged = |&vertex: &u32| part.fine.merged_into[vertex as usize];
    let to_fine: &Vec<_> = &original.to_fine.iter().map(merged).collect();
    let detail = Detail { surface, to_fine, fine: &part.fine.level, ..original.detail() };
    let mut images = Images::new(detail, whole, &placed.fit, Side::Source);
    let worths = part.fine.level.smooth(placed.worths.clone(), 4);
    let mut worths: Vec<_> = to_fine.iter().map(|&parent| worths[parent as usize]).collect();
    let keeps_landmarks = |Located { landings, .. }: &Located| {
        landmarks.iter().all(|&[from, to]| {
            let goal = whole.surface.positions()[whole.from_original[to as usize] as usize];
            let landing = landings[original.from_original[from as usize] as usize].as_ref();
            landing.is_none_or(|landing| (landing.surfel.position() - goal).norm() < 2.0 * ASTRAY)
        })
    };
    let mut scale = part.scale * placed.fit.deformation.scales[0];
    if let Some(located) = view::located(part, whole, placed)?.filter(keeps_landmarks) {
        overrule(&mut images, &mut worths, &located.landings, whole);
        scale /= located.excess;
    }
    let nearest = images.nearest(whole);

    let share = f64::from(scale).powi(2);
    let mut covered = covered(untorn(images.points, surface)?, whole, share);
    let repaired = || original.from_original.iter().map(|&vertex| vertex as usize);
    let mut targets: Vec<_> =
        repaired().map(|v| whole.to_original[nearest[v] as usize] as u32).collect();
    landmarks.iter().for_each(|&[from, to]| targets[from as usize] = to);
    targets.iter().for_each(|&to| covered[whole.from_original[to as usize] as usize] = true);
    let region = whole.from_original.iter().map(|&vertex| covered[vertex as usize]).collect();

    // A smooth patch lies close in many places, so only shared relief is evidence.
    let evidence = 2.0 * placed.alike - 1.0;
    let confidence = repaired().map(|v| (evidence * worths[v]).clamp(0.0, 1.0).sqrt());
    let map = PointMap::new(targets.into_iter().map(Some).collect(), whole.vertex_count())?;
    let map = map.with_confidence(confidence.collect())?;
    Ok(PartMatch { map, region, share, handedness: Handedness::Same })
}

fn overrule(
    images: &mut Images,
    worths: &mut [f32],
    landings: &[Option<Landing>],
    whole: &Matchable,
) {
    let fine = KdTree::new(whole.fine.mesh.positions());
    for (vertex, landing) in landings.iter().enumerate() {
        let Some(Landing { surfel, likeness }) = landing else { continue };
        let point = surfel.position();
        if (point - images.points[vertex]).norm() > ASTRAY {
            images.redirect(vertex, point, surfel.normal, fine.nearest(&point).unwrap_or(0));
            worths[vertex] = *likeness;
        }
    }
}

/// The image of `surface`, without the triangles that it tears.
fn untorn(points: Vec<Point>, surface: &Mesh) -> Result<Mesh, Error> {
    let girth = |[a, b, c]: [Point; 3]| (a - b).norm() + (b - c).norm() + (c - a).norm();
    let is_whole = |triangle: &&Triangle| {
        girth(triangle.map(|v| points[v as usize]))
            < 2.0 * girth(surface.corners(triangle)) + ASTRAY
    };
    let triangles = surface.triangles().iter().filter(is_whole).copied().collect();
    Ok(Mesh::new(points, triangles)?)
}

/// For each vertex of the repaired whole, whether `image` passes by it.
fn covered(image: Mesh, whole: &Matchable, share: f64) -> Vec<bool> {
    let spacing = (share / image.positions().len() as f64).sqrt();
    let near = if image.is_point_cloud() { NEAR.max(SPACINGS * spacing) } else { NEAR };
    let image = Proximity::new(image);
    let is_near = |point: &Point| image.closest_within(point, near).is_some();
    whole.surface.positions().par_iter().with_min_len(1024).map(is_near).collect()
}
