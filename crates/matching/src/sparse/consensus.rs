//! From a few landmarks to a match for every keypoint, and the score by which trials compete.

use rayon::prelude::*;
use shapeprint_mesh::{Handedness, with_simd};

use super::{
    SparseMatcher, Trial,
    evidence::{Evidence, Landmark, Model},
    posterior::best,
};

/// The log-odds that one landmark's full support is worth.
const TRUST: f32 = 10.0;
/// Landmarks err together, so any number of them are no surer than this many independent ones.
const INDEPENDENT: f32 = 5.0;
/// The weight of the descriptors in a trial's score.
const DESCRIPTORS: f32 = 0.02;
/// The share of a trial's score that is for how well the given landmarks fit in, however few.
const OBEDIENCE: f32 = 0.5;
/// The likely target samples of each keypoint.
const CANDIDATES: usize = 16;

impl SparseMatcher {
    /// What the other landmarks say about a source sample.
    #[inline(always)]
    pub(super) fn evidence(
        &self,
        sample: usize,
        landmarks: &[Landmark],
        (model, handedness): (&Model, Handedness),
    ) -> Evidence {
        let mut evidence = Evidence::new(self.target.fields.len());
        let distances = &self.source.fields[sample].distances;
        for &Landmark { source, target, weight } in landmarks {
            if source != sample && distances[source] < model.horizon {
                let fields = [&self.source.fields[source], &self.target.fields[target]];
                evidence.add((model, handedness), sample, fields, weight);
            }
        }
        evidence
    }

    /// For each target sample, from the landmarks and the descriptors, up to a constant.
    #[inline(always)]
    pub(super) fn log_odds(&self, sample: usize, evidence: &Evidence) -> Vec<f32> {
        let mut odds = self.priors.row(sample).to_vec();
        evidence.add_supports(TRUST / (1.0 + evidence.weight / INDEPENDENT), &mut odds);
        odds
    }

    /// The target samples that suit a keypoint's descriptor and the given landmarks best, with their
    /// log-odds, the likeliest first.
    pub(super) fn likely_targets(&self, key: usize, handedness: Handedness) -> Vec<(usize, f32)> {
        let evidence = self.evidence(key, &self.given, (&self.model, handedness));
        let mut targets: Vec<_> = self.log_odds(key, &evidence).into_iter().enumerate().collect();
        targets.sort_by(|a, b| b.1.total_cmp(&a.1));
        targets.truncate(CANDIDATES);
        targets
    }

    /// The given landmarks, then a match for each of the first `count` keypoints, weighted by how
    /// well `landmarks` support it.
    pub(super) fn vote(
        &self,
        landmarks: &[Landmark],
        count: usize,
        handedness: Handedness,
    ) -> Vec<Landmark> {
        let matched = |source: usize| {
            with_simd(
                #[inline(always)]
                || {
                    let evidence = self.evidence(source, landmarks, (&self.model, handedness));
                    let target = best(&self.log_odds(source, &evidence));
                    Landmark { source, target, weight: evidence.share(target).powi(2) }
                },
            )
        };
        let voted = (0..count).into_par_iter().map(matched);
        self.given.par_iter().copied().chain(voted).collect()
    }

    /// Votes `rounds` times, each time with the last round's matches as the landmarks.
    pub(super) fn settle(
        &self,
        mut landmarks: Vec<Landmark>,
        handedness: Handedness,
        rounds: usize,
    ) -> Trial {
        for _ in 0..rounds {
            landmarks = self.vote(&landmarks, self.keypoints, handedness);
        }
        let pair = |l: &Landmark| [self.source.original(l.source), self.target.original(l.target)];
        let pairs = landmarks.iter().map(pair).collect();
        Trial { pairs, score: self.score(&landmarks, handedness), handedness, landmarks }
    }

    /// The mean support of the matches for each other. Pairs count if they are near on either
    /// shape, so that folding two limbs onto one is paid for.
    pub(super) fn score(&self, landmarks: &[Landmark], handedness: Handedness) -> f32 {
        let model = &self.model;
        let support = |here: &Landmark| {
            let (mut fit, mut real, mut imaginary, mut total) = (0.0, 0.0, 0.0, f32::MIN_POSITIVE);
            for other in landmarks.iter().filter(|other| other.source != here.source) {
                let (d, from) = self.source.fields[other.source].at(here.source, handedness);
                let (e, to) = self.target.fields[other.target].at(here.target, Handedness::Same);
                let weight = model.weight(d.min(e));
                let agreement = model.agreement(e - d, model.sharpness(d.min(e)));
                let terms = model.terms(weight * agreement, from, to);
                (fit, real, imaginary) = (fit + terms[0], real + terms[1], imaginary + terms[2]);
                total += weight;
            }
            let prior = self.priors[[here.source, here.target]];
            (fit + real.hypot(imaginary)) / total + DESCRIPTORS * prior
        };
        let mean = |some: &[Landmark]| some.iter().map(support).sum::<f32>() / some.len() as f32;
        match &self.given[..] {
            [] => mean(landmarks),
            given => OBEDIENCE * mean(given) + (1.0 - OBEDIENCE) * mean(landmarks),
        }
    }
}
