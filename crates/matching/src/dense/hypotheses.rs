//! Grows many rough maps from single matches, and keeps the best few.

use std::ops::Range;

use rayon::prelude::*;

use super::{
    atlas::SAMPLES,
    voting::{Anchor, Election, Hypothesis},
};

const SEEDS: usize = 32;
/// The first samples lie on tips, where directions mean little.
const FIRST_SEED: usize = 12;
/// So many landmarks are seeds too, each at four turns.
const LANDMARK_SEEDS: usize = 4;
/// For each stage: the samples of each shape that choose, the rounds, and the maps that survive.
const STAGES: [(usize, usize, usize); 3] = [(24, 3, 12), (48, 3, 6), (80, 2, 3)];
/// Maps whose anchors are this near on average are one and the same.
const SAME: f32 = 0.05;
/// A map with a lower share of the best score is not worth fitting.
const RIVAL: f32 = 0.92;

/// A wider search has so many more seeds, and keeps so many maps.
const MORE_SEEDS: usize = 32;
const MOST_MAPS: usize = 6;
const WIDE_RIVAL: f32 = 0.88;
/// So many of the best maps grow anew, each from so many places.
const REGROWN: usize = 2;
const CENTRES: usize = 4;
/// The radius that is kept of a map that grows anew, and what each round adds to it.
const CORE: f32 = 0.2;
const GROWTH: f32 = 0.08;
const GROWTH_ROUNDS: usize = 9;
const GROWTH_SAMPLES: usize = 128;

/// Distinct rough maps, the most consistent first.
pub fn search(election: &Election) -> Vec<Hypothesis> {
    let seeds = alike(election, 0..SEEDS).chain(known(election));
    rivals(grow(election, seeds), RIVAL)
}

/// Adds maps from more seeds, and from the middles of the best.
pub fn widen(election: &Election, mut pool: Vec<Hypothesis>) -> Vec<Hypothesis> {
    pool.par_iter_mut().for_each(|map| *map = settle(election, &map.anchors));
    pool.extend(grow(election, alike(election, SEEDS..SEEDS + MORE_SEEDS)));
    pool = best_distinct(election, pool, MOST_MAPS);
    pool.extend(regrown(election, &pool[..REGROWN.min(pool.len())]));
    rivals(best_distinct(election, pool, MOST_MAPS), WIDE_RIVAL)
}

fn grow(election: &Election, seeds: impl Iterator<Item = Anchor>) -> Vec<Hypothesis> {
    let mut pool: Vec<_> =
        seeds.map(|seed| Hypothesis { anchors: vec![seed], score: 0.0 }).collect();
    for (samples, rounds, survivors) in STAGES {
        pool.par_iter_mut().for_each(|hypothesis| {
            for _ in 0..rounds {
                *hypothesis = election.round(&hypothesis.anchors, samples);
            }
        });
        pool = best_distinct(election, pool, survivors);
    }
    pool
}

/// Each map grown outwards again from a few places in its more central half.
///
/// A limb that has chosen the wrong partner keeps voting for it. Here it has no vote until the front
/// reaches it on both shapes, so neither can a false contact on one shape lead the front astray.
fn regrown(election: &Election, maps: &[Hypothesis]) -> Vec<Hypothesis> {
    let regrow = |(map, number): (&Hypothesis, usize)| {
        let apart = |a: &Anchor, b: &Anchor| {
            let on_source = election.source.distance(a.source, b.source);
            on_source.max(election.target.distance(a.target, b.target))
        };
        // The cap keeps the sum finite where a shape has several pieces.
        let remoteness =
            |a: &&Anchor| map.anchors.iter().map(|b| apart(a, b).min(2.0)).sum::<f32>().to_bits();
        let mut central: Vec<_> = map.anchors.iter().collect();
        central.sort_by_cached_key(remoteness);
        let centre = central[number * central.len() / (2 * CENTRES)];
        let mut anchors = map.anchors.clone();
        for round in 0..GROWTH_ROUNDS {
            anchors.retain(|anchor| apart(centre, anchor) < CORE + GROWTH * round as f32);
            anchors = election.round(&anchors, GROWTH_SAMPLES).anchors;
        }
        settle(election, &anchors)
    };
    let jobs: Vec<_> = maps.iter().flat_map(|map| (0..CENTRES).map(move |n| (map, n))).collect();
    jobs.into_par_iter().map(regrow).collect()
}

/// A round like the last of [`grow`], so that the scores can be compared.
fn settle(election: &Election, voters: &[Anchor]) -> Hypothesis {
    election.round(voters, STAGES[STAGES.len() - 1].0)
}

/// Those of a sorted pool that have this share of the best score.
fn rivals(mut pool: Vec<Hypothesis>, share: f32) -> Vec<Hypothesis> {
    let least = share * pool[0].score;
    pool.retain(|hypothesis| hypothesis.score >= least);
    pool
}

/// Samples of each shape in turn, with their most alike sample on the other.
fn alike(election: &Election, numbers: Range<usize>) -> impl Iterator<Item = Anchor> {
    let cost = |&[s, t]: &[usize; 2]| election.likeness[s].costs[t];
    numbers.filter_map(move |number| {
        let sample = FIRST_SEED + number / 2;
        let pair = |other| if number.is_multiple_of(2) { [sample, other] } else { [other, sample] };
        let [s, t] = (0..SAMPLES).map(pair).min_by(|a, b| cost(a).total_cmp(&cost(b)))?;
        let turn = election.likeness[s].turns[t];
        Some(Anchor { source: s as u8, target: t as u8, turn, weight: 1.0 })
    })
}

/// The first landmarks, each at four turns.
fn known(election: &Election) -> impl Iterator<Item = Anchor> {
    let turned = |&[source, target]: &[u8; 2]| {
        [0, 64, 128, 192].map(|turn| Anchor { source, target, turn, weight: 1.0 })
    };
    election.landmarks.iter().take(LANDMARK_SEEDS).flat_map(turned)
}

fn best_distinct(election: &Election, mut pool: Vec<Hypothesis>, count: usize) -> Vec<Hypothesis> {
    pool.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut kept: Vec<Hypothesis> = Vec::new();
    for hypothesis in pool {
        if kept.len() < count && !kept.iter().any(|better| same(election, better, &hypothesis)) {
            kept.push(hypothesis);
        }
    }
    kept
}

fn same(election: &Election, one: &Hypothesis, other: &Hypothesis) -> bool {
    let gap = |(a, b): (&Anchor, &Anchor)| {
        election.source.distance(a.source, b.source) + election.target.distance(a.target, b.target)
    };
    let total: f32 = one.anchors.iter().zip(&other.anchors).map(gap).sum();
    total < SAME * one.anchors.len() as f32
}
