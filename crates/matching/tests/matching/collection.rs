//! Poses of a generated creature, which share their vertex numbers.

use std::sync::LazyLock;

use shapeprint_matching::{
    Collection, CollectionMethod, CollectionOptions, Error, MatchOptions, Matchable, PairMap,
    PointMap, Verdict, match_collection, synchronise,
};
use shapeprint_mesh::{Mesh, primitives};
use shapeprint_samples::{Creature, Species};

use crate::shapes::{CAT, mean_error};

static POSES: LazyLock<Vec<Matchable>> =
    LazyLock::new(|| (1..=5).map(|pose| Matchable::new(&CAT.pose(pose)).unwrap()).collect());

fn identity() -> PointMap {
    let count = POSES[0].vertex_count();
    PointMap::new((0..count as u32).map(Some).collect(), count).unwrap()
}

/// Left to right, by matching the mirror image of a pose with the pose.
fn flip() -> PointMap {
    POSES[0].mirrored().unwrap().match_to(&POSES[0], &MatchOptions::default()).unwrap().map
}

fn true_maps() -> Vec<PairMap> {
    let pairs = (0..5).flat_map(|a| (a + 1..5).map(move |b| [a, b]));
    pairs.map(|shapes| PairMap { shapes, map: identity() }).collect()
}

fn error(collection: &Collection, source: usize, target: usize) -> f64 {
    let (map, truth) =
        (collection.map(source, target).unwrap(), Vec::from_iter(identity().pairs()));
    mean_error(&CAT.pose(target as u64 + 1), &map, &truth, 10)
}

#[test]
fn flipped_and_scrambled_maps_are_found_and_repaired() {
    let (mut maps, count) = (true_maps(), POSES[0].vertex_count());
    let scrambled = (0..count).map(|vertex| Some((vertex * 7919 % count) as u32));
    // Half the maps of the first shape agree on being flipped.
    (maps[0].map, maps[1].map) = (flip(), flip());
    maps[9].map = PointMap::new(scrambled.collect(), count).unwrap();
    let collection = synchronise(&POSES, &maps).unwrap();
    let repaired = (0..10).filter(|&pair| collection.pairs[pair].verdict == Verdict::Repaired);
    assert_eq!(repaired.collect::<Vec<_>>(), [0, 1, 9]);
    for [source, target] in [[0, 1], [2, 0], [3, 4]] {
        assert!(error(&collection, source, target) < 0.01);
    }
}

#[test]
fn a_stranger_is_left_out_and_a_detour_changes_nothing() {
    let mut shapes = POSES[..3].to_vec();
    shapes.push(Matchable::new(&primitives::torus(16)).unwrap());
    let collection = match_collection(&shapes, &Default::default()).unwrap();
    assert_eq!(collection.method, CollectionMethod::Elastic);
    assert_eq!(collection.strangers().collect::<Vec<_>>(), [3]);
    let mut pairs: Vec<_> = collection.pairs.iter().map(|pair| pair.shapes).collect();
    pairs.iter_mut().for_each(|pair| pair.sort_unstable());
    pairs.sort_unstable();
    assert_eq!(pairs, [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]], "each is matched once");
    assert_eq!((collection.map(0, 3), collection.map(9, 0)), (None, None));
    assert!(error(&collection, 0, 2) < 0.02);
    let [there, onward, direct] =
        [(0, 1), (1, 2), (0, 2)].map(|(a, b)| collection.map(a, b).unwrap());
    let detour = there.then(&onward).unwrap();
    let changed = detour.pairs().zip(direct.pairs()).filter(|(a, b)| a != b).count();
    assert!(changed < direct.source_count() / 20, "{changed}");
    assert_eq!(collection.map(1, 1), Some(identity()));
}

#[test]
fn copies_make_no_strangers_of_the_rest() {
    let other = Creature::new(Species::Giraffe, &Default::default()).unwrap().pose(1);
    let (cat, other) = (&POSES[0], &Matchable::new(&other).unwrap());
    let collection =
        match_collection(&[cat, cat, other, other].map(Clone::clone), &Default::default());
    let collection = collection.unwrap();
    assert!(collection.pairs.iter().any(|pair| pair.quality < 0.6), "they must differ enough");
    assert_eq!(collection.strangers().count(), 0);
}

#[test]
fn maps_to_a_stranger_cast_no_doubt_on_a_member() {
    let mut shapes = POSES[..4].to_vec();
    shapes.push(Matchable::new(&primitives::torus(16)).unwrap());
    let mut maps =
        Vec::from([[0, 1], [1, 2], [2, 3]].map(|shapes| PairMap { shapes, map: identity() }));
    let map = shapes[0].match_to(&shapes[4], &Default::default()).unwrap().map;
    maps.push(PairMap { shapes: [0, 4], map });
    let pairs = synchronise(&shapes, &maps).unwrap().pairs;
    let mut further: Vec<_> = pairs[4..].iter().map(|pair| pair.shapes).collect();
    further.sort_unstable();
    assert_eq!(further, [[1, 4], [2, 4], [3, 4]]);
}

#[test]
fn a_shape_without_a_map_is_matched_and_may_be_a_cloud() {
    let cloud = Mesh::point_cloud(CAT.pose(3).positions().to_vec()).unwrap();
    let shapes = [POSES[0].clone(), POSES[1].clone(), Matchable::new(&cloud).unwrap()];
    let collection = synchronise(&shapes, &true_maps()[..1]).unwrap();
    assert!(error(&collection, 0, 2) < 0.04);
}

#[test]
fn impossible_collections_are_refused() {
    assert!(matches!(match_collection(&[], &Default::default()), Err(Error::TooFewShapes { .. })));
    assert!(matches!(
        match_collection(&POSES[..1], &Default::default()),
        Err(Error::TooFewShapes { .. })
    ));
    let none = CollectionOptions { pairs_per_shape: 0, ..Default::default() };
    assert!(matches!(match_collection(&POSES, &none), Err(Error::BadOption { .. })));
    assert!(matches!(synchronise(&POSES[..2], &true_maps()), Err(Error::NoSuchPair { .. })));
    let short = PairMap { shapes: [0, 1], map: PointMap::new(vec![None], 1).unwrap() };
    assert!(matches!(synchronise(&POSES, &[short]), Err(Error::WrongLength { .. })));
    let unlike = [POSES[0].clone(), Matchable::new(&primitives::torus(16)).unwrap()];
    assert!(matches!(match_collection(&unlike, &Default::default()), Err(Error::NothingAlike)));
}
