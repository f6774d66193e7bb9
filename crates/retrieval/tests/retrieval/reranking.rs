//! Re-ranking, fusion, and the graph that the index keeps for them.

use std::{
    fs,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use approx::assert_relative_eq;
use serde::{Deserialize, Serialize};
use shapeprint_mesh::Mesh;
use shapeprint_retrieval::{
    AnyMethod, Hit, Index, Method, MethodError, Metric, Reranking, Searcher,
};

use crate::collection::*;

const PLAIN: usize = 0;
const SCANNED: usize = 1;
const COUNTED: usize = 2;
const EVERY_WAY: [Option<Reranking>; 3] =
    [None, Some(Reranking::Diffusion), Some(Reranking::Transduction)];

static COMPARISONS: AtomicUsize = AtomicUsize::new(0);

/// A shape's radius, with nothing to fit.
#[derive(Default, Serialize, Deserialize)]
struct Size<const KIND: usize>;

impl<const KIND: usize> Method for Size<KIND> {
    const NAME: &'static str = ["plain", "scanned", "counted"][KIND];
    const VERSION: u32 = 1;
    const SUMMARY: &'static str = "Tells spheres apart";
    type Features = f32;
    type Model = ();

    fn sample_size(&self) -> usize {
        0
    }

    fn features(&self, shape: &Mesh) -> Result<f32, MethodError> {
        Ok(shape.radius() as f32)
    }

    fn fit(&self, _: &[&f32]) -> Result<(), MethodError> {
        Ok(())
    }

    fn describe(&self, (): &(), &radius: &f32) -> Result<Vec<f32>, MethodError> {
        Ok(vec![radius])
    }

    fn distance(&self, (): &(), a: &[f32], b: &[f32]) -> f32 {
        COMPARISONS.fetch_add(usize::from(KIND == COUNTED), Relaxed);
        Metric::Manhattan.distance(a, b)
    }

    fn metric(&self) -> Option<Metric> {
        (KIND == SCANNED).then_some(Metric::Manhattan)
    }
}

fn sizes() -> [AnyMethod; 3] {
    [
        AnyMethod::new(Size::<PLAIN>),
        AnyMethod::new(Size::<SCANNED>),
        AnyMethod::new(Size::<COUNTED>),
    ]
}

fn open(collection: &Collection) -> Index {
    let mut index = collection.index();
    sizes().into_iter().for_each(|method| index.register(method));
    index
}

fn update(collection: &Collection, kind: usize) {
    open(collection).update(&[collection.path("shapes")], &using(sizes()[kind].clone())).unwrap();
}

/// Radii with uneven gaps.
fn uneven(count: u32) -> Collection {
    let collection = Collection::empty();
    for number in 0..count {
        let radius = 2.0 + f64::from(number) + (1.7 * f64::from(number)).sin();
        collection.add(format!("shapes/{number:03}.off"), radius);
    }
    collection
}

fn all_hits(searcher: &Searcher, how: Option<Reranking>) -> Vec<Vec<Hit>> {
    let (ranker, entries) = (searcher.ranker(how), searcher.entries());
    entries.iter().step_by(7).map(|entry| ranker.search_name(&entry.name, 12).unwrap()).collect()
}

#[test]
fn a_search_follows_the_group_that_the_query_belongs_to() {
    let collection = Collection::empty();
    for step in 0..12 {
        collection.add(format!("shapes/a{step:02}.off"), 10.0 + f64::from(step));
        collection.add(format!("shapes/b{step:02}.off"), 26.0 + f64::from(step));
    }
    update(&collection, PLAIN);
    let searcher = open(&collection).searcher(None).unwrap();
    let strangers = |hits: Vec<Hit>| hits.iter().filter(|hit| hit.name.starts_with('b')).count();
    assert_eq!(strangers(searcher.ranker(None).search(&ball(20.3), 10).unwrap()), 2);
    assert_eq!(strangers(searcher.search(&ball(20.3), 10).unwrap()), 0);
}

#[test]
fn searches_by_file_by_name_and_by_row_agree_scanned_or_not() {
    let collection = uneven(300);
    fs::copy(collection.path("shapes/007.off"), collection.path("shapes/copy.off")).unwrap();
    update(&collection, PLAIN);
    update(&collection, SCANNED);
    let index = open(&collection);
    let [plain, scanned] = ["plain", "scanned"].map(|name| index.searcher(Some(name)).unwrap());
    for how in EVERY_WAY {
        assert_eq!(all_hits(&plain, how), all_hits(&scanned, how));
        let ranker = scanned.ranker(how);
        let hits = ranker.search_name("007.off", usize::MAX).unwrap();
        assert_eq!((hits.len(), &*hits[1].name, hits[1].distance), (301, "copy.off", 0.0));
        let file = shapeprint_mesh_io::read(collection.path("shapes/007.off")).unwrap();
        assert_eq!(ranker.search(&file, 10).unwrap(), hits[..10]);
        let row = ranker.distances(7).unwrap();
        assert!(hits.iter().all(|hit| hit.distance == row[scanned.position(&hit.name).unwrap()]));
    }
}

#[test]
fn the_graph_follows_every_change_and_a_search_does_not_build_it() {
    let collection = uneven(200);
    let cost = |job: &dyn Fn()| {
        COMPARISONS.store(0, Relaxed);
        job();
        COMPARISONS.load(Relaxed)
    };
    let searcher = || open(&collection).searcher(None).unwrap();
    let search = || drop(searcher().search(&ball(9.0), 5).unwrap());
    assert_eq!(cost(&|| update(&collection, COUNTED)), 200 * 199 / 2);
    assert_eq!(cost(&search), 200);
    collection.rename("shapes/005.off", "shapes/moved.off");
    assert_eq!(cost(&|| update(&collection, COUNTED)), 0);
    collection.add("shapes/new.off", 50.5);
    assert_eq!(cost(&|| update(&collection, COUNTED)), 200);
    open(&collection).remove(&["014.off", "070.off"]).unwrap();
    assert_eq!(cost(&search), 199);

    // Without a sound graph, a search makes one for itself and writes nothing.
    let expected = all_hits(&searcher(), Some(Reranking::Diffusion));
    for damage in ["UPDATE graphs SET neighbours = zeroblob(199 * 24 * 8)", "DELETE FROM graphs"] {
        collection.sql(damage);
        let before = fs::read(collection.path("index")).unwrap();
        assert_eq!(all_hits(&searcher(), Some(Reranking::Diffusion)), expected);
        assert_eq!(fs::read(collection.path("index")).unwrap(), before);
        open(&collection).update(NO_PATHS, &Default::default()).unwrap();
        assert_eq!(cost(&search), 199);
    }
}

#[test]
fn fusion_takes_the_geometric_mean_over_the_shapes_that_all_methods_describe() {
    let collection = uneven(40);
    update(&collection, SCANNED);
    let alone = open(&collection).searcher(None).unwrap();
    collection.add("shapes/refused.off", REFUSED_RADIUS);
    update(&collection, SCANNED);
    // Its distances are four times as large.
    let mut index = open(&collection);
    index.update(NO_PATHS, &using(AnyMethod::new(Radius::<4>::default()))).unwrap();
    let fused = index.fused_searcher(&["scanned", "radius"]).unwrap();
    assert_eq!((fused.name().as_str(), fused.distance(0, 40)), ("scanned+radius", f32::INFINITY));
    for how in EVERY_WAY {
        let [found, single] = [&fused, &alone].map(|one| one.ranker(how).search(&ball(9.3), 50));
        let (found, single) = (found.unwrap(), single.unwrap());
        assert_eq!(found.len(), 40);
        for (found, single) in found.iter().zip(single) {
            assert_eq!(found.name, single.name);
            assert_relative_eq!(found.distance, 2.0 * single.distance, max_relative = 1e-3);
        }
    }
}
