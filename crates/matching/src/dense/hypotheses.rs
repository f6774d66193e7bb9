//! Grows many rough maps from single matches, and keeps the best few.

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

/// Distinct rough maps in which every sample has chosen, the most consistent first.
pub fn search(election: &Election) -> Vec<Hypothesis> {
    let start = |seed| Hypothesis { anchors: vec![seed], score: 0.0 };
    let mut pool: Vec<_> = seeds(election).map(start).collect();
    for (samples, rounds, survivors) in STAGES {
        pool.par_iter_mut().for_each(|hypothesis| {
            for _ in 0..rounds {
                *hypothesis = election.round(&hypothesis.anchors, samples);
            }
        });
        pool = best_distinct(election, pool, survivors);
    }
    let rivals = pool.par_iter().filter(|hypothesis| hypothesis.score >= RIVAL * pool[0].score);
    rivals.map(|hypothesis| election.round(&hypothesis.anchors, SAMPLES)).collect()
}

/// Samples of each shape in turn, with their most alike sample on the other; then landmarks.
fn seeds(election: &Election) -> impl Iterator<Item = Anchor> {
    let cost = |&[s, t]: &[usize; 2]| election.likeness[s].costs[t];
    let alike = move |number: usize| {
        let sample = FIRST_SEED + number / 2;
        let pair = |other| if number.is_multiple_of(2) { [sample, other] } else { [other, sample] };
        let [s, t] = (0..SAMPLES).map(pair).min_by(|a, b| cost(a).total_cmp(&cost(b)))?;
        let turn = election.likeness[s].turns[t];
        Some(Anchor { source: s as u8, target: t as u8, turn, weight: 1.0 })
    };
    let turned = |&[source, target]: &[u8; 2]| {
        [0, 64, 128, 192].map(|turn| Anchor { source, target, turn, weight: 1.0 })
    };
    let known = election.landmarks.iter().take(LANDMARK_SEEDS).flat_map(turned);
    (0..SEEDS).filter_map(alike).chain(known)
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
