//! Landmarks on generated specimens: randomly posed, separately meshed, and half of them mirrored.
//!
//! The warp was tuned on the ancestors of seeds 0 and 1, and on a cow.

use rayon::prelude::*;
use shapeprint_matching::{CollectionOptions, Landmarks, Matchable, Mirror, match_collection};
use shapeprint_mesh::{Mesh, repair};
use shapeprint_samples::{Organ, SpecimenOptions, landmark_error, specimens};

use crate::sets::data;

const COUNT: usize = 8;
const SEEDS: [u64; 3] = [100, 101, 102];

/// The error in percent of the diagonal, and how many specimens have the wrong side or are left out.
fn score(ancestor: &Mesh, options: &SpecimenOptions) -> (f64, usize) {
    let all = specimens(ancestor, &SpecimenOptions { count: COUNT, ..*options }).unwrap();
    let shapes: Vec<_> = all.par_iter().map(|one| Matchable::new(&one.mesh).unwrap()).collect();
    let either = CollectionOptions { mirror: Mirror::Allowed, ..Default::default() };
    let found = Landmarks::new(&match_collection(&shapes, &either).unwrap(), &shapes, 256).unwrap();
    let kept = || found.shapes.iter().map(|&shape| &all[shape]);
    let marked: Vec<_> = kept().zip(found.points.iter().map(Vec::as_slice)).collect();
    // With as many left as right, either may be the side that is reflected.
    let same = kept().zip(&found.handedness).filter(|(one, hand)| one.handedness == **hand).count();
    (100.0 * landmark_error(&marked), COUNT - same.max(marked.len() - same))
}

/// Prints a row, and says whether it meets the target.
fn row(name: &str, scores: &[(f64, usize)]) -> bool {
    let mean = scores.iter().map(|score| score.0).sum::<f64>() / scores.len() as f64;
    let worst = scores.iter().map(|score| score.0).fold(0.0, f64::max);
    let missed: usize = scores.iter().map(|score| score.1).sum();
    println!("| {name} | {mean:.2} | {worst:.2} | {missed} of {} |", COUNT * scores.len());
    mean <= 3.0 && missed == 0
}

fn organ_row(name: &str, organ: Organ, options: SpecimenOptions) -> bool {
    let of = |seed| score(&organ.ancestor(seed).unwrap(), &SpecimenOptions { seed, ..options });
    row(name, &SEEDS.map(of))
}

#[test]
#[ignore = "takes a minute"]
fn open_surfaces() {
    let usual = SpecimenOptions::default();
    let chipped = SpecimenOptions { chipping: 0.1, ..usual };
    let meets = [
        ("Crowns", Organ::Crown, usual),
        ("Crowns, chipped", Organ::Crown, chipped),
        ("Crowns, 500 vertices", Organ::Crown, SpecimenOptions { vertices: 500, ..usual }),
        ("Crowns, 1.5 times as varied", Organ::Crown, SpecimenOptions { variation: 1.5, ..usual }),
        ("Bone ends", Organ::BoneEnd, usual),
        ("Bone ends, chipped", Organ::BoneEnd, chipped),
    ];
    assert_eq!(meets.map(|(name, organ, options)| organ_row(name, organ, options)), [true; 6]);
}

#[test]
#[ignore = "takes half a minute"]
fn closed_bones() {
    let bones = [("Long bones", Organ::LongBone), ("Carpals", Organ::Carpal)];
    assert_eq!(bones.map(|(name, organ)| organ_row(name, organ, Default::default())), [true; 2]);
}

#[test]
#[ignore = "needs SHAPEPRINT_DATA"]
fn descendants_of_scans() {
    let meets = ["stanford-bunny.obj", "horse.ply", "armadillo.obj"].map(|file| {
        let scan = repair(&shapeprint_mesh_io::read(data("awkward").join(file)).unwrap()).mesh;
        row(file, &[score(&scan, &SpecimenOptions { vertices: 10_000, ..Default::default() })])
    });
    assert_eq!(meets, [true; 3]);
}
