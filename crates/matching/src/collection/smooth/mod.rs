//! Correspondence among specimens that differ by growth: their mean shape is warped onto each.
//!
//! The most typical specimen is the first template. It is warped onto some others and moved to
//! their mean, a few times over. Lengths are in units of the root mean square radius.

mod fit;
mod form;
mod relief;
mod search;
mod warper;
mod warps;

use rayon::prelude::*;
use shapeprint_mesh::{Handedness, KdTree, Mesh, Point};
pub use warper::Trial;
use warper::Warper;

use super::{
    Collection, CollectionMethod, CollectionOptions, Member, consensus::Place,
    pairs::by_typicality, rounding::Rounding, template::member,
};
use crate::{
    Error, Matchable, Mirror,
    median::{lower_median, median},
    morphometrics::{mean_of, similarity},
    transfer::links,
};

/// The mean is taken over at most so many specimens.
const FOUNDERS: usize = 24;
/// How often the template moves to the mean.
const ROUNDS: usize = 2;
/// So many specimens are tried before any mean is taken, to see whether the method suits them.
const TRIALS: usize = 6;
/// A specimen counts as a mirror image if that leaves at most this share of the cost: in an organ
/// that has a side, and in one that may have none.
const EXPECTED_MIRROR: f32 = 0.98;
const SURPRISING_MIRROR: f32 = 0.7;
/// An organ has a side if its median specimen is less symmetric than this.
const SIDED: f32 = 0.88;
/// A stranger costs at least so much, and so many times what the median specimen does.
const STRANGE: f32 = 0.45;
const STRANGE_TIMES: f32 = 2.5;
/// A smooth warp flattens cusps at little cost. So a stranger is also what has less than this share
/// of the median specimen's relief, if that has any to speak of.
const PLAIN: f32 = 0.2;
const LEAST_RELIEF: f32 = 0.02;

/// None if `is_unsuited` says so, first of a few specimens or in the end of all. It gets at least
/// two trials, of which the first is on the reference.
pub fn register(
    shapes: &[Matchable],
    options: &CollectionOptions,
    is_unsuited: impl Fn(&[Trial]) -> Result<bool, Error>,
) -> Result<Option<Collection>, Error> {
    let order = by_typicality(shapes);
    let spread = |most: usize| {
        let count = most.min(order.len());
        (0..count).map(|place| order[place * order.len() / count]).collect::<Vec<_>>()
    };
    let mut surface = shapes[order[0]].fine.mesh.clone();
    let mut warper = Warper::new(&surface)?;
    let first = warper.warp_onto(shapes, &spread(TRIALS), EXPECTED_MIRROR)?;
    if is_unsuited(&first)? {
        return Ok(None);
    }
    let is_sided = median(first[1..].iter().map(|trial| trial.symmetry)) < SIDED;
    let share = match options.mirror {
        Mirror::Allowed => EXPECTED_MIRROR,
        Mirror::Forbidden if !options.check_sides => 0.0,
        Mirror::Forbidden if is_sided => EXPECTED_MIRROR,
        Mirror::Forbidden => SURPRISING_MIRROR,
    };
    for _ in 0..ROUNDS {
        let trials = warper.warp_onto(shapes, &spread(FOUNDERS), share)?;
        surface = mean(&surface, &without_strangers(trials))?;
        warper = Warper::new(&surface)?;
    }
    let trials = warper.warp_onto(shapes, &order, share)?;
    if is_unsuited(&trials)? {
        return Ok(None);
    }
    collect(shapes, order[0], surface, without_strangers(trials), options.mirror).map(Some)
}

fn collect(
    shapes: &[Matchable],
    reference: usize,
    template: Mesh,
    mut trials: Vec<Trial>,
    mirror: Mirror,
) -> Result<Collection, Error> {
    let mut mirror_images = Vec::new();
    if mirror == Mirror::Forbidden {
        let same = trials.iter().filter(|trial| trial.handedness == Handedness::Same).count();
        let rarer = if 2 * same < trials.len() { Handedness::Same } else { Handedness::Mirrored };
        let left_out = trials.extract_if(.., |trial| trial.handedness == rarer);
        mirror_images.extend(left_out.map(|trial| trial.shape));
        mirror_images.sort_unstable();
    }
    if trials.len() + mirror_images.len() < 2 {
        return Err(Error::NothingAlike);
    }
    let placed = |trial: &Trial| {
        let shape = &shapes[trial.shape];
        let tree = KdTree::new(shape.surface.positions());
        let place =
            |&point: &Point| Place { point, ..Place::at(shape, tree.nearest(&point).unwrap_or(0)) };
        let (places, neighbours) =
            (Vec::from_iter(trial.points.iter().map(place)), links(&shape.surface));
        let rounding = Rounding::new(shape, &neighbours, places.iter().copied())?;
        let found = member(shape, &neighbours, &places, &rounding)?;
        Ok(Member { handedness: trial.handedness, agreement: trial.agreement, ..found })
    };
    let found = trials.par_iter().map(placed).collect::<Result<Vec<_>, Error>>()?;
    let mut members = vec![None; shapes.len()];
    trials.iter().zip(found).for_each(|(trial, member)| members[trial.shape] = Some(member));
    let (pairs, method) = (Vec::new(), CollectionMethod::Smooth);
    Ok(Collection { members, template, reference, pairs, method, mirror_images })
}

fn without_strangers(mut trials: Vec<Trial>) -> Vec<Trial> {
    // Of an even number, the lower median, so that one of two can be a stranger.
    let usual = lower_median(trials.iter().map(|trial| trial.cost));
    trials.retain(|trial| trial.cost <= STRANGE.max(STRANGE_TIMES * usual));
    let relief = median(trials.iter().map(|trial| trial.relief));
    trials.retain(|trial| relief < LEAST_RELIEF || trial.relief >= PLAIN * relief);
    trials
}

/// The template with each vertex at its mean place, once the specimens are laid on it.
fn mean(template: &Mesh, trials: &[Trial]) -> Result<Mesh, Error> {
    if trials.is_empty() {
        return Err(Error::NothingAlike);
    }
    let laid = |trial: &Trial| {
        let motion = similarity(&trial.points, template.positions(), trial.handedness);
        trial.points.iter().map(|point| motion.apply(point)).collect()
    };
    let points = mean_of(&trials.iter().map(laid).collect::<Vec<_>>());
    let mean = Mesh::new(points, template.triangles().to_vec())?;
    let (centre, size) =
        (mean.centroid(), if mean.is_point_cloud() { 1.0 } else { mean.area().sqrt() });
    Ok(mean.map_positions(|point| Point::from((point - centre) / size))?)
}
