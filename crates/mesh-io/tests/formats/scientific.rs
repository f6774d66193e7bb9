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
            let cut = shapeprint_mesh_io::read_alone(&bytes[..length], file);
            // Text that ends after its points, or inside its last number, shows no sign of it.
            let is_whole = |mesh: &shapeprint_mesh::Mesh| {
                mesh.is_point_cloud() || mesh.triangles().len() == torus.triangles().len()
            };
            assert!(cut.ok().is_none_or(|model| is_whole(&model.mesh)), "{file:?} at {length}");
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
