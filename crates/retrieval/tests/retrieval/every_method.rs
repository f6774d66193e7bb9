//! What each built-in method for surfaces promises in an index.

use std::fs;

use shapeprint_eval::Labels;
use shapeprint_mesh::{Colouring, Point, primitives};
use shapeprint_retrieval::{AnyMethod, Kind, Row, UpdateOptions, methods};

use crate::collection::{Collection, using};

/// Those that take images would download a network.
fn local_methods() -> impl Iterator<Item = AnyMethod> {
    methods::all().into_iter().filter(|one| one.takes(Kind::Surface) && !one.takes(Kind::Image))
}

/// Three painted shapes, and an index under the name of each method.
fn indexed() -> Collection {
    let collection = Collection::empty();
    fs::create_dir(collection.path("shapes")).unwrap();
    let shapes = [primitives::sphere(2), primitives::cube(5), primitives::torus(12)];
    for (number, shape) in shapes.iter().enumerate() {
        let shape = shape.map_positions(|p| Point::new(p.x * 1.5, p.y * 1.2, p.z)).unwrap();
        let paint = shape.positions().iter().map(|p| [(127.0 + 60.0 * p.x) as u8; 3]).collect();
        let shape = shape.with_colouring(Colouring::Vertex(paint)).unwrap();
        shapeprint_mesh_io::write(collection.path(format!("shapes/{number}.off")), &shape).unwrap();
    }
    let labels = Labels::from_pairs([("0.off", "a"), ("1.off", "b"), ("2.off", "a")]);
    for method in local_methods() {
        let mut index = collection.index_at(method.name());
        let options = UpdateOptions { labels: Some(&labels), ..using(method) };
        index.update(&[collection.path("shapes")], &options).unwrap();
    }
    collection
}

#[test]
fn it_scans_by_its_own_distance_finds_a_copy_first_and_imports_only_whole_signatures() {
    let collection = indexed();
    let query = shapeprint_mesh_io::read(collection.path("shapes/1.off")).unwrap();
    for name in local_methods().map(|method| method.name()) {
        let mut index = collection.index_at(name);
        let searcher = index.searcher(None).unwrap();
        // Regions are matched only within a collection, not pair by pair.
        if !searcher.has_regions() {
            let expected = [0, 1, 2].map(|to| searcher.distance(1, to));
            assert_eq!(searcher.ranker(None).distances(1).unwrap(), expected, "{name}");
        }
        let first = &searcher.search(&query, 1).unwrap()[0];
        assert_eq!((first.name.as_str(), first.distance), ("1.off", 0.0), "{name}");

        let sound = searcher.signature(0).unwrap();
        let mut import = |lost: usize| {
            let signature = sound[..sound.len() - lost].into();
            index.import_rows(
                [Row { name: "new".into(), signature, ..Row::default() }],
                &Default::default(),
            )
        };
        for lost in [1, 64].into_iter().filter(|&lost| lost < sound.len()) {
            let refusal = import(lost).expect_err(name).to_string();
            let causes = [format!("{name} signature"), format!("{} are expected", sound.len())];
            assert!(causes.iter().any(|cause| refusal.contains(cause)), "{refusal}");
        }
        assert_eq!(import(0).unwrap().added, 1, "{name}");
    }
}
