//! What programs really write, and the corners of each specification.

use std::{fmt::Write, fs};

use shapeprint_mesh::{Colouring, Mesh, Vector, primitives};

use crate::{assert_refused, case, centre_colours, coordinates, ordinary, parse, try_parse};

const CORNERS: [[f64; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
const OBJ_CORNERS: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
const PLY_CORNERS: &str = "ply\nformat ascii 1.0\nelement vertex 3\n\
    property float x\nproperty float y\nproperty float z\n";

#[track_caller]
fn assert_is_triangle(mesh: &Mesh) {
    assert_eq!((coordinates(mesh), mesh.triangles()), (CORNERS.to_vec(), &[[0, 1, 2]][..]));
}

#[test]
fn reading_neither_merges_nor_drops_vertices() {
    let rows = "0 0 0\n0 0 0\n9 9 9\n1 0 0\n0 1 0\n";
    let obj: String = rows.lines().map(|row| format!("v {row}\n")).collect();
    let ply =
        PLY_CORNERS.replace('3', "5") + "element face 1\nproperty list uchar int vertex_indices";
    for mesh in [
        parse("off", format!("OFF\n5 1 0\n{rows}3 4 1 3")),
        parse("obj", obj + "f 5 2 4"),
        parse("ply", format!("{ply}\nend_header\n{rows}3 4 1 3")),
    ] {
        assert_eq!((mesh.positions().len(), mesh.triangles()), (5, &[[4, 1, 3]][..]));
    }
}

#[test]
fn vertices_keep_their_order_whatever_the_order_of_first_use() {
    let mesh = parse("obj", format!("f 3 1 2\n{OBJ_CORNERS}"));
    assert_eq!((coordinates(&mesh), mesh.triangles()), (CORNERS.to_vec(), &[[2, 0, 1]][..]));
}

#[test]
fn an_obj_without_vertices_or_with_free_form_surfaces_is_refused() {
    assert_refused("obj", "# nothing\n", "no vertices");
    assert_refused("obj", format!("{OBJ_CORNERS}surf 0 1 0 1 1 2 3\n"), "line 4: free-form");
}

#[test]
fn a_binary_ply_body_starts_after_exactly_one_line_end() {
    for end in ["\n", "\r", "\r\n"] {
        let header = PLY_CORNERS.replace("ascii", "binary_big_endian").replace("float", "uchar");
        let mut bytes = (header + "end_header\n").replace('\n', end).into_bytes();
        bytes.extend([10, 13, 10, 1, 2, 3, 4, 5, 6]);
        assert_eq!(coordinates(&parse("ply", bytes))[0], [10.0, 13.0, 10.0]);
    }
}

#[test]
fn an_ascii_ply_body_may_not_hold_more_than_its_header_declares() {
    assert_refused(
        "ply",
        format!("{PLY_CORNERS}end_header\n{}", "1 2 3 4\n".repeat(3)),
        "more numbers",
    );
}

#[test]
fn a_binary_stl_may_start_with_solid_and_have_bytes_to_spare() {
    let mut bytes = fs::read(case("ordinary/stl_binary.stl")).unwrap();
    let cube = parse("stl", &bytes);
    bytes[..11].copy_from_slice(b"solid part\n");
    assert_eq!(parse("stl", &bytes), cube);
    assert_eq!(parse("stl", [&bytes[..], b"\r\n"].concat()), cube);
    assert_refused("stl", &bytes[..300], "12 triangles declared, 4 complete");
    bytes[80] = 0;
    assert_eq!(parse("stl", &bytes), cube);
    bytes[80] = 5;
    assert_refused("stl", &bytes, "5 triangles declared, 12 present");
}

#[test]
fn a_backslash_wraps_obj_data_but_not_comments_or_names() {
    assert_is_triangle(&parse(
        "obj",
        format!("# C:\\\ng C:\\\n{OBJ_CORNERS}vn 0 \\\r\n0 1\nf 1\\\n2 3#"),
    ));
}

#[test]
fn survey_coordinates_keep_every_digit() {
    let row = "4512345.678901234 5412345.123456789 0.1";
    let header = PLY_CORNERS.replace('3', "1");
    for (extension, before) in
        [("xyz", ""), ("obj", "v "), ("off", "OFF 1 0 0\n"), ("ply", &(header + "end_header\n"))]
    {
        let mesh = parse(extension, format!("{before}{row}"));
        assert_eq!(coordinates(&mesh), [[4512345.678901234, 5412345.123456789, 0.1]]);
    }
}

#[test]
fn a_damaged_obj_vertex_is_not_skipped() {
    for line in ["v1 0 0", "1 0 0", "v 1 0", "v 1 0 0x", "\0\0\0"] {
        assert_refused("obj", format!("v 0 0 0\n{line}\n{OBJ_CORNERS}f 1 2 3\n"), "line 2: ");
    }
    assert_refused(
        "obj",
        format!("{OBJ_CORNERS}f 1 2 4294967299"),
        "index 4294967299 out of range",
    );
    assert_refused("obj", format!("{OBJ_CORNERS}f 1 2 -4"), "index -4 out of range");
}

#[test]
fn every_off_keyword_is_understood() {
    let orange = Colouring::Vertex(vec![[255, 128, 0]; 3]);
    for (head, scale, columns, is_coloured) in [
        ("", 1.0, " 0", false),
        ("OFF", 1.0, " 0 0.5 0.5 0.5", false),
        ("STOFF", 1.0, " 0 0.5 0.5", false),
        ("4OFF", 2.0, " 0 2", false),
        ("nOFF 2", 1.0, "", false),
        ("4nOFF\n3", 4.0, " 0 4", false),
        ("COFF", 1.0, " 0 255 128 0", true),
        ("CNOFF", 1.0, " 0 0 0 1 1.0 0.5 0.0 1.0", true),
        ("STCN4OFF", 2.0, " 0 2 0 0 1 255 128 0 255 0.5 0.5", true),
    ] {
        let rows = CORNERS.map(|[x, y, _]| format!("{} {}{columns}\n", x * scale, y * scale));
        let mesh = parse("off", format!("{head}\n3 1 0\n{}3 0 1 2", rows.concat()));
        assert_is_triangle(&mesh);
        assert_eq!(mesh.colouring(), is_coloured.then_some(&orange), "{head}");
    }
    assert_refused("off", "nOFF 5 1 0 0\n1 2 3 4 5", "5 dimensions");
}

#[test]
fn off_may_break_its_lines_anywhere_but_must_match_its_counts() {
    assert_is_triangle(&parse("off", "OFF 3 1 0 0 0 0 1 0 0 0\n1 0 3 0\n1 2"));
    assert_is_triangle(&parse("off", "OFF\n3 1\n0 0 0\n1 0 0\n0 1 0\n3.0 0.0 1.0 2.0"));
    let body = "0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n3 0 2 1\n";
    assert_refused("off", format!("OFF\n3 1 0\n{body}"), "line 7: more than");
    assert_refused("off", format!("OFF\n4 1 0\n{body}"), "line 6: vertex has 4 numbers");
    assert_refused("off", format!("OFF\n3 400000000 0\n{body}"), "400000000 faces declared, 2");
    assert_refused("off", format!("OFF\n3 600000000 0\n{body}"), "limit of 500000000");
}

pub fn binary_off() -> Vec<u8> {
    let integers = |values: &[u32]| values.iter().flat_map(|v| v.to_be_bytes()).collect::<Vec<_>>();
    let floats = |values: &[f64]| values.iter().flat_map(|&v| (v as f32).to_be_bytes()).collect();
    let counts = integers(&[3, 1, 0]);
    let face = integers(&[3, 0, 1, 2, 4]);
    [
        b"OFF BINARY\n".into(),
        counts,
        floats(CORNERS.as_flattened()),
        face,
        floats(&[0.0, 1.0, 0.0, 1.0]),
    ]
    .concat()
}

#[test]
fn binary_off_has_face_colours() {
    let mesh = parse("off", binary_off());
    assert_is_triangle(&mesh);
    assert_eq!(centre_colours(&mesh), [Some([0, 255, 0])]);
}

pub fn ply_strips() -> String {
    PLY_CORNERS.replace('3', "5")
        + "element tristrips 1\nproperty list int int vertex_indices\nend_header\n\
           0 0 0 1 0 0 0 1 0 1 1 0 0 2 0\n10 0 1 2 3 -1 2 3 4 4 -1\n"
}

#[test]
fn ply_strips_restart_and_keep_one_winding() {
    assert_eq!(parse("ply", ply_strips()).triangles(), [[0, 1, 2], [1, 3, 2], [2, 3, 4]]);
}

#[test]
fn a_bad_index_in_binary_ply_is_named() {
    let mut bytes = fs::read(case("ordinary/ply_binary_little_endian.ply")).unwrap();
    let last = bytes.len() - 4;
    bytes[last] = 8;
    assert_refused("ply", &bytes, "byte 422: index 8 out of range for 8 vertices");
    bytes[last..].fill(255);
    assert_refused("ply", &bytes, "-1.0 is not a count or an index");
}

#[test]
fn a_nan_in_microsofts_spelling_harms_only_a_position() {
    let text = format!(
        "{PLY_CORNERS}property float n.x\nend_header\n0 0 0 -1.#IND00 1 0 0 -nan(ind) 0 1 0 nan"
    );
    assert_eq!(coordinates(&parse("ply", text)), CORNERS);
    assert_refused("obj", "v 0 0 1.#INF", "not finite");
}

fn stl(triangles: &[[[f64; 3]; 3]]) -> String {
    let facet = |corners: &[[f64; 3]; 3]| {
        let rows = corners.map(|[x, y, z]| format!("vertex {x} {y} {z}\n")).concat();
        format!("facet normal -1.#IND 0 0\nouter loop\n{rows}endloop\nendfacet\n")
    };
    format!(
        "solid my vertex #1\n{}endsolid my vertex #1\n",
        triangles.iter().map(facet).collect::<String>()
    )
}

#[test]
fn ascii_stl_may_hold_several_solids_but_may_not_stop_short() {
    let one = stl(&[CORNERS]);
    assert_eq!(parse("stl", one.repeat(2)).triangles(), [[0, 1, 2]; 2]);
    assert_is_triangle(&parse(
        "stl",
        one.replace(" #1", "").replace(".#IND", "").replace('\n', " "),
    ));
    assert_refused("stl", &one[..one.find("endsolid").unwrap()], "truncated");
}

#[test]
fn stl_welding_spares_small_features_far_from_the_origin() {
    let patch = primitives::square(20).map_positions(|p| p + Vector::repeat(5e6)).unwrap();
    let facets: Vec<_> =
        patch.triangles().iter().map(|t| patch.corners(t).map(Into::into)).collect();
    assert_eq!(parse("stl", stl(&facets)).positions().len(), patch.positions().len());
}

#[test]
fn stl_welding_closes_a_surface_whose_facets_were_rounded_apart() {
    let sphere = primitives::sphere(3);
    let facet = |(number, triangle): (usize, _)| {
        sphere.corners(triangle).map(|p| (p * (1.0 + (number % 7) as f64 * 3e-8)).into())
    };
    let facets: Vec<_> = sphere.triangles().iter().enumerate().map(facet).collect();
    assert_eq!(parse("stl", stl(&facets)).positions().len(), sphere.positions().len());
}

#[test]
fn magics_facet_colours_have_their_own_order_and_default() {
    let mut bytes = fs::read(case("ordinary/stl_binary_facet_colours.stl")).unwrap();
    bytes[..10].copy_from_slice(b"COLOR=\x01\x02\x03\xff");
    bytes[132..134].copy_from_slice(&31u16.to_le_bytes());
    assert_eq!(centre_colours(&parse("stl", bytes))[..2], [Some([255, 0, 0]), Some([1, 2, 3])]);
}

#[test]
fn xyz_reads_as_spreadsheets_and_scanners_save_it() {
    for text in [
        "Scan of hall 2\n\nX;Y;Z\n0;0;0\n;;\n1;0;0\n0;1;0\n",
        "\"0\",\"0\",\"0\",\r\n\"1\", \"0\", \"0\",\r\n0,1,0",
        "id\tz\ty\tx\n7\t0\t0\t0\n8\t0\t0\t1\n9\t0\t1\t0",
        "id,X (m),Y (m),Z (m)\n7,0,0,0\n8,1,0,0\n9,0,1,0\n",
        "z [mm] y [mm] x [mm]\n0 0 0\n0 0 1\n0 1 0\n",
        "#NOTE! 3 points\nx,y,z\nmm,mm,mm\n0,0,0\n1,0,0\n0,1,0\n",
        ",x,y,z\n0,0,0,0\n1,1,0,0\n2,0,1,0\n",
        "# units of x y z\r0 0 0 # first\r1 0 0\r0 1 0\r",
    ] {
        assert_eq!(coordinates(&parse("xyz", text)), CORNERS, "{text}");
    }
    let pts = parse("xyz", "1\n0 0 0 -1200 10 20 30\n");
    assert_eq!(pts.colouring(), Some(&Colouring::Vertex(vec![[10, 20, 30]])));
    assert_refused("xyz", "0,5 1,5 2,5\n", "line 1: '0,5' is not a number (decimal comma)");
    assert_refused("xyz", "x y z\n1 0 0 0\n", "line 2: 4 numbers under 3 names");
    assert_refused("xyz", "0,5;1,5;2,5\n", "decimal comma");
    assert_refused("xyz", "0 O 0\n1 1 1\n", "line 1: 'O' is not a number");
    for (text, cause) in [
        ("1,2,3\n#N/A,5,6\n7,8,9\n", "line 2: '#N/A' is not a number"),
        ("#DIV/0!;2;3\n7;8;9\n", "line 1: '#DIV/0!' is not a number"),
        ("x,y,z\nNA,NA,NA\n7,8,9\n", "line 2: 'NA' is not a number"),
        ("x,y,z\nabout 1,2,3\n7,8,9\n", "line 2: "),
        ("\"1,200\",\"2,500\",3\n7,8,9\n", "line 1: "),
        ("−1 −2 3\n4 5 6\n", "line 1: '−1' is not a number"),
        ("id,East,North,Height\n1,4,5,6\n", "line 1: the first column is no coordinate"),
    ] {
        assert_refused("xyz", text, cause);
    }
    assert_refused("xyz", "3\n0 0 0\n1 1 1\n", "line 1: 3 points declared, 2 found");
}

#[test]
fn text_reads_alike_in_utf16_and_with_any_line_end() {
    for name in ["obj_plain.obj", "off_plain.off", "ply_ascii.ply", "stl_ascii.stl", "xyz_rgb.xyz"]
    {
        let text = fs::read_to_string(case("ordinary").join(name)).unwrap();
        let extension = &name[..3];
        let wide = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [
            wide,
            text.replace('\n', "\r").into_bytes(),
            text.replace('\n', " \r\r\n").into_bytes(),
        ] {
            assert_eq!(parse(extension, bytes), ordinary(name), "{name}");
        }
    }
}

#[test]
fn large_text_reads_alike_on_any_number_of_threads() {
    let (mut obj, mut relative) = (String::from("mtllib obj two materials.mtl\n"), String::new());
    let (mut off, mut off_faces) = (String::from("COFF\n60000 15000 0\n"), String::new());
    for quad in 0..15_000 {
        for (x, y) in [(0, 0), (2, 1), (4, 0), (2, 4)] {
            writeln!(obj, "v {x} {y} \\\n {quad}\nvt 0.{quad} 0.{x}").unwrap();
            writeln!(relative, "v {x} {y} {quad} 0.{quad} 0 1").unwrap();
            writeln!(off, "{x} {y} {quad} 0.{quad} 0 1 1\n# remark").unwrap();
        }
        let [a, b, c, d] = [1, 2, 3, 4].map(|corner| 4 * quad + corner);
        let material = ["red", "blue"][quad / 1000 % 2];
        writeln!(obj, "usemtl {material}\nf {a}/{a} {b}/{b} {c}/{c} {d}/{d}").unwrap();
        writeln!(relative, "f -4 -3 -2 {}", if quad < 3 { -1 } else { -9 }).unwrap();
        writeln!(off_faces, "4 {} {a} {b} {c}", a - 1).unwrap();
    }
    let broken = format!("{obj}f 1 2 x\n");
    assert!(try_parse("obj", &broken).unwrap_err().to_string().contains("line 210002: 'x'"));
    for (name, text) in
        [("a.obj", obj), ("a.obj", relative), ("a.obj", broken), ("a.off", off + &off_faces)]
    {
        assert!(text.len() > 1 << 20);
        let [one, many] = [1, 5].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let path = case("ordinary").join(name);
            let read =
                || shapeprint_mesh_io::read_bytes(text.as_bytes(), path, &Default::default());
            pool.install(read).map_err(|error| error.to_string())
        });
        assert!(one == many);
        assert_eq!(one.is_ok(), !text.ends_with("x\n"));
    }
}

#[test]
fn a_ply_comment_may_be_indented_by_wide_spaces() {
    let vertex = "element vertex 1\nproperty float x\nproperty float y\nproperty float z";
    let comment = "\u{3000}\u{3000}\u{3000}comment unit mm";
    let file = format!("ply\nformat ascii 1.0\n{comment}\n{vertex}\nend_header\n1 2 3\n");
    let model = shapeprint_mesh_io::read_alone(file.as_bytes(), "a.ply").unwrap();
    assert_eq!(model.unit, Some(shapeprint_mesh_io::Unit::Millimetre));
}
