//! `transform --kind` and `robustness`.

use serde_json::json;
use shapeprint_mesh::primitives;
use shapeprint_samples::{CollectionOptions, collection};

use crate::folder::Folder;

#[test]
fn transform_applies_kinds_and_samples_clouds() {
    let folder = Folder::new();
    folder.add("ball.off", &primitives::sphere(4));
    folder.run("transform ball.off -o cut.off --kind partial,scale --strength 5");
    assert!(
        (folder.shape("cut.off").area() / folder.shape("ball.off").area() - 0.6 * 16.0).abs()
            < 0.01
    );
    folder.run("transform ball.off -o cloud.ply --points 321");
    assert_eq!(
        (folder.shape("cloud.ply").positions().len(), folder.shape("cloud.ply").triangles().len()),
        (321, 0)
    );
    folder.refuses(2, "transform ball.off -o x.off --kind holes --strength 6", "1..=5");
    folder.refuses(2, "transform ball.off -o x.off --mirror --strength 2", "--kind");
}

#[test]
fn scores_follow_the_place_of_the_right_shape() {
    let folder = Folder::new();
    folder.add("shapes/ball.off", &primitives::sphere(3));
    folder.add("shapes/ring.off", &primitives::torus(16));
    folder.add("queries/globe.off", &primitives::sphere(4));
    folder.write("queries/torn.off", "OFF\n3 1 0\n");
    folder.run("index shapes -o i --method shapedna");

    let own = folder.json("robustness i shapes --kinds scale,noise");
    assert_eq!((&own["queries"], &own["map"]), (&json!(2), &json!(1.0)));
    folder.refuses(1, "robustness i queries/globe.off", "give --labels");

    // Called a ring, the globe finds its only right answer second.
    folder.write("labels.csv", "globe.off,ring\nring.off,ring\ntorn.off,ring\n");
    let (table, notes) = folder.expect(0, "robustness i queries --labels labels.csv --kinds scale");
    assert!(notes.contains("skipped") && notes.contains("torn.off"), "{notes}");
    let last: Vec<_> = table.lines().last().unwrap().split_whitespace().collect();
    assert_eq!(last, ["all", "50.0", "50.0", "50.0", "50.0", "50.0", "50.0"]);
}

#[test]
fn robust_methods_find_damaged_creatures_that_shapedna_loses() {
    let folder = Folder::new();
    for sample in collection(&CollectionOptions { poses: 1, ..Default::default() }).unwrap() {
        folder.add(&format!("shapes/{}.ply", sample.class), &sample.mesh);
    }
    let score = |method: &str| {
        folder.run(&format!("index shapes -o i --method {method}"));
        folder.json("robustness i shapes --kinds shot-noise,holes,topology")["map"]
            .as_f64()
            .unwrap()
    };
    let scores = ["shapedna", "robust", "hash --bits 256"].map(score);
    assert!(scores[0] < 0.9 && scores[1] > 0.95 && scores[2] > 0.95, "{scores:?}");
    folder.refuses(2, "index shapes -o i --method robust --bits 8", "--bits is for");
}
