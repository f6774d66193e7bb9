//! Indexes above the exact limit, and their cache.

use std::{fs, path::Path, sync::Mutex};

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_mesh::{Point, primitives::cube};
use shapeprint_retrieval::{
    Hit, ImportOptions, Index, Kind, Progress, Reranking, Row, Searcher, Subject, UpdateOptions,
    methods::named,
};

use crate::collection::{Collection, with_threads};

/// Points in a cube of six dimensions, named by their numbers.
fn points(numbers: std::ops::Range<u64>) -> impl Iterator<Item = Row> {
    numbers.map(|number| {
        let signature = Pcg64::seed_from_u64(number).random::<[f32; 6]>().into();
        Row { name: number.to_string(), signature, ..Row::default() }
    })
}

fn import(index: &mut Index, numbers: std::ops::Range<u64>) {
    let options = ImportOptions { method: Some("vectors"), ..Default::default() };
    index.import_rows(points(numbers), &options).unwrap();
}

fn large(count: u64) -> (Collection, Index) {
    let collection = Collection::empty();
    let mut index = collection.index();
    index.set_exact_limit(100).unwrap();
    import(&mut index, 0..count);
    (collection, index)
}

fn results(searcher: &Searcher, how: Option<Reranking>, exact: bool, top: usize) -> Vec<Hit> {
    let ranker = searcher.ranker(how).exact(exact);
    let names = searcher.entries().iter().step_by(searcher.entries().len() / 20);
    names.flat_map(|entry| ranker.search_name(&entry.name, top).unwrap()).collect()
}

/// The length of each stage of linking that a job reports.
fn linking_steps(job: impl FnOnce(&(dyn Fn(Progress) + Sync))) -> Vec<usize> {
    let steps = Mutex::new(Vec::new());
    job(&|event| {
        if let Progress::Linking(_, count) = event {
            steps.lock().unwrap().push(count);
        }
    });
    steps.into_inner().unwrap()
}

fn steps_to_prepare(index: &Index) -> Vec<usize> {
    linking_steps(|progress| index.prepare_search(progress).unwrap())
}

#[test]
fn the_graphs_give_the_results_of_an_exact_index_at_any_thread_count() {
    let [(one, index), (two, _)] = [1, 3].map(|threads| with_threads(threads, || large(2200)));
    let mut small = one.index_at("small");
    import(&mut small, 0..2200);
    assert!(one.path("index-cache").is_dir() && !one.path("small-cache").exists());
    let (searcher, exact) = (index.searcher(None).unwrap(), small.searcher(None).unwrap());
    assert_eq!(searcher.entries(), exact.entries());
    assert_eq!(results(&searcher, None, false, 10), results(&exact, None, false, 10));
    assert_eq!(results(&searcher, None, false, 3000), results(&exact, None, false, 3000));

    let how = Some(Reranking::Diffusion);
    let (ours, theirs) = (results(&searcher, how, false, 10), results(&exact, how, false, 10));
    assert!(ours.iter().zip(&theirs).filter(|(a, b)| a.name != b.name).count() <= 2);
    assert_eq!(ours, results(&two.index().searcher(None).unwrap(), how, false, 10));
    let message =
        searcher.ranker(None).search_signature("vectors", &[0.5; 5], 1).unwrap_err().to_string();
    assert!(message.contains("5 numbers, where 6"), "{message}");
    assert!(searcher.ranker(None).among(Some(Kind::Image)).search_name("7", 5).unwrap().is_empty());
}

#[test]
fn a_change_links_only_what_it_touches_and_shows_at_once() {
    let (_collection, mut index) = large(600);
    let steps = linking_steps(|progress| {
        let options = ImportOptions { progress: Some(progress), ..Default::default() };
        index.import_rows(points(600..603), &options).unwrap();
    });
    assert_eq!(steps, [3, 6]);

    let before = index.searcher(None).unwrap();
    let gone = before.search_name("601", 2).unwrap().remove(1).name;
    index.remove(&[&gone]).unwrap();
    index.annotate("601", Some("new"), &[]).unwrap();
    let after = index.searcher(None).unwrap();
    assert!(before.position(&gone).is_some() && after.position(&gone).is_none());
    assert_eq!(after.entry(after.position("601").unwrap()).unwrap().label.as_deref(), Some("new"));
    assert_eq!(results(&after, None, false, 10), results(&after, None, true, 10));
}

#[test]
fn small_changes_leave_the_large_files_alone_and_equal_an_exact_index() {
    let (collection, index) = large(1500);
    let mut small = collection.index_at("small");
    import(&mut small, 0..1500);
    let read = |part| fs::read(collection.path(format!("index-cache/vectors.{part}"))).unwrap();
    let files = || ["signatures", "graphs"].map(read);
    let (original, mut indexes) = (files(), [index, small]);
    let first = indexes[0].searcher(None).unwrap();
    let first_results = results(&first, Some(Reranking::Diffusion), false, 5);
    let agree = |[large, exact]: [&Index; 2]| {
        let [large, exact] = [large, exact].map(|index| index.searcher(None).unwrap());
        assert_eq!((large.entries(), large.undescribed()), (exact.entries(), 0));
        for how in [None, Some(Reranking::Diffusion)] {
            for name in ["0", "20", "1500", "1501", "copy"] {
                let search = |searcher: &Searcher| searcher.ranker(how).search_name(name, 4).ok();
                let names = |searcher| {
                    search(searcher)
                        .map(|hits| hits.into_iter().map(|hit| hit.name).collect::<Vec<_>>())
                };
                assert_eq!(names(&large), names(&exact), "{name}");
            }
        }
        assert_eq!(results(&large, None, false, 10), results(&exact, None, false, 10));
        assert_eq!(results(&large, None, true, 10), results(&exact, None, true, 10));
    };
    fn import_as(index: &mut Index, name: &str, number: u64) {
        let rows = points(number..number + 1).map(|row| Row { name: name.into(), ..row });
        index.import_rows(rows, &ImportOptions::default()).unwrap();
    }
    let changes: [fn(&mut Index); 7] = [
        |index| import(index, 1500..1503),
        |index| index.remove(&["0", "1501", "999"]).unwrap(),
        |index| index.annotate("20", Some("marked"), &[]).unwrap(),
        |index| import_as(index, "copy", 20),
        |index| import_as(index, "20", 5000),
        |index| import_as(index, "1500", 5001),
        |index| import_as(index, "0", 0),
    ];
    for change in changes {
        indexes.iter_mut().for_each(change);
        agree(indexes.each_ref());
        assert!(files() == original);
    }
    assert_eq!(results(&first, Some(Reranking::Diffusion), false, 5), first_results);

    // A copy without the cache finds every list in the index.
    fs::copy(collection.path("index"), collection.path("copy")).unwrap();
    let copy = collection.index_at("copy");
    assert_eq!(steps_to_prepare(&copy), [1501, 0]);
    agree([&copy, &indexes[1]]);

    let stale = read("entries");
    indexes.iter_mut().for_each(|index| import(index, 1510..1511));
    assert!(files() == original);
    // The journal no longer goes back to this file.
    fs::write(collection.path("index-cache/vectors.entries"), stale).unwrap();
    agree(indexes.each_ref());
    let renewed = files();
    assert!(renewed != original);

    indexes.iter_mut().for_each(|index| import(index, 1520..1540));
    agree(indexes.each_ref());
    assert!(files() != renewed);
}

#[test]
fn an_update_that_stops_before_the_cache_is_written_is_made_up_for() {
    let (collection, mut index) = large(600);
    let [cache, aside] = ["index-cache", "aside"].map(|name| collection.path(name));
    fs::rename(&cache, &aside).unwrap();
    fs::write(&cache, "in the way").unwrap();
    let message =
        index.import_rows(points(600..602), &ImportOptions::default()).unwrap_err().to_string();
    assert!(message.contains("index-cache"), "{message}");
    fs::remove_file(&cache).and_then(|()| fs::rename(&aside, &cache)).unwrap();
    assert_eq!(steps_to_prepare(&index), [2, 4]);
    let searcher = index.searcher(None).unwrap();
    assert_eq!(searcher.search_name("601", 1).unwrap()[0].name, "601");
}

#[test]
fn a_lost_or_damaged_cache_is_rebuilt_or_done_without() {
    let (collection, mut index) = large(300);
    let search = |index: &Index| {
        results(&index.searcher(None).unwrap(), Some(Reranking::Diffusion), false, 5)
    };
    let (expected, cache) = (search(&index), collection.path("index-cache"));
    let size = |file: &Path| fs::metadata(file).unwrap().len();
    for part in ["signatures", "graphs", "entries"] {
        let file = cache.join(format!("vectors.{part}"));
        let whole = size(&file);
        fs::File::options().write(true).open(&file).unwrap().set_len(whole / 2).unwrap();
        assert_eq!((search(&index), size(&file)), (expected.clone(), whole));

        let mut bytes = fs::read(&file).unwrap();
        bytes[whole as usize / 8..][..whole as usize / 2].fill(0);
        fs::write(&file, bytes).unwrap();
        assert_eq!(search(&index), expected, "{part}");

        // A sound copy is kept, and gets its time back.
        let modified = || fs::metadata(&file).unwrap().modified().unwrap();
        let (sealed, bytes) = (modified(), fs::read(&file).unwrap());
        fs::write(&file, &bytes).unwrap();
        assert_eq!((search(&index), modified()), (expected.clone(), sealed));
    }
    // A file in the folder's place stops even a user who may write anywhere.
    fs::remove_dir_all(&cache).unwrap();
    fs::write(&cache, "mine").unwrap();
    assert_eq!((search(&index), size(&cache)), (expected.clone(), 4));
    fs::remove_file(&cache).unwrap();
    assert!(search(&index) == expected && cache.is_dir());

    index.set_exact_limit(300).unwrap();
    index.remove(&["299"]).unwrap();
    assert!(!cache.exists());
}

#[test]
fn the_default_method_and_fusions_find_their_exact_nearest_through_the_graphs() {
    let (collection, mut random) = (Collection::empty(), Pcg64::seed_from_u64(1));
    fs::create_dir(collection.path("shapes")).unwrap();
    for number in 0..100 {
        let [x, y, taper] = random.random::<[f64; 3]>();
        let bend = |p: &Point| {
            Point::new(p.x * (1.0 + 2.0 * x), p.y * (1.0 + y) * (1.0 + taper * p.x / 2.0), p.z)
        };
        let path = collection.path(format!("shapes/{number}.off"));
        shapeprint_mesh_io::write(path, &cube(2).map_positions(bend).unwrap()).unwrap();
    }
    collection.index().set_exact_limit(50).unwrap();
    for method in ["d2", "auto"] {
        let report = collection.update_with(&[""], named(method).unwrap());
        assert!(report.unsupported.is_empty(), "{report:?}");
    }
    assert!(collection.path("index-cache/auto.graphs").is_file());
    for methods in [&["auto"][..], &["auto", "d2"]] {
        let searcher = collection.index().fused_searcher(methods).unwrap();
        assert_eq!(results(&searcher, None, false, 5), results(&searcher, None, true, 5));
        assert_eq!(
            searcher.copy_of(&collection.path("shapes/7.off")).unwrap().name,
            "shapes/7.off"
        );
    }
}

#[test]
fn during_an_update_searches_answer_from_the_last_cache() {
    let collection = Collection::of(6);
    collection.index().set_exact_limit(2).unwrap();
    collection.update_with(&["shapes"], named("d2").unwrap());
    collection.rename("shapes/01.off", "shapes/moved.off");
    let knows_the_move =
        || collection.index().searcher(None).unwrap().position("moved.off").is_some();
    let meanwhile = Mutex::new(Vec::new());
    let search = |event: Progress| {
        if let Progress::Describing(..) = event {
            let is_stored = collection.index().entry("moved.off").is_ok();
            let index = collection.index();
            let hits = index.searcher(None).unwrap().search_name("01.off", 2).unwrap();
            let sizes = index.sizes_of(&hits).unwrap();
            assert!(sizes[0].is_none() && sizes[1].is_some());
            assert_eq!(index.mirror_images(Subject::Name("01.off"), &hits).unwrap(), [false; 2]);
            meanwhile.lock().unwrap().push((is_stored, knows_the_move()));
        }
    };
    let options = UpdateOptions { progress: Some(&search), ..Default::default() };
    collection.index().update(&[collection.path("shapes")], &options).unwrap();
    assert!(*meanwhile.lock().unwrap() == [(true, false)] && knows_the_move());
}

#[test]
fn the_cache_of_another_index_never_answers() {
    let (collection, meanwhile) = (Collection::empty(), Mutex::new(Vec::new()));
    let [mut old, mut index] = [collection.index_at("old"), collection.index()];
    for (index, first) in [(&mut old, 0), (&mut index, 1000)] {
        index.set_exact_limit(100).unwrap();
        import(index, first..first + 150);
    }
    fs::remove_dir_all(collection.path("index-cache")).unwrap();
    fs::rename(collection.path("old-cache"), collection.path("index-cache")).unwrap();
    let busy = |event: Progress| {
        if let Progress::Step = event {
            meanwhile
                .lock()
                .unwrap()
                .push(collection.index().searcher(None).unwrap().position("7"));
        }
    };
    let options = ImportOptions { progress: Some(&busy), ..Default::default() };
    index.import_rows(points(1200..1202), &options).unwrap();
    assert_eq!(*meanwhile.lock().unwrap(), [None; 2]);
}

#[test]
fn a_graph_that_fills_several_rows_is_taken_up_again() {
    let (collection, index) = large(2100);
    fs::remove_dir_all(collection.path("index-cache")).unwrap();
    assert_eq!(steps_to_prepare(&index), [2099, 0]);
}
