//! Tables written and read back, and files that other programs wrote.

use std::{fs, io, path::Path};

use ndarray::array;
use shapeprint_tables::{Format, Row, Table, numpy, read_rows};

fn read(path: &Path) -> io::Result<Vec<Row>> {
    read_rows(path)?.collect()
}

#[test]
fn every_format_keeps_the_numbers_to_the_bit_across_batches() {
    let names: Vec<_> = (0..2500).map(|row| format!("=Größe/{row} 椅.stl")).collect();
    let numbers = |row: usize| (0..row % 5).map(|i| (row as f32 * 1e-3 - i as f32).exp()).collect();
    let signatures: Vec<Vec<f32>> = (0..names.len()).map(numbers).collect();
    let table = Table {
        names: names.iter().map(String::as_str).collect(),
        labels: (0..names.len()).map(|row| (row % 3 == 1).then_some("chair")).collect(),
        signatures: signatures.iter().map(Vec::as_slice).collect(),
        model: "m-1",
    };
    let folder = tempfile::tempdir().unwrap();
    for extension in Format::EXTENSIONS {
        let path = folder.path().join(format!("table.{extension}"));
        table.write(fs::File::create(&path).unwrap(), Format::of(&path).unwrap()).unwrap();
        let rows = read(&path).unwrap();
        assert!(rows.iter().map(|row| &row.signature).eq(&signatures), "{extension}");
        for (number, row) in rows.iter().enumerate() {
            let found = (&*row.name, row.label.as_deref(), row.model.as_deref());
            match extension {
                "npy" => assert_eq!(found, (&*number.to_string(), None, None)),
                _ => assert_eq!(found, (table.names[number], table.labels[number], Some("m-1"))),
            }
        }
    }
}

/// `fixtures/make.py` wrote them.
#[test]
fn files_of_pandas_polars_pyarrow_and_numpy_are_read() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/tables/fixtures");
    for name in ["pandas.parquet", "polars.parquet", "pyarrow.parquet", "numpy.npz"] {
        let rows = read(&folder.join(name)).unwrap();
        let found: Vec<_> =
            rows.iter().map(|row| (&*row.name, row.label.as_deref(), &*row.signature)).collect();
        let expected: [(_, _, &[f32]); 2] =
            [("a.stl", Some("chair"), &[0.5, -2.0, 3.0]), ("ß/b.obj", None, &[4.0, 5.0, 0.1])];
        assert_eq!(found, expected, "{name}");
    }
    let refusal = read(&folder.join("wide.parquet")).unwrap_err().to_string();
    assert!(refusal.contains("`signature`") && refusal.contains("\"x0\""), "{refusal}");
}

#[test]
fn a_file_cut_short_is_refused() {
    let table =
        Table { names: vec!["a"], labels: vec![None], signatures: vec![&[1.0; 40]], model: "m" };
    let folder = tempfile::tempdir().unwrap();
    for extension in Format::EXTENSIONS {
        let (path, mut bytes) = (folder.path().join(format!("t.{extension}")), Vec::new());
        table.write(io::Cursor::new(&mut bytes), Format::of(&path).unwrap()).unwrap();
        for length in (0..bytes.len() - 22).step_by(7) {
            fs::write(&path, &bytes[..length]).unwrap();
            assert!(read(&path).is_err(), "{extension}, {length} bytes");
        }
    }
}

#[test]
fn a_plain_array_comes_back_by_rows_and_a_list_is_no_matrix() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let saved_as = |shape: &[usize]| {
        numpy::write_npy(fs::File::create(&file).unwrap(), shape, -1..5_i32).unwrap();
        numpy::read_matrix(file.path())
    };
    assert_eq!(saved_as(&[2, 3]).unwrap(), array![[-1.0, 0.0, 1.0], [2.0, 3.0, 4.0]]);
    assert_eq!(saved_as(&[6]).unwrap_err().to_string(), "an array of shape [6], not a matrix");
}

#[test]
fn an_array_past_the_limit_is_refused_by_its_size() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((16 << 30) + 1).unwrap();
    let error = numpy::read_array(file.path()).unwrap_err();
    assert!(error.to_string().ends_with("more than the limit of 16 GiB"), "{error}");
}
