//! Text search, and relevance feedback.

use shapeprint_eval::Labels;
use shapeprint_retrieval::{Error, Feedback, Index, Subject};

use crate::collection::Collection;

fn found(index: &Index, text: &str) -> Vec<String> {
    let page = index.find(text, 0..usize::MAX).unwrap();
    assert_eq!(page.total, page.entries.len());
    let mut names: Vec<_> = page.entries.into_iter().map(|entry| entry.name).collect();
    names.sort();
    names
}

#[test]
fn words_follow_names_labels_and_tags_through_every_change() {
    let collection = Collection::empty();
    collection.add("shapes/Aircraft/BiPlane_2.off", 1.0);
    collection.add("shapes/m7.off", 2.0);
    collection.update();
    let mut index = collection.index();
    assert_eq!(found(&index, "PLANE  craft"), ["Aircraft/BiPlane_2.off"]);
    assert_eq!(found(&index, "plane m7"), [""; 0]);
    assert_eq!(found(&index, "M7"), ["m7.off"]);

    index.annotate("m7.off", Some("seaplane"), &["Café", "old"]).unwrap();
    assert_eq!(found(&index, "plane").len(), 2);
    for spelling in ["cafe", "CAFÉ", "cafe\u{301}"] {
        assert_eq!(found(&index, spelling), ["m7.off"]);
    }
    index.annotate("m7.off", None, &["old"]).unwrap();
    assert_eq!([found(&index, "sea"), found(&index, "cafe")], [[""; 0]; 2]);

    collection.rename("shapes/m7.off", "shapes/boat.off");
    collection.update();
    assert_eq!(found(&index, "boat old"), ["boat.off"]);
    index.remove(&["boat.off"]).unwrap();
    assert_eq!(found(&index, "old"), [""; 0]);
}

#[test]
fn no_character_is_syntax() {
    let collection = Collection::of(2);
    collection.update();
    let mut index = collection.index();
    let odd = ["a\"b\"c", "NOT", "x*y", "100%", "_", "it's", "text:(z)", "^-^", "';--"];
    index.annotate("02.off", None, &odd).unwrap();
    for word in odd {
        assert_eq!(found(&index, word), ["02.off"], "{word}");
    }
    assert_eq!(found(&index, "01.off OR 02.off\0"), [""; 0]);
    assert!(matches!(index.find(&"a ".repeat(501), 0..1), Err(Error::LongText { .. })));
    assert_eq!(found(&index, &"f ".repeat(500)).len(), 2);
}

#[test]
fn a_class_is_found_by_its_ancestors() {
    let collection = Collection::empty();
    collection.add("shapes/m1.off", 1.0);
    collection.add("shapes/m2.off", 2.0);
    collection.update();
    let cla = "PSB 1\n4 2\naircraft 0 0\nairplane aircraft 0\njet airplane 1\n1\ncar 0 1\n2\n";
    let mut index = collection.index();
    index.apply_labels(&Labels::parse(cla, "a.cla").unwrap()).unwrap();
    assert_eq!([found(&index, "plane"), found(&index, "aircraft")], [["m1.off"]; 2]);
}

#[test]
fn pages_tile_the_index_which_needs_no_stored_words() {
    let collection = Collection::of(5);
    collection.update();
    let index = collection.index();
    let pages = [0..2, 2..4, 4..6, 9..11].map(|range| index.find(" ", range).unwrap().entries);
    assert_eq!(pages.concat(), index.entries().unwrap());

    let triggers = ["shape_added", "shape_removed", "shape_changed", "tag_added", "tag_removed"];
    collection.sql(&triggers.map(|name| format!("DROP TRIGGER {name};")).concat());
    collection.sql("DROP TABLE words; DROP VIEW shape_words; DROP TABLE lineages");
    let mut index = collection.index();
    assert_eq!(found(&index, "03."), ["03.off"]);
    index.annotate("04.off", None, &["late"]).unwrap();
    assert_eq!(found(&index, "late"), ["04.off"]);
}

#[test]
fn good_results_attract_and_bad_ones_repel() {
    let collection = Collection::of(9);
    collection.update();
    let searcher = collection.index().searcher(None).unwrap();
    let refined = |good: &[&str], bad: &[&str]| {
        let [good, bad] =
            [good, bad].map(|names| names.iter().map(|n| format!("{n}.off")).collect());
        let hits =
            searcher.ranker(None).refine(Subject::Name("05.off"), &Feedback { good, bad }, 3);
        Vec::from_iter(hits.unwrap().into_iter().map(|hit| (hit.name, hit.distance)))
    };
    assert_eq!(refined(&["09"], &[])[..2], [("05.off".into(), 0.0), ("09.off".into(), 0.0)]);
    let hits = refined(&["07"], &[]);
    assert_eq!(hits[2].0, "06.off");
    let hits = refined(&[], &["03"]);
    assert_eq!([&hits[1].0, &hits[2].0], ["06.off", "04.off"]);
    approx::assert_relative_eq!(hits[1].1 / hits[2].1, (1.0 + 1.0 / 3.0) / 2.0, epsilon = 1e-4);
    assert!(refined(&["04"], &["04"]).iter().all(|hit| hit.0 != "04.off"));
}
