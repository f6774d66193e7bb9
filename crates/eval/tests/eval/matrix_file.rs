use std::fs;

use ndarray::{array, s};
use shapeprint_eval::{evaluate, evaluate_matrix_file, read_matrix, write_matrix};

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
