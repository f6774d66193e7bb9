//! `match`, `transfer` and `eval-map`.

use shapeprint_mesh::{Colouring, Mesh, primitives};
use shapeprint_samples::{Creature, Species, Transformation, transform};

use crate::folder::{Folder, array};

/// Two poses in `a.off` and `b.off`, and the true map in `truth.txt`.
fn poses() -> Folder {
    let (folder, cat) = (Folder::new(), Creature::new(Species::Cat, &Default::default()).unwrap());
    let steps = [Transformation::Rigid, Transformation::Renumber];
    let moved = transform(&cat.pose(2), &steps, 1).unwrap();
    folder.add("a.off", &cat.pose(1));
    folder.add("b.off", &moved.mesh);
    folder
        .write("truth.txt", &moved.vertex_map.iter().map(|v| format!("{v}\n")).collect::<String>());
    folder
}

/// A square of four vertices as both shapes, and a map that swaps two and drops one.
fn squares() -> (Folder, Mesh) {
    let (folder, square) = (Folder::new(), primitives::square(1));
    folder.add("a.ply", &square);
    folder.add("b.ply", &square);
    folder.write("map.txt", "1\n0\n2\n-1\n");
    (folder, square)
}

#[test]
fn a_match_is_written_shown_and_scored() {
    let folder = poses();
    let summary = folder.json("match a.off b.off -o map.txt --html map.html --confidence c.npy");
    assert_eq!((&summary["source"], &summary["target"]), (&"a.off".into(), &"b.off".into()));
    assert_eq!(summary["matched"], folder.text("map.txt").lines().count());
    assert_eq!(folder.text("map.html").matches("<img").count(), 3);
    let (_, confidence) = array::<f32>(&folder.read("c.npy")[..]);
    assert_eq!(summary["source_vertices"], confidence.len());

    let scores = folder.json("eval-map a.off b.off map.txt --truth truth.txt --plot curve.svg");
    assert!(scores["mean_error"].as_f64().unwrap() < 0.02, "{scores}");
    assert!(folder.text("curve.svg").contains("Geodesic error"));
    assert_eq!(folder.run("match a.off b.off --threads 1"), folder.text("map.txt"));
}

#[test]
fn bad_landmarks_and_shapes_are_named() {
    let folder = poses();
    folder.write("far.txt", "0 0\n1 99999\n");
    folder.write("twice.txt", "0 0\n0 1\n");
    folder.write("few.xyz", "0 0 0\n1 0 0\n0 1 0\n");
    folder.refuses(1, "match a.off b.off --landmarks far.txt", "far.txt: line 2: no vertex 99999");
    folder.refuses(1, "match a.off b.off --landmarks twice.txt", "twice.txt: the landmarks give");
    folder.refuses(1, "match a.off few.xyz", "few.xyz: 3 distinct vertices are too few");
    folder.refuses(1, "match a.off b.off --landmarks far.txt -o far.txt", "is an input");
    folder.refuses(2, "match a.off b.off -o m.txt --confidence ./m.txt", "a file each");
}

#[test]
fn unrelated_shapes_give_a_warning() {
    let folder = poses();
    folder.add("ring.off", &primitives::torus(16));
    assert!(folder.expect(0, "match a.off ring.off -o map.txt").1.contains("low confidence"));
}

#[test]
fn all_forms_of_ground_truth_agree() {
    let (folder, _) = squares();
    folder.write("true.txt", "0\n1\n2\n3\n");
    folder.write("a.vts", "4\n3\n2\n1\n");
    folder.write("pairs.txt", "1 1\n2 2\n3 3\n4 4\n");
    for truth in ["--truth true.txt", "--truth a.vts a.vts", "--true-pairs pairs.txt --from 1"] {
        let scores = folder.json(&format!("eval-map a.ply b.ply map.txt {truth}"));
        assert!((scores["mean_error"].as_f64().unwrap() - 2.0 / 3.0).abs() < 1e-9, "{scores}");
        assert_eq!(scores["matched"], 0.75);
    }
    folder.refuses(2, "eval-map a.ply b.ply map.txt --truth a.vts", "a .vts file for each");
    folder.write("short.txt", "0\n1\n");
    folder.refuses(1, "eval-map a.ply b.ply short.txt", "short.txt: 2 entries");
}

#[test]
fn labels_and_arrays_are_carried_either_way() {
    let (folder, _) = squares();
    let transfer = "transfer a.ply b.ply --map map.txt";
    folder.write("labels.csv", "part\r\nnose\r\near\r\ntail\r\npaw\r\n\r\n");
    folder.run(&format!("{transfer} --values labels.csv --backward -o back.csv"));
    assert_eq!(folder.text("back.csv"), "part\near\nnose\ntail\n\n");
    folder.run(&format!("{transfer} --values labels.csv -o forth.csv"));
    assert!(folder.text("forth.csv").starts_with("part\near\nnose\ntail\n"));
    assert!(!folder.text("forth.csv").contains("\n\n"));
    folder.write("five.txt", "1\n2\n3\n4\n5\n");
    folder.refuses(1, &format!("{transfer} --values five.txt -o x.txt"), "five.txt: 5 lines");

    npyz::to_file_1d(folder.path("ids.npy"), [10_i32, 11, 12, 13]).unwrap();
    folder.run(&format!("{transfer} --values ids.npy --backward -o out.npy"));
    assert_eq!(array::<i64>(&folder.read("out.npy")[..]), (vec![4], vec![11, 10, 12, -1]));
}

#[test]
fn a_heading_is_never_carried_as_a_value() {
    let (folder, _) = squares();
    let transfer = "transfer a.ply b.ply --map map.txt --backward --values v.txt -o out.txt";
    folder.write("v.txt", "depth\n1\n2\n\n4\n");
    folder.run(transfer);
    assert_eq!(folder.text("out.txt"), "depth\n2\n1\n\n\n");
    let utf16 = "\u{feff}nan\n2\n3\n4\n".encode_utf16().flat_map(u16::to_le_bytes);
    std::fs::write(folder.path("v.txt"), utf16.collect::<Vec<_>>()).unwrap();
    folder.run(transfer);
    assert_eq!(folder.text("out.txt"), "2\nnan\n3\n\n");
    folder.write("v.txt", "Scan of May\n\ndepth\n1\n2\n3\n4\n");
    folder.run(transfer);
    assert_eq!(folder.text("out.txt"), "Scan of May\ndepth\n2\n1\n3\n\n");
    folder.write("v.txt", "depth\n1\n2\n3\n");
    folder.refuses(1, transfer, "a heading and 3 values");
    folder.write("v.txt", "part\nnose\n\ntail\npaw\n");
    folder.refuses(1, transfer, "either a heading");
}

#[test]
fn a_column_of_vertex_numbers_orders_the_values_and_is_not_carried() {
    let (folder, _) = squares();
    let transfer = "transfer a.ply b.ply --map map.txt --backward --values v.csv -o out.csv";
    for (given, expected) in [
        ("Vertex;depth\n3;d\n2;c\n0;a\n1;b\n", "Vertex;depth\n0;b\n1;a\n2;c\n3;\n"),
        (",depth\n0,5\n1,6\n2,7\n3,8\n", ",depth\n0,6\n1,5\n2,7\n3,\n"),
        ("\"\",x\n\"1\",5\n\"2\",6\n\"3\",7\n\"4\",8\n", "\"\",x\n1,6\n2,5\n3,7\n4,\n"),
        ("id,part\n0,a\n1,b\n1,b\n0,a\n", "id,part\n1,b\n0,a\n1,b\n\n"),
    ] {
        folder.write("v.csv", given);
        folder.run(transfer);
        assert_eq!(folder.text("out.csv"), expected);
    }
    folder.write("map.txt", "-1\n-1\n-1\n-1\n");
    folder.refuses(1, transfer, "matches none");
}

#[test]
fn colours_are_carried_without_a_map_file() {
    let folder = poses();
    folder.refuses(1, "transfer a.off b.off -o out.ply", "a.off: has no colours");
    let source = folder.shape("a.off");
    let middle = source.centroid().x;
    let colours: Vec<_> = source
        .positions()
        .iter()
        .map(|p| if p.x < middle { [255, 0, 0] } else { [0, 0, 255] })
        .collect();
    folder.add("a.ply", &source.with_colouring(Colouring::Vertex(colours.clone())).unwrap());
    folder.run("transfer a.ply b.off -o out.ply");
    let result = folder.shape("out.ply");
    let Some(Colouring::Vertex(carried)) = result.colouring() else { panic!("no colours") };
    let truth = folder.text("truth.txt");
    let is_right =
        |(line, colour): &(&str, &_)| carried[line.parse::<usize>().unwrap()] == **colour;
    assert!(truth.lines().zip(&colours).filter(is_right).count() * 10 > colours.len() * 9);
}

#[test]
fn each_sparse_method_matches_poses_and_refuses_the_options_of_others() {
    let folder = poses();
    for method in ["spectral", "ransac --trials 16 --seed 1", "planned --distances plain"] {
        folder.run(&format!("match a.off b.off -o map.txt --method {method}"));
        let scores = folder.json("eval-map a.off b.off map.txt --truth truth.txt");
        assert!(scores["mean_error"].as_f64().unwrap() < 0.05, "{method}: {scores}");
    }
    folder.refuses(2, "match a.off b.off --method planned --bijective", "elastic");
    folder.refuses(2, "match a.off b.off --trials 3", "planned");
}
