use shapeprint_eval::Labels;

const NAMES: [&str; 11] = [
    "db/3/m391/m391.off",
    "b7.off",
    "alien/train/T137.obj",
    "chairs/a.off",
    "tables/a.off",
    "apple/textured.obj",
    "My Cafe\u{301}.STL",
    "part.1.off",
    "x/b7.off",
    "screw_12_v2.3mf",
    "m0.off",
];

#[test]
fn each_way_to_name_a_shape_finds_it() {
    for (label, shape) in [
        ("391", 0),
        ("0391", 0),
        ("m391", 0),
        ("m391/m391.off", 0),
        ("b7.off", 1),
        ("b7", 1),
        ("137", 2),
        ("t137.OBJ", 2),
        ("T137.off", 2),
        (".\\chairs\\a.off", 3),
        ("C:\\data\\tables\\a.off", 4),
        ("tables/a", 4),
        ("Apple", 5),
        ("my café.stl", 6),
        ("part.1", 7),
        ("/home/x/b7.off", 8),
        ("screw_12_v2", 9),
        ("0", 10),
    ] {
        let matching = Labels::from_pairs([(label, "c")]).match_names(&NAMES);
        assert_eq!(matching.truth.shapes(), [shape], "{label}");
        assert!(matching.warnings().is_empty());
    }
}

#[test]
fn near_misses_find_nothing() {
    for label in ["39", "3", "12", "sofas/a.off", "91.off", "part.2", "", "m39"] {
        let matching = Labels::from_pairs([(label, "c")]).match_names(&NAMES);
        assert_eq!(matching.warnings(), [format!("1 label with no shape: {label:?}")]);
        assert!(matching.truth.shapes().is_empty());
    }
}

#[test]
fn a_label_that_fits_two_shapes_is_reported_and_not_applied() {
    let matching = Labels::from_pairs([("a.off", "c"), ("7", "c")]).match_names(&NAMES);
    assert!(matching.truth.shapes().is_empty());
    assert_eq!(matching.ambiguous[0].shapes, ["chairs/a.off", "tables/a.off"]);
    assert_eq!(matching.ambiguous[1].shapes, ["b7.off", "x/b7.off"]);
}

#[test]
fn of_two_labels_for_one_shape_the_closer_wins_and_equals_must_agree() {
    let matching = Labels::from_pairs([("m0.obj", "x"), ("m0.off", "y")]).match_names(&NAMES);
    assert_eq!(matching.truth.labelled().collect::<Vec<_>>(), [(10, "y")]);
    assert_eq!(matching.unmatched[0].name, "m0.obj");

    let matching = Labels::from_pairs([("p/m0.off", "x"), ("q/m0.off", "y")]).match_names(&NAMES);
    assert_eq!((matching.truth.shapes().len(), matching.ambiguous.len()), (0, 2));
    let matching = Labels::from_pairs([("p/m0.off", "x"), ("q/m0.off", "x")]).match_names(&NAMES);
    assert_eq!(matching.truth.shapes(), [10]);
}
