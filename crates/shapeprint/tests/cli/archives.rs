//! Shapes inside zip and 3MF files.

use std::{fs, time::UNIX_EPOCH};

use crate::folder::Folder;

/// A 3MF file with a low and a tall tetrahedron.
fn plate(folder: &Folder) -> Vec<u8> {
    let object = |(height, name)| {
        let vertices = [[0, 0, 0], [3, 0, 0], [0, 2, 0], [0, 0, height]];
        let vertices = vertices.map(|[x, y, z]| format!(r#"<vertex x="{x}" y="{y}" z="{z}"/>"#));
        let faces = [[0, 2, 1], [0, 1, 3], [1, 2, 3], [0, 3, 2]];
        let faces = faces.map(|[a, b, c]| format!(r#"<triangle v1="{a}" v2="{b}" v3="{c}"/>"#));
        let (vertices, faces) = (vertices.concat(), faces.concat());
        format!(r#"<object id="{height}" name="{name}"><mesh>{vertices}{faces}</mesh></object>"#)
    };
    let model = format!("<model>{}</model>", [(1, "low"), (9, "tall")].map(object).concat());
    let relations = r#"<Relationship Target="/a.model" Type="3dmanufacturing/2013/01/3dmodel"/>"#;
    folder.pack("plate.3mf", &[("_rels/.rels", relations), ("a.model", &model)]);
    folder.read("plate.3mf")
}

#[test]
fn members_are_indexed_searched_and_followed_through_changes() {
    let folder = Folder::with_shapes(4);
    fs::create_dir(folder.path("library")).unwrap();
    let mut members = vec![
        ("plate.3mf", plate(&folder)),
        ("source.step", b"ISO-10303-21;".to_vec()),
        ("files/ball.off", folder.read("shapes/ball/m0.off")),
        ("files/ring.off", folder.read("shapes/ring/m1.off")),
    ];
    folder.pack("library/kit.zip", &members);
    fs::write(folder.path("library/cut.zip"), &members[0].1[..100]).unwrap();
    // Only an archive that has stood still for a while has its listing kept.
    for archive in ["library/kit.zip", "library/cut.zip"] {
        let file = fs::File::options().write(true).open(folder.path(archive)).unwrap();
        file.set_modified(UNIX_EPOCH).unwrap();
    }
    for added in [4, 0] {
        let (report, messages) = folder.expect(0, "index library -o i --json");
        let report: serde_json::Value = serde_json::from_str(&report).unwrap();
        assert_eq!((&report["shapes"], &report["added"]), (&4.into(), &added.into()));
        assert!(messages.contains("cut.zip: damaged archive"), "{messages}");
        assert!(messages.contains("export a mesh"), "{messages}");
    }
    let hits = folder.json("search i library/kit.zip/plate.3mf/tall.ply");
    assert_eq!(hits[0]["name"], "kit.zip/plate.3mf/tall.ply");
    let some = folder.json("index library/kit.zip/files library/kit.zip/plate.3mf/low.ply -o j");
    assert_eq!(some["shapes"], 3);
    folder.refuses(1, "index library/kit.zip/absent -o j", "no such file in the archive");

    members.pop();
    members[2].0 = "moved.off";
    members.push(("new.off", folder.read("shapes/ball/m2.off")));
    folder.pack("library/kit.zip", &members);
    fs::remove_file(folder.path("library/cut.zip")).unwrap();
    let report = folder.json("index library -o i");
    let counts = ["added", "moved", "missing"].map(|key| report[key].as_u64().unwrap());
    assert_eq!((counts, &report["skipped"]), ([1, 1, 1], &serde_json::json!([])));

    folder.run("index plate.3mf -o alone");
    assert_eq!(folder.run("list alone"), "plate.3mf/low.ply\nplate.3mf/tall.ply\n");
}
