//! The `style` commands.

use std::{fs, path::Path};

use shapeprint_mesh::{Mesh, Vector};
use shapeprint_samples::{FurnitureKind, FurnitureOptions, FurnitureStyle, furniture};

use crate::folder::Folder;

const STYLES: [FurnitureStyle; 2] = [FurnitureStyle::Colonial, FurnitureStyle::Industrial];

fn pieces(kind: FurnitureKind, style: FurnitureStyle, seed: u64) -> impl Iterator<Item = Mesh> {
    let options = FurnitureOptions { kinds: vec![kind], count: 60, seed, ..Default::default() };
    let all = furniture(&options).unwrap().into_iter();
    all.filter(move |piece| piece.style == style).map(|piece| piece.mesh)
}

/// `shapes/chair/colonial0.off`, `shapes/table/industrial0.off` and so on, and `styles.csv`.
fn shop(per_style: usize) -> Folder {
    let (folder, mut labels) = (Folder::new(), String::from("Name;Style\n"));
    for kind in [FurnitureKind::Chair, FurnitureKind::Table] {
        for style in STYLES {
            for (number, mesh) in pieces(kind, style, 0).take(per_style).enumerate() {
                let name = format!("{}/{}{number}", kind.name(), style.name());
                folder.add(&format!("shapes/{name}.off"), &mesh);
                labels += &format!("{name};{}\n", style.name());
            }
        }
    }
    folder.write("styles.csv", &labels);
    folder
}

#[test]
fn labels_teach_either_measure_to_search_and_tag() {
    let folder = shop(4);
    folder.write("shapes/chair/broken.off", "OFF\n3 1 0\n");
    folder.write("styles.csv", &(folder.text("styles.csv") + "gone;colonial\n"));
    for (name, style) in ["new/=a.off", "new/b.off"].into_iter().zip(STYLES) {
        let table = pieces(FurnitureKind::Table, style, 9).next().unwrap();
        folder.add(name, &table.map_positions(|p| p.yzx() * 1e3).unwrap());
    }
    for measure in ["similarity", "compatibility"] {
        let train =
            format!("style train shapes --labels styles.csv -o m.style --measure {measure}");
        let (_, messages) = folder.expect(0, &train);
        for expected in
            ["broken.off", "1 name with no shape: \"gone\"", "16 shapes, 2 types, 2 styles"]
        {
            assert!(messages.contains(expected), "{messages}");
        }
        let hits = folder.json("style search m.style new/b.off --type Chair --top 3");
        assert_eq!(hits.as_array().unwrap().len(), 3);
        assert_eq!((&hits[0]["type"], &hits[0]["style"]), (&"chair".into(), &"industrial".into()));

        folder.run("style tag m.style new -o tags.csv");
        let row = "\"name\",\"style\",\"confidence\"\n\"'=a.off\",\"colonial\",";
        assert!(folder.text("tags.csv").starts_with(row), "{}", folder.text("tags.csv"));
    }
    folder.refuses(1, "style search m.style new/b.off --type sofa", "the types are chair, table");
    folder.refuses(1, "style search m.style colonial0", "could be any of");
    folder.refuses(1, "style search m.style absent", "neither a file nor a shape");
    folder.refuses(1, "style search styles.csv new/b.off", "styles.csv: not a style model");
    folder.refuses(1, "style compare m.style new/b.off new/b.off", "only --measure similarity");
    folder.refuses(2, "style train shapes -o m.style", "--triplets");
}

#[test]
fn a_search_leaves_out_its_query_but_not_a_namesake() {
    let (folder, own) = (shop(2), "chair/colonial0.off");
    let stranger = pieces(FurnitureKind::Table, FurnitureStyle::Industrial, 9).next().unwrap();
    folder.add(&format!("new/{own}"), &stranger);
    let found = |query: &str| {
        let hits = folder.json(&format!("style search m.style {query}"));
        let hits = hits.as_array().unwrap();
        (hits.len(), hits.iter().any(|hit| hit["name"] == own))
    };
    for measure in ["similarity", "compatibility"] {
        folder
            .run(&format!("style train shapes --labels styles.csv -o m.style --measure {measure}"));
        for among in ["", " --among shapes"] {
            for query in ["shapes/table/../chair/colonial0.off", "chair/colonial0"] {
                assert_eq!(found(&format!("{query}{among}")), (7, false), "{measure} {query}");
            }
            assert_eq!(found(&format!("new/{own}{among}")), (8, true), "{measure}");
        }
    }
}

#[test]
fn answers_are_followed_even_against_the_looks() {
    let folder = shop(2);
    let options = "chair/colonial0,chair/colonial1,chair/industrial0,chair/industrial1,lost,gone";
    folder.write(
        "best.csv",
        &format!("table/colonial0,{options},3,4\ntable/industrial0,{options},1,2\n"),
    );
    folder.write("t.csv", "table/colonial0,chair/colonial0,chair/industrial0,0.1\n");
    let (_, messages) =
        folder.expect(0, "style train shapes --triplets best.csv --triplets t.csv -o m.style");
    assert!(
        messages.contains("\"lost\", \"gone\"") && messages.contains("9 triplets"),
        "{messages}"
    );
    let hits = folder.json("style search m.style table/colonial0 --type chair");
    assert!(hits[0]["name"].as_str().unwrap().contains("industrial"), "{hits}");
    folder.refuses(1, "style tag m.style shapes", "train it with --labels");
}

#[test]
fn a_scene_is_one_file_or_several_and_elements_are_shown() {
    let folder = shop(1);
    folder.run("style train shapes --unlearned -o m.style");
    let [first, second] = ["shapes/chair/colonial0.off", "shapes/table/colonial0.off"];
    let [chair, table] = [first, second].map(|name| folder.shape(name));
    let beside = table.positions().iter().map(|point| point + Vector::x() * 3.0);
    let after = table.triangles().iter().map(|t| t.map(|v| v + chair.positions().len() as u32));
    let positions = chair.positions().iter().copied().chain(beside).collect();
    let triangles = chair.triangles().iter().copied().chain(after).collect();
    folder.add("room.off", &Mesh::new(positions, triangles).unwrap());

    let distance = |query: &str| {
        let hits = folder
            .json(&format!("style search m.style {query} --among shapes/chair/industrial0.off"));
        hits[0]["distance"].as_f64().unwrap()
    };
    let mean = distance(first).midpoint(distance(second));
    approx::assert_relative_eq!(distance(&format!("{first} {second}")), mean, max_relative = 1e-6);
    approx::assert_relative_eq!(distance("--scene room.off"), mean, max_relative = 0.1);
    folder.refuses(1, &format!("style search m.style --scene {first}"), "everything in it touches");

    let found = folder.json(&format!("style compare m.style {first} {second} -o both.png"));
    assert_eq!(found["elements"][0]["colour"], "orange");
    assert_eq!(image::load_from_memory(&folder.read("both.png")).unwrap().width(), 1024);
}

/// The fixtures are never written anew: each format adds its own.
#[test]
fn models_of_format_1_still_open_and_recognise_their_shapes() {
    let folder = Folder::new();
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/fixtures");
    fs::copy(fixtures.join("style-query.ply"), folder.path("query.ply")).unwrap();
    for measure in ["similarity", "compatibility"] {
        fs::copy(fixtures.join(format!("{measure}-1.style")), folder.path("m.style")).unwrap();
        let hits = folder.json("style search m.style query.ply");
        let [own, next] = [0, 1].map(|rank| hits[rank]["distance"].as_f64().unwrap());
        assert!(hits[0]["name"] == "table/mission.ply" && own < 0.5 * next, "{hits}");
        assert_eq!(folder.json("style tag m.style query.ply")[0]["style"], "mission");
        let hits = folder.json("style search m.style table/colonial --type chair");
        assert_eq!(hits[0]["name"], "chair/colonial.ply");
    }
}
