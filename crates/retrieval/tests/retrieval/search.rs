//! Rankings and scores.

use approx::assert_relative_eq;
use shapeprint_eval::Labels;
use shapeprint_retrieval::Error;

use crate::collection::*;

#[test]
fn hits_are_the_closest_in_order_for_any_count() {
    let collection = Collection::of(6);
    collection.update();
    let searcher = collection.index().searcher(None).unwrap();
    let expected = [(3, 0.25), (4, 0.75), (2, 1.25), (5, 1.75), (1, 2.25), (6, 2.75)];
    for top in 0..9 {
        let hits = searcher.ranker(None).search(&ball(3.25), top).unwrap();
        assert_eq!(hits.len(), top.min(6));
        for ((hit, (number, distance)), rank) in hits.iter().zip(expected).zip(1..) {
            assert_eq!((hit.rank, &hit.name), (rank, &format!("{number:02}.off")));
            assert_relative_eq!(hit.distance, distance, epsilon = 1e-5);
        }
    }
}

#[test]
fn a_named_query_comes_before_its_twins() {
    let collection = Collection::empty();
    ["a", "b", "c"].iter().for_each(|name| collection.add(format!("shapes/{name}.off"), 1.0));
    collection.update();
    let searcher = collection.index().searcher(None).unwrap();
    let hits = searcher.search_name("c.off", 3).unwrap();
    assert_eq!(hits.iter().map(|hit| &hit.name).collect::<Vec<_>>(), ["c.off", "a.off", "b.off"]);
    assert!(matches!(searcher.search_name("d.off", 3), Err(Error::UnknownName { .. })));
}

#[test]
fn stored_labels_keep_their_order_and_score_their_part() {
    let collection = Collection::of(9);
    collection.update();
    let labels = Labels::parse("PSB 1 2 6 big 0 3 9 7 8 small 0 3 2 1 3", "a.cla").unwrap();
    collection.index().apply_labels(&labels).unwrap();
    collection.update();
    let searcher = collection.index().searcher(None).unwrap();
    let truth = searcher.stored_labels().unwrap();
    assert_eq!(truth.shapes(), [8, 6, 7, 1, 0, 2]);
    let micro = searcher.evaluate(&truth, || {}).unwrap().micro;
    assert_eq!((micro.queries, micro.scores.first_tier), (6, 1.0));
}

#[test]
fn folders_give_classes_however_they_were_named() {
    let files = ["set/cat/a.off", "set/cat/b.off", "set/dog/c.off"];
    for roots in [&["set"][..], &["set/cat", "set/dog"], &files] {
        let collection = Collection::empty();
        files.iter().zip(1..).for_each(|(name, radius)| collection.add(name, radius.into()));
        collection.update_with(roots, radius());
        let truth = collection.index().searcher(None).unwrap().folder_labels();
        assert_eq!(Vec::from_iter(truth.labelled()), [(0, "cat"), (1, "cat"), (2, "dog")]);
    }
}
