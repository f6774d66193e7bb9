//! The files in `cases/`.

use std::fs;

use approx::assert_relative_eq;
use shapeprint_mesh::{Colouring, Mesh};
use shapeprint_mesh_io::read;

use crate::{case, centre_colours, coordinates, ordinary};

pub fn expectations(folder: &str) -> Vec<Vec<String>> {
    let table = fs::read_to_string(case("expected.tsv")).unwrap();
    let rows = table.lines().filter(|row| row.starts_with(folder));
    rows.map(|row| row.split('\t').map(String::from).collect()).collect()
}

fn colour_source(mesh: &Mesh) -> &'static str {
    match mesh.colouring() {
        None => "-",
        Some(Colouring::Vertex(_)) => "vertex",
        Some(Colouring::Face(_)) => "face",
        Some(Colouring::Materials(m)) if m.palette.iter().any(|m| m.texture.is_some()) => "texture",
        Some(Colouring::Materials(_)) => "material",
    }
}

#[test]
fn ordinary_files_have_the_expected_counts_area_and_colour() {
    let rows = expectations("ordinary/");
    assert_eq!(rows.len(), 72);
    for row in rows {
        let mesh = read(case(&row[0])).unwrap();
        let counts = [mesh.positions().len(), mesh.triangles().len()].map(|n| n.to_string());
        assert_eq!((&counts[..], colour_source(&mesh)), (&row[1..3], &*row[5]), "{}", row[0]);
        assert_relative_eq!(mesh.area(), row[3].parse().unwrap(), max_relative = 1e-6);
    }
}

#[test]
fn ordinary_files_keep_their_vertices_and_faces_in_order() {
    #[derive(serde::Deserialize)]
    struct Truth {
        v: Vec<[f64; 3]>,
        faces: Vec<Vec<u32>>,
        ordered: bool,
    }
    let truths: std::collections::BTreeMap<String, Truth> =
        serde_json::from_slice(&fs::read(case("truth.json")).unwrap()).unwrap();
    assert_eq!(truths.len(), 72);
    for (name, truth) in truths {
        let mesh = read(case(&name)).unwrap();
        let tolerance = if truth.ordered { 1e-9 } else { 1e-6 };
        let found = coordinates(&mesh);
        let is_near = |a: &[f64; 3], b: &[f64; 3]| (0..3).all(|k| (a[k] - b[k]).abs() <= tolerance);
        let number = |(vertex, position)| match truth.ordered {
            true => is_near(position, &truth.v[vertex]).then_some(vertex),
            false => truth.v.iter().position(|true_position| is_near(position, true_position)),
        };
        let numbers: Option<Vec<usize>> = found.iter().enumerate().map(number).collect();
        let numbers = numbers.unwrap_or_else(|| panic!("{name}: {found:?}"));
        let mut triangles = mesh.triangles().iter().map(|t| t.map(|v| numbers[v as usize] as u32));
        for face in &truth.faces {
            for _ in 2..face.len() {
                let triangle = triangles.next().unwrap();
                assert!(triangle.iter().all(|vertex| face.contains(vertex)), "{name}");
                assert!(face.len() > 3 || triangle[..] == face[..], "{name}");
            }
        }
        assert_eq!(triangles.next(), None, "{name}");
    }
}

#[test]
fn each_spelling_of_vertex_colour_gives_the_same_bytes() {
    for row in expectations("ordinary/").iter().filter(|row| row[5] == "vertex") {
        let mesh = read(case(&row[0])).unwrap();
        let cube = coordinates(&mesh).iter().map(|p| p.map(|c| (c * 255.0) as u8)).collect();
        assert_eq!(mesh.colouring(), Some(&Colouring::Vertex(cube)), "{}", row[0]);
    }
}

#[test]
fn face_material_and_texture_colours_are_right() {
    let (red, blue) = (Some([255, 0, 0]), Some([0, 0, 255]));
    assert_eq!(centre_colours(&ordinary("stl_binary_facet_colours.stl")), [red; 12]);
    assert_eq!(centre_colours(&ordinary("off_face_colours.off"))[0], red);
    let two = centre_colours(&ordinary("obj_two_materials_space_in_mtl_name.obj"));
    assert_eq!((two[0], two[11]), (red, blue));
    for name in ["obj_textured.obj", "ply_face_texcoord_lists.ply"] {
        // The first corner has u = v = 0, the bottom left of the image.
        assert_eq!(ordinary(name).colour_at(0, [1.0, 0.0, 0.0]), blue, "{name}");
    }
}

#[test]
fn broken_files_are_refused_with_name_place_and_cause() {
    let messages = [
        ("empty.off", "file is empty"),
        ("empty.obj", "file is empty"),
        ("git_lfs_pointer.ply", "Git LFS pointer, not a mesh (run git lfs pull)"),
        ("html_page.obj", "HTML page, not a mesh"),
        ("truncated.off", "line 18: truncated: 12 faces declared, 7 complete"),
        ("truncated_binary.ply", "byte 401: truncated: 12 faces declared, 10 complete"),
        ("truncated_header.ply", "line 7: truncated: header has no end_header"),
        ("truncated_binary.stl", "byte 584: truncated: 12 triangles declared, 10 complete"),
        ("truncated_mid_face.obj", "line 20: face has fewer than 3 vertices"),
        ("index_out_of_range.off", "line 22: index 8 out of range for 8 vertices"),
        ("index_out_of_range.obj", "line 20: index 99 out of range for 8 vertices"),
        ("index_zero.obj", "line 9: index 0 (OBJ counts from 1)"),
        ("nan_coordinate.obj", "line 4: coordinate is not finite"),
        ("inf_coordinate.ply", "vertex 3: coordinate is not finite"),
        ("count_larger_than_file.off", "line 2: 2000000000 vertices declared, file too short"),
        ("count_larger_than_file.ply", "line 3: 2000000000 vertices declared, file too short"),
        ("decimal_comma.obj", "line 1: '0,0' is not a number (decimal comma)"),
        ("short_row.xyz", "line 5: 2 numbers, expected 3"),
    ];
    assert_eq!(messages.len(), expectations("broken/").len());
    for (name, message) in messages {
        let path = case("broken").join(name);
        assert_eq!(read(&path).unwrap_err().to_string(), format!("{}: {message}", path.display()));
    }
}
