//! Feeds the parser that `PARSER` names: a mesh extension, `zip`, `labels`, `answers`, `numbers` or
//! `outline`. Whatever the bytes, it must return soon, in little memory and without a panic.

#![no_main]

use std::{
    env, fs,
    io::{Cursor, Write},
    path::PathBuf,
    sync::LazyLock,
};

use shapeprint_contour::Outline;
use shapeprint_eval::{self as eval, Answers, Labels, NumberTable, Numbering, SeveralLabels};
use shapeprint_mesh_io::{Format, files_in, read, read_alone};
use tempfile::TempDir;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

static PARSER: LazyLock<String> = LazyLock::new(|| env::var("PARSER").expect("PARSER is not set"));
static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

const NAMES: [&str; 4] = ["a.off", "b.off", "chairs/c.obj", "m12.off"];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match PARSER.as_str() {
    "3mf" => archive("a.3mf", &package(bytes)),
    "zip" => archive("a.zip", bytes),
    "labels" => labels(bytes),
    "answers" => drop(Answers::read(saved("a.csv", bytes)).map(|it| it.match_names(&NAMES))),
    "numbers" => numbers(bytes),
    "outline" => drop(Outline::from_csv(bytes)),
    extension => mesh(&format!("a.{extension}"), bytes),
});

fn saved(name: &str, bytes: &[u8]) -> PathBuf {
    let path = FOLDER.path().join(name);
    fs::write(&path, bytes).unwrap();
    path
}

fn mesh(name: &str, bytes: &[u8]) {
    Format::require(name).expect("PARSER names no parser");
    if let Err(error) = read_alone(bytes, name) {
        assert!(error.to_string().starts_with(name), "{error}");
    }
}

fn archive(name: &str, bytes: &[u8]) {
    for member in files_in(saved(name, bytes)).into_iter().flatten() {
        drop(read(member));
    }
}

/// Zero bytes separate the parts. They are packed here, so that no checksum stops a mutation.
fn package(parts: &[u8]) -> Vec<u8> {
    let root = br#"<Relationships><Relationship Type="/3dmodel" Target="/a"/></Relationships>"#;
    let contents = [&root[..]].into_iter().chain(parts.split(|&byte| byte == 0));
    let names = ["_rels/.rels", "a", "b", "Metadata/Slic3r_PE_model.config"];
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in names.into_iter().zip(contents) {
        zip.start_file(name, stored).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn labels(bytes: &[u8]) {
    let path = saved("a.csv", bytes);
    if let Ok(labels) = Labels::read(&path) {
        drop((labels.ground_truth(), labels.match_names(&NAMES).warnings(), labels.to_cla()));
    }
    drop(Labels::read_column(&path, "style"));
    drop(SeveralLabels::read(&path).map(|labels| labels.match_names(&NAMES)));
}

fn numbers(bytes: &[u8]) {
    let path = saved("a.csv", bytes);
    drop(NumberTable::read(&path));
    drop(eval::read_matrix_table(&path));
    drop(eval::read_matrix(&path));
    drop(eval::read_map(&path, 100));
    drop(eval::read_vts(&path, 100));
    drop(eval::read_vertex_pairs(&path, Numbering::FromOne, [100; 2]));
}
