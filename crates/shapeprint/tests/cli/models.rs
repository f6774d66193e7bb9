//! The models of the methods: their options, their labels, and lending them.

use serde_json::json;
use shapeprint_mesh::primitives;

use crate::folder::Folder;

#[test]
fn naming_a_method_again_keeps_its_options_and_model() {
    let folder = Folder::with_shapes(2);
    folder.run("index shapes -o i --method shape-google --points stable");
    assert_eq!(folder.json("index shapes -o i --method shape-google")["computed"], 0);
    assert_ne!(folder.json("index shapes -o i --method shape-google --points all")["computed"], 0);
}

#[test]
fn a_supervised_model_needs_labels_and_can_be_lent() {
    let folder = Folder::with_shapes(4);
    folder.refuses(1, "index shapes -o i --method sparse-supervised", "no shape has a label");
    folder.write("one.csv", "m0.off,a\nm1.off,a\n");
    folder.refuses(1, "index shapes -o i --method sparse-supervised --labels one.csv", "one class");
    assert!(!folder.path("i").exists());

    folder.write("two.csv", "m0.off,a\nm1.off,b\nm2.off,a\n");
    let fitted = |arguments| folder.json(arguments)["fitted"].clone();
    let lender = "index shapes -o i --method sparse-supervised --labels two.csv";
    assert_eq!(fitted(lender), json!(["sparse-supervised"]));
    folder.refuses(1, "index shapes -o j --model-from i --method sparse", "only sparse-supervised");
    assert_eq!(fitted("index shapes/ring -o j --model-from i"), json!([]));
    assert_eq!(fitted("index shapes -o j --labels one.csv"), json!([]));
    assert_eq!(folder.json("search j ball/m0.off"), folder.json("search i ball/m0.off"));
}

#[test]
fn an_index_cannot_borrow_its_own_model() {
    let folder = Folder::with_shapes(6);
    folder.run("index shapes/ball/m0.off -o i --method ss-bof");
    folder.refuses(2, "index shapes -o i --model-from ./i", "another index");
    assert_eq!(folder.json("index shapes -o i")["fitted"], json!(["ss-bof"]));
}

#[test]
fn supervised_hashes_count_bits_and_join_each_class() {
    let folder = Folder::with_shapes(8);
    let labels = (0..8).map(|number| format!("m{number}.off,class{}\n", number % 2));
    folder.write("labels.csv", &labels.collect::<String>());
    folder.refuses(1, "index shapes -o i --method hash-supervised", "no shape has a label");
    folder.run("index shapes -o i --method hash-supervised --bits 70 --labels labels.csv");
    folder.add("globe.off", &primitives::sphere(3));
    let hits = folder.json("search i globe.off --rerank none --top 8");
    for (rank, hit) in (0..8).map(|rank| (rank, &hits[rank])) {
        assert_eq!(hit["name"].as_str().unwrap().starts_with("ball"), rank < 4);
        assert_eq!(hit["distance"], if rank < 4 { 0.0 } else { 70.0 });
    }
}
