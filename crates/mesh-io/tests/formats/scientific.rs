//! FreeSurfer, GIFTI, VTK and binvox files, and all that other programs wrote.

use std::{
    fs,
    path::{Path, PathBuf},
};

use shapeprint_mesh_io::{Format, ReadOptions, Unit, read, read_with};

use crate::{assert_refused, coordinates, parse};

fn written(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/written").join(name)
}

pub fn written_by_others() -> Vec<PathBuf> {
    let files = fs::read_dir(written("")).unwrap().map(|item| item.unwrap().path());
    let mut files: Vec<_> = files.filter(|file| Format::from_path(file).is_some()).collect();
    files.sort();
    files
}

#[test]
fn files_from_lib3mf_nibabel_and_vtk_have_equal_vertices_and_faces() {
    let (torus, files) = (read(written("torus.off")).unwrap(), written_by_others());
    assert_eq!(files.len(), 16);
    for file in files {
        let model = read_with(&file, &ReadOptions::default()).unwrap();
        assert_eq!(model.mesh, torus, "{file:?}");
        let unit = match Format::from_path(&file).unwrap() {
            Format::ThreeMf => Some(Unit::Inch),
            Format::Gifti | Format::FreeSurfer => Some(Unit::Millimetre),
            _ => None,
        };
        assert_eq!(model.unit, unit, "{file:?}");
    }
}

#[test]
fn a_truncated_file_is_never_read_as_a_smaller_surface() {
    let torus = read(written("torus.off")).unwrap();
    for file in written_by_others().iter().filter(|file| !file.ends_with("torus.off")) {
        let bytes = fs::read(file).unwrap();
        for length in (0..bytes.len()).step_by(7) {
            let Ok(cut) = shapeprint_mesh_io::read_alone(&bytes[..length], file) else { continue };
            // VTK may end after its points. Text that ends inside its last number shows no sign of it.
            let is_vtk_cloud = cut.mesh.is_point_cloud() && file.extension().unwrap() == "vtk";
            let is_whole = cut.mesh.triangles().len() == torus.triangles().len();
            assert!(is_whole || is_vtk_cloud && !cut.warnings.is_empty(), "{file:?} at {length}");
            assert_eq!(cut.mesh.positions().len(), torus.positions().len(), "{file:?} at {length}");
        }
    }
}

#[test]
fn freesurfer_surfaces_are_known_by_name_or_content() {
    for name in ["lh.white", "a.PIAL", "rh.sphere.reg", "lh.pial.T1", "rh.orig"] {
        assert_eq!(Format::from_path(name), Some(Format::FreeSurfer), "{name}");
    }
    for name in ["lh.thickness", "lh.white.K", "cube.stl.orig"] {
        assert_eq!(Format::from_path(name), None, "{name}");
    }
    let folder = tempfile::tempdir().unwrap();
    fs::copy(written("lh.pial"), folder.path().join("hippocampus")).unwrap();
    assert_eq!(read(folder.path().join("hippocampus")).unwrap(), read(written("lh.pial")).unwrap());
}

#[test]
fn vtk_strips_and_polygons_become_triangles_and_volume_cells_are_refused() {
    let start = "# vtk DataFile Version 3.0\r\n\r\nascii\r\n\r\nDATASET";
    let points = "POINTS 4 float 0 0 0 1 0 0 0 1 0 1 1 0";
    let cells = "LINES 1 3 2 0 1\nPOLYGONS 1 5 4 0 1 3 2\nTRIANGLE_STRIPS 1 5 4 0 1 2 3";
    let mesh = parse("vtk", format!("{start} POLYDATA\n{points}\n{cells}"));
    assert_eq!(mesh.triangles(), [[0, 1, 3], [0, 3, 2], [0, 1, 2], [1, 3, 2]]);
    let solid =
        format!("{start} UNSTRUCTURED_GRID\n{points}\nCELLS 1 5 4 0 1 2 3\nCELL_TYPES 1 10");
    assert_refused("vtk", solid, "cell 0: type 10 is not a flat face");
    assert_refused(
        "vtk",
        format!("{start} STRUCTURED_POINTS"),
        "line 5: 'STRUCTURED_POINTS' is not a surface",
    );
}

#[test]
fn vtk_points_with_nothing_after_them_may_have_been_cut_short() {
    let warnings = |rest: &str| {
        let start = "# vtk DataFile Version 3.0\n\nASCII\nDATASET POLYDATA";
        let file = format!("{start}\nPOINTS 2 float 0 0 0 1 0 0\n{rest}");
        shapeprint_mesh_io::read_alone(file.as_bytes(), "a.vtk").unwrap().warnings
    };
    assert!(warnings("")[0].to_string().contains("cut short"));
    assert!(warnings("VERTICES 1 3 2 0 1").is_empty() && warnings("POINT_DATA 2").is_empty());
}

#[test]
fn binvox_runs_go_along_y_then_z_then_x() {
    let header = b"#binvox 1\ndim 2 2 2\ntranslate 10 20 30\nscale 4\ndata\n";
    let mesh = parse("binvox", [&header[..], &[0, 4, 1, 2, 0, 2]].concat());
    assert_eq!((mesh.area(), mesh.positions().len()), (40.0, 12));
    let inside = |[x, y, z]: [f64; 3]| (12.0..=14.0).contains(&x) && y <= 24.0 && z <= 32.0;
    assert!(coordinates(&mesh).into_iter().all(inside));
    let middle = shapeprint_mesh::Point::new(13.0, 22.0, 31.0);
    let faces_out = |it| mesh.area_vector(it).dot(&(mesh.corners(it)[0] - middle)) > 0.0;
    assert!(mesh.triangles().iter().all(faces_out));
    assert_refused(
        "binvox",
        [&header[..], &[0, 4, 1, 2]].concat(),
        "8 voxels declared, 6 complete",
    );
    assert_refused("binvox", "#binvox 1\ndim 9999 9999 9999\ndata\n", "1 to 1024 voxels");
}

#[test]
fn cad_files_are_told_to_export_a_mesh() {
    for extension in ["STEP", "stp", "iges", "igs", "stl"] {
        assert_refused(extension, "ISO-10303-21;\nHEADER;", "export a mesh");
    }
}

#[test]
fn noise_in_a_binvox_grid_is_refused_before_it_is_meshed() {
    let header = b"#binvox 1\ndim 257 257 257\ndata\n";
    let chequered = [1, 1, 0, 1].repeat(257usize.pow(3).div_ceil(2));
    assert_refused("binvox", [&header[..], &chequered].concat(), "more than 100000000 triangles");
}

#[test]
fn vtk_passes_over_bits_variants_and_unnamed_components() {
    let start = "# vtk DataFile Version 4.2\n\nASCII\nDATASET POLYDATA\n";
    let field = "FIELD f 2\nflags 1 3 bit\n1 0 1\nnote 1 1 variant\n13 a%20b\n";
    let points = "POINTS 3 float\n0 0 0 1 0 0 0 1 0\nMETADATA\nCOMPONENT_NAMES\n\n\nz\n\n";
    let mesh = parse("vtk", format!("{start}{field}{points}POLYGONS 1 4\n3 0 1 2\n"));
    assert_eq!(mesh.area(), 0.5);

    let binary = fs::read(written("polydata-51-binary.vtk")).unwrap();
    let at = binary.windows(5).position(|word| word == b"FIELD").unwrap();
    let with_bits =
        [&binary[..at], b"FIELD f 1\nflags 1 11 bit\n\xff\xe0\n", &binary[at..]].concat();
    assert_eq!(parse("vtk", with_bits), parse("vtk", binary));
}

#[test]
fn vtk_offsets_may_mix_sizes_and_indices_are_checked() {
    let file = |cells: &str| {
        let start = "# vtk DataFile Version 5.1\n\nASCII\nDATASET POLYDATA";
        format!("{start}\nPOINTS 4 float 0 0 0 1 0 0 0 1 0 1 1 0\nPOLYGONS {cells}")
    };
    let mesh = parse("vtk", file("3 6 OFFSETS int 0 2 6 CONNECTIVITY int 0 1 0 1 3 2"));
    assert_eq!(mesh.triangles(), [[0, 1, 3], [0, 3, 2]]);
    assert_refused("vtk", file("2 3 OFFSETS int 0 3 CONNECTIVITY int 0 1 4"), "index 4");
    assert_refused("vtk", file("1 4 3 0 1 4294967296"), "index 4294967295");
    assert_refused("vtk", file("3 3 OFFSETS int 0 9 3 CONNECTIVITY int 0 1 2"), "do not add up");
}

#[test]
fn a_freesurfer_surface_may_have_one_line_of_remarks() {
    let mut bytes = fs::read(written("lh.pial")).unwrap();
    bytes.remove(bytes.iter().position(|&byte| byte == b'\n').unwrap());
    assert_eq!(parse("pial", bytes), read(written("lh.pial")).unwrap());
}

#[test]
fn a_gifti_layout_is_followed_or_refused_but_never_guessed() {
    let file = |layout: &str, data: &str| {
        let array =
            r#"Intent="NIFTI_INTENT_POINTSET" DataType="NIFTI_TYPE_FLOAT32" Dim0="2" Dim1="3""#;
        format!("<GIFTI><DataArray {array} {layout}><Data>{data}</Data></DataArray></GIFTI>")
    };
    let (big, wrapped) =
        (r#"Encoding="Base64Binary" Endian="BigEndian""#, "P4AAAEAAAABAQAAA\n QIAAAECgAABAwAAA");
    let by_column = r#"Encoding="ASCII" ArrayIndexingOrder="ColumnMajorOrder""#;
    for sound in [file(big, wrapped), file(by_column, "1 4 2 5 3 6")] {
        assert_eq!(coordinates(&parse("gii", sound)), [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]);
    }
    assert_refused("gii", file(by_column, "1 2 3\n4 5 6"), "two meanings");
    assert_refused("gii", file(&big.replace("BigEndian", "big"), wrapped), "'big' is not");
}
