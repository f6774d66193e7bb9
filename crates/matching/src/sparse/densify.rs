//! From the keypoints to all samples, and from those to every vertex.
//!
//! A vertex goes to its nearest neighbour in landmark coordinates, which are its distances to the
//! landmarks. The variance of the posterior marks unstable and missing matches, after Tevs and
//! others, *Animation Cartography* (2012).

use ndarray::{Array2, aview1};
use rayon::prelude::*;
use shapeprint_mesh::{Handedness, Neighbours, nearest_neighbours, with_simd};

use super::{
    SparseMatcher, Trial,
    evidence::{Landmark, Model},
    lift::lift,
    posterior::{Posterior, best},
    samples::Samples,
};
use crate::{Error, PointMap};

/// In each round among all samples, the distance at which a landmark counts half.
const REACHES: [f32; 6] = [0.3, 0.24, 0.19, 0.15, 0.12, 0.1];
/// The log-odds of a sample that all landmarks support, over one that none does.
const CERTAINTY: f32 = 20.0;
const SINKHORN_ROUNDS: usize = 5;
/// The samples to which every vertex is measured, and how many of them serve as its coordinates.
const CHART_LANDMARKS: usize = 256;
const COORDINATES: usize = 16;
const CHART_REACH: f32 = 0.07;
/// The points of the target that a match may move to in one step.
const NEIGHBOURS: usize = 16;
/// The standard deviation of a match at which its confidence is quartered.
const DOUBTFUL_SPREAD: f32 = 0.2;

impl SparseMatcher {
    /// The map that a trial leads to, with a confidence for each vertex.
    pub(super) fn densify(&self, trial: &Trial) -> Result<PointMap, Error> {
        let matches = REACHES.iter().fold(trial.landmarks.clone(), |landmarks, &reach| {
            self.match_samples(&landmarks, (&self.model.local(reach), trial.handedness))
        });
        let confidences: Vec<f32> = matches.par_iter().map(|l| self.confidence(l, trial)).collect();
        let (given, spread) = matches.split_at(self.given.len());
        let chart = Chart::new(self, &matches[..matches.len().min(given.len() + CHART_LANDMARKS)])?;
        let axes: Vec<_> =
            spread.par_iter().map(|l| chart.nearest(&self.source, l.source)).collect();

        let place = |(vertex, &cell): (usize, &usize)| {
            let start = self.target.vertices[spread[cell].target];
            chart.locate(vertex, &axes[cell], start)
        };
        let images: Vec<_> = self.source.cells.par_iter().enumerate().map(place).collect();
        let mut targets = lift(&self.source.piece, &self.target.piece, &images);
        let of_cell = |vertex: u32| confidences[given.len() + self.source.cells[vertex as usize]];
        let on_piece = self.source.piece.from_original.iter();
        let confidence = on_piece.map(|vertex| vertex.map_or(0.0, of_cell)).collect();
        for &[source, target] in &self.options.landmarks {
            targets[source as usize] = Some(target);
        }
        PointMap::new(targets, self.target.piece.from_original.len())?.with_confidence(confidence)
    }

    /// One vote among all samples. Sinkhorn's scaling makes them share the target evenly, where
    /// each alone would slide to the same few places.
    fn match_samples(&self, landmarks: &[Landmark], view: (&Model, Handedness)) -> Vec<Landmark> {
        let count = self.target.fields.len();
        let row = |sample: usize| {
            with_simd(
                #[inline(always)]
                || {
                    let evidence = self.evidence(sample, landmarks, view);
                    let mut logs = vec![0.0; count];
                    evidence.add_supports(CERTAINTY / evidence.weight.max(1e-9), &mut logs);
                    (Posterior::new(logs).odds, evidence)
                },
            )
        };
        let rows: Vec<_> = (0..self.source.spread).into_par_iter().map(row).collect();
        let mut scales = ndarray::Array1::ones(count);
        for _ in 0..SINKHORN_ROUNDS {
            let mut sums = ndarray::Array1::from_elem(count, 1e-12);
            for (odds, _) in &rows {
                sums.scaled_add(1.0 / scales.dot(&aview1(odds)), &aview1(odds));
            }
            scales = sums.mapv(f32::recip);
        }
        let matched = rows.iter().enumerate().map(|(source, (odds, evidence))| {
            let target = best(&(&scales * &aview1(odds)).to_vec());
            Landmark { source, target, weight: evidence.share(target).sqrt().sqrt().max(1e-3) }
        });
        self.given.iter().copied().chain(matched).collect()
    }

    /// The share of the keypoints' support that a match has, lowered where the posterior is wide.
    fn confidence(&self, matched: &Landmark, trial: &Trial) -> f32 {
        with_simd(
            #[inline(always)]
            || {
                let view = (&self.model, trial.handedness);
                let evidence = self.evidence(matched.source, &trial.landmarks, view);
                let posterior = Posterior::new(self.log_odds(matched.source, &evidence));
                let distances = &self.target.fields[matched.target].distances;
                let squares = posterior.odds.iter().zip(distances).map(|(odds, d)| odds * d * d);
                let variance = squares.sum::<f32>() / posterior.total;
                (evidence.share(matched.target) / (1.0 + variance / DOUBTFUL_SPREAD.powi(2)))
                    .powi(2)
            },
        )
    }
}

/// Landmark coordinates on both shapes.
struct Chart<'a> {
    landmarks: &'a [Landmark],
    model: Model,
    /// A row for each landmark and a column for each vertex.
    source: Array2<f32>,
    target: Array2<f32>,
    neighbours: Neighbours,
}

impl<'a> Chart<'a> {
    fn new(matcher: &SparseMatcher, landmarks: &'a [Landmark]) -> Result<Self, Error> {
        let table = |shape: &Samples, sample: fn(&Landmark) -> usize| {
            let vertices: Vec<u32> = landmarks.iter().map(|l| shape.vertices[sample(l)]).collect();
            shape.piece.paths.table(&vertices)
        };
        Ok(Self {
            landmarks,
            model: matcher.model.local(CHART_REACH),
            source: table(&matcher.source, |landmark| landmark.source)?,
            target: table(&matcher.target, |landmark| landmark.target)?,
            neighbours: nearest_neighbours(matcher.target.piece.mesh.positions(), NEIGHBOURS),
        })
    }

    /// The landmarks nearest to a source sample.
    fn nearest(&self, source: &Samples, sample: usize) -> Vec<usize> {
        let distance = |axis: usize| source.fields[sample].distances[self.landmarks[axis].source];
        let mut axes: Vec<usize> = (0..self.landmarks.len()).collect();
        axes.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        axes.truncate(COORDINATES);
        axes
    }

    /// Moves from `start` to target vertices that agree better with `vertex`, while any near do.
    fn locate(&self, vertex: usize, axes: &[usize], start: u32) -> u32 {
        let coordinate = |&axis: &usize| {
            let own = self.source[[axis, vertex]];
            let weight = self.landmarks[axis].weight * self.model.weight(own);
            (self.target.row(axis), own, weight, self.model.sharpness(own))
        };
        let coordinates: Vec<_> = axes.iter().map(coordinate).collect();
        let fit = |choice: u32| -> f32 {
            let terms = coordinates.iter().map(|(theirs, own, weight, sharpness)| {
                weight * self.model.agreement(theirs[choice as usize] - own, *sharpness)
            });
            terms.sum()
        };
        let mut here = (start, fit(start));
        loop {
            let choices = self.neighbours.of(here.0 as usize).iter().map(|&next| (next, fit(next)));
            let next = choices.fold(here, |best, next| if next.1 > best.1 { next } else { best });
            if next.0 == here.0 {
                return here.0;
            }
            here = next;
        }
    }
}
