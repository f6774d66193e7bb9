//! `furniture` and `segment`.

use std::fs;

use crate::folder::Folder;

fn with_chairs(count: usize) -> Folder {
    let folder = Folder::new();
    folder.run(&format!("furniture -o shop --types chair --count {count} --scatter"));
    folder
}

#[test]
fn examples_carry_their_part_numbers_to_the_other_shapes() {
    let folder = with_chairs(8);
    assert_eq!(folder.text("shop/styles.csv").lines().count(), 9);
    folder.write("shop/chair/broken.off", "OFF\n1");
    let truth = |chair: usize| -> Vec<u32> {
        let text = folder.text(&format!("shop/chair/chair_000{chair}.seg"));
        text.lines().map(|part| 10 + part.parse::<u32>().unwrap()).collect()
    };
    fs::create_dir(folder.path("known")).unwrap();
    for chair in 0..5 {
        let lines: String = truth(chair).iter().map(|part| format!("{part}.0\r\n")).collect();
        folder.write(&format!("known/chair_000{chair}.seg"), &format!("\u{feff}part\r\n{lines}"));
    }
    fs::copy(folder.path("shop/chair/chair_0000.ply"), folder.path("known/chair_0000.ply"))
        .unwrap();
    let report = folder.json("segment shop -o parts --examples known --paint --html parts.html");
    assert_eq!((report["parts"][0].as_u64(), report["skipped"][1].is_null()), (Some(10), true));
    assert!(report["skipped"][0].as_str().unwrap().contains("broken.off"));
    for chair in 0..8 {
        let (found, truth) = (folder.text(&format!("parts/chair_000{chair}.seg")), truth(chair));
        assert_eq!(found.lines().count(), truth.len());
        let right = found.lines().zip(&truth).filter(|(a, b)| *a == b.to_string()).count();
        assert!(right as f64 >= truth.len() as f64 * if chair < 5 { 1.0 } else { 0.6 }, "{chair}");
    }
    let painted = folder.shape("parts/chair_0007.ply");
    assert!(painted.colouring().is_some());
    assert_eq!(folder.text("parts.html").matches("<figure").count(), 8);
}

#[test]
fn without_examples_the_number_of_parts_can_be_chosen() {
    let report = with_chairs(3).json("segment shop -o parts --parts 2");
    let shares = &report["shapes"][2]["shares"];
    assert!((shares["0"].as_f64().unwrap() + shares["1"].as_f64().unwrap() - 1.0).abs() < 1e-9);
}

#[test]
fn an_example_that_does_not_fit_is_refused_with_the_cause() {
    let folder = with_chairs(2);
    for (file, text, cause) in [
        ("chair_0000.seg", "1\n2\n", "2 labels, but"),
        ("chair_0000.eseg", "1\n2\n", "2 edge labels"),
        ("chair_0000.seg", "1\n2.5\n", "label 2 is 2.5"),
        ("chair_0000.seg", "1\nleg\n", "not a number"),
        ("chair_0000.seg", "1,1\n2,1\n", "2 columns"),
        ("sofa.seg", "1\n", "no shape has its name"),
    ] {
        folder.write(file, text);
        folder.refuses(1, &format!("segment shop -o parts --examples {file}"), cause);
    }
    folder.refuses(1, "segment shop -o parts --examples shop/chair/chair_0000.ply", "is a shape");
    folder.refuses(1, "segment shop -o shop", "is not empty");
    assert!(!folder.path("parts").exists());
}
