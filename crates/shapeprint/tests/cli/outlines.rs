//! Silhouettes and CSV outlines: `index`, `search`, `eval`, `match`, `mean` and `classify`.

use std::{f64::consts::TAU, fs};

use image::{GrayImage, Luma};

use crate::folder::{Folder, array};

/// The radius of a flower with this many petals. A higher `variety` is more lopsided.
fn radius(petals: u32, variety: u32, angle: f64) -> f64 {
    let lean = 0.04 * f64::from(variety + 1) * ((angle + 0.5).cos() + (2.0 * angle).sin());
    1.0 + 0.35 * (f64::from(petals) * angle).cos() + lean
}

fn table(petals: u32, variety: u32, place: impl Fn([f64; 2]) -> [f64; 2]) -> String {
    let rows = (0..90).map(|k| {
        let angle = TAU * f64::from(k) / 90.0;
        let [x, y] = place([angle.cos(), angle.sin()].map(|c| c * radius(petals, variety, angle)));
        format!("{x},{y}\n")
    });
    rows.collect()
}

/// `flowers/3/0.png` to `flowers/5/3.csv`: three classes, each in four formats.
fn flowers() -> Folder {
    let folder = Folder::new();
    for petals in 3..6 {
        fs::create_dir_all(folder.path(&format!("flowers/{petals}"))).unwrap();
        for (variety, extension) in (0..).zip(["png", "jpg", "bmp"]) {
            let image = GrayImage::from_fn(80, 80, |x, y| {
                let [x, y] = [x, y].map(|at| (f64::from(at) - 40.0) / 20.0);
                let is_inside = x.hypot(y) < radius(petals, variety, y.atan2(x));
                Luma([255 * u8::from(is_inside == (variety == 0))])
            });
            image.save(folder.path(&format!("flowers/{petals}/{variety}.{extension}"))).unwrap();
        }
        folder.write(&format!("flowers/{petals}/3.csv"), &table(petals, 3, |point| point));
    }
    folder
}

#[test]
fn a_folder_of_silhouettes_is_indexed_and_searched_without_a_method() {
    let folder = flowers();
    GrayImage::new(9, 9).save(folder.path("flowers/blank.png")).unwrap();
    folder.write("flowers/labels.csv", "name,petals\n3/0.png,3\n4/0.png,4\n");
    let report = folder.json("index flowers -o i");
    assert_eq!(report["shapes"], 12);
    assert_eq!(report["skipped"].as_array().unwrap().len(), 1);
    assert!(report["skipped"][0]["message"].as_str().unwrap().contains("blank"));
    assert_eq!(folder.json("eval i --rerank")["micro"]["bulls_eye"], 1.0);

    folder.write("query.csv", &table(4, 3, |[x, y]| [100.0 * y + 7.0, 100.0 * x]));
    let hits = folder.json("search i query.csv --top 4 --html hits.html");
    assert_eq!(hits[0]["name"], "4/3.csv");
    assert!(hits[0]["distance"].as_f64().unwrap() < 1e-3);
    let hits = folder.json("mean flowers/5 --search i --top 4");
    assert!((0..4).all(|rank| hits[rank]["name"].as_str().unwrap().starts_with("5/")));
}

#[test]
fn a_matrix_of_outlines_is_reranked_like_its_index() {
    let folder = Folder::new();
    let mut labels = String::new();
    // Classes that cut across the petals, so that different rankings score differently.
    for (petals, variety) in (3..9).flat_map(|petals| (0..5).map(move |one| (petals, one))) {
        let name = format!("f{petals}{variety}.csv");
        folder.write(&name, &table(petals, variety, |point| point));
        labels += &format!("{name},class{}\n", (petals + variety) % 3);
    }
    folder.run("index . -o i");
    folder.write("labels.csv", &labels);
    folder.run("distances i -o d.csv");
    folder.run("distances i -o d.matrix --labels labels.csv");
    let scores = |source: &str| {
        folder.json(&format!("eval {source} --labels labels.csv --rerank"))["micro"].take()
    };
    let of_index = scores("i");
    for source in ["d.csv", "d.matrix", "d.csv --reach wide"] {
        assert_eq!(scores(source), of_index, "{source}");
    }
    assert_ne!(scores("d.csv --reach near"), of_index);
}

#[test]
fn a_stray_mesh_does_not_keep_new_outlines_out_of_their_index() {
    let folder = flowers();
    folder.run("index flowers -o i");
    folder.write("flowers/pot.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    folder.write("flowers/six.csv", &table(6, 0, |point| point));
    assert_eq!(folder.json("index flowers -o i")["shapes"], 13);
}

#[test]
fn a_mean_is_drawn_and_written_as_an_outline_of_its_class() {
    let folder = flowers();
    let report = folder.json("mean flowers/4 -o m.svg -o m.csv -o m.npy --samples 80");
    assert_eq!(report["outlines"].as_array().unwrap().len(), 4);
    assert!(report["inconsistency"].as_f64().unwrap() < 0.005);
    assert_eq!(folder.text("m.svg").matches("<circle").count(), 5 * 80);
    assert_eq!(array::<f32>(&folder.read("m.npy")[..]).0, [80, 39]);
    assert!(folder.run("classify flowers m.csv").starts_with("m.csv\t4\t"));

    folder.run("mean flowers/3 --exact --samples 6");
    folder.refuses(1, "mean flowers/3 --exact", "more than the limit");
    folder.refuses(2, "mean flowers/3 --consistency nan", "the consistency is NaN");
    folder.refuses(1, "mean flowers/3 -o flowers/3/3.csv", "is an input");
    folder.refuses(1, "classify flowers/3 m.csv", "two classes");
}

#[test]
fn two_outlines_are_matched_row_for_row_and_drawn() {
    let folder = flowers();
    let turned_over = table(3, 3, |[x, y]| [2.0 * y, 2.0 * x]);
    folder.write("copy.csv", &Vec::from_iter(turned_over.lines().rev()).join("\n"));
    let both = "match flowers/3/3.csv copy.csv";
    assert_eq!(folder.json(&format!("{both} -o map.txt"))["mirrored"], true);
    assert!(folder.text("map.txt").lines().eq((0..90).rev().map(|row| row.to_string())));
    assert!(folder.json(&format!("{both} --no-mirror"))["energy"].as_f64().unwrap() > 0.1);

    folder.run(&format!("{both} -o pairs.csv --samples 30 --feature heights"));
    let pairs = folder.text("pairs.csv");
    assert_eq!(pairs.lines().count(), 31);
    for row in pairs.lines().skip(1) {
        let cells: Vec<f64> = row.split(',').map(|cell| cell.parse().unwrap()).collect();
        assert!((cells[2] - 2.0 * cells[1]).hypot(cells[3] - 2.0 * cells[0]) < 1e-9, "{row}");
    }
    folder.run("match flowers/3/0.png flowers/3/1.jpg -o matching.svg");
    assert_eq!(folder.text("matching.svg").matches("<circle").count(), 200);

    folder.write("arc.csv", &Vec::from_iter(turned_over.lines().take(50)).join("\n"));
    folder.refuses(1, "match arc.csv copy.csv", "arc.csv: the curve is open");
    folder.refuses(1, "match copy.csv b.off", "b.off: an outline comes from");
    folder.refuses(2, "match copy.csv copy.csv --bijective", "for meshes");
    folder.refuses(2, "match a.off b.off --samples 9", "for outlines");
}

#[test]
fn an_oversize_table_or_image_is_reported_by_its_size_and_the_rest_are_indexed() {
    let folder = flowers();
    for name in ["flowers/huge.csv", "flowers/huge.png"] {
        fs::File::create(folder.path(name)).unwrap().set_len(2 << 30).unwrap();
    }
    let (_, stderr) = folder.expect(0, "index flowers -o i");
    for (extension, limit) in [("csv", "64 MiB"), ("png", "1 GiB")] {
        let expected =
            format!("huge.{extension}: 2147483648 bytes, more than the limit of {limit}");
        assert!(stderr.contains(&expected), "{stderr}");
    }
    assert_eq!(folder.run("list i").lines().count(), 12);
}
