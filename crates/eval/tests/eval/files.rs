use std::fs;

use ndarray::{array, s};
use shapeprint_eval::{
    Labels, evaluate, evaluate_matrix_file, precision_recall_svg, read_matrix, write_matrix,
};

use crate::scores::{by_number, truth};

#[test]
fn a_matrix_is_little_endian_rows() {
    let mut bytes = Vec::new();
    write_matrix(&mut bytes, array![[0.0, 2.0], [1.0, 0.0]].t()).unwrap();
    assert_eq!(bytes, [0, 0, 0, 0, 0, 0, 0x80, 0x3f, 0, 0, 0, 0x40, 0, 0, 0, 0]);
}

#[test]
fn a_matrix_file_scores_like_its_matrix_and_must_have_the_right_size() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("d.matrix");
    let mut distances = by_number(7).mapv(|d| d as f32);
    distances[[2, 0]] = f32::INFINITY;
    let mut bytes = Vec::new();
    write_matrix(&mut bytes, distances.slice(s![..3, ..])).unwrap();
    write_matrix(&mut bytes, distances.slice(s![3.., ..])).unwrap();
    fs::write(&path, &bytes).unwrap();
    assert_eq!(read_matrix(&path).unwrap(), distances);
    let classes = truth("abababa");
    let expected = evaluate(distances.view(), &classes).unwrap();
    assert_eq!(evaluate_matrix_file(&path, &classes).unwrap(), expected);

    let message = evaluate_matrix_file(&path, &truth("ababab")).unwrap_err().to_string();
    assert!(message.contains("d.matrix: the matrix is 7 × 7"), "{message}");
    fs::write(&path, &bytes[..100 + 1]).unwrap();
    assert!(read_matrix(&path).unwrap_err().to_string().contains("101 bytes are not a square"));
}

const CLA: &str = "PSB 1\n3 3\n\nseat 0 0\n\nchair seat 2\n7\n3\n\n-1 0 1\n5\n";

#[test]
fn a_cla_file_keeps_its_order_and_hierarchy() {
    let labels = Labels::parse(CLA, "a.txt").unwrap();
    assert_eq!(crate::labels::pairs(&labels), [("7", "chair"), ("3", "chair"), ("5", "-1")]);
    assert_eq!(labels.categories()[1].parent, Some(0));
    assert_eq!(labels.to_cla().unwrap(), CLA);
    assert_eq!(
        Labels::parse(&CLA.replace('\n', "\r").replace("PSB", "psb"), "a.CLA").unwrap(),
        labels
    );
}

#[test]
fn a_faulty_cla_file_is_refused_with_its_line() {
    for (from, to, expected) in [
        ("PSB 1", "OFF 1", "line 1: expected the word PSB"),
        ("PSB 1", "PSB 2", "line 1: version 2"),
        ("3 3", "4 3", "line 2: 4 categories are declared, but the file has 3"),
        ("3 3", "3 99999999999", "line 2: 99999999999 models"),
        ("chair seat", "chair sofa", "line 6: category \"chair\" has parent \"sofa\""),
        ("chair seat", "seat seat", "line 6: category \"seat\" is defined twice"),
        ("seat 2", "seat two", "line 6: expected the size of category \"chair\""),
        ("0 1\n5", "0 1\n7", "line 11: model \"7\" is already on line 7"),
        ("0 1\n5", "0 99999999999\n5", "line 11: the file ends before a model"),
    ] {
        let message = Labels::parse(&CLA.replace(from, to), "a.cla").unwrap_err().to_string();
        assert!(message.starts_with(&format!("a.cla: {expected}")), "{message}");
    }
}

#[test]
fn names_with_spaces_survive_a_cla_file() {
    let names = ["my cup.off", "b.off", "c.off"];
    let labels = Labels::from_pairs(names.into_iter().zip(["tea cup", "vase", "tea cup"]));
    let again = Labels::parse(&labels.to_cla().unwrap(), "a.cla").unwrap();
    assert_eq!(again.match_names(&names).truth.shapes(), [0, 2, 1]);
    assert!(Labels::from_pairs([("a", "x y"), ("b", "x_y")]).to_cla().is_err());
}

#[test]
fn a_plot_draws_each_curve_and_keeps_names_as_text() {
    let evaluation = evaluate(by_number(6).view(), &truth("aaabbb")).unwrap();
    let [perfect, poor] = [0, 1].map(|class| &evaluation.classes[class].1.curve);
    let svg = precision_recall_svg(&[("<script>&\0", perfect), ("poor", poor)]);
    assert!(svg.contains(">&lt;script&gt;&amp;\u{fffd}</text>"));
    // The axes span 60 to 500 across and 360 to 20 up; the curves end at precision 1 and 0.4.
    assert!(svg.contains(r#"points="280.0,20.0 "#) && svg.contains(r#" 500.0,224.0" "#));
}

#[test]
#[ignore = "needs SHAPEPRINT_DATA"]
fn the_princeton_classifications_find_their_models() {
    let data = std::path::PathBuf::from(std::env::var("SHAPEPRINT_DATA").unwrap());
    let names: Vec<_> = (0..=1814).map(|id| format!("db/{}/m{id}/m{id}.off", id / 100)).collect();
    for file in ["base/test", "base/train", "coarse1/coarse1Test", "coarse2/coarse2Train"] {
        let labels = Labels::read(data.join(format!("psb/classification/v1/{file}.cla"))).unwrap();
        let ids: Vec<usize> = labels.entries().iter().map(|l| l.name.parse().unwrap()).collect();
        assert_eq!(ids.len(), 907);
        assert_eq!(labels.match_names(&names).truth.shapes(), ids);
    }
}
