//! Reconstruction from partial scans.

use shapeprint_matching::{
    Error, FrameTruth, Omission, PointMap, PosedFrame, ReconstructOptions, Reconstruction,
    ReconstructionScores, reconstruct,
};
use shapeprint_mesh::{
    Components, Edges, Mesh, Point, Vector,
    primitives::{sphere, torus},
};
use shapeprint_samples::{Coordinates, Creature, RangeScan, ScanOptions, Species, scan_animation};

use crate::on_threads;

const QUICK: ReconstructOptions = ReconstructOptions { samples: 600 };

fn scans(species: Species, coordinates: Coordinates) -> Vec<RangeScan> {
    let motion = Creature::new(species, &Default::default()).unwrap().motion(&[71, 72, 73], 3);
    scan_animation(&motion, &ScanOptions { coordinates, ..Default::default() }).unwrap()
}

fn clouds(scans: &[RangeScan]) -> Vec<Mesh> {
    scans.iter().map(|scan| Mesh::point_cloud(scan.mesh.positions().to_vec()).unwrap()).collect()
}

fn score(found: &Reconstruction, scans: &[RangeScan]) -> ReconstructionScores {
    let truths =
        scans.iter().map(|s| FrameTruth { scan: &s.mesh, whole: &s.whole, sources: &s.sources });
    ReconstructionScores::new(found, &truths.collect::<Vec<_>>()).unwrap()
}

#[track_caller]
fn assert_good(found: &Reconstruction, scans: &[RangeScan]) {
    let scores = score(found, scans);
    let [recovered, genuine] = scores.mean_shares();
    assert!(recovered > 0.95 && genuine > 0.9 && scores.error.unwrap() < 0.04, "{scores:?}");
}

#[test]
fn clouds_in_random_coordinates_give_one_closed_mesh_and_its_maps() {
    let scans = scans(Species::Giraffe, Coordinates::Random);
    let found = reconstruct(&clouds(&scans), &QUICK).unwrap();
    assert_good(&found, &scans);
    let edges = Edges::new(&found.mesh);
    assert!((0..edges.ends().len()).all(|edge| edges.sides(edge).len() == 2));
    assert_eq!(Components::new(&found.mesh).count, 1);
    assert!((found.mesh.volume() / scans[0].whole.volume() - 1.0).abs() < 0.2);
    for (frame, scan) in found.frames.iter().zip(&scans) {
        let PosedFrame { mesh, map, .. } = frame.as_ref().unwrap();
        assert_eq!(mesh.triangles(), found.mesh.triangles());
        let gap = |[from, to]: [u32; 2]| {
            (scan.mesh.positions()[from as usize] - mesh.positions()[to as usize]).norm()
        };
        let near = map.pairs().filter(|&pair| gap(pair) < 0.04).count();
        assert!(near as f64 > 0.9 * map.source_count() as f64);
    }
}

#[test]
fn tracking_is_found_again_when_the_scanner_is_turned_over_at_any_view() {
    let mut scans = scans(Species::Cat, Coordinates::Camera);
    let turned = |mesh: &Mesh| mesh.map_positions(|p| Point::new(-p.x, -p.y, p.z)).unwrap();
    // Frames 0, 4 and 5 are seen end-on.
    for frame in [1, 2, 5, 6] {
        let scan = &mut scans[frame];
        (scan.mesh, scan.whole) = (turned(&scan.mesh), turned(&scan.whole));
    }
    let meshes: Vec<_> = scans.iter().map(|scan| scan.mesh.clone()).collect();
    assert_good(&reconstruct(&meshes, &QUICK).unwrap(), &scans);
}

#[test]
fn takes_are_joined_across_cuts_to_another_side_and_pose() {
    let scans = scans(Species::Dinosaur, Coordinates::Random);
    let scans = [1, 2, 3, 7, 8, 0, 4, 5, 6].map(|frame| scans[frame].clone());
    assert_good(&reconstruct(&clouds(&scans), &QUICK).unwrap(), &scans);
}

#[test]
fn a_starfish_is_followed_through_a_take_but_not_guessed_across_a_cut() {
    let starfish = Creature::new(Species::Starfish, &Default::default()).unwrap();
    let motion = starfish.motion(&[71, 72, 73, 74], 4);
    let options = ScanOptions { coordinates: Coordinates::Random, ..Default::default() };
    let scans = scan_animation(&motion, &options).unwrap();
    let scans = [0, 1, 2, 3, 4, 10, 11, 12].map(|frame| scans[frame].clone());
    let found = reconstruct(&clouds(&scans), &Default::default()).unwrap();
    let omissions: Vec<_> =
        found.frames.iter().map(|frame| frame.as_ref().err().copied()).collect();
    assert_eq!(omissions, [&[None; 5][..], &[Some(Omission::Ambiguous); 3]].concat());
    assert!(score(&found, &scans).error.unwrap() < 0.04);
}

#[test]
fn a_take_of_the_other_side_alone_is_left_out_not_laid_on_the_first() {
    let motion = Creature::new(Species::Cat, &Default::default()).unwrap().motion(&[71, 72, 73], 4);
    let scans = scan_animation(&motion, &ScanOptions::default()).unwrap();
    let frames = clouds(&[2, 3, 4, 9, 10].map(|frame| scans[frame].clone()));
    let found = reconstruct(&frames, &Default::default()).unwrap();
    let is_posed: Vec<_> = found.frames.iter().map(Result::is_ok).collect();
    assert_eq!(is_posed, [true, true, true, false, false]);
}

#[test]
fn a_stranger_of_like_build_is_left_out_of_a_short_take() {
    let mut frames = clouds(&scans(Species::Cat, Coordinates::Camera)[1..5]);
    frames.insert(2, clouds(&scans(Species::Giraffe, Coordinates::Camera)).remove(2));
    let found = reconstruct(&frames, &QUICK).unwrap();
    let is_posed: Vec<_> = found.frames.iter().map(Result::is_ok).collect();
    assert_eq!(is_posed, [true, true, false, true, true]);
}

#[test]
fn empty_unrelated_and_rescaled_frames_are_left_out() {
    let scans = scans(Species::Cat, Coordinates::Camera);
    let mut frames = clouds(&scans);
    let stranger = Creature::new(Species::Starfish, &Default::default()).unwrap().pose(1);
    let stranger =
        scan_animation(&[stranger], &ScanOptions { elevation: 60.0, ..Default::default() });
    frames.insert(0, Mesh::point_cloud(Vec::new()).unwrap());
    frames.insert(4, stranger.unwrap().remove(0).mesh);
    frames.insert(7, frames[6].map_positions(|point| point * 1000.0).unwrap());
    let mut found = reconstruct(&frames, &QUICK).unwrap();
    assert!(matches!(found.frames.remove(7), Err(Omission::Size(ratio)) if ratio > 500.0));
    assert!(matches!(found.frames.remove(4), Err(Omission::Unrelated)));
    assert!(matches!(found.frames.remove(0), Err(Omission::Empty)));
    assert_good(&found, &scans);
}

#[test]
fn units_numbering_and_threads_change_nothing() {
    let frames = clouds(&scans(Species::Dinosaur, Coordinates::Camera)[1..4]);
    let run = |frames: &[Mesh], threads| {
        on_threads(threads, || reconstruct(frames, &QUICK).unwrap().mesh)
    };
    let scale = 2_f64.powi(-30);
    let changed = |frame: &Mesh| {
        Mesh::point_cloud(frame.positions().iter().rev().map(|p| p * scale).collect()).unwrap()
    };
    let (first, second) =
        (run(&frames, 1), run(&frames.iter().map(changed).collect::<Vec<_>>(), 3));
    assert_eq!(first.triangles(), second.triangles());
    assert!(
        first
            .positions()
            .iter()
            .zip(second.positions())
            .all(|(a, b)| (a - b / scale).norm() < 1e-6)
    );
}

#[test]
fn a_whole_shape_comes_back_with_its_size_and_genus() {
    for (shape, euler) in [(sphere(3), 2), (torus(24), 0)] {
        let found = reconstruct(std::slice::from_ref(&shape), &Default::default()).unwrap();
        let mesh = &found.frames[0].as_ref().unwrap().mesh;
        assert_eq!(mesh.positions().len() as i64 - mesh.triangles().len() as i64 / 2, euler);
        assert!(
            (mesh.volume() / shape.volume() - 1.0).abs() < 0.08,
            "{}",
            mesh.volume() / shape.volume()
        );
    }
}

#[test]
fn input_without_a_surface_gives_an_error() {
    let cloud = |point: fn(f64) -> Point| {
        Mesh::point_cloud((0..500).map(|n| point(n.into())).collect()).unwrap()
    };
    let (line, spot) = (cloud(|n| Point::new(n, 0.0, 0.0)), cloud(|_| Point::origin()));
    for frames in [&[][..], &[spot], &[line.clone(), line]] {
        assert!(matches!(reconstruct(frames, &QUICK), Err(Error::NoSurface)));
    }
    let strangers = [
        clouds(&scans(Species::Ant, Coordinates::Camera)[2..3]).remove(0),
        sphere(3).map_positions(|p| p * 0.3).unwrap(),
    ];
    assert!(matches!(reconstruct(&strangers, &QUICK), Err(Error::NoOverlap { frames: 2 })));
    let error = reconstruct(&[sphere(2)], &ReconstructOptions { samples: 0 }).unwrap_err();
    assert!(error.to_string().contains("from 200 to 5,000"));
}

#[test]
fn scores_are_perfect_for_the_truth_and_punish_a_slip() {
    let scans = scan_animation(&vec![sphere(4); 2], &Default::default()).unwrap();
    let posed = |mesh: Mesh| {
        Ok(PosedFrame { mesh, map: PointMap::new(Vec::new(), 0).unwrap(), explained: 1.0 })
    };
    let with_second = |second| {
        let frames = vec![posed(scans[0].whole.clone()), second];
        score(&Reconstruction { mesh: sphere(4), frames }, &scans)
    };
    let exact = with_second(posed(scans[1].whole.clone()));
    assert!(exact.mean_shares() == [1.0; 2] && exact.error.unwrap() < 1e-3);

    // Every point goes to its antipode: half a circle, over the root of the sphere's area.
    let centre = scans[1].whole.centroid();
    let inverted =
        with_second(posed(scans[1].whole.map_positions(|p| centre + (centre - p)).unwrap()));
    assert!((inverted.error.unwrap() / (0.5 * std::f64::consts::PI.sqrt()) - 1.0).abs() < 0.04);
    let shifted =
        with_second(posed(scans[1].whole.map_positions(|p| p + Vector::x() * 3.0).unwrap()));
    assert_eq!(shifted.mean_shares(), [0.5; 2]);
    let missing = with_second(Err(Omission::Empty));
    assert_eq!((missing.mean_shares(), missing.error), ([0.5; 2], None));
}
