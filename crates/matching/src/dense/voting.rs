//! Improves a set of matched samples by letting each match vote for the others.
//!
//! A match that knows its turn lays the chart around its source sample on the chart around its
//! target sample, and votes for the pairs that then nearly coincide. A turn cannot mirror, so left
//! is never laid on right. Votes are never negative, so a match on the far side of a false contact
//! or a hole merely abstains.

use std::sync::LazyLock;

use shapeprint_mesh::with_simd;

use super::{
    atlas::{self, Atlas, Chart, DIRECTIONS, NOWHERE, SAMPLES},
    context::Likeness,
};

/// A vote falls to nothing where the errors of radius and angle add up to this.
pub const TOLERANCE: u8 = 64;
/// The distance at which a vote counts half.
const HALF_REACH: f32 = 0.3;
const SHORT_HALF_REACH: f32 = 0.15;
/// How much unlike contexts take from the votes for a pair, and from the score of a map.
const CONTEXT_IN_VOTES: f32 = 2.0;
const CONTEXT_IN_SCORE: f32 = 2.0;
/// Votes under this share of the mean are not cast.
const LEAST_VOTE: f32 = 0.2;
const LANDMARK_WEIGHT: f32 = 5.0;

/// How much a match counts at each radius.
pub static REACH: LazyLock<[f32; 256]> = LazyLock::new(|| reach(HALF_REACH));
/// The same where long distances are not to be trusted.
pub static SHORT_REACH: LazyLock<[f32; 256]> = LazyLock::new(|| reach(SHORT_HALF_REACH));

fn reach(half: f32) -> [f32; 256] {
    std::array::from_fn(|radius| match radius as u8 {
        NOWHERE => 0.0,
        radius => 1.0 / (1.0 + (atlas::distance(radius) / half).powi(2)),
    })
}

/// A source sample and a target sample.
#[derive(Debug, Clone, Copy)]
pub struct Anchor {
    pub source: u8,
    pub target: u8,
    /// What turns an angle around the source sample into one around the target sample.
    pub turn: u8,
    /// How much its votes count, from 0 to 1.
    pub weight: f32,
}

/// A rough map: anchors that cover both shapes.
#[derive(Debug, Clone)]
pub struct Hypothesis {
    /// The first half was chosen by source samples and the second by target samples, in order.
    /// Any landmarks follow.
    pub anchors: Vec<Anchor>,
    /// From 0 to 1, how well the anchors agree with each other.
    pub score: f32,
}

/// Two shapes whose samples are being matched.
pub struct Election<'a> {
    pub source: &'a Atlas,
    pub target: &'a Atlas,
    pub likeness: &'a [Likeness],
    /// Pairs of samples that are known to match.
    pub landmarks: &'a [[u8; 2]],
    /// [`REACH`] or [`SHORT_REACH`].
    pub reach: &'a [f32; 256],
}

impl Election<'_> {
    /// Counts the votes of `voters`, and lets the first `count` samples of each shape choose.
    pub fn round(&self, voters: &[Anchor], count: usize) -> Hypothesis {
        with_simd(
            #[inline(always)]
            || {
                let mut anchors = self.choose(&self.tally(voters), count);
                let score = self.orient(&mut anchors);
                Hypothesis { score: score * self.obedience(&anchors[..2 * count]), anchors }
            },
        )
    }

    /// The score of a map that is given as pairs of samples, the same at any [`Self::reach`].
    pub fn judge(&self, pairs: impl Iterator<Item = [u8; 2]>) -> f32 {
        let anchor = |[source, target]: [u8; 2]| Anchor { source, target, turn: 0, weight: 1.0 };
        let mut anchors: Vec<_> = pairs.map(anchor).collect();
        let election = Self { reach: &SHORT_REACH, ..*self };
        election.orient(&mut anchors) * election.obedience(&anchors)
    }

    /// From 0 to 1, how well the distances of `anchors` to the landmarks are kept.
    fn obedience(&self, anchors: &[Anchor]) -> f32 {
        let (mut kept, mut possible) = (1e-9, 1e-9);
        for &[source, target] in self.landmarks {
            for anchor in anchors {
                let ours = atlas::radius(self.source.distance(source, anchor.source));
                let theirs = atlas::radius(self.target.distance(target, anchor.target));
                let reach = self.reach[ours.min(theirs) as usize];
                let room = TOLERANCE.saturating_sub(ours.abs_diff(theirs));
                kept += reach * f32::from(room);
                possible += reach * f32::from(TOLERANCE);
            }
        }
        kept / possible
    }

    /// The support of each pair of samples, from 0 to about 1.
    #[inline(always)]
    fn tally(&self, voters: &[Anchor]) -> Vec<[f32; SAMPLES]> {
        let reach = self.reach;
        let mut support = vec![[0.0; SAMPLES]; SAMPLES];
        let mut weights = vec![0.0; voters.len()];
        for (sample, row) in support.iter_mut().enumerate() {
            let (mut cast, mut possible) = (1e-9, 1e-9);
            for (weight, voter) in weights.iter_mut().zip(voters) {
                let reach = reach[self.source.charts[voter.source as usize].radii[sample] as usize];
                *weight = reach * voter.weight;
                cast += *weight;
                possible += reach;
            }
            // Whole weights that cannot overflow the 16-bit totals.
            let unit = cast * f32::from(TOLERANCE) / f32::from(u16::MAX);
            let mut totals = [0_u16; SAMPLES];
            for (&weight, voter) in weights.iter().zip(voters) {
                if weight * voters.len() as f32 > LEAST_VOTE * cast {
                    let ours = &self.source.charts[voter.source as usize];
                    let place = (ours.radii[sample], ours.angles[sample].wrapping_add(voter.turn));
                    let theirs = &self.target.charts[voter.target as usize];
                    vote(&mut totals, theirs, place, (weight / unit) as u16);
                }
            }
            // A lone seed says less about distant samples.
            let possible = if voters.len() == 1 { 1.0 } else { possible };
            let scale = unit / (f32::from(TOLERANCE) * possible);
            let costs = &self.likeness[sample].costs;
            for t in 0..SAMPLES {
                row[t] = f32::from(totals[t]) * scale / (1.0 + CONTEXT_IN_VOTES * costs[t].abs());
            }
        }
        support
    }

    #[inline(always)]
    fn choose(&self, support: &[[f32; SAMPLES]], count: usize) -> Vec<Anchor> {
        // The bits of a float that is not negative sort as it does. The last byte holds the sample.
        let key = |value: f32, sample: usize| value.to_bits() & !0xff | sample as u32;
        let (mut row_best, mut column_best) = ([0.0; SAMPLES], [0_u32; SAMPLES]);
        for (row, best) in support.iter().zip(&mut row_best) {
            let mut largest = 0;
            for t in 0..SAMPLES {
                largest = largest.max(row[t].to_bits());
                column_best[t] = column_best[t].max(row[t].to_bits());
            }
            *best = f32::from_bits(largest);
        }
        // A sample that already has a better partner is less attractive.
        let discount = |best: f32| (best + 1e-6).sqrt().recip();
        let column_best = column_best.map(f32::from_bits);
        let (row_discount, column_discount) = (row_best.map(discount), column_best.map(discount));
        let (mut of_source, mut of_target) = ([0; SAMPLES], [0; SAMPLES]);
        for (s, row) in support.iter().enumerate() {
            let mut largest = 0;
            for t in 0..SAMPLES {
                largest = key(row[t] * column_discount[t], t).max(largest);
                of_target[t] = key(row[t] * row_discount[s], s).max(of_target[t]);
            }
            of_source[s] = largest;
        }
        let by_source = (0..count).map(|s| [s as u8, of_source[s] as u8]);
        let by_target = (0..count).map(|t| [of_target[t] as u8, t as u8]);
        let anchor = |[source, target]: [u8; 2]| {
            let (s, t) = (source as usize, target as usize);
            let value = support[s][t];
            let mutual = value * value / (row_best[s] * column_best[t] + 1e-12);
            let weight = value * mutual;
            Anchor { source, target, turn: 0, weight }
        };
        let mut anchors: Vec<_> = by_source.chain(by_target).map(anchor).collect();
        let heaviest = anchors.iter().map(|anchor| anchor.weight).fold(1e-30, f32::max);
        anchors.iter_mut().for_each(|anchor| anchor.weight /= heaviest);
        let weight = LANDMARK_WEIGHT;
        let known = |&[source, target]: &[u8; 2]| Anchor { source, target, turn: 0, weight };
        anchors.extend(self.landmarks.iter().map(known));
        anchors
    }

    /// Gives each anchor the turn under which it agrees best with the others, and returns the mean
    /// agreement.
    #[inline(always)]
    pub fn orient(&self, anchors: &mut [Anchor]) -> f32 {
        let (reach, directions) = (self.reach, &*DIRECTIONS);
        let mut seen = vec![(0, 0, 0.0); anchors.len()];
        let mut score = 0.0;
        for number in 0..anchors.len() {
            let ours = &self.source.charts[anchors[number].source as usize];
            let theirs = &self.target.charts[anchors[number].target as usize];
            let (mut x, mut y) = (0.0, 0.0);
            for (other, seen) in anchors.iter().zip(&mut seen) {
                let (s, t) = (other.source as usize, other.target as usize);
                let room = TOLERANCE.saturating_sub(ours.radii[s].abs_diff(theirs.radii[t]));
                let turn = theirs.angles[t].wrapping_sub(ours.angles[s]);
                let reach = reach[ours.radii[s].min(theirs.radii[t]) as usize];
                let weight = other.weight * reach * f32::from(room);
                let [cos, sin] = directions[turn as usize];
                (x, y) = (x + weight * cos, y + weight * sin);
                *seen = (room, turn, reach);
            }
            let turn = atlas::angle(x, y);
            let (mut agreed, mut possible) = (0.0, 1e-9);
            for &(room, other_turn, reach) in &seen {
                agreed += reach * f32::from(room.saturating_sub(between(turn, other_turn)));
                possible += reach;
            }
            anchors[number].turn = turn;
            let Anchor { source, target, .. } = anchors[number];
            let cost = self.likeness[source as usize].costs[target as usize];
            score += agreed / possible / (1.0 + CONTEXT_IN_SCORE * cost);
        }
        score / (f32::from(TOLERANCE) * anchors.len() as f32)
    }
}

#[inline(always)]
fn between(angle: u8, other: u8) -> u8 {
    (angle.wrapping_sub(other) as i8).unsigned_abs()
}

/// Votes for the samples near `place` in a chart.
#[inline(always)]
pub fn vote(totals: &mut [u16; SAMPLES], chart: &Chart, place: (u8, u8), weight: u16) {
    for ((total, radius), &angle) in totals.iter_mut().zip(&chart.radii).zip(&chart.angles) {
        let room = TOLERANCE.saturating_sub(radius.abs_diff(place.0));
        let closeness = room.saturating_sub(between(angle, place.1));
        *total = total.wrapping_add(weight.wrapping_mul(closeness.into()));
    }
}
