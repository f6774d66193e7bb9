//! Zip files, as folders that are never unpacked.

use std::{
    fs,
    io::{Cursor, Write},
    path::{Path, PathBuf},
};

use shapeprint_mesh_io::{file_on_disk, files_in, read, read_file, side_files};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{case, ordinary};

pub fn zipped(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// The names under `archive`, or the errors.
pub fn listing(archive: &Path) -> Vec<String> {
    let name = |path: PathBuf| path.strip_prefix(archive).unwrap().display().to_string();
    files_in(archive).into_iter().map(|file| file.map_or_else(|it| it.to_string(), name)).collect()
}

const TRIANGLE: &[u8] = b"OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n";

#[test]
fn members_of_nested_archives_are_listed_and_read() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("Kit.ZIP");
    let inner = zipped(&[("deep/c.off", TRIANGLE)]);
    let members = [
        ("windows\\b.off", TRIANGLE),
        ("../../a.off", TRIANGLE),
        ("__MACOSX/._a.off", b"fork"),
        ("folder.zip/d.off", TRIANGLE),
        ("more.zip", &inner),
    ];
    fs::write(&path, zipped(&members)).unwrap();
    let names = listing(&path);
    assert_eq!(names, ["a.off", "folder.zip/d.off", "more.zip/deep/c.off", "windows/b.off"]);
    for member in names.iter().map(|name| path.join(name)) {
        assert_eq!(read(&member).unwrap().area(), 0.5);
        assert_eq!(file_on_disk(&member), path);
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    assert!(
        read(path.join("e.off")).unwrap_err().to_string().ends_with("no such file in the archive")
    );
    assert!(read(&path).unwrap_err().to_string().contains("name a file in it"));
}

#[test]
fn a_model_finds_its_texture_in_the_archive_and_nothing_outside() {
    let folder = tempfile::tempdir().unwrap();
    let (obj, path) = (case("ordinary/obj_textured.obj"), folder.path().join("a.zip"));
    let mut files = side_files(&obj, &fs::read(&obj).unwrap());
    files.push(obj);
    let contents: Vec<_> = files.iter().map(|file| fs::read(file).unwrap()).collect();
    let names = files.iter().map(|file| file.file_name().unwrap().to_str().unwrap());
    let members: Vec<_> = names.zip(contents.iter().map(Vec::as_slice)).collect();
    fs::write(&path, zipped(&members)).unwrap();
    assert_eq!(read(path.join("obj_textured.obj")).unwrap(), ordinary("obj_textured.obj"));

    fs::write(folder.path().join("outside.off"), TRIANGLE).unwrap();
    let refusal = read(path.join("../outside.off")).unwrap_err().to_string();
    assert!(refusal.ends_with("no such file in the archive"), "{refusal}");
}

#[test]
fn a_replaced_archive_is_read_anew() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.zip");
    for content in [&b"first"[..], b"the second"] {
        fs::write(&path, zipped(&[("a.txt", content)])).unwrap();
        assert_eq!(read_file(path.join("a.txt")).unwrap(), content);
    }
}

#[test]
fn bombs_and_damage_are_refused_and_cost_no_other_member() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.zip");
    let refusal = |name: &str| read_file(path.join(name)).unwrap_err().to_string();
    let mebibyte = vec![0; 1 << 20];
    let names: Vec<_> = (0..20).map(|number| format!("{number}.off")).collect();
    let layered = zipped(&names.iter().map(|name| (&**name, &*mebibyte)).collect::<Vec<_>>());
    let deep = (0..4).fold(TRIANGLE.to_vec(), |inner, _| zipped(&[("in.zip", &inner)]));
    let members = [
        ("bomb.off", &*mebibyte.repeat(4)),
        ("broken.zip", &layered[..500]),
        ("deep.zip", &deep),
        ("layered.zip", &layered),
        ("sound.off", TRIANGLE),
    ];
    fs::write(&path, zipped(&members)).unwrap();
    assert!(refusal("bomb.off").contains("times its packed size"));
    assert!(refusal("layered.zip/7.off").contains("times its packed size"));
    let names = listing(&path);
    assert!(names[1].contains("broken.zip: damaged archive"), "{names:?}");
    assert!(names[2].contains("nested more than 4 deep"), "{names:?}");
    assert_eq!(read(path.join("sound.off")).unwrap().area(), 0.5);

    let mut flipped = zipped(&[("a.off", TRIANGLE)]);
    flipped[40] ^= 1;
    fs::write(&path, flipped).unwrap();
    assert!(refusal("a.off").contains("damaged archive"));
}

#[test]
fn members_whose_names_are_made_safe_do_not_hide_each_other() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.zip");
    fs::write(&path, zipped(&[("a.txt", b"first"), ("../a.txt", b"second")])).unwrap();
    assert_eq!(listing(&path), ["a (2).txt", "a.txt"]);
    assert_eq!(read_file(path.join("a (2).txt")).unwrap(), b"second");
}

#[test]
fn another_packing_method_is_not_called_damage() {
    const BZIP2: u8 = 12;
    let folder = tempfile::tempdir().unwrap();
    let (path, mut bytes) = (folder.path().join("a.zip"), zipped(&[("a.off", TRIANGLE)]));
    let entry = bytes.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap();
    bytes[entry + 10] = BZIP2;
    fs::write(&path, bytes).unwrap();
    assert!(read(path.join("a.off")).unwrap_err().to_string().ends_with("(unpack it first)"));
}
