//! Files that are too large, or are no text.

use std::{fs::File, path::Path};

use shapeprint_eval::{
    Answers, Error, Labels, NumberTable, Numbering, SeveralLabels, read_map, read_matrix_table,
    read_vertex_pairs, read_vts,
};

type Reader = fn(&Path) -> Option<Error>;

/// Each reader of text, with its limit in GiB.
const READERS: [(Reader, u64); 8] = [
    (|path| Labels::read(path).err(), 1),
    (|path| SeveralLabels::read(path).err(), 1),
    (|path| Answers::read(path).err(), 1),
    (|path| NumberTable::read(path).err(), 1),
    (|path| read_map(path, 9).err(), 1),
    (|path| read_vts(path, 9).err(), 1),
    (|path| read_vertex_pairs(path, Numbering::FromZero, [9; 2]).err(), 1),
    (|path| read_matrix_table(path).err(), 4),
];

#[test]
fn every_reader_refuses_a_file_past_its_limit_and_a_file_of_zeros() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.csv");
    for (read, limit) in READERS {
        let message = |length: u64| {
            File::create(&path).unwrap().set_len(length).unwrap();
            read(&path).unwrap().to_string()
        };
        let length = (limit << 30) + 1;
        let expected = format!("a.csv: {length} bytes, more than the limit of {limit} GiB");
        assert!(message(length).ends_with(&expected), "{expected}");
        assert!(message(1000).contains("a.csv: line 1: not UTF-8 text"));
    }
}
