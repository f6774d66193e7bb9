//! The tables of `spectrum` and of `match-collection --points`.

use std::f64::consts::PI;

use shapeprint_mesh::{Point, primitives};
use shapeprint_samples::{Organ, SpecimenOptions, landmark_error, specimens};

use crate::folder::Folder;

/// The first cell and the numbers of each row after the header.
fn rows(folder: &Folder, file: &str) -> Vec<(String, Vec<f64>)> {
    let row = |line: &str| {
        let (name, numbers) = line.split_once(',').unwrap();
        (name.into(), numbers.split(',').map(|number| number.parse().unwrap()).collect())
    };
    folder.text(file).lines().skip(1).map(row).collect()
}

#[test]
fn a_table_of_spectra_carries_on_past_what_it_cannot_use() {
    let (folder, ball) = (Folder::new(), primitives::sphere(3));
    folder.add("in/=ball.off", &ball);
    folder.add("in/anna/lh.ply", &ball.map_positions(|point| point * 30.0).unwrap());
    folder.add("in/bert/lh.ply", &primitives::square(30));
    folder.add("in/tiny.off", &primitives::square(1));
    folder.write("in/broken.off", "OFF\n3 1 0\n0 0\n");

    let command = "spectrum in -k 5 --laplacian cotangent -o t.csv";
    let (summary, messages) = folder.expect(0, &format!("{command} --normalise area --reweight"));
    assert_eq!(summary, "Wrote 3 rows, and skipped 2\n");
    assert!(
        messages.contains("broken.off") && messages.contains("tiny.off: has only 4"),
        "{messages}"
    );
    assert!(folder.text("t.csv").starts_with("\"name\",\"lambda1\",\"lambda2\","));
    let table = rows(&folder, "t.csv");
    let expected =
        [("\"'=ball\"", 4.0 * PI), ("\"anna_lh\"", 4.0 * PI), ("\"bert_lh\"", PI * PI / 2.0)];
    for ((name, values), (wanted, second)) in table.iter().zip(expected) {
        assert_eq!((&name[..], values.len(), values[0]), (wanted, 5, 0.0));
        assert!((values[1] / second - 1.0).abs() < 0.01, "{name}: {values:?}");
    }

    let report = folder.json(&format!("{command} --normalise volume"));
    assert!(
        report["shapes"] == 2 && report["skipped"].to_string().contains("open along 120 edges")
    );
    let held = folder.json("spectrum in/bert/lh.ply -k 1 --boundary dirichlet");
    assert!((held["values"][0].as_f64().unwrap() / (2.0 * PI * PI) - 1.0).abs() < 0.01);

    folder.refuses(2, "spectrum in", "need -o F.csv");
    folder.refuses(2, "spectrum in/tiny.off --reweight -o t.npz", "not for -o F.npz");
    folder.refuses(1, "spectrum in/broken.off -o u.csv", "no usable shape");
    assert!(!folder.path("u.csv").exists());
}

#[test]
fn left_and_right_teeth_get_landmarks_in_their_own_coordinates() {
    let folder = Folder::new();
    let options = SpecimenOptions { count: 3, vertices: 1000, ..Default::default() };
    let teeth = specimens(&Organ::Crown.ancestor(1).unwrap(), &options).unwrap();
    for (tooth, name) in teeth.iter().zip(["a", "b", "c"]) {
        folder.add(&format!("teeth/{name}.ply"), &tooth.mesh);
    }
    let summary = folder.run("match-collection teeth -o teeth/out --points 40 --allow-mirror");
    assert_eq!(summary, "Matched 3 of 3 shapes by warping their mean\nReflected b\n");

    let points = |(_, row): &(String, Vec<f64>)| row.chunks(3).map(Point::from_slice).collect();
    let found: Vec<Vec<_>> = rows(&folder, "teeth/out/landmarks.csv").iter().map(points).collect();
    assert_eq!((found.len(), found[0].len()), (3, 40));
    let marked: Vec<_> = teeth.iter().zip(found.iter().map(Vec::as_slice)).collect();
    assert!(landmark_error(&marked) < 0.03);
    let reflected = rows(&folder, "teeth/out/specimens.csv").into_iter().map(|(_, row)| row[2]);
    assert!(reflected.eq([0.0, 1.0, 0.0]));
    let [fitted, mean] =
        ["procrustes", "mean"].map(|file| rows(&folder, &format!("teeth/out/{file}.csv")));
    assert!((fitted.iter().map(|(_, row)| row[4]).sum::<f64>() / 3.0 - mean[1].1[1]).abs() < 1e-12);

    let (summary, messages) = folder.expect(0, "match-collection teeth -o plain --points 40");
    assert!(summary.starts_with("Matched 2 of 3") && messages.contains("b.ply: is a mirror image"));
    assert_eq!(rows(&folder, "plain/distances.csv").len(), 2);
    let pair = "match-collection teeth/a.ply teeth/b.ply -o pair --points 8";
    folder.refuses(1, pair, "only one shape is left");
    assert!(folder.run(&format!("{pair} --allow-mirror")).starts_with("Matched 2 of 2"));
    folder.refuses(2, "match-collection teeth -o more --points 3", "--points");
}
