use rand::{Rng, SeedableRng};
use shapeprint_distinction::{Collection, NeighbourLists, NeighbourSearch, SCALES};

use crate::{DESCRIBED, SHAPES, assert_refused, collection};

#[test]
fn the_cover_tree_finds_what_the_scan_does() {
    // The repeated shape makes ties, and codes at no distance.
    let shapes = [&DESCRIBED.1[..], &DESCRIBED.1[..1]].concat();
    for neighbours in [1, 4, 100] {
        let lists = |search| NeighbourLists::new(&shapes, neighbours, search).unwrap();
        assert!(lists(NeighbourSearch::CoverTree) == lists(NeighbourSearch::Scan), "{neighbours}");
    }
}

#[test]
fn any_run_of_changes_equals_a_rebuild() {
    let mut random = rand_pcg::Pcg64::seed_from_u64(5);
    let (mut members, mut changing) = (Vec::new(), collection([], 3));
    for step in 0..60 {
        if random.random_range(0..12) >= members.len() {
            let (place, number) =
                (random.random_range(0..=members.len()), random.random_range(0..SHAPES));
            members.insert(place, number);
            changing.insert(place, DESCRIBED.1[number].clone(), Some(number % 3)).unwrap();
        } else {
            let place = random.random_range(0..members.len());
            members.remove(place);
            changing.remove(place).unwrap();
        }
        let rebuilt = collection(members.iter().copied(), 3);
        assert!(changing.lists() == rebuilt.lists(), "step {step}");
        for shape in 0..members.len() {
            assert_eq!(
                changing.distinction(shape, None).unwrap(),
                rebuilt.distinction(shape, None).unwrap()
            );
        }
    }
}

#[test]
fn additions_and_removals_at_once_equal_a_rebuild() {
    for (before, after) in [(0..8, 3..12), (0..3, 1..12), (0..12, 9..12), (2..6, 0..3)] {
        let mut lists = collection(before.clone(), 3).lists().clone();
        let source = |number| before.contains(&number).then(|| (number - before.start) as u32);
        let sources: Vec<_> = after.clone().map(source).collect();
        lists.update(&DESCRIBED.1[after.clone()], &sources).unwrap();
        assert!(&lists == collection(after, 3).lists());
    }
}

#[test]
fn a_shapes_words_end_with_the_nine_that_are_most_like_it() {
    let shapes = &DESCRIBED.1;
    let words = collection(0..SHAPES, 3).lists().clone().into_words();
    for (shape, words) in (0..).zip(words) {
        let distance = |other: u32| shapes[shape as usize].whole_distance(&shapes[other as usize]);
        let mut others: Vec<_> = (0..SHAPES as u32).filter(|&other| other != shape).collect();
        others.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        assert!(words.ends_with(&others[..9]), "shape {shape}");
    }
}

#[test]
fn only_affected_regions_are_searched() {
    let (mut collection, regions) = (collection(0..11, 1), SCALES * 48);
    assert_eq!(collection.insert(4, DESCRIBED.1[11].clone(), None).unwrap(), regions);
    assert!((1..5 * regions).contains(&collection.remove(0).unwrap()));
}

#[test]
fn stored_lists_come_back_and_must_fit_their_shapes() {
    let lists = collection(0..5, 2).lists().clone();
    let mut words = lists.clone().into_words();
    assert!(NeighbourLists::from_words(2, words.clone()).unwrap() == lists);
    words[3].pop();
    let cut = NeighbourLists::from_words(2, words).unwrap();
    assert_refused(
        Collection::with_lists(DESCRIBED.1[..5].to_vec(), vec![None; 5], cut),
        "neighbours of the regions are damaged",
    );
    assert_refused(lists.clone().update(&DESCRIBED.1[..2], &[Some(1), Some(0)]), "`source` is 0");
}
