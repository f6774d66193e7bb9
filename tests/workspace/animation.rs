//! Reconstruction of a galloping horse, and of generated creatures, from a circling camera's scans.

use shapeprint_matching::{FrameTruth, ReconstructionScores, reconstruct};
use shapeprint_mesh::Mesh;
use shapeprint_samples::{Coordinates, Creature, RangeScan, ScanOptions, Species, scan_animation};

use crate::sets::data;

/// The percentages recovered and genuine, and 100 times the error, from scans as point clouds.
fn measure(scans: &[RangeScan]) -> [f64; 3] {
    let clouds = scans.iter().map(|scan| Mesh::point_cloud(scan.mesh.positions().into()).unwrap());
    let found = reconstruct(&clouds.collect::<Vec<_>>(), &Default::default()).unwrap();
    let left_out: Vec<_> = found.frames.iter().filter_map(|frame| frame.as_ref().err()).collect();
    if !left_out.is_empty() {
        println!("left out: {left_out:?}");
    }
    let truths =
        scans.iter().map(|s| FrameTruth { scan: &s.mesh, whole: &s.whole, sources: &s.sources });
    let scores = ReconstructionScores::new(&found, &truths.collect::<Vec<_>>()).unwrap();
    let [recovered, genuine] = scores.mean_shares();
    [recovered, genuine, scores.error.unwrap()].map(|share| 100.0 * share)
}

/// Prints the runs, and returns their means.
fn report(name: &str, runs: &[[f64; 3]]) -> [f64; 3] {
    let means = [0, 1, 2].map(|k| runs.iter().map(|run| run[k]).sum::<f64>() / runs.len() as f64);
    println!("{name}: recovered, genuine, error {means:.2?}, from {runs:.1?}");
    means
}

#[test]
#[ignore = "needs SHAPEPRINT_DATA"]
fn gallop_is_recovered() {
    let read =
        |n| shapeprint_mesh_io::read(data("gallop").join(format!("horse-gallop-{n:02}.obj")));
    let frames: Vec<_> = (1..=12).map(|number| read(number).unwrap()).collect();
    let usual = ScanOptions::default();
    let first = report("gallop", &[measure(&scan_animation(&frames, &usual).unwrap())]);
    let from_four_sides = |name, coordinates, order: [usize; 12]| {
        let run = |seed: u64| {
            let options = ScanOptions { azimuth: 70.0 * seed as f64, seed, coordinates, ..usual };
            let scans = scan_animation(&frames, &options).unwrap();
            measure(&order.map(|frame| scans[frame].clone()))
        };
        report(name, &[1, 2, 3, 4].map(run))
    };
    let in_order = std::array::from_fn(|frame| frame);
    let others = from_four_sides("other starts", Coordinates::Camera, in_order);
    let turned = from_four_sides("random coordinates", Coordinates::Random, in_order);
    let cut = from_four_sides(
        "with two cuts",
        Coordinates::Random,
        [0, 1, 2, 3, 8, 9, 10, 11, 4, 5, 6, 7],
    );
    // Across a cut, nothing but the fit tells one leg from its fellow.
    assert!(cut[0] >= 90.0 && cut[2] <= 4.5);
    for [recovered, _, error] in [first, others, turned] {
        assert!(recovered >= 90.0 && error <= 4.0);
    }
}

#[test]
#[ignore = "takes half a minute"]
fn creatures_are_recovered() {
    let run = |&species: &Species| {
        let motion =
            Creature::new(species, &Default::default()).unwrap().motion(&[901, 902, 903, 904], 4);
        // Twelve of the sixteen frames, so that the motion does not return to its start.
        let scans = scan_animation(&motion[..12], &ScanOptions::default()).unwrap();
        report(species.name(), &[measure(&scans)])
    };
    let [recovered, ..] = report("creatures", &Species::ALL.iter().map(run).collect::<Vec<_>>());
    assert!(recovered >= 90.0);
}
