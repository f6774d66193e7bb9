//! Maps that grow from a few matched keypoints.

use std::{collections::HashSet, f64::consts::TAU};

use nalgebra::Rotation3;
use shapeprint_matching::{
    Error, LandmarkDistances, Mirror, PointMap, SparseMatcher, SparseMethod, SparseOptions,
    match_sparsely,
};
use shapeprint_mesh::{Handedness, KdTree, Mesh, Point, Vector, primitives};
use shapeprint_samples::{Creature, Species, Transformation, transform};

use crate::{
    on_threads,
    shapes::{CAT, Pair, bone, mean_error, together},
};

const METHODS: [SparseMethod; 3] =
    [SparseMethod::Spectral, SparseMethod::Ransac, SparseMethod::Planned];

fn quick() -> SparseOptions {
    SparseOptions { trials: Some(8), ..SparseOptions::default() }
}

fn map(pair: &Pair, options: &SparseOptions) -> PointMap {
    match_sparsely(&pair.source, &pair.target, options).unwrap().map
}

fn mirror_image(shape: &Mesh) -> Mesh {
    shape.map_positions(|point| Point::new(-point.x, point.y, point.z)).unwrap()
}

#[test]
fn every_method_matches_poses_of_a_symmetric_shape_left_to_left() {
    let pair = Pair::poses(&[
        Transformation::Scale { factor: 1e-8 },
        Transformation::Remesh { ratio: 0.8 },
    ]);
    let plain = SparseOptions { distances: LandmarkDistances::Plain, ..quick() };
    for options in
        METHODS.map(|method| SparseOptions { method, ..Default::default() }).iter().chain([&plain])
    {
        let map = map(&pair, options);
        assert!(pair.error(&map) < 0.04, "{options:?}: {}", pair.error(&map));
        assert!(map.mean_confidence().unwrap() > 0.5);
    }
}

#[test]
fn the_first_planned_trial_tells_left_from_right() {
    for species in [Species::Human, Species::Giraffe, Species::Dinosaur] {
        let creature = Creature::new(species, &Default::default()).unwrap();
        let pair = Pair::new(creature.pose(3), &creature.pose(4), &[]);
        let error = pair.error(&map(&pair, &SparseOptions { trials: Some(1), ..quick() }));
        assert!(error < 0.04, "{species:?}: {error}");
    }
}

#[test]
fn large_shapes_are_matched_between_the_vertices_of_their_simplified_copies() {
    let fine = transform(&bone(), &[Transformation::Remesh { ratio: 16.0 }], 1).unwrap().mesh;
    let cloud = Mesh::point_cloud(fine.positions().to_vec()).unwrap();
    for source in [fine.clone(), cloud] {
        let pair = Pair::new(source, &fine, &[Transformation::Scale { factor: 50.0 }]);
        let map = map(&pair, &quick());
        assert!(pair.error(&map) < 0.03, "{}", pair.error(&map));
        let reached: HashSet<_> = map.pairs().map(|[_, to]| to).collect();
        assert!(reached.len() > 16_000, "{} of {}", reached.len(), map.target_count());
    }
}

#[test]
fn a_point_cloud_is_matched_to_a_mesh() {
    let pair = Pair::new(Mesh::point_cloud(bone().positions().to_vec()).unwrap(), &bone(), &[]);
    let error = pair.error(&map(&pair, &quick()));
    assert!(error < 0.03, "{error}");
}

#[test]
fn a_mirror_image_is_found_only_if_allowed() {
    let pair = Pair::new(bone(), &mirror_image(&bone()), &[]);
    let allowed = SparseOptions { mirror: Mirror::Allowed, ..quick() };
    let [same, mirrored] = [quick(), allowed.clone()]
        .map(|options| match_sparsely(&pair.source, &pair.target, &options).unwrap());
    assert_eq!((same.handedness, mirrored.handedness), (Handedness::Same, Handedness::Mirrored));
    assert!(pair.error(&mirrored.map) < 0.02 && pair.error(&same.map) > 0.1);

    let symmetric = Pair::poses(&[]);
    let found = match_sparsely(&symmetric.source, &symmetric.target, &allowed).unwrap();
    assert_eq!(found.handedness, Handedness::Same);
}

#[test]
fn landmarks_choose_among_the_isometries_of_a_sphere() {
    let mut pair = Pair::new(primitives::sphere(3), &primitives::sphere(3), &[]);
    let landmarks: Vec<_> = [20, 200, 400, 600].map(|vertex| pair.truth[vertex]).into();
    for method in METHODS {
        let options =
            SparseOptions { method, landmarks: landmarks.clone(), trials: Some(1), ..quick() };
        let map = map(&pair, &options);
        assert!(pair.error(&map) < 0.04, "{method:?}: {}", pair.error(&map));
        assert!(landmarks.iter().all(|&[from, to]| map.targets()[from as usize] == Some(to)));
    }
    pair.truth.truncate(100);
    assert!(pair.error(&map(&pair, &quick())) > 0.1);
}

#[test]
fn one_landmark_turns_a_star() {
    let arms = |point: &Point| {
        let (angle, out) = (point.y.atan2(point.x), point.xy().coords.norm());
        let grown = 1.0 + out.powi(4) * (2.5 * angle).cos().powi(4);
        Point::new(grown * point.x, grown * point.y, point.z * (0.5 + 0.3 * point.z))
    };
    let star = primitives::sphere(4).map_positions(arms).unwrap();
    let vertices = KdTree::new(star.positions());
    let tip = vertices.nearest(&Point::new(2.0, 0.0, 0.0)).unwrap();
    for (method, fifths) in METHODS.into_iter().zip([1.0, 2.0, 3.0]) {
        let turn = Rotation3::from_axis_angle(&Vector::z_axis(), fifths * TAU / 5.0);
        let turned = |point: &Point| vertices.nearest(&(turn * point)).unwrap();
        let truth: Vec<_> = (0..).zip(star.positions()).map(|(v, p)| [v, turned(p)]).collect();
        let landmarks = vec![truth[tip as usize]];
        let options = SparseOptions { method, landmarks, ..Default::default() };
        let error =
            mean_error(&star, &match_sparsely(&star, &star, &options).unwrap().map, &truth, 5);
        assert!(error < 0.04, "{method:?}: {error}");
    }
}

#[test]
fn landmarks_that_ask_for_the_mirror_image_get_it() {
    let pair = Pair::new(CAT.pose(1), &mirror_image(&CAT.pose(2)), &[]);
    let landmarks: Vec<_> = pair.truth.iter().copied().step_by(pair.truth.len() / 7).collect();
    for method in METHODS {
        let (landmarks, mirror) = (landmarks.clone(), Mirror::Allowed);
        let options = SparseOptions { method, landmarks, mirror, ..quick() };
        let found = match_sparsely(&pair.source, &pair.target, &options).unwrap();
        assert_eq!(found.handedness, Handedness::Mirrored, "{method:?}");
        assert!(pair.error(&found.map) < 0.04, "{method:?}: {}", pair.error(&found.map));
    }
}

#[test]
fn confidence_falls_on_a_part_that_the_target_lacks_and_on_unrelated_shapes() {
    let on_horn = |point: &Point| (point - Point::new(0.0, -1.0, 0.0)).norm_squared() < 0.1;
    let horn = |point: &Point| {
        point - Vector::y() * (0.8 - 8.0 * (point + Vector::y()).coords.norm_squared()).max(0.0)
    };
    let pair = Pair::new(bone().map_positions(horn).unwrap(), &bone(), &[]);
    let map = map(&pair, &quick());
    let mean = |inside: bool| {
        let bone = bone();
        let values = bone.positions().iter().zip(map.confidence().unwrap());
        let kept: Vec<f32> =
            values.filter(|(p, _)| on_horn(p) == inside).map(|(_, &c)| c).collect();
        kept.iter().sum::<f32>() / kept.len() as f32
    };
    assert!(mean(true) < 0.7 * mean(false), "{} and {}", mean(true), mean(false));

    let unrelated = match_sparsely(&CAT.pose(1), &primitives::torus(20), &quick()).unwrap();
    assert!(unrelated.map.mean_confidence().unwrap() < 0.4);
}

#[test]
fn trials_depend_on_their_number_and_not_on_threads() {
    let pair = Pair::poses(&[]);
    let matcher = SparseMatcher::new(&pair.source, &pair.target, &quick()).unwrap();
    for first in [2, 5] {
        assert_eq!(matcher.trials(0..7).unwrap()[first..], matcher.trials(first..7).unwrap());
    }
    assert_eq!(on_threads(1, || map(&pair, &quick())), on_threads(3, || map(&pair, &quick())));
}

#[test]
fn smaller_pieces_get_no_match_and_bad_input_is_refused() {
    let (large, small) = (primitives::sphere(2), primitives::sphere(1));
    let count = large.positions().len() as u32;
    let moon = small.map_positions(|point| point * 0.3 + Vector::x() * 3.0).unwrap();
    let both = together([large.clone(), moon]);
    let map = match_sparsely(&both, &large, &quick()).unwrap().map;
    assert!(map.targets().iter().zip(0..).all(|(to, from)| to.is_some() == (from < count)));

    let with = |landmarks| match_sparsely(&both, &large, &SparseOptions { landmarks, ..quick() });
    assert!(matches!(with(vec![[count, 0]]), Err(Error::LandmarkApart { .. })));
    assert!(matches!(with(vec![[0, count]]), Err(Error::NoSuchVertex { .. })));
    assert!(matches!(with(vec![[0, 1], [0, 2]]), Err(Error::LandmarkTwice { .. })));
    let no_trials = SparseOptions { trials: Some(0), ..quick() };
    assert!(matches!(match_sparsely(&large, &large, &no_trials), Err(Error::BadOption { .. })));
    let one_point = Mesh::point_cloud(vec![Point::origin(); 9]).unwrap();
    assert!(matches!(match_sparsely(&large, &one_point, &quick()), Err(Error::Shape { .. })));
    for method in METHODS {
        let options = SparseOptions { method, ..quick() };
        let tiny = match_sparsely(&primitives::square(1), &primitives::cube(1), &options).unwrap();
        assert_eq!(tiny.map.pairs().count(), 4);
    }
}
