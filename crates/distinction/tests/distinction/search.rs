use shapeprint_distinction::{MatchOptions, Matcher};

use crate::{DESCRIBED, SHAPES, assert_refused, collection, moved, shape, signature};

#[test]
fn the_top_of_a_search_is_the_top_of_all_best_matches() {
    let collection = collection(0..SHAPES, 4);
    let matcher = Matcher::new(&collection, &MatchOptions::default()).unwrap();
    let query = matcher.query(&DESCRIBED.1[5], Some(5));
    let mut all: Vec<_> = (0..SHAPES).map(|shape| query.best_match(shape).unwrap()).collect();
    all.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    assert_eq!(query.search(6).unwrap(), all[..6]);
    assert_eq!((all[0].shape, all[0].cost), (5, 0.0));
    assert!(all[..4].iter().all(|found| found.shape % 3 == 2 && found.pairs.len() == 3));
}

#[test]
fn a_moved_copy_is_matched_at_corresponding_places() {
    let (collection, query) = (collection(0..SHAPES, 4), signature(&moved(&shape(7), 40.0)));
    let matcher = Matcher::new(&collection, &MatchOptions::default()).unwrap();
    let found = matcher.query(&query, None).search(1).unwrap().remove(0);
    assert_eq!((found.shape, found.pairs.len()), (7, 3));
    assert!(found.pairs.iter().all(|[own, other]| own == other), "{found:?}");
}

#[test]
fn bad_options_are_refused() {
    let (collection, mut options) = (collection(0..2, 4), MatchOptions::default());
    assert_refused(
        Matcher::new(&collection, &MatchOptions { pairs: 6, ..options }),
        "`pairs` is 6",
    );
    options.weights.length = f32::NAN;
    assert_refused(Matcher::new(&collection, &options), "`weight` is NaN");
}
