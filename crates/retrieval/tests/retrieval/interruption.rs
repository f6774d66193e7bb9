//! Updates that stop half way, and readers and writers beside an update.

use std::{
    fs,
    io::Write,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use shapeprint_retrieval::{Error, Progress, UpdateOptions};

use crate::collection::*;

/// Updates on one thread, and calls `action` each time that a shape's features are ready.
fn update_calling(collection: &Collection, action: impl Fn(usize) + Sync) {
    let shapes = AtomicUsize::new(usize::MAX);
    let progress = |event: Progress| match event {
        Progress::Describing(..) => shapes.store(0, Relaxed),
        Progress::Step if shapes.load(Relaxed) != usize::MAX => {
            action(shapes.fetch_add(1, Relaxed))
        }
        _ => {}
    };
    let options = UpdateOptions { progress: Some(&progress), ..using(radius()) };
    with_threads(1, || collection.index().update(&[collection.path("shapes")], &options).unwrap());
}

fn interrupt_after(collection: &Collection, shapes: usize) {
    let update = || update_calling(collection, |done| assert!(done < shapes, "interrupted"));
    let panic = catch_unwind(AssertUnwindSafe(update)).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&"interrupted"));
}

#[test]
fn work_on_the_sample_survives_even_a_torn_record() {
    let (collection, undisturbed) = (Collection::of(9), Collection::of(9));
    undisturbed.update();
    interrupt_after(&collection, 3);
    let mut log = fs::File::options().append(true).open(collection.path("index-work")).unwrap();
    log.write_all(&[200; 40]).unwrap();

    assert_eq!(collection.update().computed, 6);
    assert_eq!(collection.signatures(), undisturbed.signatures());
    assert!(!collection.path("index-work").exists());
}

#[test]
fn the_old_model_answers_until_a_refit_is_complete() {
    let collection = Collection::of(3);
    collection.update();
    let old = collection.signatures();
    (4..=12).for_each(|radius| collection.add_numbered(radius));
    interrupt_after(&collection, 8);
    let searcher = collection.index().searcher(None).unwrap();
    assert_eq!([0, 1, 2].map(|shape| searcher.signature(shape).unwrap()[0])[..], old);

    assert!(collection.update().fitted.is_empty());
    let fresh = Collection::of(12);
    fresh.update();
    assert_eq!(collection.signatures(), fresh.signatures());
}

#[test]
fn readers_work_during_an_update_and_a_second_writer_is_refused() {
    let collection = Collection::of(4);
    collection.update();
    (5..=7).for_each(|radius| collection.add_numbered(radius));
    let visits = AtomicUsize::new(0);
    update_calling(&collection, |_| {
        let mut other = collection.index();
        assert_eq!(other.searcher(None).unwrap().search_name("02.off", 1).unwrap().len(), 1);
        assert!(matches!(other.update(NO_PATHS, &using(radius())), Err(Error::Busy { .. })));
        assert!(matches!(other.remove(&["01.off"]), Err(Error::Busy { .. })));
        visits.fetch_add(1, Relaxed);
    });
    assert_eq!((visits.into_inner(), collection.names().len()), (3, 7));
}

#[test]
fn a_file_that_changes_during_the_update_is_not_stored_under_its_old_hash() {
    let collection = Collection::of(2);
    update_calling(&collection, |_| {
        collection.add("shapes/01.off", 10.0);
        collection.add("shapes/02.off", 20.0);
    });
    assert_eq!(collection.names().len(), 1);
    assert_eq!(collection.update().shapes, 2);
}
