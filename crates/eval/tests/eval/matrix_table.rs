//! Distance matrices with names, as we write them and as spreadsheets save them again.

use ndarray::{Array2, array};
use shapeprint_eval::{read_matrix_table, write_matrix_table};

const PLAIN: &str = "name,a.off,b.off\na.off,0,1.5\nb.off,2.5,0\n";

fn read(bytes: impl AsRef<[u8]>) -> Result<(Vec<String>, Array2<f64>), String> {
    crate::read(bytes, |path| read_matrix_table(path))
}

#[test]
fn odd_names_and_infinite_distances_come_back() {
    let names = ["=a, \"b\";.off", "'c\t.off", "#7.off"];
    let distances = array![[0.0, 0.25, f32::INFINITY], [0.5, 0.0, 3.0], [1.0, 2.0, 0.0]];
    let mut bytes = Vec::new();
    let rows = distances.rows().into_iter().map(|row| row.to_vec());
    write_matrix_table(&mut bytes, &names, rows).unwrap();
    assert_eq!(read(bytes), Ok((names.map(String::from).into(), distances.mapv(f64::from))));
}

#[test]
fn a_spreadsheet_may_save_it_in_its_own_way() {
    let expected = Ok((vec!["a.off".into(), "b.off".into()], array![[0.0, 1.5], [2.5, 0.0]]));
    let semicolons = PLAIN.replace(',', ";");
    for text in [
        PLAIN.into(),
        PLAIN.replace(',', "\t"),
        PLAIN.replace(',', ", "),
        PLAIN.replace("name", ""),
        PLAIN.replace('\n', "\r"),
        PLAIN.replace('\n', ",,\r\n,,,,\r\n"),
        format!("\u{feff}Distances, May,\n\n{PLAIN}"),
        semicolons.replace(".5", ",5"),
        semicolons.replace(".5", ",5").replace(';', "\t"),
        semicolons,
    ] {
        assert_eq!(read(&text), expected, "{text:?}");
    }
    let wide: Vec<_> =
        format!("\u{feff}{PLAIN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(wide), expected);
}

#[test]
fn a_damaged_table_is_refused_with_the_place_and_the_cause() {
    for (text, cause) in [
        (String::new(), "t.csv: expected a row of names"),
        ("0,1,2\n1,0,3\n2,3,0\n".into(), "t.csv: expected a row of names"),
        (PLAIN.replace("b.off,2", "c.off,2"), "line 3: expected the row of \"b.off\""),
        (PLAIN.replace(",2.5", ""), "line 3: 1 distances for 2 names"),
        (PLAIN.replace("2.5", ""), "line 3: \"\" is not a number"),
        (PLAIN.replace("2.5", "\"2,500\""), "line 3: the mark in \"2,500\" may group"),
        (PLAIN.replace("b.off,2.5,0\n", ""), "1 rows for 2 names"),
        (format!("{PLAIN}c.off,1,1"), "line 4: more rows than the 2 names"),
    ] {
        let error = read(&text).unwrap_err();
        assert!(error.contains(cause), "{text:?}: {error}");
    }
}
