//! Dense maps on the sets with known correspondence, after random placing and renumbering.
//!
//! Every third pair, from the first, is in the part that the defaults were chosen on.
//! The limits guard the figures that are reached today.

use std::{collections::BTreeMap, path::Path};

use rayon::prelude::*;
use shapeprint_matching::{DenseMethod, MatchOptions, Matchable, Ruler};
use shapeprint_samples::{Transformation, transform};

use crate::sets::{data, pairs, truth};

/// At least so many of the true pairs are scored, at equal steps through their file.
const SCORED_POINTS: usize = 300;

struct Shape {
    prepared: Matchable,
    ruler: Ruler,
    /// The new number of each vertex of the file.
    renumbered: Vec<u32>,
}

fn load(path: &Path, seed: u64) -> Shape {
    let steps = [Transformation::Rigid, Transformation::Renumber];
    let moved = transform(&shapeprint_mesh_io::read(path).unwrap(), &steps, seed).unwrap();
    let (prepared, ruler) =
        (Matchable::new(&moved.mesh).unwrap(), Ruler::new(&moved.mesh).unwrap());
    Shape { prepared, ruler, renumbered: moved.vertex_map }
}

/// Prints a row of the table, and returns the mean geodesic error × 100 of every `step`th pair.
fn mean_error(set: &str, method: DenseMethod, step: usize) -> f64 {
    let pairs: Vec<_> = pairs(set).into_iter().enumerate().step_by(step).collect();
    let mut shapes = BTreeMap::new();
    for name in pairs.iter().flat_map(|(_, names)| names) {
        let seed = shapes.len() as u64;
        shapes.entry(name).or_insert_with(|| load(&data(set).join(format!("{name}.off")), seed));
    }
    let score = |(number, names): &(usize, [String; 2])| {
        let [source, target] = names.each_ref().map(|name| &shapes[name]);
        let options = MatchOptions { method, ..Default::default() };
        let map = source.prepared.match_to(&target.prepared, &options).unwrap().map;
        let truth = truth(set, names, [map.source_count(), map.target_count()]);
        let truth = truth.iter().copied().step_by(truth.len() / SCORED_POINTS);
        let moved =
            |[s, t]: [u32; 2]| [source.renumbered[s as usize], target.renumbered[t as usize]];
        let errors = target.ruler.errors(&map, &truth.map(moved).collect::<Vec<_>>()).unwrap();
        assert_eq!(errors.matched(), 1.0);
        let error = 100.0 * errors.mean().unwrap();
        if error > 5.0 && set == "tosca" && method == DenseMethod::Elastic {
            println!("{} to {}: {error:.1}", names[0], names[1]);
        }
        (*number, error)
    };
    let mut errors: Vec<_> = pairs.par_iter().map(score).collect();
    errors.sort_by(|a, b| a.1.total_cmp(&b.1));
    let mean = |keep: fn(usize) -> bool| {
        let kept: Vec<_> = errors.iter().filter(|pair| keep(pair.0)).map(|pair| pair.1).collect();
        kept.iter().sum::<f64>() / kept.len() as f64
    };
    let (all, held_out) = (mean(|_| true), mean(|number| number % 3 != 0));
    let (count, above) = (errors.len(), errors.iter().filter(|pair| pair.1 > 5.0).count());
    let median = errors[count / 2].1;
    println!(
        "| `{set}` | {method:?} | {count} | {all:.2} | {held_out:.2} | {median:.2} | {above} |"
    );
    all
}

#[test]
#[ignore = "needs SHAPEPRINT_DATA"]
fn poses() {
    assert!(mean_error("tosca", DenseMethod::Elastic, 1) <= 1.6);
}

#[test]
#[ignore = "needs SHAPEPRINT_DATA"]
fn fused_limbs() {
    assert!(mean_error("topkids", DenseMethod::Elastic, 1) <= 5.0);
}

#[test]
#[ignore = "needs SHAPEPRINT_DATA"]
fn gorillas_to_people() {
    assert!(mean_error("tosca-nonisometric", DenseMethod::Elastic, 1) <= 5.5);
}

#[test]
#[ignore = "needs SHAPEPRINT_DATA"]
fn poses_by_zoom_out() {
    assert!(mean_error("tosca", DenseMethod::ZoomOut, 10) <= 10.0);
}
