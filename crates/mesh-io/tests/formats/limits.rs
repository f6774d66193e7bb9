//! Files that are refused by their size or their header, before they are read.

use std::{fs::File, io::Write};

use shapeprint_mesh_io::{read_file, read_file_up_to};

/// Why the bytes of a sparse file with this start are not read.
fn refusal(name: &str, start: &[u8], length: u64) -> Option<String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    let mut file = File::create(&path).unwrap();
    file.write_all(start).and_then(|()| file.set_len(length)).unwrap();
    read_file(&path).err().map(|error| error.to_string())
}

fn stl(triangles: u32) -> Vec<u8> {
    [&[b' '; 80][..], &triangles.to_le_bytes()].concat()
}

#[test]
fn a_header_past_the_limits_is_refused_before_the_body_is_read() {
    let counts = [3_u32, 600_000_000].map(u32::to_be_bytes).concat();
    let ply = "ply\nformat ascii 1.0\nelement vertex 3\nelement face 600000000\nend_header\n";
    for (name, start) in [
        ("a.stl", stl(600_000_000)),
        ("a.ply", ply.into()),
        ("a.off", "OFF\n3 600000000 0\n".into()),
        ("a.off", [b"OFF BINARY\n", &counts[..]].concat()),
        ("lh.pial", [b"\xff\xff\xfe\n\n", &counts[..]].concat()),
    ] {
        let expected = format!("{name}: 600000000 triangles, more than the limit of 500000000");
        assert!(refusal(name, &start, 64 << 20).unwrap().ends_with(&expected), "{name}");
    }
    assert!(refusal("a.stl", &stl(0), 26 << 30).unwrap().contains("triangles, more than"));
    assert!(refusal("a.obj", b"", 33 << 30).unwrap().ends_with("the limit of 32 GiB"));
}

#[test]
fn the_letters_of_a_text_stl_are_no_count() {
    let text = "solid a\nfacet normal 0 0 1\nouter loop\n".repeat(20);
    assert_eq!(refusal("a.stl", text.as_bytes(), 64 << 20), None);
}

#[test]
fn a_caller_may_set_a_lower_limit() {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("Cargo.toml");
    assert!(read_file_up_to(path, 10).unwrap_err().to_string().ends_with("limit of 10 bytes"));
}
