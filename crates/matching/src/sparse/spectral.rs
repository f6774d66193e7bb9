//! Spectral matching of keypoints, after Leordeanu and Hebert, *A Spectral Technique for
//! Correspondence Problems Using Pairwise Constraints* (2005), with geodesic distances.

use rayon::prelude::*;
use shapeprint_assignment::{Candidates, Pairs, Problem};
use shapeprint_mesh::Handedness;
use sprs::CsMat;

use super::{SparseMatcher, evidence::Landmark};
use crate::Error;

const ITERATIONS: usize = 30;
/// Targets this close to an accepted one count as the same match.
const SAME_PLACE: f32 = 0.08;
/// The mean agreement with the accepted pairs that a further one needs.
const LEAST_AGREEMENT: f32 = 0.75;

impl SparseMatcher {
    /// The landmarks of each round. The leading eigenvector shows one cluster of consistent pairs,
    /// which may be a mirror image, so each round leaves out the pairs that earlier ones took.
    pub(super) fn spectral_rounds(&self, rounds: usize) -> Result<Vec<Vec<Landmark>>, Error> {
        let mut pairs = self.likely_pairs();
        let mut found = Vec::new();
        for _ in 0..rounds {
            let matrix = self.compatibilities(&pairs);
            let list = pairs.iter().map(|pair| pair.map(|sample| sample as u32)).collect();
            let candidates = Candidates::new(self.keypoints, self.target.fields.len(), list)?;
            let problem =
                Problem::new(candidates, vec![0.0; pairs.len()], Pairs::Sparse(matrix.view()))?;
            let landmarks = self.accept(&pairs, &problem.leading_eigenvector(ITERATIONS)?);
            let is_taken = |&[source, target]: &[usize; 2]| {
                let distances = &self.target.fields[target].distances;
                landmarks.iter().any(|l| l.source == source && distances[l.target] < SAME_PLACE)
            };
            pairs.retain(|pair| !is_taken(pair));
            found.push(landmarks);
        }
        Ok(found)
    }

    fn likely_pairs(&self) -> Vec<[usize; 2]> {
        let likeliest = |key: usize| {
            self.likely_targets(key, Handedness::Same)
                .into_iter()
                .map(move |(target, _)| [key, target])
        };
        (0..self.keypoints).flat_map(likeliest).collect()
    }

    fn compatibility(&self, [s, t]: [usize; 2], other: [usize; 2]) -> f32 {
        let here = self.source.fields[s].distances[other[0]];
        let there = self.target.fields[t].distances[other[1]];
        let agreement = self.model.agreement(here - there, self.model.sharpness(here));
        if s == other[0] || t == other[1] { 0.0 } else { self.model.weight(here) * agreement }
    }

    /// The upper triangle.
    fn compatibilities(&self, pairs: &[[usize; 2]]) -> CsMat<f64> {
        let row = |a: usize| {
            let later = (a + 1..pairs.len()).map(|b| (b, self.compatibility(pairs[a], pairs[b])));
            later.filter(|&(_, score)| score > 0.0).collect::<Vec<_>>()
        };
        let rows: Vec<_> = (0..pairs.len()).into_par_iter().map(row).collect();
        let (mut starts, mut columns, mut scores) = (vec![0], Vec::new(), Vec::new());
        for row in rows {
            columns.extend(row.iter().map(|&(column, _)| column));
            scores.extend(row.iter().map(|&(_, score)| f64::from(score)));
            starts.push(columns.len());
        }
        CsMat::new((pairs.len(), pairs.len()), starts, columns, scores)
    }

    /// Takes pairs from the strongest down, if they agree with most of those already taken. That
    /// keeps to one map where a symmetry has mixed two in the eigenvector.
    fn accept(&self, pairs: &[[usize; 2]], strengths: &[f64]) -> Vec<Landmark> {
        let mut order: Vec<usize> = (0..pairs.len()).collect();
        order.sort_by(|&a, &b| strengths[b].total_cmp(&strengths[a]));
        let mut landmarks = self.given.clone();
        for [source, target] in order.into_iter().map(|place| pairs[place]) {
            if landmarks.iter().any(|l| l.source == source || l.target == target) {
                continue;
            }
            let surplus = |l: &Landmark| {
                let most = self.model.weight(self.source.fields[source].distances[l.source]);
                self.compatibility([source, target], [l.source, l.target]).max(0.0)
                    - LEAST_AGREEMENT * most
            };
            if landmarks.iter().map(surplus).sum::<f32>() >= 0.0 {
                landmarks.push(Landmark { source, target, weight: 1.0 });
            }
        }
        landmarks
    }
}
