//! The sparse matchers on the sets with known correspondence, after random placing and renumbering.
//!
//! Every third pair, from the first, is in the part that the defaults were chosen on.

use rayon::prelude::*;
use shapeprint_matching::{
    LandmarkDistances::{self, Plain, Robust},
    PointMap, Ruler, SparseMatcher,
    SparseMethod::{self, Planned, Ransac, Spectral},
    SparseOptions, Trial, match_sparsely,
};
use shapeprint_mesh::Mesh;
use shapeprint_samples::{Transformation, transform};

use crate::sets::{data, pairs, truth};

const MOST_TRIALS: usize = 100;

struct Pair {
    shapes: [Mesh; 2],
    ruler: Ruler,
    truth: Vec<[u32; 2]>,
}

impl Pair {
    fn load(set: &str, names: &[String; 2], number: usize) -> Self {
        let [source, target] = [0, 1].map(|side| {
            let mesh =
                shapeprint_mesh_io::read(data(set).join(format!("{}.off", names[side]))).unwrap();
            let steps = [Transformation::Rigid, Transformation::Renumber];
            transform(&mesh, &steps, (2 * number + side) as u64).unwrap()
        });
        let moved =
            |[s, t]: [u32; 2]| [source.vertex_map[s as usize], target.vertex_map[t as usize]];
        let truth = truth(set, names, [source.vertex_map.len(), target.vertex_map.len()]);
        let truth = truth.into_iter().map(moved).collect();
        Self { ruler: Ruler::new(&target.mesh).unwrap(), shapes: [source.mesh, target.mesh], truth }
    }

    /// The mean geodesic error × 100 of the matched vertices, and their share, at every `step`th
    /// true pair.
    fn error(&self, map: &PointMap, step: usize) -> (f64, f64) {
        let truth: Vec<_> = self.truth.iter().copied().step_by(step).collect();
        let errors = self.ruler.errors(map, &truth).unwrap();
        (100.0 * errors.mean().unwrap(), errors.matched())
    }

    /// How many trials it takes until the best by its own score has keypoints within a mean of 5.
    fn trials_needed(&self, method: SparseMethod) -> usize {
        let ([source, target], options) =
            (&self.shapes, SparseOptions { method, ..Default::default() });
        let matcher = SparseMatcher::new(source, target, &options).unwrap();
        let is_close = |trial: &Trial| {
            let mut targets = vec![None; source.positions().len()];
            trial.pairs.iter().for_each(|&[from, to]| targets[from as usize] = Some(to));
            self.error(&PointMap::new(targets, target.positions().len()).unwrap(), 1).0 <= 5.0
        };
        let mut record = f32::NEG_INFINITY;
        let succeeds = |&number: &usize| {
            let trial = &matcher.trials(number..number + 1).unwrap()[0];
            let is_best = trial.score > record;
            record = record.max(trial.score);
            is_best && is_close(trial)
        };
        (0..MOST_TRIALS).find(succeeds).unwrap_or(MOST_TRIALS) + 1
    }
}

/// Every `step`th pair from `first` on, each with its number.
fn load(set: &str, first: usize, step: usize) -> Vec<(usize, Pair)> {
    let names = pairs(set).into_iter().enumerate().skip(first).step_by(step);
    names.map(|(number, names)| (number, Pair::load(set, &names, number))).collect()
}

/// Prints a row of the table, and returns the mean error.
fn mean_error(pairs: &[(usize, Pair)], method: SparseMethod, distances: LandmarkDistances) -> f64 {
    let options = SparseOptions { method, distances, ..Default::default() };
    let score = |(number, pair): &(usize, Pair)| {
        let map = match_sparsely(&pair.shapes[0], &pair.shapes[1], &options).unwrap().map;
        let (error, matched) = pair.error(&map, 20);
        (*number, error, matched)
    };
    let mut errors: Vec<_> = pairs.par_iter().map(score).collect();
    errors.sort_by(|a, b| a.1.total_cmp(&b.1));
    let held_out: Vec<_> = errors.iter().filter(|pair| pair.0 % 3 != 0).copied().collect();
    let [all, held_out] = [&errors, &held_out]
        .map(|part| part.iter().map(|pair| pair.1).sum::<f64>() / part.len() as f64);
    let (median, failed) =
        (errors[errors.len() / 2].1, errors.iter().filter(|p| p.1 > 20.0).count());
    let matched = errors.iter().map(|pair| pair.2).fold(1.0, f64::min);
    println!(
        "| {method:?} | {distances:?} | {all:.2} | {held_out:.2} | {median:.2} | {failed} | {matched:.4} |"
    );
    assert!(matched > 0.9);
    all
}

#[test]
#[ignore = "needs SHAPEPRINT_DATA"]
fn robust_distances_on_fused_limbs() {
    let pairs = load("topkids", 0, 1);
    let [plain, robust] =
        [(Spectral, Plain), (Planned, Robust)].map(|(m, d)| mean_error(&pairs, m, d));
    for (method, distances) in [(Spectral, Robust), (Ransac, Robust), (Planned, Plain)] {
        mean_error(&pairs, method, distances);
    }
    assert!(robust <= plain / 2.0);
}

#[test]
#[ignore = "needs SHAPEPRINT_DATA"]
fn poses() {
    let pairs = load("tosca", 1, 9);
    for method in [Spectral, Ransac, Planned] {
        assert!(mean_error(&pairs, method, Robust) <= 5.0);
    }
}

#[test]
#[ignore = "needs SHAPEPRINT_DATA"]
fn planning_saves_trials() {
    let pairs = load("tosca", 1, 3);
    let [ransac, planned] = [Ransac, Planned].map(|method| {
        let mut needed: Vec<_> =
            pairs.par_iter().map(|(_, pair)| pair.trials_needed(method)).collect();
        needed.sort_unstable();
        let [low, median, high] = [1, 2, 3].map(|quarter| needed[needed.len() * quarter / 4]);
        let never = needed.iter().filter(|&&count| count > MOST_TRIALS).count();
        let [first, tenth] = [1, 10].map(|most| needed.partition_point(|&count| count <= most));
        let mean = needed.iter().sum::<usize>() as f64 / needed.len() as f64;
        println!(
            "| {method:?} | {low} | {median} | {high} | {mean:.1} | {first} | {tenth} | {never} |"
        );
        (median, high)
    });
    assert!(planned == (1, 1) && ransac.0 > 1 && ransac.1 >= 5);
}
