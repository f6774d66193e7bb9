//! From a folder to rankings and scores.

use serde_json::json;
use shapeprint_mesh::primitives;

use crate::folder::{Folder, array};

/// Six of the eight shapes, in neither the order of `list` nor that of their numbers.
const CLA: &str = "PSB 1\n2 6\n\nring 0 3\n5\n1\n3\n\nball 0 3\n4\n0\n2\n";

#[test]
fn index_reports_bad_and_unsupported_files_and_carries_on() {
    let folder = Folder::with_shapes(2);
    folder.write("shapes/bad.off", "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 7\n");
    ["a.txt", "b.txt", "c.step"]
        .iter()
        .for_each(|name| folder.write(&format!("shapes/{name}"), ""));
    let (stdout, stderr) = folder.expect(0, "index shapes -o i");
    assert_eq!(stdout, "");
    assert!(stderr.contains("bad.off: line 6: "), "{stderr}");
    let ending = "skipped 1 bad file\nskipped 3 unsupported files: 1 .step, 2 .txt\n";
    assert!(stderr.contains(&format!("{ending}*.step: a CAD file holds no triangles")), "{stderr}");
    assert_eq!(folder.run("list i"), "ball/m0.off\nring/m1.off\n");
    folder.refuses(1, "index shapes/bad.off -o j", "no shape was indexed");
}

#[test]
fn search_takes_a_file_or_a_name_and_remove_drops_it() {
    let folder = Folder::indexed();
    folder.add("query.stl", &primitives::torus(20).map_positions(|point| point * 1e3).unwrap());
    let hits = folder.json("search i query.stl --top 4");
    let hits = hits.as_array().unwrap();
    assert_eq!((hits.len(), &hits[3]["rank"]), (4, &json!(4)));
    assert!(hits.iter().all(|hit| hit["name"].as_str().unwrap().starts_with("ring/")));

    assert_eq!(folder.json("search i ball/m2.off"), folder.json("search i shapes/ball/m2.off"));
    folder.run("remove i ball/m2.off");
    folder.refuses(1, "search i ball/m2.off", "neither a file nor a name");
    folder.refuses(1, "search shapes query.stl", "hint: `shapeprint index shapes -o FILE`");
    folder.refuses(1, "search i query.stl --method lfd", "-o i --method lfd` adds them");
    assert_eq!(folder.json("list i").as_array().unwrap().len(), 7);
}

#[test]
fn distances_agree_with_search_in_every_format() {
    let folder = Folder::indexed();
    let list = folder.run("list i");
    let place = |name: &str| list.lines().position(|line| line == name).unwrap();
    folder.run("distances i -o d.npy --rerank none");
    let (shape, distances) = array::<f32>(&folder.read("d.npy")[..]);
    assert_eq!(shape, [8, 8]);
    let between = |from: &str, to: &str| distances[8 * place(from) + place(to)];
    let hits = folder.json("search i ring/m5.off --rerank none");
    for hit in (0..8).map(|rank| &hits[rank]) {
        let distance = hit["distance"].as_f64().unwrap() as f32;
        assert_eq!(between("ring/m5.off", hit["name"].as_str().unwrap()), distance);
    }

    folder.run("distances i -o d.csv");
    let text = folder.text("d.csv");
    let cells = text.lines().skip(1).flat_map(|line| line.split(',').skip(1));
    assert_eq!(cells.map(|cell| cell.parse().unwrap()).collect::<Vec<f32>>(), distances);

    folder.write("part.cla", CLA);
    folder.refuses(2, "distances i -o d.matrix", "needs --labels");
    folder.run("distances i -o d.matrix --labels part.cla");
    let matrix = shapeprint_eval::read_matrix(folder.path("d.matrix")).unwrap();
    assert_eq!((matrix.dim(), matrix[[0, 4]]), ((6, 6), between("ring/m5.off", "ball/m0.off")));
    folder.run("index shapes -o i --labels part.cla");
    folder.run("distances i -o stored.matrix");
    assert_eq!(folder.read("stored.matrix"), folder.read("d.matrix"));

    folder.run("remove i ring/m1.off");
    folder.refuses(1, "distances i -o d.matrix --labels part.cla", "a shape for every label");
}

#[test]
fn eval_gives_the_same_scores_from_an_index_and_from_each_matrix() {
    let folder = Folder::indexed();
    let by_folder = folder.json("eval i --plot curve.svg");
    assert_eq!(
        json!([by_folder["micro"]["queries"], by_folder["micro"]["first_tier"]]),
        json!([8, 1.0])
    );
    assert!(folder.text("curve.svg").starts_with("<svg"));

    // Shapes 0 and 1 are in each other's class, so that the order of the rows matters.
    folder.write("mixed.cla", &CLA.replace("5\n1\n", "5\n0\n").replace("4\n0\n", "4\n1\n"));
    let expected = folder.json("eval i --labels mixed.cla");
    assert_eq!(expected["micro"]["queries"], 6);
    assert!(expected["micro"]["first_tier"].as_f64().unwrap() < 0.6);
    for (file, writing, reading) in
        [("d.csv", "", ""), ("d.npy", "", "--names i"), ("d.matrix", "--labels mixed.cla", "")]
    {
        folder.run(&format!("distances i -o {file} {writing}"));
        assert_eq!(folder.json(&format!("eval {file} --labels mixed.cla {reading}")), expected);
    }
    folder.refuses(2, "eval d.npy --labels mixed.cla", "which shape each row is");
    folder.write("others.csv", "x.off,a\ny.off,b\n");
    folder.refuses(1, "eval i --labels others.csv", "no label names a shape");
}

#[test]
fn signatures_of_an_earlier_version_are_recomputed_by_search() {
    let folder = Folder::indexed();
    let expected = folder.json("search i ball/m0.off");
    let database = rusqlite::Connection::open(folder.path("i")).unwrap();
    database
        .execute_batch("UPDATE models SET version = 0; UPDATE signatures SET signature = x''")
        .unwrap();
    assert_eq!(folder.json("search i ball/m0.off"), expected);
}

#[test]
fn demo_scores_well_and_its_report_stands_alone() {
    let folder = Folder::new();
    let scores = folder.json("demo -o out")["scores"].clone();
    assert!(scores["micro"]["first_tier"].as_f64().unwrap() > 0.9, "{scores}");
    let report = folder.text("out/report.html");
    let pictures = report.matches("src=\"data:image/png").count();
    assert!(pictures > 30 && pictures == report.matches("src=").count() && report.contains("<svg"));

    assert_eq!(folder.json("demo -o out")["scores"], scores);
    let theirs =
        format!("out/shapes/{}", folder.run("list out/demo.index").lines().next().unwrap());
    folder.add(&theirs, &primitives::cube(1));
    folder.refuses(1, "demo -o out", "holds another shape");
}

#[test]
fn a_shape_of_more_equal_pieces_than_modes_is_indexed() {
    let (folder, piece) = (Folder::new(), primitives::sphere(0));
    let (mut positions, mut triangles) = (Vec::new(), Vec::new());
    for copy in 0..60 {
        let shift = shapeprint_mesh::Vector::x() * 3.0 * f64::from(copy);
        triangles.extend(piece.triangles().iter().map(|corners| corners.map(|v| v + 12 * copy)));
        positions.extend(piece.positions().iter().map(|position| position + shift));
    }
    folder.add("beads.off", &shapeprint_mesh::Mesh::new(positions, triangles).unwrap());
    folder.refuses(1, "describe beads.off --kind sihks -o a.npy", "compute more eigenpairs");
    for method in ["nonrigid", "shape-google --points stable"] {
        let report = folder.json(&format!("index beads.off -o i --method {method}"));
        assert_eq!(report["computed"], 1, "{report}");
    }
}
