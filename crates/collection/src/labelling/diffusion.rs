//! Spreads labels over a class's neighbour graph.
//!
//! With S the normalised adjacency matrix, (I − αS)⁻¹ sums random walks of every length: Zhou,
//! Bousquet, Lal, Weston and Schölkopf, "Learning with local and global consistency", 2004. It is
//! the kernel of a regression on the labelled shapes, which one sparse solve carries out.

use std::array::from_fn;

use rayon::prelude::*;
use shapeprint_vectors::{Metric, Neighbour, NeighbourGraph};

use super::features::{Features, Weights};

/// Each shape has this many links, or one for each doubling of a collection that is large.
const LEAST_LINKS: usize = 5;
/// How many more candidates than links are sought, since the search for them is approximate.
pub(super) const SPARE_LINKS: usize = 8;
/// Added to squared distances, so that copies have a scale.
pub(super) const LEAST_SQUARE: f32 = 1e-4;
/// How fast a link weakens with its relative length.
const FALLOFF: f32 = 3.5;
/// α: the chance that a walk takes another step.
const ONWARD: f32 = 0.96;
/// Conjugate gradients gain a digit in about ten steps, whatever the size of the graph.
const STEPS: usize = 50;
/// Systems that are solved side by side. Each but the first leaves out some labels.
pub(super) const LANES: usize = 16;

pub(super) type Lanes = [f32; LANES];

pub(super) fn link_count(shapes: usize) -> usize {
    LEAST_LINKS.max((shapes / 2 + 1).ilog2() as usize)
}

/// For each shape, its links with their entries of S.
pub(super) struct Graph(Vec<Vec<(u32, f32)>>);

impl Graph {
    pub fn new(features: &Features, weights: &Weights) -> Self {
        let digests = features.digests(weights);
        let links = link_count(digests.len());
        let shortlists =
            NeighbourGraph::approximate(digests.len() as u32, links + SPARE_LINKS, |a, b| {
                Metric::Euclidean.distance(&digests[a as usize], &digests[b as usize])
            });
        let nearest = |shape: usize| {
            let measure = |&Neighbour { index, .. }: &Neighbour| Neighbour {
                index,
                distance: features.distance(shape, index as usize, weights) + LEAST_SQUARE,
            };
            let mut list: Vec<_> =
                shortlists.neighbours(shape as u32).iter().map(measure).collect();
            list.sort_unstable();
            list.truncate(links);
            list
        };
        Self::of_lists(&(0..digests.len()).into_par_iter().map(nearest).collect::<Vec<_>>())
    }

    /// Links fall off with squared distance, in units of what is usual around their two ends:
    /// Zelnik-Manor and Perona, "Self-tuning spectral clustering", 2004.
    pub fn of_lists(lists: &[Vec<Neighbour>]) -> Self {
        let mean = |list: &Vec<Neighbour>| {
            list.iter().map(|n| n.distance).sum::<f32>() / list.len() as f32
        };
        let scales: Vec<f32> = lists.iter().map(|list| mean(list).sqrt()).collect();
        let mut links = vec![Vec::new(); lists.len()];
        for (shape, list) in lists.iter().enumerate() {
            for &Neighbour { index, distance } in list {
                let relative = distance / (scales[shape] * scales[index as usize]);
                // The floor keeps a shape beside a heap of copies from being cut off.
                let weight = (-FALLOFF * relative).exp().max(1e-6);
                links[shape].push((index, weight));
                links[index as usize].push((shape as u32, weight));
            }
        }
        let root_degree = |links: &Vec<(u32, f32)>| links.iter().map(|l| l.1).sum::<f32>().sqrt();
        let roots: Vec<f32> = links.iter().map(root_degree).collect();
        for (links, root) in links.iter_mut().zip(&roots) {
            links.iter_mut().for_each(|(other, weight)| *weight /= root * roots[*other as usize]);
        }
        Self(links)
    }

    /// Solves (I − αS + diag(`holds`)) f = `sources` in each lane.
    pub fn solve(&self, holds: &[Lanes], sources: Vec<Lanes>) -> Vec<Lanes> {
        let dot = |a: &[Lanes], b: &[Lanes]| {
            let add = |sum: Lanes, (a, b): (&Lanes, &Lanes)| from_fn(|n| sum[n] + a[n] * b[n]);
            a.iter().zip(b).fold([0.0; LANES], add)
        };
        let ratio = |a: Lanes, b: Lanes| from_fn(|n| if b[n] > 1e-20 { a[n] / b[n] } else { 0.0 });
        let (mut values, mut image) = (vec![[0.0; LANES]; holds.len()], sources.clone());
        let (mut direction, mut residual) = (sources.clone(), sources);
        let mut size = dot(&residual, &residual);
        for _ in 0..STEPS {
            for (shape, links) in self.0.iter().enumerate() {
                let walked = links.iter().fold([0.0; LANES], |sum, &(other, weight)| {
                    from_fn(|n| sum[n] + weight * direction[other as usize][n])
                });
                let (own, hold) = (direction[shape], holds[shape]);
                image[shape] = from_fn(|n| (1.0 + hold[n]) * own[n] - ONWARD * walked[n]);
            }
            let step: Lanes = ratio(size, dot(&direction, &image));
            for shape in 0..values.len() {
                values[shape] = from_fn(|n| values[shape][n] + step[n] * direction[shape][n]);
                residual[shape] = from_fn(|n| residual[shape][n] - step[n] * image[shape][n]);
            }
            let earlier = std::mem::replace(&mut size, dot(&residual, &residual));
            let keep: Lanes = ratio(size, earlier);
            for (direction, residual) in direction.iter_mut().zip(&residual) {
                *direction = from_fn(|n| residual[n] + keep[n] * direction[n]);
            }
        }
        values
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::{DMatrix, DVector};
    use rand::{Rng, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;

    #[test]
    fn each_lane_agrees_with_a_dense_solve() {
        let random = &mut Pcg64::seed_from_u64(0);
        let mut link = |index| Neighbour { index, distance: random.random_range(0.1..1.0) };
        let lists: Vec<_> = (0..80).map(|n| vec![link((n + 1) % 80), link((n + 3) % 80)]).collect();
        let graph = Graph::of_lists(&lists);
        let holds: Vec<Lanes> =
            (0..80).map(|_| from_fn(|_| random.random_bool(0.2).into())).collect();
        let sources: Vec<Lanes> = (0..80).map(|n| holds[n].map(|h| h * (n % 2) as f32)).collect();
        let values = graph.solve(&holds, sources.clone());
        for lane in 0..LANES {
            let column = |rows: &[Lanes]| DVector::from_fn(80, |shape, _| rows[shape][lane]);
            let mut matrix = DMatrix::from_diagonal(&column(&holds).add_scalar(1.0));
            for (shape, links) in graph.0.iter().enumerate() {
                links
                    .iter()
                    .for_each(|&(to, entry)| matrix[(shape, to as usize)] -= ONWARD * entry);
            }
            let expected = matrix.cholesky().unwrap().solve(&column(&sources));
            assert!((expected - column(&values)).amax() < 1e-3);
        }
    }
}
