//! Samples, refits, versions and several methods.

use std::fs;

use approx::assert_relative_eq;
use shapeprint_retrieval::{AnyMethod, Error, UpdateOptions, methods};

use crate::collection::*;

#[test]
fn signatures_ignore_names_order_and_threads() {
    let signatures = |threads: usize, name: fn(u32) -> u32| {
        let collection = Collection::empty();
        for radius in 1..=30 {
            collection.add(format!("shapes/{:02}.off", name(radius)), radius.into());
            fs::write(collection.path(format!("shapes/bad{radius}.off")), radius.to_string())
                .unwrap();
        }
        with_threads(threads, || collection.update());
        let mut signatures = collection.signatures();
        signatures.sort_by(f32::total_cmp);
        signatures
    };
    assert_eq!(signatures(1, |radius| radius), signatures(3, |radius| radius * 7 % 31));
}

#[test]
fn the_model_sees_a_whole_small_collection() {
    let collection = Collection::of(3);
    collection.update();
    assert_relative_eq!(collection.signatures()[..], [-1.0, 0.0, 1.0], epsilon = 1e-6);
}

#[test]
fn a_refit_comes_only_when_the_collection_has_more_than_doubled() {
    let collection = Collection::of(3);
    assert_eq!(collection.update().fitted, ["radius"]);
    (4..=6).for_each(|radius| collection.add_numbered(radius));
    for number in 0..9 {
        fs::write(collection.path(format!("shapes/bad{number}.off")), number.to_string()).unwrap();
    }
    assert!(collection.update().fitted.is_empty());
    collection.add_numbered(7);
    assert_eq!(collection.update().fitted, ["radius"]);
    assert!(collection.update().fitted.is_empty());

    let fresh = Collection::of(7);
    fresh.update();
    assert_eq!(collection.signatures(), fresh.signatures());
}

#[test]
fn a_method_that_learns_nothing_is_never_refitted() {
    let (collection, method) = (Collection::of(1), AnyMethod::new(Radius::<1> { sample_size: 0 }));
    collection.update_with(&["shapes"], method.clone());
    (2..=9).for_each(|radius| collection.add_numbered(radius));
    assert_eq!(collection.update_with(&["shapes"], method).computed, 8);
}

#[test]
fn a_new_version_recomputes_from_files_or_stored_copies() {
    let collection = Collection::of(3);
    collection.update();
    fs::remove_file(collection.path("shapes/03.off")).unwrap();
    let mut index = collection.index();
    index.register(AnyMethod::new(Radius::<2>::default()));
    assert!(matches!(index.searcher(None), Err(Error::Stale { .. })));

    assert_eq!(index.update(NO_PATHS, &UpdateOptions::default()).unwrap().computed, 3);
    let searcher = index.searcher(None).unwrap();
    assert_eq!(searcher.stamp().version, 2);
    assert_relative_eq!(searcher.distance(0, 2), 4.0, epsilon = 1e-3);

    // The release before leaves the newer signatures alone.
    let mut older = collection.index();
    assert!(matches!(older.searcher(None), Err(Error::UnknownMethod { .. })));
    let refusal = older.update(NO_PATHS, &using(radius()));
    assert!(matches!(refusal, Err(Error::UnknownMethod { .. })));
}

#[test]
fn chosen_options_are_kept_and_new_ones_refit() {
    let collection = Collection::of(6);
    collection.update();
    let report = collection.update_with(&[], AnyMethod::new(Radius::<1> { sample_size: 6 }));
    assert_eq!(report.computed, 6);
    assert_eq!(collection.index().update(NO_PATHS, &UpdateOptions::default()).unwrap().computed, 0);
    assert_relative_eq!(collection.signatures()[0], -2.5, epsilon = 1e-6);
}

#[test]
fn every_method_of_an_index_is_kept_current() {
    let collection = Collection::of(3);
    collection.update();
    let unheld = collection.index().searcher(Some("shapedna"));
    assert!(matches!(unheld, Err(Error::MethodNotIndexed { held, .. }) if held == ["radius"]));
    collection.add_numbered(4);
    collection.update_with(&["shapes"], methods::named("shapedna").unwrap());

    let index = collection.index();
    assert_eq!(index.searcher(None).unwrap().stamp().name, "shapedna");
    assert_relative_eq!(
        index.searcher(Some("radius")).unwrap().distance(0, 3),
        3.0,
        epsilon = 1e-6
    );
}
