//! Ties, orders and file names that could be taken in two ways.

use std::fs;

use shapeprint_mesh::primitives;

use crate::folder::Folder;

#[test]
fn a_copy_of_the_query_comes_before_the_shapes_that_tie_with_it() {
    let folder = Folder::new();
    for (name, scale) in [("a", 2.0), ("b", 4.0), ("c", 1.0), ("d", 1.0)] {
        let shape = primitives::torus(16).map_positions(|point| point * scale).unwrap();
        folder.add(&format!("shapes/{name}.off"), &shape);
    }
    fs::copy(folder.path("shapes/b.off"), folder.path("query.off")).unwrap();
    folder.run("index shapes -o i");
    for (query, first) in [("query.off", "b.off"), ("shapes/d.off", "d.off")] {
        assert_eq!(folder.json(&format!("search i {query} --top 1"))[0]["name"], first);
    }
}

#[test]
fn sorted_labels_name_the_rows_only_if_list_must_have_that_order() {
    let folder = Folder::indexed();
    folder.run("distances i -o d.npy");
    let rows = |name: fn(&str) -> &str| {
        let list = folder.run("list i");
        let rows = list.lines().map(|line| format!("{},{}\n", name(line), &line[..4]));
        let mut rows: Vec<_> = rows.collect();
        rows.sort();
        rows.concat()
    };
    folder.write("paths.csv", &rows(|path| path));
    assert_eq!(folder.json("eval d.npy --labels paths.csv"), folder.json("eval i"));
    folder.write("files.csv", &rows(|path| &path[5..]));
    folder.refuses(2, "eval d.npy --labels files.csv", "which shape each row is");
}

#[cfg(unix)]
#[test]
fn a_shape_with_an_escaped_name_stays_in_its_folders_class() {
    let folder = Folder::with_shapes(8);
    fs::rename(folder.path("shapes/ball/m0.off"), folder.path("shapes/ball/m\n.off")).unwrap();
    folder.run("index shapes -o i");
    assert_eq!(folder.json("eval i")["classes"]["ball"]["queries"], 4);
}

#[test]
fn an_index_is_never_taken_for_a_shape_or_a_matrix() {
    let folder = Folder::with_shapes(6);
    folder.write("empty.obj", "");
    folder.refuses(1, "index shapes -o empty.obj", "a shape file's extension");
    folder.refuses(1, "index shapes -o new.STL", "a shape file's extension");
    assert!(folder.read("empty.obj").is_empty() && !folder.path("new.STL").exists());

    folder.refuses(1, "index empty.obj -o i.csv", "no shape was indexed");
    assert!(!folder.path("i.csv").exists());
    folder.run("index shapes -o i.csv");
    assert_eq!(folder.json("eval i.csv")["micro"]["queries"], 6);
    folder.refuses(2, "eval i.csv --plot ./p.svg --tiers p.svg", "its own file");
}
