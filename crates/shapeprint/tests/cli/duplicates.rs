//! `transform` makes copies, and `duplicates` finds them.

use std::fs;

use approx::assert_relative_eq;
use serde_json::json;
use shapeprint_mesh::primitives;

use crate::folder::Folder;

#[test]
fn transform_is_seeded_and_leaves_its_inputs_alone() {
    let folder = Folder::with_shapes(2);
    folder.add("shapes/ball/m0.obj", &primitives::cube(1));
    folder.write("shapes/bad.off", "OFF\n3");
    let before = folder.read("shapes/ball/m0.off");
    let (_, messages) = folder.expect(0, "transform shapes -o a --rigid --format ply");
    assert!(messages.contains("bad.off") && messages.contains("3 shapes"), "{messages}");
    folder.run("transform shapes -o b --rigid --format ply --threads 1");
    folder.run("transform shapes -o c --rigid --format ply --seed 1");
    for name in ["ball/m0.ply", "ball/m0.off.ply", "ring/m1.ply"] {
        let [a, b, c] = ["a", "b", "c"].map(|copy| folder.read(&format!("{copy}/{name}")));
        assert!(a == b && a != c, "{name}");
    }
    folder.refuses(1, "transform shapes -o shapes --rigid", "never changed");
    folder.refuses(1, "transform shapes -o shapes/new --rigid", "never changed");
    folder.refuses(1, "transform shapes/ball/m0.off -o shapes/ball/m0.off --rigid", "is an input");
    folder.refuses(2, "transform shapes -o d --scale 0", "the scale is 0");
    assert_eq!(folder.read("shapes/ball/m0.off"), before);
}

#[test]
fn finding_no_duplicates_says_how_many_files_were_compared() {
    let folder = Folder::with_shapes(3);
    folder.run("index shapes -o i --method d2");
    fs::remove_file(folder.path("shapes/ring/m1.off")).unwrap();
    let (_, messages) = folder.expect(0, "duplicates i");
    assert!(messages.contains("i: 0 duplicates among 2 files"), "{messages}");
}

#[test]
fn duplicates_speaks_of_the_files_as_they_are_now() {
    let folder = Folder::with_shapes(4);
    folder.run("transform shapes/ring/m1.off -o shapes/copy.stl --rigid --remesh 2 --renumber");
    folder.run("transform shapes/ball/m0.off -o shapes/inches.ply --scale 25.4");
    fs::hard_link(folder.path("shapes/ball/m2.off"), folder.path("shapes/link.off")).unwrap();
    folder.run("index shapes -o i");
    let found = folder.json("duplicates i");
    assert_eq!(found["groups"], json!([["copy.stl", "ring/m1.off"]]));
    assert!(found["pairs"][0]["deviation"].as_f64().unwrap() < 1e-4);
    assert_eq!(found["rescaled"][0]["names"], json!(["ball/m0.off", "inches.ply"]));
    assert_relative_eq!(found["rescaled"][0]["scale"].as_f64().unwrap(), 25.4, epsilon = 1e-3);
    assert_eq!(found["links"], json!([["ball/m2.off", "link.off"]]));
    assert_eq!(found, folder.json("duplicates i --threads 1"));
    let text = folder.run("duplicates i");
    assert!(text.starts_with("Same shape:\n  copy.stl\n  ring/m1.off  (deviation"), "{text}");
    assert!(text.contains("25.400 times as large"), "{text}");
    folder.refuses(2, "duplicates i --tolerance 5", "0.05");

    folder.add("shapes/copy.stl", &primitives::cube(2));
    assert_eq!(folder.json("duplicates i")["groups"], json!([]));

    // The entry of the file that was replaced keeps a path that now holds another entry's file.
    fs::rename(folder.path("shapes/ring/m3.off"), folder.path("shapes/ring/m1.off")).unwrap();
    folder.run("index shapes -o i");
    let found = folder.json("duplicates i");
    assert_eq!(found["groups"], json!([]));
    assert_eq!(found["skipped"].as_array().unwrap().len(), 1);

    fs::rename(folder.path("shapes"), folder.path("elsewhere")).unwrap();
    folder.refuses(1, "duplicates i", "none of its shapes");
}
