//! Re-ranking, fusion, and several methods side by side.

use serde_json::Value;

use crate::folder::{Folder, array};

/// Classes that no method can get right, so that different rankings score differently.
const LABELS: &str = "m0,a\nm1,a\nm2,b\nm3,a\nm4,b\nm5,b\nm6,a\nm7,b\n";

fn with_two_methods() -> Folder {
    let folder = Folder::with_shapes(8);
    folder.write("labels.csv", LABELS);
    folder.run("index shapes -o i --method shapedna --labels labels.csv");
    folder.run("index shapes -o i --method nonrigid");
    folder
}

fn column<'a>(list: &'a Value, key: &str) -> Vec<&'a Value> {
    list.as_array().unwrap().iter().map(|item| &item[key]).collect()
}

#[test]
fn search_is_diffused_by_default_and_agrees_with_distances() {
    let folder = with_two_methods();
    let names = folder.run("list i");
    let mut rows = Vec::new();
    for (searching, writing) in [
        ("", "--rerank diffusion"),
        ("--rerank none", ""),
        ("--rerank transduction", "--rerank transduction"),
        ("--method shapedna+nonrigid", "--method shapedna+nonrigid --rerank diffusion"),
    ] {
        folder.run(&format!("distances i -o d.npy {writing}"));
        let row = array::<f32>(&folder.read("d.npy")[..]).1[..8].to_vec();
        let hits = folder.json(&format!("search i shapes/ball/m0.off {searching}"));
        assert_eq!(hits[0]["name"], "ball/m0.off");
        for hit in hits.as_array().unwrap() {
            let position = names.lines().position(|name| hit["name"] == name).unwrap();
            assert_eq!(hit["distance"].as_f64().unwrap() as f32, row[position], "{searching}");
        }
        assert!(!rows.contains(&row), "{searching}");
        rows.push(row);
    }
    folder.refuses(1, "search i ball/m0.off --method nonrigid+other", "no other signatures");
}

#[test]
fn eval_compares_methods_with_their_costs_and_draws_them() {
    let folder = with_two_methods();
    let pictures = "--plot a.svg --class-plot b.svg --tiers c.svg";
    let all = folder.json(&format!("eval i --method all --rerank none,diffusion {pictures}"));
    let names = ["nonrigid", "nonrigid with diffusion", "shapedna", "shapedna with diffusion"];
    assert_eq!(column(&all, "name"), names);
    assert_eq!(all[2]["micro"], folder.json("eval i --method shapedna")["micro"]);
    assert_eq!(all[1]["classes"], folder.json("eval i --rerank")["classes"]);
    assert_eq!(all[2]["signature_bytes"], 120.0);
    assert!(["build_seconds", "compare_seconds"].iter().all(|key| all[0][key].is_f64()));
    for picture in ["a.svg", "b.svg", "c.svg"] {
        assert!(names.iter().all(|name| folder.text(picture).contains(&format!(">{name}<"))));
    }
    let table = folder.run("eval i --method shapedna,nonrigid --classes");
    let firsts: Vec<_> = table.lines().map(|line| line.split("  ").next().unwrap()).collect();
    assert_eq!(firsts, ["", "shapedna", "nonrigid", "", "first tier", "a", "b"]);
    folder.refuses(2, "eval i --plot a.svg --tiers a.svg", "its own file");
}

#[test]
fn a_matrix_is_reranked_like_its_index() {
    let folder = with_two_methods();
    folder.run("distances i -o d.csv");
    folder.run("distances i -o d.matrix");
    let all = folder.json("eval i d.csv d.matrix --labels labels.csv --rerank transduction");
    assert_eq!(all[0]["name"], "i: nonrigid with transduction");
    assert_eq!(column(&all, "micro"), [&all[0]["micro"]; 3]);
    assert!(all[1]["build_seconds"].is_null());
}
