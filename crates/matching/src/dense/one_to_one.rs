//! A map that uses no target vertex twice.

use rayon::prelude::*;
use shapeprint_assignment::{AuctionOptions, sparse_assignment};
use shapeprint_mesh::KdTree;
use sprs::CsMat;

use super::{Matchable, images::Images};
use crate::Error;

const FIRST_CANDIDATES: usize = 24;
/// Later rounds have fewer vertices left, and share out this many candidates among them.
const MOST_CANDIDATES: usize = 2_000_000;

/// Gives the original vertices of the source distinct partners near their images, until one shape
/// has none left. `landmarks` are paired first.
///
/// Each round assigns the free vertices among their nearest free partners at the least sum of
/// squared distances, so a crowded region shifts its neighbours aside.
pub fn one_to_one(
    [source, target]: [&Matchable; 2],
    images: &Images,
    landmarks: &[[u32; 2]],
) -> Result<Vec<Option<u32>>, Error> {
    let mut partners = vec![None; source.vertex_count()];
    landmarks.iter().for_each(|&[from, to]| partners[from as usize] = Some(to));
    let mut candidates = FIRST_CANDIDATES;
    loop {
        let mut is_taken = vec![false; target.vertex_count()];
        partners.iter().flatten().for_each(|&partner| is_taken[partner as usize] = true);
        let free_sources: Vec<_> = (0..partners.len()).filter(|&v| partners[v].is_none()).collect();
        let free_targets: Vec<_> = (0..is_taken.len()).filter(|&v| !is_taken[v]).collect();
        if free_sources.is_empty() || free_targets.is_empty() {
            return Ok(partners);
        }
        let ours: Vec<_> = free_sources.iter().map(|&v| source.from_original[v] as usize).collect();
        let theirs: Vec<_> =
            free_targets.iter().map(|&v| target.from_original[v] as usize).collect();
        let chosen = round(images, target, [&ours, &theirs], candidates)?;
        for (&vertex, partner) in free_sources.iter().zip(&chosen) {
            partners[vertex] = partner.map(|partner| free_targets[partner as usize] as u32);
        }
        let left = chosen.iter().filter(|partner| partner.is_none()).count();
        candidates = (4 * candidates).min(MOST_CANDIDATES / left.max(1)).max(FIRST_CANDIDATES);
    }
}

/// Takes vertices of the repaired shapes, and returns places in `theirs`. At least one is assigned.
fn round(
    images: &Images,
    target: &Matchable,
    [ours, theirs]: [&[usize]; 2],
    candidates: usize,
) -> Result<Vec<Option<u32>>, Error> {
    let points: Vec<_> = theirs.iter().map(|&vertex| target.surface.positions()[vertex]).collect();
    let (tree, candidates) = (KdTree::new(&points), candidates.min(theirs.len()));
    let row = |&vertex: &usize| {
        let mut near = tree.k_nearest(&images.points[vertex], candidates);
        near.sort_unstable();
        let cost = move |place: usize| f64::from(images.cost(vertex, target, theirs[place]));
        near.into_iter().map(move |place| (place as usize, cost(place as usize)))
    };
    let (columns, costs): (Vec<_>, Vec<_>) = ours.par_iter().flat_map_iter(row).unzip();
    let dearest = costs.iter().copied().fold(1e-12, f64::max);
    let options = AuctionOptions { unmatched_cost: 16.0 * dearest, tolerance: 1e-6 };
    let starts = (0..=ours.len()).map(|row| row * candidates).collect();
    let costs = CsMat::new((ours.len(), theirs.len()), starts, columns, costs);
    Ok(sparse_assignment(costs.view(), &options)?.targets)
}
