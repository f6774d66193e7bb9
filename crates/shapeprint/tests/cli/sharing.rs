//! `index --shard`, `merge`, `export` and `import`.

use crate::folder::{Folder, array};

#[test]
fn shards_merge_into_the_index_of_one_run_and_tables_come_back() {
    let folder = Folder::indexed();
    assert_eq!(folder.json("index shapes -o all --fit-only")["pending"], 8);
    for share in 1..=3 {
        folder.run(&format!("index shapes -o s{share} --model-from all --shard {share}/3"));
    }
    folder.run("merge s1 s2 s3 -o all");
    for index in ["i", "all"] {
        folder.run(&format!("export {index} -o {index}.parquet"));
    }
    assert!(folder.read("i.parquet") == folder.read("all.parquet"));
    let search = |index: &str| folder.run(&format!("search {index} ring/m3.off"));
    assert_eq!(search("all"), search("i"));

    folder.refuses(1, "import i.parquet -o copy", "--model-from");
    assert!(!folder.path("copy").exists());
    folder.run("import i.parquet -o copy --model-from i");
    // A table holds no sizes.
    let without_size = |line: &str| line.split("  (").next().unwrap().to_owned() + "\n";
    assert_eq!(search("copy"), search("i").lines().map(without_size).collect::<String>());
    folder.run("search copy ring/m3.off --html hits.html");
    folder.run("export copy -o copy.npy");
    assert_eq!(array::<f32>(&folder.read("copy.npy")[..]).0[0], 8);
}

#[test]
fn files_take_the_place_of_their_imported_signatures() {
    let folder = Folder::indexed();
    folder.run("export i -o i.npz");
    let names = |index: &str| {
        let listed = folder.json(&format!("list {index}"));
        Vec::from_iter(listed.as_array().unwrap().iter().map(|entry| entry["name"].clone()))
    };
    for index in ["updated", "merged", "changed"] {
        folder.run(&format!("import i.npz -o {index} --model-from i"));
    }
    folder.run("index shapes -o updated");
    folder.run("merge i -o merged");
    for index in ["updated", "merged"] {
        assert_eq!(names(index), names("i"));
        assert_eq!(folder.json(&format!("eval {index}")), folder.json("eval i"));
    }
    // Another shape under an imported name replaces nothing.
    folder.add("shapes/ring/m1.off", &shapeprint_mesh::primitives::cube(6));
    folder.run("index shapes -o changed");
    assert_eq!(names("changed").len(), names("i").len() + 1);
}

#[test]
fn a_borrowed_model_remembers_which_shapes_taught_it() {
    let folder = Folder::with_shapes(6);
    folder.write("labels.csv", "m0,ball\nm1,ring\nm2,ball\nm3,ring\n");
    folder.run("index shapes -o taught --method sparse-supervised --labels labels.csv");
    folder.run("index shapes -o borrower --model-from taught");
    let (_, warnings) = folder.expect(0, "eval borrower");
    assert!(warnings.contains("labels of 4 scored shapes"), "{warnings}");
}

#[test]
fn other_models_and_wrong_shares_are_refused() {
    let folder = Folder::with_shapes(4);
    folder.run("index shapes/ball -o a --method rigid");
    folder.run("index shapes/ring -o b --method rigid");
    folder.refuses(1, "merge a b -o c", "b: its rigid model is not that of a");
    assert!(!folder.path("c").exists());
    folder.refuses(2, "index shapes -o c --model-from a --shard 0/2", "counted from 1");
    folder.refuses(2, "export a -o a.csv", "must end in .parquet");
    folder.run("export a -o a.npz");
    folder.refuses(1, "import a.npz -o b", "a.npz: row 0 (from 0): made by the model rigid-");
}

#[test]
fn an_index_above_its_exact_limit_answers_from_a_cache_that_comes_back() {
    let folder = Folder::indexed();
    folder.run("index shapes -o large --exact-limit 3");
    let expected = folder.run("search i shapes/ring/m3.off");
    for option in ["", "--exact"] {
        std::fs::remove_dir_all(folder.path("large-cache")).unwrap();
        assert_eq!(folder.run(&format!("search large shapes/ring/m3.off {option}")), expected);
    }
}
