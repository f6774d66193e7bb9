//! Names, and files that change, move, vanish or are bad.

use std::{
    fs::{self, File},
    time::{Duration, SystemTime},
};

use shapeprint_retrieval::{Error, Report};

use crate::collection::*;

/// Added, changed, moved, missing and computed.
fn counts(report: &Report) -> [usize; 5] {
    [report.added, report.changed, report.moved, report.missing, report.computed]
}

fn label(collection: &Collection, name: &str) -> Option<String> {
    collection.index().entry(name).unwrap().label
}

#[test]
fn only_new_and_changed_files_are_described() {
    let collection = Collection::of(5);
    assert_eq!(counts(&collection.update()), [5, 0, 0, 0, 5]);
    assert_eq!(counts(&collection.update()), [0; 5]);
    collection.add_numbered(6);
    collection.add("shapes/02.off", 20.0);
    collection.add("shapes/twin.off", 3.0);
    assert_eq!(counts(&collection.update()), [2, 1, 0, 0, 2]);
    let hits = collection.index().searcher(None).unwrap().search(&ball(20.0), 1).unwrap();
    assert_eq!((hits[0].name.as_str(), hits[0].distance), ("02.off", 0.0));
}

#[cfg(unix)]
#[test]
fn a_change_that_keeps_size_and_time_is_noticed() {
    let collection = Collection::empty();
    let path = collection.path("shapes/a.off");
    let yesterday = SystemTime::now() - Duration::from_secs(86_400);
    fs::create_dir(collection.path("shapes")).unwrap();
    for (side, expected) in [(1, [1, 0, 0, 0, 1]), (2, [0, 1, 0, 0, 1])] {
        let draft = collection.path("draft");
        fs::write(&draft, format!("OFF\n3 1 0\n0 0 0\n{side} 0 0\n0 1 0\n3 0 1 2\n")).unwrap();
        File::options().write(true).open(&draft).unwrap().set_modified(yesterday).unwrap();
        fs::rename(draft, &path).unwrap();
        assert_eq!(counts(&collection.update()), expected);
    }
}

#[test]
fn a_changed_material_counts_as_a_change() {
    let collection = Collection::of(1);
    let model = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl paint\nf 1 2 3\n";
    fs::write(collection.path("shapes/a.obj"), model).unwrap();
    for (diffuse, expected) in [("1 0 0", [255, 0, 0]), ("0 0 1", [0, 0, 255])] {
        fs::write(collection.path("shapes/a.mtl"), format!("newmtl paint\nKd {diffuse}\n"))
            .unwrap();
        collection.update();
        let copy = collection.index().stored_copy("a.obj").unwrap();
        assert_eq!(copy.colour_at(0, [1.0, 0.0, 0.0]), Some(expected));
    }
}

#[test]
fn labels_and_tags_follow_moved_and_renumbered_files() {
    let collection = Collection::of(3);
    collection.update();
    collection.index().set_labels([("01.off", "one"), ("02.off", "two")]).unwrap();
    collection.index().annotate("02.off", Some("two"), &["round", "red"]).unwrap();
    collection.rename("shapes/02.off", "shapes/deep/two.off");
    collection.rename("shapes/01.off", "shapes/02.off");
    assert_eq!(counts(&collection.update()), [0, 0, 2, 0, 0]);
    assert_eq!(collection.names(), ["02.off", "03.off", "deep/two.off"]);
    assert_eq!(label(&collection, "02.off").unwrap(), "one");
    let index = collection.index();
    assert_eq!(index.tags(&index.entry("deep/two.off").unwrap()).unwrap(), ["red", "round"]);
}

#[test]
fn a_missing_file_is_marked_and_can_return() {
    let collection = Collection::of(3);
    collection.update();
    collection.rename("shapes/02.off", "elsewhere/02.off");
    assert_eq!(counts(&collection.update()), [0, 0, 0, 1, 0]);
    let hits = collection.index().searcher(None).unwrap().search(&ball(2.0), 1).unwrap();
    assert_eq!(hits[0].name, "02.off");
    collection.rename("elsewhere/02.off", "shapes/02.off");
    assert_eq!(counts(&collection.update()), [0; 5]);
}

#[test]
fn a_file_moved_over_another_loses_neither_entry() {
    let collection = Collection::of(2);
    collection.update();
    collection.index().set_labels([("01.off", "one"), ("02.off", "two")]).unwrap();
    collection.rename("shapes/01.off", "shapes/02.off");
    for _ in 0..2 {
        assert_eq!(collection.update().missing, 1);
        assert_eq!(label(&collection, "02.off").unwrap(), "one");
        assert_eq!(label(&collection, "02.off (2)").unwrap(), "two");
    }
}

#[test]
fn a_collection_moves_or_is_copied_with_its_index() {
    let (old, new) = (Collection::of(3), Collection::of(3));
    old.update();
    fs::copy(old.path("index"), new.path("index")).unwrap();
    assert_eq!(counts(&new.update()), [0, 0, 3, 0, 0]);

    new.rename("shapes", "moved/shapes");
    new.rename("index", "moved/index");
    let mut index = new.index_at("moved/index");
    assert_eq!(counts(&index.update(NO_PATHS, &using(radius())).unwrap()), [0, 0, 3, 0, 0]);
    assert_eq!(index.entry("01.off").unwrap().path, new.path("moved/shapes/01.off"));
}

#[test]
fn an_index_moved_alone_keeps_its_files() {
    let collection = Collection::of(3);
    collection.update();
    collection.rename("index", "away/index");
    collection.add("away/shapes/01.off", 50.0);
    let report = collection.index_at("away/index").update(NO_PATHS, &using(radius())).unwrap();
    assert_eq!(counts(&report), [0; 5]);
}

#[test]
fn colliding_names_get_their_roots_in_any_order() {
    let orders: [&[&[&str]]; 3] = [
        &[&["a/set", "b/set", "c"]],
        &[&["c"], &["b/set"], &["a/set"]],
        &[&["b/set", "b/set/x.off"], &["c", "a/set", "c"]],
    ];
    for updates in orders {
        let collection = Collection::empty();
        let files = ["a/set/x.off", "b/set/x.off", "c/x.off", "c/sub/y.off"];
        files.iter().zip(1..).for_each(|(name, radius)| collection.add(name, radius.into()));
        updates.iter().for_each(|roots| drop(collection.update_with(roots, radius())));
        assert_eq!(collection.names(), ["a/set/x.off", "b/set/x.off", "c/x.off", "sub/y.off"]);
    }
}

#[test]
fn indexing_a_subfolder_again_renames_nothing() {
    let collection = Collection::empty();
    collection.add("shapes/cats/a.off", 1.0);
    collection.update();
    collection.add("shapes/cats/b.off", 2.0);
    collection.update_with(&["shapes/cats"], radius());
    assert_eq!(collection.names(), ["cats/a.off", "cats/b.off"]);
}

#[test]
fn bad_files_are_reported_and_the_rest_is_indexed() {
    let collection = Collection::of(5);
    fs::write(collection.path("shapes/broken.off"), "OFF\n3 1 0\n0 0 zero\n").unwrap();
    collection.add("shapes/refused.off", REFUSED_RADIUS);
    collection.add("shapes/fatal.off", FATAL_RADIUS);
    for name in ["a.txt", "b.TXT", "c.step", "README"] {
        fs::write(collection.path("shapes").join(name), "").unwrap();
    }
    for _ in 0..2 {
        let report = collection.update();
        assert_eq!(report.shapes, 5);
        let [broken, fatal, refused] = &report.skipped[..] else { panic!("{report:?}") };
        assert!(broken.message.contains("broken.off: "));
        assert!(fatal.message.ends_with("fatal.off: method radius: internal error"));
        assert!(refused.message.ends_with("refused.off: method radius: unlucky"));
        let unsupported: Vec<_> = report.unsupported.iter().map(|(k, &n)| (&k[..], n)).collect();
        assert_eq!(unsupported, [("", 1), ("step", 1), ("txt", 2)]);
    }
}

#[test]
fn a_spoilt_file_keeps_its_last_good_shape_through_a_refit() {
    let collection = Collection::of(2);
    collection.update();
    fs::write(collection.path("shapes/02.off"), "OFF\n").unwrap();
    (3..=8).for_each(|radius| collection.add_numbered(radius));
    let report = collection.update();
    assert_eq!((report.skipped.len(), report.missing, report.fitted.len()), (1, 1, 1));
    let hits = collection.index().searcher(None).unwrap().search(&ball(2.0), 1).unwrap();
    assert_eq!(hits[0].name, "02.off");
}

#[cfg(target_os = "linux")]
#[test]
fn links_pipes_and_odd_names_do_no_harm() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt, os::unix::fs::symlink};

    let collection = Collection::of(1);
    collection.add("outside/far.off", 2.0);
    collection.add("stranger.off", 3.0);
    collection.add(OsStr::from_bytes(b"shapes/caf\xe9.off"), 4.0);
    collection.add("shapes/two\nlines.off", 5.0);
    let links = [(".", "self"), ("..", "up"), ("../outside", "linked"), ("knot.off", "knot.off")];
    for (target, name) in links {
        symlink(target, collection.path("shapes").join(name)).unwrap();
    }
    symlink("../shapes", collection.path("outside/back")).unwrap();
    let pipe = collection.path("shapes/pipe.off");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());

    for added in [4, 0] {
        let report = collection.update();
        let skipped: Vec<_> = report.skipped.iter().map(|file| file.path.clone()).collect();
        assert_eq!(skipped, [collection.path("shapes/knot.off"), pipe.clone()]);
        assert_eq!((report.added, report.missing), (added, 0));
    }
    assert_eq!(collection.names(), ["01.off", "caf%E9.off", "linked/far.off", "two%0Alines.off"]);
    assert!(matches!(shapeprint_retrieval::Index::open(pipe), Err(Error::NotAnIndex { .. })));
}

#[test]
fn removal_is_all_or_nothing_and_spares_twins_and_files() {
    let collection = Collection::of(3);
    collection.add("shapes/twin.off", 1.0);
    collection.update();
    let refusal = collection.index().remove(&["01.off", "nothing.off"]);
    assert!(matches!(refusal, Err(Error::UnknownName { name, .. }) if name == "nothing.off"));
    collection.index().remove(&["01.off", "02.off"]).unwrap();
    assert_eq!(collection.names(), ["03.off", "twin.off"]);
    assert_eq!(collection.signatures().len(), 2);
    assert_eq!(counts(&collection.update()), [2, 0, 0, 0, 1]);
}
