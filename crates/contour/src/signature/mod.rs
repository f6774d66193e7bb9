//! The distance for retrieval: edit distances between two views of each outline.

mod costs;
mod edits;
mod envelope;
mod rings;
mod view;

use std::{cell::RefCell, collections::BinaryHeap};

use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use self::{
    costs::Costs,
    edits::Edits,
    view::{SAMPLES, UNIT, VIEW_LENGTH},
};
use crate::{
    Contour, Error, Feature, GroupMatching, GroupOptions, Mean, Outline, curve::Curve, polygon,
};

const VIEWS: usize = 2;
const BEND_WEIGHT: f64 = 0.7;
/// The share of its elongation that the envelope loses.
const ROUNDING: f64 = 0.6;
/// The numbers that describe a whole outline: its elongation, its hollowness and its rings.
const TRAITS: usize = 2 + rings::LENGTH;
const ELONGATION_WEIGHT: f32 = 0.05;
const HOLLOWNESS_WEIGHT: f32 = 0.4;
const RINGS_WEIGHT: f32 = 0.16;
/// Between these shares of the area, holes cease to count: the shape is a drawn loop.
const LOOP_SHARES: [f64; 2] = [0.5, 0.75];
/// Added to the mean cost before dividing by it, since that of two circles is 0.
const LEAST_CONTRAST: f32 = 0.3;
/// Each task has a running bound of its own, which tightens with the number of its candidates.
const LEAST_CANDIDATES_PER_TASK: usize = 1024;

/// All that [`distance`] needs of an outline. The numbers are packed, and mean nothing alone.
pub type Signature = [f32; VIEWS * VIEW_LENGTH + TRAITS];

/// Describes two views of an outline by [`Feature::Combined`] at 64 samples each.
///
/// One is the outer curve, with more samples where it bends. The other is its envelope: stretched to
/// lose 60% of its elongation, and with slits and narrow bays filled. Harmonics on rings say how
/// the stretched region is spread. Holes count by their total area alone.
pub fn signature(outline: &Outline) -> Signature {
    let (views, traits) = views(outline);
    pack(views.each_ref(), traits)
}

/// The signature whose views are the [`Mean`]s of those of some outlines.
pub fn mean_signature(outlines: &[&Outline], options: &GroupOptions) -> Result<Signature, Error> {
    let members: Vec<_> = outlines.par_iter().map(|outline| views(outline)).collect();
    let mean = |view: usize| {
        let contours: Vec<_> = members.iter().map(|member| member.0[view].clone()).collect();
        GroupMatching::new(&contours, options).map(Mean::new)
    };
    let mean_trait =
        |k: usize| members.iter().map(|member| member.1[k]).sum::<f64>() / members.len() as f64;
    Ok(pack([mean(0)?.contour(), mean(1)?.contour()], std::array::from_fn(mean_trait)))
}

fn views(outline: &Outline) -> ([Contour; VIEWS], [f64; TRAITS]) {
    let curve = Curve::new(outline.points());
    let rounder = curve.rounder(ROUNDING);
    let views = [curve.denser_at_bends(BEND_WEIGHT), envelope::envelope(&rounder)];
    let describe = |view: Curve| {
        let samples = polygon::sample_shares(SAMPLES).map(|share| view.at(share)).collect();
        Contour::from_samples(
            samples,
            Feature::Combined,
            Feature::Combined.describe(&view, SAMPLES),
        )
    };
    let mut traits = [0.0; TRAITS];
    traits[..2].copy_from_slice(&[curve.elongation(), hollowness(outline)]);
    traits[2..].copy_from_slice(&rings::amplitudes(&rounder.points));
    (views.map(describe), traits)
}

/// The root of the holes' share of the area, so that a small hole is told from none.
fn hollowness(outline: &Outline) -> f64 {
    let areas = outline.holes().iter().map(|hole| polygon::signed_area(hole).abs());
    let share = areas.fold(0.0, |sum, area| sum + area) / outline.area();
    let [solid, drawn] = LOOP_SHARES;
    share.sqrt() * ((drawn - share) / (drawn - solid)).clamp(0.0, 1.0)
}

fn pack(views: [&Contour; VIEWS], traits: [f64; TRAITS]) -> Signature {
    let mut signature: Signature = [0.0; _];
    signature[VIEWS * VIEW_LENGTH..].copy_from_slice(&traits.map(|value| value as f32));
    for (packed, contour) in signature.as_chunks_mut().0.iter_mut().zip(views) {
        *packed = view::pack(contour.features());
    }
    signature
}

/// How unlike two outlines are: symmetric, 0 between equal signatures, and about 1 between
/// unrelated shapes. Position, size, rotation and mirroring do not count.
///
/// For each view, it is the least cyclic edit distance over all starting points and both mirror
/// images, over the mean cost of all pairs of samples. That quotient keeps plain shapes from being
/// close to everything. Terms are added for the differences in elongation, in the area of holes and
/// in the rings.
pub fn distance(a: &Signature, b: &Signature) -> f32 {
    distance_within(a, b, f32::INFINITY).unwrap_or(f32::INFINITY)
}

/// Exactly the [`distance`] if that is at most `limit`. It stops once a lower bound passes the limit.
pub fn distance_within(a: &Signature, b: &Signature, limit: f32) -> Option<f32> {
    thread_local!(static SCRATCH: RefCell<Box<[Costs; VIEWS]>> = RefCell::default());
    // The band of the search is not symmetric, so the order of the pair must not be the caller's.
    let pair = if a <= b { [a, b] } else { [b, a] };
    SCRATCH.with_borrow_mut(|costs| pulp::Arch::new().dispatch(Comparison { pair, limit, costs }))
}

/// The numbers and distances of the `count` candidates nearest to `query`, by distance and then by
/// number. They are those of brute force, but bounds spare most of the work on distant candidates.
pub fn nearest(query: &Signature, candidates: &[&Signature], count: usize) -> Vec<(usize, f32)> {
    let per_task =
        candidates.len().div_ceil(rayon::current_num_threads()).max(LEAST_CANDIDATES_PER_TASK);
    let search = |(task, candidates): (usize, &[&Signature])| {
        // Distances are not negative, so their bits are in the same order.
        let mut best = BinaryHeap::<(u32, usize)>::new();
        let mut order: Vec<_> = (task * per_task..).zip(candidates).collect();
        order.sort_by_cached_key(|(_, candidate)| trait_terms([query, candidate]).to_bits());
        for (number, candidate) in order {
            let worst = best.peek().filter(|_| best.len() == count);
            let limit = worst.map_or(f32::INFINITY, |worst| f32::from_bits(worst.0));
            best.extend(distance_within(query, candidate, limit).map(|d| (d.to_bits(), number)));
            if best.len() > count {
                best.pop();
            }
        }
        best.into_vec()
    };
    let tasks = candidates.par_chunks(per_task).enumerate();
    let mut found: Vec<_> = tasks.flat_map_iter(search).collect();
    found.sort_unstable();
    found.into_iter().take(count).map(|(bits, number)| (number, f32::from_bits(bits))).collect()
}

fn trait_terms(pair: [&Signature; 2]) -> f32 {
    let [a, b] = pair.map(|signature| &signature[VIEWS * VIEW_LENGTH..]);
    let rings: f32 = a[2..].iter().zip(&b[2..]).map(|(a, b)| (a - b) * (a - b)).sum();
    ELONGATION_WEIGHT * (a[0] - b[0]).abs()
        + HOLLOWNESS_WEIGHT * (a[1] - b[1]).abs()
        + RINGS_WEIGHT * rings.sqrt()
}

struct Comparison<'a> {
    pair: [&'a Signature; 2],
    limit: f32,
    costs: &'a mut [Costs; VIEWS],
}

impl WithSimd for Comparison<'_> {
    type Output = Option<f32>;

    /// Each view's term starts at 0, rises to a lower bound, and then to its value.
    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Option<f32> {
        let Self { pair, limit, costs } = self;
        let traits = trait_terms(pair);
        let total = |terms: [f32; VIEWS]| {
            Some(traits + terms[0] + terms[1]).filter(|&total| total <= limit)
        };
        let term = |edits: u16, costs: &Costs| {
            f32::from(edits) / (SAMPLES as f32 * (costs.mean + LEAST_CONTRAST * UNIT))
        };
        let (mut terms, mut bounds) = ([0.0; VIEWS], [[0; 2]; VIEWS]);
        for view in 0..VIEWS {
            let costs = &mut costs[view];
            costs.fill(simd, pair.map(|signature| &signature.as_chunks().0[view]));
            bounds[view] = [costs.edits[0].lower_bound(), costs.edits[1].lower_bound()];
            terms[view] = term(bounds[view][0].min(bounds[view][1]), costs);
            total(terms)?;
        }
        for view in 0..VIEWS {
            let (costs, bounds) = (&costs[view], bounds[view]);
            let likelier = usize::from(bounds[1] < bounds[0]);
            let mut least = Edits::MOST;
            for side in [likelier, 1 - likelier] {
                terms[view] = term(bounds[side], costs);
                if bounds[side] < least && total(terms).is_some() {
                    least = least.min(costs.edits[side].cyclic_distance(simd));
                }
            }
            terms[view] = term(least, costs);
            total(terms)?;
        }
        total(terms)
    }
}
