//! Finds limbs that have swung too far for closest points to follow.
//!
//! Bands of distance from the trunk cut the model into a tree of segments. A beam search bends each
//! chain of them, from its root to its tip, to lie on the scan and to keep out of empty space.

use std::f32::consts::TAU;

use nalgebra::UnitQuaternion;
use rayon::prelude::*;
use shapeprint_mesh::plane_across;

use super::{
    graph::{Graph, Paths},
    model::{Model, Patch, Pose},
    scan::Scan,
    surfel::{Rigid, Surfel, carry, taking},
};
use crate::vec3::{Vec3, mean, unit};

const SEGMENT_LENGTH: f32 = 4.0;
/// A limb holds at most this share of the model, and its chain at least this share of the limb.
const LARGEST_LIMB: f32 = 0.16;
const UNBRANCHED: f32 = 0.5;
/// The surfels that stand for a segment.
const PROBES: usize = 14;
/// The bendings that are kept at each joint, and the least squared distance between their tips.
const BEAM: usize = 24;
const DISTINCT: f32 = 0.8;
/// The angles by which a joint is tried, each in this many directions.
const SWINGS: [(f32, usize); 6] =
    [(0.0, 1), (0.17, 6), (0.38, 8), (0.65, 10), (0.95, 10), (1.35, 10)];
/// For each surfel of a segment: the cost of a radian of bend, of a unit of travel, and of lying in
/// empty space. Lying on the scan gains up to 1.
const SWING_COST: f32 = 0.25;
const TRAVEL_COST: f32 = 0.005;
const TRESPASS_COST: f32 = 0.7;
/// Two limbs clash if this share of what either covers is covered by both.
const CLASH: f32 = 0.15;

/// A chain of segments, from the trunk outward.
pub struct Limb(Vec<Segment>);

#[derive(Default, Clone)]
struct Segment {
    surfels: Vec<usize>,
    /// The surfels before it, around whose middle it turns.
    joint: Vec<usize>,
    /// Those that move with it, side branches included.
    patches: Vec<usize>,
}

/// The limbs of a model, given the paths from its middle.
pub fn find(graph: &Graph, from_trunk: &Paths, patch_of: &[usize], patches: &[Patch]) -> Vec<Limb> {
    let (mut segments, segment_of) = segments(graph, from_trunk);
    for (number, patch) in patches.iter().enumerate() {
        segments[segment_of[patch.seed]].patches.push(number);
    }
    let parent = |segment: &Segment| {
        let before = segment.joint.iter().map(|&surfel| segment_of[surfel]);
        before.max_by_key(|&parent| segments[parent].surfels.len())
    };
    let parents: Vec<_> = segments.iter().map(parent).collect();
    chains(segments, &parents, LARGEST_LIMB * patch_of.len() as f32)
}

/// The connected pieces of each band, from the trunk outward, and the one that holds each surfel.
fn segments(graph: &Graph, from_trunk: &Paths) -> (Vec<Segment>, Vec<usize>) {
    let Paths { distances, previous, .. } = from_trunk;
    let band = |surfel: usize| (distances[surfel] / SEGMENT_LENGTH) as usize;
    let mut pieces = graph.pieces(|[a, b]| band(a) == band(b));
    pieces.sort_by_key(|piece| band(piece[0]));
    let mut segment_of = vec![0; distances.len()];
    for (number, piece) in pieces.iter().enumerate() {
        piece.iter().for_each(|&surfel| segment_of[surfel] = number);
    }
    let segment = |surfels: Vec<usize>| {
        let joint = surfels.iter().map(|&s| previous[s]).filter(|&s| band(s) < band(surfels[0]));
        Segment { joint: joint.collect(), surfels, patches: Vec::new() }
    };
    (pieces.into_iter().map(segment).collect(), segment_of)
}

/// A chain goes on into the largest branch, its heir. Parents must come before their children.
fn chains(segments: Vec<Segment>, parents: &[Option<usize>], largest: f32) -> Vec<Limb> {
    let mut tree_sizes: Vec<_> = segments.iter().map(|segment| segment.surfels.len()).collect();
    let (mut chain_sizes, mut heirs) = (tree_sizes.clone(), vec![None; segments.len()]);
    for child in (0..segments.len()).rev() {
        chain_sizes[child] += heirs[child].map_or(0, |heir: usize| chain_sizes[heir]);
        if let Some(parent) = parents[child] {
            tree_sizes[parent] += tree_sizes[child];
            if heirs[parent].is_none_or(|heir| tree_sizes[heir] < tree_sizes[child]) {
                heirs[parent] = Some(child);
            }
        }
    }

    let (mut limbs, mut places) = (Vec::<Limb>::new(), vec![None; segments.len()]);
    for (number, segment) in segments.into_iter().enumerate() {
        let Some(parent) = parents[number] else { continue };
        let size = tree_sizes[number] as f32;
        if let Some((limb, place, is_on_chain)) = places[parent] {
            let Limb(chain): &mut Limb = &mut limbs[limb];
            if is_on_chain && heirs[parent] == Some(number) {
                places[number] = Some((limb, chain.len(), true));
                chain.push(segment);
            } else {
                places[number] = Some((limb, place, false));
                let carrier: &mut Segment = &mut chain[place];
                carrier.patches.extend(segment.patches);
                carrier.surfels.extend(segment.surfels);
            }
        } else if heirs[number].is_some()
            && size <= largest
            && chain_sizes[number] as f32 >= UNBRANCHED * size
        {
            places[number] = Some((limbs.len(), 0, true));
            limbs.push(Limb(vec![segment]));
        }
    }
    limbs
}

/// One way to bend a limb: a further motion for each segment so far.
#[derive(Clone, Default)]
struct Bending {
    motions: Vec<Rigid>,
    cost: f32,
}

/// A bent limb, and for each sample how well the limb covers it.
struct Choice {
    bending: Bending,
    cover: Vec<f32>,
}

/// Bends every limb onto the scan, so that no two take the same part of it.
pub fn swing(model: &Model, scan: &Scan, pose: &mut Pose) {
    let posed = model.posed(pose);
    let mut trunk: Vec<_> = posed.iter().copied().map(Some).collect();
    for segment in model.limbs.iter().flat_map(|limb| &limb.0) {
        segment.surfels.iter().for_each(|&surfel| trunk[surfel] = None);
    }
    let trunk = cover(scan, trunk.into_iter().flatten());
    let search = |limb: usize, rivals: &[&Choice]| {
        let taken = |s: usize| rivals.iter().map(|rival| rival.cover[s]).fold(trunk[s], f32::max);
        let worths: Vec<_> = (0..trunk.len()).map(|sample| 1.0 - taken(sample)).collect();
        model.limbs[limb].search(&posed, scan, &worths)
    };
    let limbs = 0..model.limbs.len();
    let mut choices: Vec<_> = limbs.clone().into_par_iter().map(|limb| search(limb, &[])).collect();
    for [a, b] in limbs.flat_map(|a| (0..a).map(move |b| [a, b])) {
        let [first, second] = [a, b].map(|limb| &choices[limb].cover);
        let shared: f32 = first.iter().zip(second).map(|(a, b)| a.min(*b)).sum();
        if shared > 3.0 + CLASH * first.iter().sum::<f32>().min(second.iter().sum()) {
            let yielding = |limb: usize| {
                let rivals = choices.iter().enumerate().filter(|rival| rival.0 != limb);
                let choice = search(limb, &rivals.map(|rival| rival.1).collect::<Vec<_>>());
                (choice.bending.cost - choices[limb].bending.cost, limb, choice)
            };
            let (first, second) = rayon::join(|| yielding(a), || yielding(b));
            let (_, limb, choice) = if first.0 < second.0 { first } else { second };
            choices[limb] = choice;
        }
    }
    for (Limb(chain), choice) in model.limbs.iter().zip(choices) {
        for (segment, motion) in chain.iter().zip(choice.bending.motions) {
            segment.patches.iter().for_each(|&patch| pose[patch] = motion * pose[patch]);
        }
    }
}

/// From 0 to 1 for each sample, whether some of the surfels lie on it or next to it.
fn cover(scan: &Scan, surfels: impl Iterator<Item = Surfel>) -> Vec<f32> {
    let mut cover = vec![0.0_f32; scan.samples.len()];
    for surfel in surfels.filter(|surfel| scan.may_show(surfel)) {
        if let Some(nearest) = scan.near(&surfel.point) {
            for sample in scan.graph.neighbours(nearest).chain([nearest]) {
                let likeness = surfel.likeness(&scan.samples[sample]);
                cover[sample] = cover[sample].max((1.5 * likeness).min(1.0));
            }
        }
    }
    cover
}

/// What a surfel costs where it lies: less than 0 on the scan, and more in empty space.
#[inline]
pub fn misfit(scan: &Scan, surfel: &Surfel, worth: impl Fn(usize) -> f32) -> f32 {
    let gain = |sample: usize| worth(sample) * surfel.likeness(&scan.samples[sample]);
    match scan.near(&surfel.point).map_or(0.0, gain) {
        0.0 if scan.is_empty_at(&surfel.point) => TRESPASS_COST,
        gain => -gain,
    }
}

impl Limb {
    fn search(&self, posed: &[Surfel], scan: &Scan, worths: &[f32]) -> Choice {
        let grow = |beam: Vec<Bending>, segment: &Segment| segment.grow(&beam, posed, scan, worths);
        let bending = self.0.iter().fold(vec![Bending::default()], grow).swap_remove(0);
        let moved = self.0.iter().zip(&bending.motions).flat_map(|(segment, motion)| {
            segment.surfels.iter().map(|&surfel| posed[surfel].moved(motion))
        });
        Choice { cover: cover(scan, moved), bending }
    }
}

impl Segment {
    /// The cheapest distinct ways to continue the `beam` with this segment, the best first.
    fn grow(
        &self,
        beam: &[Bending],
        posed: &[Surfel],
        scan: &Scan,
        worths: &[f32],
    ) -> Vec<Bending> {
        let middle = |surfels: &[usize]| mean(surfels.iter().map(|&surfel| posed[surfel].point));
        let (joint, centre, size) =
            (middle(&self.joint), middle(&self.surfels), self.surfels.len());
        let count = size.min(PROBES);
        let probes: Vec<_> = (0..count).map(|n| posed[self.surfels[n * size / count]]).collect();
        let along = unit(centre - joint);
        let tip = joint + along * SEGMENT_LENGTH;
        let [first, second] = plane_across(along.cast()).map(|axis| axis.cast::<f32>());
        let mut trials = Vec::new();
        for (angle, directions) in SWINGS {
            for direction in 0..directions {
                let (sine, cosine) = (TAU * direction as f32 / directions as f32).sin_cos();
                let turn = UnitQuaternion::new((first * cosine + second * sine) * angle);
                let swing = taking(&joint, &joint, turn);
                for (number, bending) in beam.iter().enumerate() {
                    let motion = bending.motions.last().map_or(swing, |before| before * swing);
                    let fit = |probe: &Surfel| misfit(scan, &probe.moved(&motion), |s| worths[s]);
                    let cost = probes.iter().map(fit).sum::<f32>() / count as f32
                        + SWING_COST * angle
                        + TRAVEL_COST * (carry(&motion, &centre) - centre).norm();
                    trials.push((bending.cost + cost * size as f32, number, motion));
                }
            }
        }
        trials.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut kept, mut tips) = (Vec::new(), Vec::<Vec3>::new());
        for (cost, number, motion) in trials {
            let tip = carry(&motion, &tip);
            if tips.iter().all(|other| (other - tip).norm_squared() > DISTINCT) {
                tips.push(tip);
                kept.push(Bending {
                    motions: [&beam[number].motions[..], &[motion]].concat(),
                    cost,
                });
                if kept.len() == BEAM {
                    break;
                }
            }
        }
        kept
    }
}
