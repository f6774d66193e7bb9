//! `co-align` and `label`.

use shapeprint_mesh::{Point, Vector};
use shapeprint_samples::{Furniture, FurnitureKind, FurnitureOptions, Placement, furniture};

use crate::folder::Folder;

/// In `shapes/`, as `c0.off` and so on, with z up and each turned about it, and one broken file.
fn chairs(count: usize) -> (Folder, Vec<Furniture>) {
    let (kinds, placement) = (vec![FurnitureKind::Chair], Placement::Upright);
    let chairs = furniture(&FurnitureOptions { kinds, count, placement, seed: 2 }).unwrap();
    let folder = Folder::new();
    for (number, chair) in chairs.iter().enumerate() {
        let (sin, cos) = (number as f64).sin_cos();
        let turn = |p: &Point| Point::new(cos * p.x + sin * p.z, sin * p.x - cos * p.z, p.y);
        folder.add(&format!("shapes/c{number}.off"), &chair.mesh.map_positions(turn).unwrap());
    }
    folder.write("shapes/broken.off", "OFF\n3 1 0\n");
    (folder, chairs)
}

#[test]
fn co_align_writes_the_shapes_that_its_matrices_describe() {
    let (folder, chairs) = chairs(6);
    let report = folder.json("co-align shapes -o out --upright z --fit affine");
    assert!(report["skipped"][0].as_str().unwrap().contains("broken.off"));
    let mut fronts = Vec::new();
    for (entry, chair) in report["shapes"].as_array().unwrap().iter().zip(&chairs) {
        let name = entry["name"].as_str().unwrap();
        let (before, after) =
            (folder.shape(&format!("shapes/{name}")), folder.shape(&format!("out/{name}")));
        let at = |row: usize, column: usize| entry["affine"][row][column].as_f64().unwrap();
        let from = before.positions()[7];
        let moved =
            |row, _| at(row, 0) * from.x + at(row, 1) * from.y + at(row, 2) * from.z + at(row, 3);
        assert!((Vector::from_fn(moved) - after.positions()[7].coords).norm() < 1e-5);
        assert!(Vector::from_fn(|row, _| at(row, 2)).normalize().y > 0.999);
        let pairs = chair.mesh.positions().iter().zip(after.positions());
        fronts.push(
            pairs.map(|(from, to)| (from.z - chair.mesh.centroid().z) * to.z).sum::<f64>() > 0.0,
        );
    }
    assert!(fronts == [true; 6] || fronts == [false; 6]);
    folder.refuses(1, "co-align shapes -o out", "is not empty");
    folder.refuses(1, "co-align shapes/c0.off -o other", "it takes two");
}

#[test]
fn label_fills_in_the_rest_and_lists_what_it_could_not_use() {
    let (folder, chairs) = chairs(60);
    let row = |n: usize| format!("c{n},{}\n", chairs[n].subclass);
    let unknown = "u1,side\nu2,side\nu3,side\nu4,side\nbroken.off,side\n";
    let table = format!("name,class\n{}{unknown}c0,=<b>\n", (0..30).map(row).collect::<String>());
    folder.write("some.csv", &table);

    let command = "label shapes --labels some.csv -o all.csv --html page.html";
    let (summary, messages) = folder.expect(0, command);
    assert!(summary.contains("swivel") && messages.contains("broken.off"));
    assert!(messages.contains(r#"4 names with no shape: "u1", "u2", "u3", "u4""#), "{messages}");
    let table = folder.text("all.csv");
    assert!(table.starts_with("\"name\",\"class\",\"confidence\"\n"));
    assert!(table.contains("\"c0.off\",\"'=<b>\",1\n"), "{table}");
    let is_right = |&n: &usize| table.contains(&format!("\"c{n}.off\",\"{}\"", chairs[n].subclass));
    assert!((30..60).filter(is_right).count() >= 25, "{table}");
    let page = folder.text("page.html");
    assert!(page.contains("=&lt;b&gt;") && !page.contains("<b>") && page.contains("weights"));

    folder.refuses(1, "label shapes --labels some.csv -o some.csv", "is an input");
    folder.write("one.csv", "c0.off,side\nc1.off,side\n");
    folder.refuses(
        1,
        "label shapes/c0.off shapes/c1.off --labels one.csv -o x.csv",
        "from 2 to 500",
    );
    folder.write("none.csv", "a.off,side\nb.off,swivel\n");
    folder.refuses(1, "label shapes --labels none.csv -o x.csv", "no label names a shape");
}

#[test]
fn tables_tell_namesakes_apart_by_their_folders() {
    let (folder, chairs) = chairs(3);
    folder.add("shapes/old/c0.off", &chairs[2].mesh);
    folder.add("shapes/template.off", &chairs[2].mesh);
    for table in ["shapes/c0,a\nshapes/c1,b\nother/c0,c\nother/c2,c\n", "c0.off,a\nc1.off,b\n"] {
        folder.write("some.csv", table);
        let (_, messages) = folder.expect(0, "label shapes --labels some.csv -o all.csv");
        let all = folder.text("all.csv");
        assert!(all.contains("\"c0.off\",\"a\",1\n") && !all.contains("\"c\""), "{all}");
        assert!(all.lines().count() == 6 && !messages.contains("goes by"), "{all}{messages}");

        let train = "style train shapes --labels some.csv --unlearned -o m.style";
        assert!(folder.expect(0, train).1.contains("2 styles"));
    }
}
