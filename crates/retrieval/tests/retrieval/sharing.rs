//! Shards, merging, and tables of signatures.

use std::{fs, path::PathBuf};

use shapeprint_retrieval::{
    AnyMethod, Error, Hit, ImportOptions, Index, Row, Scope, UpdateOptions, methods::named,
};

use crate::collection::{Collection, NO_PATHS, Radius, ball, radius, using};

/// Two folders with a common file name, a copy, and a bad file.
fn two_folders() -> (Collection, [PathBuf; 2]) {
    let collection = Collection::of(12);
    collection.add("more/01.off", 40.0);
    collection.add("more/deep/copy.off", 5.0);
    fs::write(collection.path("more/bad.off"), "OFF\n1").unwrap();
    let roots = ["shapes", "more"].map(|root| collection.path(root));
    (collection, roots)
}

/// Each name with its signature and its re-ranked results.
fn answers(index: &Index) -> Vec<(String, Vec<f32>, Vec<Hit>)> {
    let searcher = index.searcher(None).unwrap();
    let entries = searcher.entries().iter().enumerate();
    let answers = entries.map(|(position, entry)| {
        let hits = searcher.search_name(&entry.name, 99).unwrap();
        (entry.name.clone(), searcher.signature(position).unwrap().into(), hits)
    });
    answers.collect()
}

fn shard(collection: &Collection, name: &str, roots: &[PathBuf], scope: Scope) -> PathBuf {
    let mut shard = collection.index_at(name);
    shard.borrow_model(&collection.index(), None).unwrap();
    shard.update(roots, &UpdateOptions { scope, ..Default::default() }).unwrap();
    collection.path(name)
}

fn fit_only(collection: &Collection, roots: &[PathBuf]) -> Vec<PathBuf> {
    let options = UpdateOptions { scope: Scope::Model, ..using(radius()) };
    collection.index().update(roots, &options).unwrap().pending
}

#[test]
fn merged_shards_equal_one_whole_update() {
    for by_files in [true, false] {
        let (collection, roots) = two_folders();
        let mut whole = collection.index_at("whole");
        whole.update(&roots, &using(radius())).unwrap();

        let pending = fit_only(&collection, &roots);
        assert_eq!((pending.len(), collection.names().len()), (15, 0));
        let make = |number: u32| {
            let scope = match by_files {
                true => Scope::Files(&pending[5 * number as usize - 5..][..5]),
                false => Scope::Share { number, count: 3 },
            };
            shard(&collection, &format!("shard {number}"), &roots, scope)
        };
        let shards = [3, 1, 2, 1].map(make);
        let report = collection.index().merge(&shards, None).unwrap();
        assert_eq!((report.shapes, report.added), (14, 14));
        assert_eq!(answers(&collection.index()), answers(&whole));
        assert!(collection.names().contains(&"more/01.off".into()));

        let again = collection.index().update(&roots, &Default::default()).unwrap();
        assert_eq!((again.computed, again.added, again.fitted.len()), (0, 0, 0));
    }
}

#[test]
fn shards_carry_changes_and_refits_into_an_index_that_has_shapes() {
    for added in [1, 20] {
        let (collection, roots) = two_folders();
        let mut whole = collection.index_at("whole");
        for index in [&mut whole, &mut collection.index()] {
            index.update(&roots, &using(radius())).unwrap();
            index.annotate("03.off", Some("small"), &["oak"]).unwrap();
        }
        collection.add("shapes/03.off", 77.0);
        (50..50 + added).for_each(|radius| collection.add_numbered(radius));
        assert_eq!(
            whole.update(&roots, &using(radius())).unwrap().fitted.len(),
            added as usize / 20
        );

        let pending = fit_only(&collection, &roots);
        assert_eq!(pending.len(), if added == 1 { 3 } else { 35 });
        let shard = shard(&collection, "shard", &roots, Scope::Files(&pending));
        assert_eq!(collection.index().merge(&[shard], None).unwrap().changed, 1);
        assert_eq!(answers(&collection.index()), answers(&whole));
        assert_eq!(collection.index().entry("03.off").unwrap().label.as_deref(), Some("small"));
    }
}

#[test]
fn merging_keeps_labels_tags_and_copies_and_refuses_another_model() {
    let (collection, roots) = two_folders();
    collection.update();
    let mut other = collection.index_at("other");
    other.update(&roots[1..], &using(radius())).unwrap();
    other.annotate("01.off", Some("huge"), &["steel"]).unwrap();
    let sources = ["index", "other"].map(|name| collection.path(name));
    let mut merged = collection.index_at("merged");
    assert!(matches!(merged.merge(&sources, None), Err(Error::OtherModel { .. })));
    assert!(merged.entries().unwrap().is_empty());

    shard(&collection, "other", &roots[1..], Scope::All);
    fs::remove_dir_all(&roots[1]).unwrap();
    assert_eq!(merged.merge(&sources, None).unwrap().shapes, 14);
    let entry = merged.entry("more/01.off").unwrap();
    assert_eq!(
        (entry.label.as_deref(), merged.tags(&entry).unwrap()),
        (Some("huge"), vec!["steel".into()])
    );
    assert_eq!(merged.find("steel", 0..9).unwrap().total, 1);
    approx::assert_relative_eq!(
        merged.stored_copy("more/01.off").unwrap().radius(),
        40.0,
        epsilon = 0.01
    );
}

#[test]
fn exported_signatures_come_back_and_outlast_updates() {
    let (collection, roots) = two_folders();
    let mut index = collection.index();
    index.update(&roots, &using(radius())).unwrap();
    index.annotate("03.off", Some("small"), &[]).unwrap();
    for format in ["parquet", "npz"] {
        let table = collection.path(format!("table.{format}"));
        assert_eq!(index.export(&table, None).unwrap(), 14);
        let mut copy = collection.index_at(format);
        assert!(matches!(copy.import(&table, &Default::default()), Err(Error::NoModel { .. })));
        let options = ImportOptions { model_from: Some(&index), ..Default::default() };
        assert_eq!(copy.import(&table, &options).unwrap().added, 14);
        assert_eq!(copy.import(&table, &options).unwrap().added, 0);
        let report = copy.update(NO_PATHS, &Default::default()).unwrap();
        assert_eq!((report.missing, report.skipped.len()), (0, 0));
        let refit = copy.update(NO_PATHS, &using(AnyMethod::new(Radius::<1> { sample_size: 2 })));
        assert!(matches!(refit, Err(Error::KeepsImported { .. })));

        let search =
            |index: &Index| index.searcher(None).unwrap().ranker(None).search(&ball(4.2), 99);
        assert_eq!(search(&copy).unwrap(), search(&index).unwrap());
        assert_eq!(copy.entry("03.off").unwrap().label.as_deref(), Some("small"));
        assert!(matches!(copy.stored_shape("03.off"), Err(Error::Imported { .. })));
    }
}

#[test]
fn one_unsound_row_stops_a_whole_import() {
    let collection = Collection::of(3);
    collection.update_with(&["shapes"], named("rigid").unwrap());
    let (mut index, searcher) = (collection.index(), collection.index().searcher(None).unwrap());
    let sound = searcher.signature(0).unwrap();
    let row = |name: &str, signature: &[f32]| Row {
        name: name.into(),
        signature: signature.into(),
        ..Row::default()
    };
    let halved: Vec<_> = sound.iter().map(|number| number / 2.0).collect();
    for (bad, cause) in [
        (row("new", sound), "earlier row"),
        (row("", sound), "empty"),
        (row("short", &sound[1..]), "no rigid signature"),
        (row("gap", &[f32::NAN, 1.0]), "missing"),
        (row("01.off", &halved), "another signature"),
        (Row { model: Some("rigid-1-0".into()), ..row("foreign", sound) }, "rigid-1-0"),
    ] {
        let refusal = index.import_rows([row("new", sound), bad], &Default::default()).unwrap_err();
        let message = refusal.to_string();
        assert!(message.contains("row 1") && message.contains(cause), "{message}");
        assert_eq!(index.entries().unwrap().len(), 3);
    }
}

#[test]
fn plain_vectors_need_no_model_and_a_later_row_replaces_an_imported_one() {
    let collection = Collection::empty();
    let options = ImportOptions { method: Some("vectors"), ..Default::default() };
    let row = |(name, point): (&str, [f32; 2])| Row {
        name: name.into(),
        signature: point.into(),
        ..Row::default()
    };
    let rows = [("./a", [0.0, 0.0]), ("b", [3.0, 4.0]), ("c", [6.0, 8.0])].map(row);
    collection.index().import_rows(rows, &options).unwrap();
    assert_eq!(
        collection.index().import_rows([row(("c", [0.0, 1.0]))], &options).unwrap().changed,
        1
    );
    let hits =
        collection.index().searcher(None).unwrap().ranker(None).search_name("./a", 9).unwrap();
    let found: Vec<_> = hits.iter().map(|hit| (&*hit.name, hit.distance)).collect();
    assert_eq!(found, [("./a", 0.0), ("c", 1.0), ("b", 5.0)]);
}

/// An index of plain vectors, named by their numbers.
fn vectors(collection: &Collection, name: &str, rows: &[&[f32]]) -> Result<PathBuf, Error> {
    let row = |(number, row): (usize, &&[f32])| Row {
        name: number.to_string(),
        signature: row.to_vec(),
        ..Row::default()
    };
    let options = ImportOptions { method: Some("vectors"), ..Default::default() };
    collection.index_at(name).import_rows(rows.iter().enumerate().map(row), &options)?;
    Ok(collection.path(name))
}

#[test]
fn vectors_of_another_length_are_not_merged_and_namesakes_are_merged_once() {
    let collection = Collection::empty();
    let first = vectors(&collection, "a", &[&[0.0], &[1.0]]).unwrap();
    let second = vectors(&collection, "b", &[&[2.0], &[1.0]]).unwrap();
    let wide = vectors(&collection, "c", &[&[0.0, 1.0]]).unwrap();
    let mut index = collection.index();
    assert!(matches!(index.merge(&[&first, &wide], None), Err(Error::OtherLength { .. })));
    for added in [3, 0] {
        assert_eq!(index.merge(&[&first, &second], None).unwrap().added, added);
    }
}

#[test]
fn rows_that_would_spoil_an_index_stay_out_of_it() {
    let collection = Collection::of(3);
    let huge = vectors(&collection, "huge", &[&[1.0], &[-3e38]]);
    assert!(matches!(huge, Err(Error::BadRow { row: 1, .. })));

    let mut index = collection.index();
    let options = UpdateOptions { scope: Scope::Model, ..using(named("d2").unwrap()) };
    index.update(&[collection.path("shapes")], &options).unwrap();
    let short = Row { name: "short".into(), signature: vec![0.5; 3], ..Row::default() };
    assert!(matches!(index.import_rows([short], &Default::default()), Err(Error::BadRow { .. })));
}

#[test]
fn an_export_overwrites_no_index() {
    let collection = Collection::empty();
    let paths = ["a.npz", "b.npz"].map(|name| vectors(&collection, name, &[&[1.0]]).unwrap());
    for path in &paths {
        let message = collection.index_at("a.npz").export(path, None).unwrap_err().to_string();
        assert!(message.contains("is an index"), "{message}");
        assert_eq!(Index::open(path).unwrap().entries().unwrap().len(), 1);
    }
}
