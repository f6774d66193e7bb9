//! Isometric matching of a few hundred samples, extended to every vertex.
//!
//! A [`SparseMatcher`] samples two shapes once. Each of its [`Trial`]s picks landmarks by a
//! [`SparseMethod`], lets them vote on a match for every keypoint, and scores how well those keep
//! distances and orientation. The best trial is completed to a map. [`match_sparsely`] does it all.

mod consensus;
mod densify;
mod evidence;
mod forward;
mod lift;
mod options;
mod piece;
mod plan;
mod posterior;
mod samples;
mod spectral;

use std::ops::Range;

use ndarray::Array2;
use rand::SeedableRng;
use rand_pcg::Pcg64;
use rayon::prelude::*;
use shapeprint_mesh::{Handedness, Mesh};

pub use self::options::{LandmarkDistances, SparseMethod, SparseOptions};
use self::{
    evidence::{Landmark, Model},
    piece::Piece,
    samples::Samples,
};
use crate::{Error, Match, Mirror, Side};

const SAMPLES: usize = 512;
/// The first source samples, which are all that a trial matches.
const KEYPOINTS: usize = 128;
/// Rounds of voting in every trial, and then in the few best.
const ROUNDS: [usize; 2] = [2, 4];
const FINALISTS: usize = 4;
/// A symmetric shape fits its mirror image about as well, so its misfit counts this many times.
const MIRROR_HANDICAP: f32 = 1.5;

/// Maps the source's vertices to the target's, keeping geodesic distances as well as it can.
///
/// Both may be meshes or point clouds, in any pose and scale. Only the largest piece of each takes
/// part: the source's other vertices get no match. Time and memory are about linear in the vertices.
pub fn match_sparsely(
    source: &Mesh,
    target: &Mesh,
    options: &SparseOptions,
) -> Result<Match, Error> {
    SparseMatcher::new(source, target, options)?.solve()
}

/// Two sampled shapes, on which trials can be run one by one.
pub struct SparseMatcher {
    source: Samples,
    target: Samples,
    options: SparseOptions,
    model: Model,
    keypoints: usize,
    /// The landmarks of the options.
    given: Vec<Landmark>,
    /// The log-likelihood of each source sample (row) at each target sample, by descriptors alone.
    priors: Array2<f32>,
}

/// One attempt: a target sample for each keypoint of the source.
#[derive(Debug, Clone, PartialEq)]
pub struct Trial {
    /// Each keypoint's vertex with its target vertex, after the given landmarks.
    pub pairs: Vec<[u32; 2]>,
    /// Whether it takes the target for a mirror image.
    pub handedness: Handedness,
    /// How well the pairs keep distances, directions and descriptors; 1 at most.
    pub score: f32,
    landmarks: Vec<Landmark>,
}

impl SparseMatcher {
    /// Samples both shapes, and measures the distances among the samples.
    pub fn new(source: &Mesh, target: &Mesh, options: &SparseOptions) -> Result<Self, Error> {
        let pinned = options.check([source, target].map(|shape| shape.positions().len()))?;
        let sample = |shape, side: Side, column: usize| {
            let piece = Piece::new(shape).map_err(|error| error.on(side))?;
            let on_piece = |pair: &[u32; 2]| {
                let vertex = pair[column];
                piece.from_original[vertex as usize].ok_or(Error::LandmarkApart { side, vertex })
            };
            let vertices = pinned.iter().map(on_piece).collect::<Result<Vec<_>, _>>()?;
            Samples::new(piece, SAMPLES, &vertices).map_err(|error| error.on(side))
        };
        let (source, target) =
            rayon::join(|| sample(source, Side::Source, 0), || sample(target, Side::Target, 1));
        let (source, target) = (source?, target?);
        let given =
            |n| Landmark { source: source.spread + n, target: target.spread + n, weight: 1.0 };
        Ok(Self {
            given: (0..pinned.len()).map(given).collect(),
            priors: source.log_likelihoods(&target),
            keypoints: KEYPOINTS.min(source.spread),
            model: Model::new(options.distances),
            options: options.clone(),
            source,
            target,
        })
    }

    /// Runs the trials that the options ask for, and completes the best.
    pub fn solve(&self) -> Result<Match, Error> {
        let mut trials = self.trials(0..self.options.trial_count())?;
        let merit = |trial: &Trial| match trial.handedness {
            Handedness::Same => trial.score,
            Handedness::Mirrored => 1.0 - MIRROR_HANDICAP * (1.0 - trial.score),
        };
        trials.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
        trials.truncate(FINALISTS);
        let settle = |trial: Trial| self.settle(trial.landmarks, trial.handedness, ROUNDS[1]);
        let finalists: Vec<Trial> = trials.into_par_iter().map(settle).collect();
        let best = finalists.iter().max_by(|a, b| merit(a).total_cmp(&merit(b)));
        let best = best.expect("at least one trial");
        Ok(Match { map: self.densify(best)?, handedness: best.handedness })
    }

    /// The trials with these numbers. Each depends only on its number and the options. Where mirror
    /// images are allowed, each number gives two, one of either handedness.
    pub fn trials(&self, numbers: Range<usize>) -> Result<Vec<Trial>, Error> {
        let hands = match self.options.mirror {
            Mirror::Forbidden => &[Handedness::Same][..],
            Mirror::Allowed => &[Handedness::Same, Handedness::Mirrored],
        };
        // Spectral matching ignores directions, so its rounds serve either handedness.
        let prepared = match self.options.method {
            SparseMethod::Spectral => vec![self.spectral_rounds(numbers.end)?; hands.len()],
            SparseMethod::Planned if numbers.start < plan::PLANS => {
                hands.par_iter().map(|&handedness| self.plan(handedness)).collect()
            }
            SparseMethod::Ransac | SparseMethod::Planned => vec![Vec::new(); hands.len()],
        };
        let planned = if self.options.method == SparseMethod::Planned { plan::PLANS } else { 0 };
        let trial = |number: usize, handedness, prepared: &Vec<Vec<Landmark>>| {
            let landmarks = prepared.get(number).cloned().unwrap_or_else(|| {
                // The draws are greediest at first, so they start anew after the plans.
                let number = number.checked_sub(planned).unwrap_or(number);
                let mut random =
                    Pcg64::seed_from_u64(self.options.seed.rotate_left(32) ^ number as u64);
                self.search_forward(number, handedness, &mut random)
            });
            self.settle(landmarks, handedness, ROUNDS[0])
        };
        let both = |number| {
            hands.iter().zip(&prepared).map(move |(&hand, prepared)| trial(number, hand, prepared))
        };
        Ok(numbers.into_par_iter().flat_map_iter(both).collect())
    }
}
