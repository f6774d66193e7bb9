//! `persistence`, `diagram` and the `phog` methods.

use std::fs::File;

use npyz::{AutoSerialize, Order, WriteOptions, WriterBuilder};
use serde_json::json;
use shapeprint_mesh::{Colouring, Mesh, Point, primitives};

use crate::folder::{Folder, array};

fn save_in<T: AutoSerialize + Copy>(
    folder: &Folder,
    name: &str,
    order: Order,
    shape: &[u64],
    values: &[T],
) {
    let file = File::create(folder.path(name)).unwrap();
    let options = WriteOptions::new().default_dtype().shape(shape).order(order);
    let mut writer = options.writer(file).begin_nd().unwrap();
    writer.extend(values.iter().copied()).unwrap();
    writer.finish().unwrap();
}

fn save<T: AutoSerialize + Copy>(folder: &Folder, name: &str, shape: &[u64], values: &[T]) {
    save_in(folder, name, Order::C, shape, values);
}

#[test]
fn a_mesh_and_its_values_give_a_diagram_with_vertices() {
    let folder = Folder::new();
    folder.write(
        "strip.off",
        "OFF\n5 3 0\n0 0 0\n0 1 0\n1 0 0\n1 1 0\n2 0 0\n3 0 2 1\n3 1 2 3\n3 2 4 3\n",
    );
    save(&folder, "f.npy", &[5], &[1.0_f32, 5.0, 4.0, 6.0, 2.0]);
    folder.run("persistence strip.off --function f.npy -o d.npy --plot d.svg");
    assert_eq!(array(&folder.read("d.npy")[..]), (vec![2, 2], vec![1.0, f64::INFINITY, 2.0, 4.0]));
    assert!(folder.text("d.svg").contains("Dimension 0 (2)"));
    let table = "dimension,birth,death,birth_vertex,death_vertex\n0,1.0,inf,0,\n0,2.0,4.0,4,2\n";
    assert_eq!(folder.run("persistence strip.off --function f.npy"), table);
    let top = json!([{ "dimension": 0, "birth": 6.0, "death": "-inf", "birth_vertex": 3, "death_vertex": null }]);
    assert_eq!(folder.json("persistence strip.off --function f.npy --superlevel"), top);

    save(&folder, "nan.npy", &[5], &[1.0, 5.0, f64::NAN, 6.0, 2.0]);
    folder.refuses(1, "persistence strip.off --function nan.npy", "NaN at vertex 2");
    save(&folder, "short.npy", &[2], &[1_u8, 2]);
    folder.refuses(1, "persistence strip.off --function short.npy", "expected 5 values");
    folder.refuses(1, "persistence strip.off --function f.npy -o f.npy", "is an input");
    folder.refuses(2, "persistence strip.off --function hight", "one of height");
    folder.refuses(2, "persistence strip.off", "needs a --function");
    folder.refuses(
        2,
        "persistence strip.off --function x --dimension 0,1 -o d.npy",
        "one --dimension",
    );
}

#[test]
fn touching_vertices_with_different_values_stay_apart() {
    let folder = Folder::new();
    let corners = "-1 -1 0\n-1 1 0\n0 0 0\n0 0 0\n1 -1 0\n1 1 0";
    folder.write("bow.off", &format!("OFF\n6 2 0\n{corners}\n3 0 1 2\n3 3 4 5\n"));
    save(&folder, "f.npy", &[1, 6], &[0_u8, 1, 5, 7, 2, 3]);
    let (table, messages) = folder.expect(0, "persistence bow.off --function f.npy");
    assert!(table.ends_with("\n0,0.0,inf,0,\n0,2.0,inf,4,\n"), "{table}");
    assert!(messages.contains("vertices 2 and 3 lie at one place"), "{messages}");
    assert_eq!(folder.run("persistence bow.off --function x").matches("inf").count(), 1);
}

#[test]
fn functions_and_diagrams_may_be_text() {
    let folder = Folder::new();
    save(&folder, "edges.npy", &[2, 2], &[0_i64, 1, 1, 2]);
    let diagram_of = "persistence edges.npy --function f.txt";
    for text in [
        "0\n9.5\n4\n",
        "# saved by numpy\n0.0e+00\n9.5e+00\n4.0e+00",
        "\u{feff}Left, smoothed\r\n\r\nThickness (mm)\r\n 0 \r\n9.5\r\n\r\n4\r\n",
        ",0\n0,0\n1,9.5\n2,4\n",
        ";Wert;\n;0;\n;9,5;\n;4;\n;;\n",
    ] {
        folder.write("f.txt", text);
        assert!(folder.run(diagram_of).ends_with("\n0,4.0,9.5,2,1\n"), "{text:?}");
    }
    folder.run(&format!("{diagram_of} -o a.csv"));
    for (text, message) in [
        ("0\nnine\n4\n", "line 2: \"nine\" is not"),
        ("0,5\n9,5\n4,5\n", "2 values for each"),
        ("n/a\n9\n4\n", "line 1: \"n/a\" is not"),
        ("9\n4\n", "with the 2 rows of f.txt"),
    ] {
        folder.write("f.txt", text);
        folder.refuses(1, diagram_of, message);
    }

    folder.write("f.txt", "0\n9.5\n4\n");
    for text in ["0  inf\n4 9\n", "Death\tBirth\nInf\t0\n9\t4\n", "0;inf\n4;9,0\n"] {
        folder.write("b.csv", text);
        assert_eq!(folder.run("diagram compare a.csv b.csv"), "0.5\n", "{text:?}");
    }
    folder.run(&format!("{diagram_of} --dimension 1 -o empty.csv"));
    assert_eq!(folder.run("diagram compare a.csv empty.csv --drop-infinite"), "2.75\n");
    for (text, message) in [
        ("dimension,birth,death\n0,1,2\n1,1,2\n", "several dimensions"),
        ("dim,birth,death\n0,1,2\n1,1,2\n", "several dimensions"),
        ("\"birth\" \"death\"\n\"1\" 3 7\n", "has 3 columns; give each a heading"),
        ("no diagram\n", "holds no numbers"),
        ("1,2\n3,\n", "row 1 holds NaN"),
    ] {
        folder.write("b.csv", text);
        folder.refuses(1, "diagram compare a.csv b.csv", message);
    }
}

#[test]
fn named_functions_see_holes_and_paint() {
    let (folder, ring) = (Folder::new(), primitives::torus(16));
    let paint = ring.positions().iter().map(|p| if p.x.abs() > 0.5 { [0; 3] } else { [255; 3] });
    folder
        .add("ring.ply", &ring.clone().with_colouring(Colouring::Vertex(paint.collect())).unwrap());
    for function in ["height", "X", "radius", "geodesic", "lightness", "hybrid --colour-weight 1"] {
        let classes =
            folder.json(&format!("persistence ring.ply --dimension 0,1,2 --function {function}"));
        let endless = classes.as_array().unwrap().iter().filter(|class| class["death"] == "inf");
        assert_eq!(Vec::from_iter(endless.map(|class| class["dimension"].clone())), [0, 1, 1, 2]);
    }
    let second_patch = &folder.json("persistence ring.ply --function lightness")[1];
    let [birth, death] = ["birth", "death"].map(|key| second_patch[key].as_f64().unwrap());
    assert!(birth < 1.0 && death > 99.0, "{second_patch}");
}

#[test]
fn graphs_and_grids_need_no_shape() {
    let folder = Folder::new();
    save(&folder, "edges.npy", &[2, 2], &[0_i64, 1, 1, 2]);
    save(&folder, "f.npy", &[3, 1], &[0_i32, 9, 4]);
    assert!(folder.run("persistence edges.npy --function f.npy").ends_with("\n0,4.0,9.0,2,1\n"));
    save(&folder, "stray.npy", &[1, 2], &[0_i64, -1]);
    folder.refuses(1, "persistence stray.npy --function f.npy", "row 0 holds -1");

    // Column by column. The peak is in row 1 and column 1 of 3 rows and 4 columns.
    save_in(
        &folder,
        "image.npy",
        Order::Fortran,
        &[3, 4],
        &[0_u8, 0, 0, 1, 7, 0, 0, 0, 0, 0, 0, 0],
    );
    assert!(folder.run("persistence image.npy --dimension 1").ends_with("\n1,1.0,7.0,1,5\n"));
}

#[test]
fn diagrams_are_compared_with_their_infinite_points() {
    let folder = Folder::new();
    save(&folder, "a.npy", &[3, 2], &[0.0, f64::INFINITY, 1.0, 5.0, 2.0, 3.0]);
    save(&folder, "b.npy", &[2, 2], &[0.25, f64::INFINITY, 1.0, 6.0]);
    save::<f64>(&folder, "empty.npy", &[0], &[]);
    assert_eq!(folder.run("diagram compare a.npy b.npy"), "1.0\n");
    assert_eq!(folder.run("diagram compare a.npy b.npy --distance wasserstein"), "1.75\n");
    assert_eq!(folder.json("diagram compare a.npy empty.npy"), json!({ "distance": "inf" }));
    assert_eq!(folder.run("diagram compare a.npy empty.npy --drop-infinite"), "2.0\n");
    folder.refuses(2, "diagram compare a.npy b.npy --order 2", "for --distance wasserstein");
    folder.refuses(
        2,
        "diagram compare a.npy b.npy --distance wasserstein --order 0",
        "from 1 to 100",
    );

    folder.run(
        "diagram landscapes b.npy --range -1 5 --samples 3 --layers 1 -o l.npy --drop-infinite",
    );
    assert_eq!(array(&folder.read("l.npy")[..]), (vec![1, 3], vec![0.0, 1.0, 1.0]));
    let image = "diagram image b.npy --births -9 11 --lifetimes -5 15 -o i.npy";
    folder.refuses(1, image, "b.npy: row 0 is infinite");
    folder.run(&format!("{image} --drop-infinite"));
    assert!((array::<f64>(&folder.read("i.npy")[..]).1.iter().sum::<f64>() - 5.0).abs() < 1e-5);
}

#[test]
fn spaces_are_compared_within_bounds() {
    let folder = Folder::new();
    save(&folder, "edge.npy", &[1, 2], &[0_u32, 1]);
    save(&folder, "f.npy", &[2, 2], &[0.0, 0.0, 1.0, 1.0]);
    save(&folder, "g.npy", &[2, 2], &[0.0, 1.0, 1.0, 0.0]);
    let found = folder.json("diagram spaces edge.npy f.npy edge.npy g.npy");
    let [lower, upper] = ["lower", "upper"].map(|bound| found[bound].as_f64().unwrap());
    assert!(lower <= 1.0 && 1.0 <= upper && upper - lower <= 0.02, "{found}");
}

#[test]
fn phog_tells_paint_and_shape_apart_and_compares_a_plain_shape_by_geometry() {
    let folder = Folder::new();
    let stretched = |mesh: Mesh| mesh.map_positions(|p| Point::new(2.0 * p.x, p.y, p.z)).unwrap();
    let (egg, ring) = (stretched(primitives::sphere(3)), stretched(primitives::torus(20)));
    for (name, shape) in [("egg", &egg), ("ring", &ring)] {
        for (pattern, waves) in [("bands", 1.5), ("stripes", 5.0)] {
            for phase in [0.0, 0.05, 0.1] {
                let wave = |p: &Point| (waves * p.x / shape.radius() * 2.0 + phase).sin();
                let paint = |p| if wave(p) > 0.0 { [200, 40, 40] } else { [230; 3] };
                let colours = Colouring::Vertex(shape.positions().iter().map(paint).collect());
                let painted = shape.clone().with_colouring(colours).unwrap();
                folder.add(&format!("shapes/{name}-{pattern}/{phase}.ply"), &painted);
            }
        }
    }
    let first_tier = |method: &str| {
        folder.run(&format!("index shapes -o {method} --method {method}"));
        folder.json(&format!("eval {method}"))["micro"]["first_tier"].as_f64().unwrap()
    };
    assert_eq!(first_tier("phog"), 1.0);
    assert!(first_tier("phog-geometric") < 0.8);

    folder.add("shapes/plain/ring.off", &ring);
    let (_, messages) = folder.expect(0, "index shapes -o phog");
    assert!(messages.contains("1 shape without colour"), "{messages}");
    let hits = folder.json("search phog shapes/plain/ring.off --top 7");
    let names = hits.as_array().unwrap().iter().map(|hit| hit["name"].as_str().unwrap());
    assert_eq!(names.filter(|name| name.contains("ring")).count(), 7, "{hits}");
    for part in ["phog-photometric", "phog-hybrid --colour-weight 2"] {
        let report = folder.json(&format!("index shapes -o parts --method {part}"));
        assert_eq!(report["skipped"].as_array().unwrap().len(), 1, "{report}");
    }
    folder.refuses(2, "index shapes -o x --method phog-geometric --colour-weight 2", "phog-hybrid");
}
