//! Plans the first trials by looking ahead.
//!
//! A pair's own descriptors cannot tell a left hand from a right one, however low their entropy. So
//! an opening pair is judged by what it leaves for the other keypoints. The best openings are played
//! out on a few keypoints, and none is played that an earlier one has already led to.

use std::f32::consts::TAU;

use rayon::prelude::*;
use shapeprint_mesh::{Handedness, with_simd};

use super::{SparseMatcher, evidence::Landmark, posterior::best};

/// The most trials that are planned.
pub(super) const PLANS: usize = 5;
/// The keypoints that give openings and play them out, and those that judge the best few.
const KEYPOINTS: [usize; 2] = [48, 64];
const ROUNDS: usize = 2;
/// So many of each keypoint's likely targets are openings, and so many openings are played out.
const OPENINGS: usize = 6;
const PLAYED: usize = 24;
/// The turns of the tangent plane that are tried at an opening.
const TURNS: usize = 8;
/// Descriptors err together, so their likelihoods are taken to this power.
const TEMPER: f32 = 0.15;
/// A plan has led to an opening if it puts that keypoint this near to its target.
const REACHED: f32 = 0.1;
/// Plans whose targets are this near on average are one and the same.
const SAME: f32 = 0.04;

/// Some landmarks, and how good they look.
struct Plan {
    landmarks: Vec<Landmark>,
    merit: f32,
}

impl SparseMatcher {
    /// The landmarks of up to [`PLANS`] distinct trials, the most promising first.
    pub(super) fn plan(&self, handedness: Handedness) -> Vec<Vec<Landmark>> {
        let [few, more] = KEYPOINTS.map(|count| count.min(self.keypoints));
        let mut played: Vec<Plan> = Vec::new();
        for ([source, target], opening) in self.openings(few, handedness) {
            let has_reached = |plan: &Plan| {
                let found = plan.landmarks[self.given.len() + source].target;
                self.target.fields[found].distances[target] < REACHED
            };
            if played.len() < PLAYED && !played.iter().any(has_reached) {
                played.push(self.play(opening, few, handedness));
            }
        }
        let finalists = self.best_distinct(played).into_par_iter();
        let finalists = finalists.map(|plan| self.play(plan, more, handedness)).collect();
        self.best_distinct(finalists).into_iter().map(|plan| plan.landmarks).collect()
    }

    /// Likely pairs of the first `count` keypoints with what follows from each, the best first.
    fn openings(&self, count: usize, handedness: Handedness) -> Vec<([usize; 2], Plan)> {
        let choices = |key: usize| {
            let likely = self.likely_targets(key, handedness).into_iter();
            likely.map(|(target, odds)| (target, (TEMPER * odds).exp())).collect()
        };
        let choices: Vec<Vec<_>> = (0..count).into_par_iter().map(choices).collect();
        let pairs = choices.par_iter().enumerate().flat_map_iter(|(source, own)| {
            own.iter().take(OPENINGS).map(move |&(target, _)| [source, target])
        });
        let judged = |pair| {
            with_simd(
                #[inline(always)]
                || (pair, self.look_ahead(pair, &choices, handedness)),
            )
        };
        let mut openings: Vec<_> = pairs.map(judged).collect();
        openings.sort_by(|a, b| b.1.merit.total_cmp(&a.1.merit));
        openings
    }

    /// Each keypoint takes the one of its `choices` that lies best as seen from a pair, under the
    /// turn that suits them all best. The merit is the share of their likelihood that is left.
    #[inline(always)]
    fn look_ahead(
        &self,
        [source, target]: [usize; 2],
        choices: &[Vec<(usize, f32)>],
        handedness: Handedness,
    ) -> Plan {
        let angles: [f32; TURNS] = std::array::from_fn(|turn| TAU * turn as f32 / TURNS as f32);
        let (cosines, sines) = (angles.map(f32::cos), angles.map(f32::sin));
        let (mut sums, mut possible, mut picks) = ([0.0; TURNS], f32::MIN_POSITIVE, Vec::new());
        for (key, choices) in choices.iter().enumerate().filter(|&(key, _)| key != source) {
            let (distance, ours) = self.source.fields[key].at(source, handedness);
            let (nearness, sharpness) =
                (self.model.weight(distance), self.model.sharpness(distance));
            let (mut supports, mut chosen) = ([0.0; TURNS], [0; TURNS]);
            for &(choice, likelihood) in choices {
                let change = self.target.fields[target].distances[choice] - distance;
                let support = nearness * likelihood * self.model.agreement(change, sharpness);
                if support > 0.0 {
                    let (_, theirs) = self.target.fields[choice].at(target, Handedness::Same);
                    let [fit, real, imaginary] = self.model.terms(support, ours, theirs);
                    for turn in 0..TURNS {
                        let support = fit + real * cosines[turn] + imaginary * sines[turn];
                        let gains = support > supports[turn];
                        chosen[turn] = if gains { choice as u32 } else { chosen[turn] };
                        supports[turn] = if gains { support } else { supports[turn] };
                    }
                }
            }
            sums.iter_mut().zip(supports).for_each(|(sum, support)| *sum += support);
            possible += nearness * choices[0].1;
            picks.push((key, chosen, supports));
        }
        let turn = best(&sums);
        let picked = picks.iter().map(|&(source, chosen, supports)| Landmark {
            source,
            target: chosen[turn] as usize,
            weight: supports[turn],
        });
        let mut landmarks = self.given.clone();
        landmarks.push(Landmark { source, target, weight: 1.0 });
        landmarks.extend(picked.filter(|landmark| landmark.weight > 0.0));
        Plan { landmarks, merit: sums[turn] / possible }
    }

    /// Lets a plan vote on the first `count` keypoints.
    fn play(&self, plan: Plan, count: usize, handedness: Handedness) -> Plan {
        let vote = |landmarks: Vec<Landmark>, _| self.vote(&landmarks, count, handedness);
        let landmarks = (0..ROUNDS).fold(plan.landmarks, vote);
        Plan { merit: self.score(&landmarks, handedness), landmarks }
    }

    fn best_distinct(&self, mut plans: Vec<Plan>) -> Vec<Plan> {
        plans.sort_by(|a, b| b.merit.total_cmp(&a.merit));
        let mut kept: Vec<Plan> = Vec::new();
        for plan in plans {
            let is_same = |other: &Plan| {
                let pairs = plan.landmarks.iter().zip(&other.landmarks).skip(self.given.len());
                let gaps = pairs.map(|(a, b)| self.target.fields[a.target].distances[b.target]);
                gaps.clone().sum::<f32>() < SAME * gaps.len() as f32
            };
            if kept.len() < PLANS && !kept.iter().any(is_same) {
                kept.push(plan);
            }
        }
        kept
    }
}
