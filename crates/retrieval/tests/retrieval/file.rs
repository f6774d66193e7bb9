//! The index as a file: what opens, what is refused, and what earlier releases wrote.

use std::fs;

use approx::assert_relative_eq;
use shapeprint_mesh::primitives;
use shapeprint_retrieval::{Error, FORMAT_VERSION, Index, UpdateOptions};

use crate::collection::*;

#[test]
fn other_files_and_newer_indexes_are_left_as_they_are() {
    let refusal = |collection: &Collection| {
        let before = fs::read(collection.path("index")).unwrap();
        let error = Index::open_or_create(collection.path("index")).unwrap_err();
        assert_eq!(fs::read(collection.path("index")).unwrap(), before);
        error
    };
    for text in ["x", "notes\n", &"a long text ".repeat(1000)] {
        let collection = Collection::empty();
        fs::write(collection.path("index"), text).unwrap();
        assert!(matches!(refusal(&collection), Error::NotAnIndex { .. }));
    }
    let foreign = Collection::empty();
    foreign.sql("CREATE TABLE shapes (name); INSERT INTO shapes VALUES ('mine')");
    assert!(matches!(refusal(&foreign), Error::NotAnIndex { .. }));

    let newer = Collection::of(1);
    newer.update();
    newer.sql(&format!("PRAGMA user_version = {}", FORMAT_VERSION + 1));
    assert!(matches!(refusal(&newer), Error::NewerFormat { .. }));
}

#[test]
fn a_file_in_the_way_of_the_work_file_is_left_as_it_is() {
    let collection = Collection::of(1);
    fs::write(collection.path("index-work"), "my work").unwrap();
    let refusal = collection.index().update(NO_PATHS, &using(radius())).unwrap_err().to_string();
    assert!(refusal.contains("index-work: "), "{refusal}");
    assert_eq!(fs::read_to_string(collection.path("index-work")).unwrap(), "my work");
}

#[test]
fn an_index_at_rest_is_one_file_and_does_not_index_itself() {
    let collection = Collection::of(3);
    assert!(collection.update_with(&[""], radius()).unsupported.is_empty());
    assert_eq!(fs::read_dir(collection.path("")).unwrap().count(), 2);
}

#[test]
fn a_truncated_index_is_an_error() {
    let collection = Collection::of(3);
    collection.update();
    let bytes = fs::read(collection.path("index")).unwrap();
    fs::write(collection.path("index"), &bytes[..bytes.len() / 2]).unwrap();
    let outcome = Index::open(collection.path("index")).and_then(|index| index.searcher(None));
    assert!(matches!(outcome, Err(Error::Database { .. })));
}

/// The fixture holds three primitives whose files are gone. It must never be made again.
#[test]
fn format_1_opens_whole_whatever_the_methods_versions() {
    for aging in ["", "UPDATE models SET version = 0, options = '?', model = x'ff'"] {
        let collection = Collection::empty();
        fs::write(collection.path("index"), include_bytes!("fixtures/format-1.index")).unwrap();
        collection.sql(aging);
        let mut index = Index::open(collection.path("index")).unwrap();
        index.update(NO_PATHS, &UpdateOptions::default()).unwrap();

        let entries = index.entries().unwrap();
        let labels: Vec<_> = entries.iter().map(|e| (&e.name[..], e.label.as_deref())).collect();
        let expected =
            [("box.off", None), ("round/ball.off", Some("ball")), ("round/ring.off", Some("ring"))];
        assert_eq!(labels, expected);
        assert_eq!(index.tags(&entries[2]).unwrap(), ["hollow", "smooth"]);
        let size = index.measurements("box.off").unwrap().unwrap();
        assert_eq!((size.millimetres(), size.area, size.volume), ([25.4; 3], Some(6.0), Some(1.0)));

        let searcher = index.searcher(None).unwrap();
        let shapes = [primitives::cube(4), primitives::sphere(2), primitives::torus(8)];
        for (entry, shape) in entries.iter().zip(shapes) {
            let copy = index.stored_copy(&entry.name).unwrap();
            assert_relative_eq!(copy.area(), shape.area(), max_relative = 1e-4);
            assert_eq!(searcher.search(&shape, 1).unwrap()[0].name, entry.name);
        }
    }
}
