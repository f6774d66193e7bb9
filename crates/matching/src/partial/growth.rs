//! Grows rough maps of the part, each with a scale of its own, from single matches.
//!
//! Matches vote for each other as they do between whole shapes, but only the part's samples choose.

use rayon::prelude::*;
use shapeprint_mesh::with_simd;

use super::{
    charts::{Flat, PART_SAMPLES, PartCharts, Sighting, direction},
    landmarks::Landmarks,
    likeness::{Likeness, Row, UNLIKE},
    sizes::Sizes,
};
use crate::{
    Matchable,
    dense::{
        atlas::{self, DIRECTIONS, SAMPLES},
        voting::{Anchor, TOLERANCE, vote},
    },
};

/// For each stage: the samples that choose, the rounds, and the guesses that survive.
const STAGES: [(usize, usize, usize); 3] = [(40, 4, 72), (72, 3, 30), (PART_SAMPLES, 2, TRIALS)];
const TRIALS: usize = 12;
/// No scale gets more than one in so many of the survivors' places, if there are other scales.
const QUOTA: usize = 3;
/// Guesses whose anchors are this near on average, in the part's units, are one and the same.
const SAME: f32 = 0.1;
/// Votes under this share of the mean are not cast.
const LEAST_VOTE: f32 = 0.5;
/// A sighting at distance d may be off by `SLACK` + `STRETCH` · d, in the part's units, and by
/// `CELL` for the spacing of the whole's samples.
const SLACK: f32 = 0.05;
const STRETCH: f32 = 0.25;
const CELL: f32 = 0.025;

/// A rough map.
#[derive(Debug, Clone)]
pub struct Guess {
    /// One for each of the part's first samples, in order, or else a lone seed.
    pub anchors: Vec<Anchor>,
    /// What takes the part's units to the whole's.
    pub scale: f32,
    /// From 0 to 1, how well the anchors agree with each other and look alike.
    pub score: f32,
}

/// A part whose samples are being matched with the whole's.
pub struct Growth<'a> {
    charts: &'a PartCharts,
    whole: &'a Matchable,
    likeness: &'a Likeness,
    sizes: &'a Sizes,
    /// Between the samples of the whole.
    distances: Vec<[f32; SAMPLES]>,
}

impl<'a> Growth<'a> {
    pub fn new(
        charts: &'a PartCharts,
        whole: &'a Matchable,
        likeness: &'a Likeness,
        sizes: &'a Sizes,
    ) -> Self {
        let row = |from| std::array::from_fn(|to| whole.atlas.distance(from, to as u8).min(1e3));
        Self { charts, whole, likeness, sizes, distances: (0..=u8::MAX).map(row).collect() }
    }

    /// Distinct guesses, the best first. There is at least one.
    pub fn search(&self, landmarks: &Landmarks) -> Vec<Guess> {
        let seeds = |rung| {
            let scale = self.sizes.scale(rung);
            let start = move |seed| Guess { anchors: vec![seed], scale, score: 0.0 };
            self.likeness.seeds(rung, self.whole).into_iter().chain(landmarks.seeds()).map(start)
        };
        let mut pool: Vec<_> = (0..self.sizes.count()).flat_map(seeds).collect();
        for (samples, rounds, survivors) in STAGES {
            pool.par_iter_mut().for_each(|guess| {
                (0..rounds).for_each(|_| *guess = self.round(guess, samples));
            });
            pool = self.best_distinct(pool, survivors);
        }
        pool
    }

    fn round(&self, guess: &Guess, count: usize) -> Guess {
        let rows = &self.likeness.0[self.sizes.nearest(guess.scale)][..count];
        with_simd(
            #[inline(always)]
            || self.orient(choose(&self.tally(guess, rows)), guess.scale, rows),
        )
    }

    /// The support of each pair of samples.
    #[inline(always)]
    fn tally(&self, guess: &Guess, rows: &[Row]) -> Vec<[f32; SAMPLES]> {
        let radii: [u8; 256] = std::array::from_fn(|radius| {
            atlas::radius(guess.scale * atlas::distance(radius as u8))
        });
        let voters = &guess.anchors;
        let mut support = vec![[0.0; SAMPLES]; rows.len()];
        for (sample, (support, row)) in support.iter_mut().zip(rows).enumerate() {
            let seen = |voter: &Anchor| &self.charts.0[voter.source as usize][sample];
            let (cast, possible) = voters.iter().fold((1e-9, 1e-9), |(cast, possible), voter| {
                (cast + seen(voter).weight * voter.weight, possible + seen(voter).weight)
            });
            // Whole weights that cannot overflow the 16-bit totals.
            let unit = cast * f32::from(TOLERANCE) / f32::from(u16::MAX);
            let mut totals = [0_u16; SAMPLES];
            for voter in voters {
                let (seen, theirs) = (seen(voter), &self.whole.atlas.charts[voter.target as usize]);
                let weight = seen.weight * voter.weight;
                if weight * voters.len() as f32 > LEAST_VOTE * cast {
                    let place = (radii[seen.radius as usize], seen.angle.wrapping_add(voter.turn));
                    vote(&mut totals, theirs, place, (weight / unit) as u16);
                }
            }
            let worth = unit / if voters.len() == 1 { 1.0 } else { possible };
            for t in 0..SAMPLES {
                support[t] = f32::from(totals[t]) * worth * row.appeal[t];
            }
        }
        support
    }

    /// Gives each anchor the turn, and all of them the scale, under which they agree best.
    #[inline(always)]
    fn orient(&self, mut anchors: Vec<Anchor>, scale: f32, rows: &[Row]) -> Guess {
        let directions = &*DIRECTIONS;
        let mut views = vec![(Flat::default(), 0.0, 0.0); anchors.len()];
        let (mut score, mut ours, mut theirs) = (0.0, 1e-9, 1e-9 * scale);
        for number in 0..anchors.len() {
            let (chart, target) = (&self.charts.0[number], anchors[number].target as usize);
            let (angles, distances) =
                (&self.whole.atlas.charts[target].angles, &self.distances[target]);
            let mut sum = Flat::default();
            for ((other, seen), view) in anchors.iter().zip(chart).zip(&mut views) {
                let [cos, sin] = directions[angles[other.target as usize] as usize];
                let turn = Flat::new(cos, sin) * seen.direction.conj();
                let distance = distances[other.target as usize];
                let sharpness = tolerance(scale, seen.distance).powi(-2);
                let miss = (distance - scale * seen.distance).powi(2) * sharpness;
                sum += turn * (other.weight * seen.weight * distance / (1.0 + miss));
                *view = (turn, distance, sharpness);
            }
            let turn = direction(sum);
            let (mut agreed, mut possible) = (0.0, 1e-9);
            for (&Sighting { distance, weight, .. }, view) in chart.iter().zip(&views) {
                let miss = (view.0 * view.1 - turn * (scale * distance)).norm_sqr() * view.2;
                let agreement = weight / (1.0 + miss).powi(2);
                (agreed, possible) = (agreed + agreement, possible + weight);
                (ours, theirs) = (ours + agreement * distance, theirs + agreement * view.1);
            }
            anchors[number].turn = atlas::angle(turn.re, turn.im);
            score += agreed / possible * rows[number].appeal[target] / (UNLIKE + 1.0);
        }
        Guess {
            score: score / anchors.len() as f32,
            anchors,
            scale: self.sizes.clamp(theirs / ours),
        }
    }

    fn best_distinct(&self, mut pool: Vec<Guess>, count: usize) -> Vec<Guess> {
        pool.sort_by(|a, b| b.score.total_cmp(&a.score));
        let mut places = vec![count / QUOTA.min(self.sizes.count()); self.sizes.count()];
        let mut kept: Vec<Guess> = Vec::new();
        for guess in pool {
            let is_same = |other: &Guess| {
                let pairs = guess.anchors.iter().zip(&other.anchors);
                let gaps = pairs.map(|(a, b)| self.distances[a.target as usize][b.target as usize]);
                gaps.sum::<f32>() < SAME * guess.scale * guess.anchors.len() as f32
            };
            let places = &mut places[self.sizes.nearest(guess.scale)];
            if kept.len() < count && *places > 0 && !kept.iter().any(is_same) {
                *places -= 1;
                kept.push(guess);
            }
        }
        kept
    }
}

/// By how much a sighting at `distance` may be off, in the whole's units.
#[inline(always)]
pub fn tolerance(scale: f32, distance: f32) -> f32 {
    CELL + scale * (SLACK + STRETCH * distance)
}

/// Each sample of the part takes its best supported partner.
#[inline(always)]
fn choose(support: &[[f32; SAMPLES]]) -> Vec<Anchor> {
    let mut anchors = Vec::with_capacity(support.len());
    for (source, row) in (0..=u8::MAX).zip(support) {
        // The bits of a float that is not negative sort as it does. The last byte holds the sample.
        let mut best = 0;
        for (target, value) in (0..SAMPLES as u32).zip(row) {
            best = best.max(value.to_bits() & !0xff | target);
        }
        anchors.push(Anchor {
            source,
            target: best as u8,
            turn: 0,
            weight: row[best as usize & 0xff],
        });
    }
    let heaviest = anchors.iter().map(|anchor| anchor.weight).fold(1e-30, f32::max);
    anchors.iter_mut().for_each(|anchor| anchor.weight /= heaviest);
    anchors
}
