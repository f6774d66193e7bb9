//! Parts of a generated creature, whose true map is known.

use std::sync::LazyLock;

use nalgebra::Rotation3;
use shapeprint_matching::{
    Error, Matchable, Mirror, PartMatch, PartOptions, Side, area_share, match_part,
};
use shapeprint_mesh::{Handedness, KdTree, Mesh, Vector, primitives};
use shapeprint_samples::{
    Creature, ScanOptions, Species, Transformation, scan_animation, transform,
};

use crate::{
    on_threads,
    shapes::{CAT, mean_error},
};

static WHOLE: LazyLock<Matchable> = LazyLock::new(|| Matchable::new(&CAT.pose(2)).unwrap());

/// Another pose after `damage`, then scaled and turned, with the true partner of each vertex.
fn part(damage: &[Transformation]) -> (Mesh, Vec<[u32; 2]>) {
    let pose = CAT.pose(1);
    let (tree, damaged) =
        (KdTree::new(pose.positions()), transform(&pose, damage, 3).unwrap().mesh);
    let partners = damaged.positions().iter().map(|point| tree.nearest(point).unwrap());
    let moved =
        transform(&damaged, &[Transformation::Scale { factor: 25.4 }, Transformation::Rigid], 1);
    (moved.unwrap().mesh, (0..).zip(partners).map(Into::into).collect())
}

fn error(found: &PartMatch, truth: &[[u32; 2]]) -> f64 {
    mean_error(&CAT.pose(2), &found.map, truth, 10)
}

fn find(part: &Mesh, options: &PartOptions) -> PartMatch {
    Matchable::new(part).unwrap().match_into(&WHOLE, options).unwrap()
}

#[test]
fn a_cut_is_found_with_its_size_and_its_region() {
    let (part, truth) = part(&[Transformation::Cut { share: 0.5 }]);
    let found = find(&part, &Default::default());
    assert!(error(&found, &truth) < 0.03, "{}", error(&found, &truth));
    assert!((found.share - 0.5).abs() < 0.07, "{}", found.share);
    assert!(found.map.mean_confidence().unwrap() > PartMatch::DOUBTFUL);
    let mut region = vec![false; found.region.len()];
    truth.iter().for_each(|pair| region[pair[1] as usize] = true);
    let wrong = region.iter().zip(&found.region).filter(|(a, b)| a != b).count();
    assert!(wrong < region.len() / 10, "{wrong} of {}", region.len());
}

#[test]
fn holes_do_not_mislead_at_any_number_of_threads() {
    let (part, truth) = part(&[Transformation::Holes { share: 0.4 }]);
    let [one, three] = [1, 3].map(|threads| {
        on_threads(threads, || match_part(&part, &CAT.pose(2), &Default::default()).unwrap())
    });
    assert!(error(&one, &truth) < 0.04, "{}", error(&one, &truth));
    assert_eq!(one, three);
}

#[test]
fn both_shapes_may_be_clouds() {
    let (part, truth) =
        part(&[Transformation::Cut { share: 0.4 }, Transformation::Cloud { points: 4000 }]);
    let whole = Mesh::point_cloud(CAT.pose(2).positions().to_vec()).unwrap();
    let found = match_part(&part, &whole, &Default::default()).unwrap();
    assert!(error(&found, &truth) < 0.05, "{}", error(&found, &truth));
}

#[test]
fn a_mirrored_part_of_known_size_is_recognised_if_allowed() {
    let cut = transform(&CAT.pose(2), &[Transformation::Cut { share: 0.3 }], 3).unwrap().mesh;
    let share = area_share(&cut, &CAT.pose(2)).unwrap();
    assert!((share - cut.area() / CAT.pose(2).area()).abs() < 1e-3);
    let image = transform(&cut, &[Transformation::Mirror], 0).unwrap().mesh;
    let options = PartOptions { share: Some(share), mirror: Mirror::Allowed, ..Default::default() };
    assert_eq!(find(&image, &options).handedness, Handedness::Mirrored);
}

#[test]
fn limbs_that_shadows_cut_off_are_placed() {
    let options = ScanOptions { azimuth: 60.0, ..Default::default() };
    let scan = scan_animation(&[CAT.pose(1)], &options).unwrap().remove(0);
    let truth: Vec<_> = (0..).zip(scan.sources).map(Into::into).collect();
    let found = find(&scan.mesh, &Default::default());
    assert!(error(&found, &truth) < 0.03, "{}", error(&found, &truth));
}

#[test]
fn landmarks_choose_among_like_arms() {
    let starfish = Creature::new(Species::Starfish, &Default::default()).unwrap();
    let whole = starfish.rest();
    let part = transform(whole, &[Transformation::Cut { share: 0.5 }], 3).unwrap().mesh;
    let (tree, prepared) = (KdTree::new(whole.positions()), Matchable::new(whole).unwrap());
    for fifths in [1.0, 3.0] {
        let turn = Rotation3::new(Vector::y() * fifths * std::f64::consts::TAU / 5.0);
        let partners = part.positions().iter().map(|point| tree.nearest(&(turn * point)).unwrap());
        let truth: Vec<[u32; 2]> = (0..).zip(partners).map(Into::into).collect();
        let landmarks: Vec<_> = truth.iter().copied().step_by(truth.len() / 2 + 1).collect();
        let options = PartOptions { landmarks: landmarks.clone(), ..Default::default() };
        let map = Matchable::new(&part).unwrap().match_into(&prepared, &options).unwrap().map;
        assert!(landmarks.iter().all(|&[from, to]| map.targets()[from as usize] == Some(to)));
        let error = mean_error(whole, &map, &truth, 10);
        assert!(error < 0.04, "{error}");
    }
    let options = PartOptions { landmarks: vec![[0, u32::MAX]], ..Default::default() };
    assert!(matches!(WHOLE.match_into(&WHOLE, &options), Err(Error::NoSuchVertex { .. })));
}

#[test]
fn the_whole_is_refused_as_a_part_of_its_half() {
    let half = Matchable::new(&part(&[Transformation::Cut { share: 0.5 }]).0).unwrap();
    for share in [None, Some(2.0)] {
        let found = WHOLE.match_into(&half, &PartOptions { share, ..Default::default() });
        assert!(
            matches!(found, Err(Error::PartLarger)),
            "{:?}",
            found.map(|f| f.map.mean_confidence())
        );
    }
}

#[test]
fn what_is_no_part_has_low_confidence() {
    for stranger in [primitives::torus(16), primitives::square(1)] {
        let found = find(&stranger, &PartOptions { share: Some(0.5), ..Default::default() });
        let confidence = found.map.mean_confidence().unwrap();
        assert!(confidence < PartMatch::DOUBTFUL, "{confidence}");
    }
}

#[test]
fn impossible_shares_and_shapes_are_refused() {
    let whole = CAT.pose(2);
    for share in [0.0, f64::NAN] {
        let options = PartOptions { share: Some(share), ..Default::default() };
        assert!(matches!(match_part(&whole, &whole, &options), Err(Error::BadOption { .. })));
    }
    let few = Mesh::point_cloud(whole.positions()[..5].to_vec()).unwrap();
    let refused = match_part(&few, &whole, &Default::default());
    assert!(matches!(refused, Err(Error::Shape { side: Side::Source, .. })));
}
