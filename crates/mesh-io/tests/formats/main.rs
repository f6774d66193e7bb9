//! Reading and writing, through the public interface.

mod archives;
mod cases;
mod companions;
mod exporters;
mod gltf;
mod limits;
mod mutation;
mod polygons;
mod scientific;
mod three_mf;
mod writing;

use std::path::{Path, PathBuf};

use shapeprint_mesh::Mesh;
use shapeprint_mesh_io::{Error, ReadOptions, read_bytes};

fn case(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/cases").join(name)
}

fn ordinary(name: &str) -> Mesh {
    shapeprint_mesh_io::read(case("ordinary").join(name)).unwrap()
}

fn try_parse(extension: &str, content: impl AsRef<[u8]>) -> Result<Mesh, Error> {
    let path = format!("model.{extension}");
    Ok(read_bytes(content.as_ref(), path, &ReadOptions::default())?.mesh)
}

#[track_caller]
fn parse(extension: &str, content: impl AsRef<[u8]>) -> Mesh {
    try_parse(extension, content).unwrap()
}

#[track_caller]
fn assert_refused(extension: &str, content: impl AsRef<[u8]>, expected: &str) {
    let message = try_parse(extension, content).unwrap_err().to_string();
    assert!(message.contains(expected), "{message:?} lacks {expected:?}");
}

fn coordinates(mesh: &Mesh) -> Vec<[f64; 3]> {
    mesh.positions().iter().map(|position| position.coords.into()).collect()
}

fn centre_colours(mesh: &Mesh) -> Vec<Option<[u8; 3]>> {
    (0..mesh.triangles().len()).map(|triangle| mesh.colour_at(triangle, [1.0 / 3.0; 3])).collect()
}

#[test]
#[ignore = "needs the data sets in SHAPEPRINT_DATA"]
fn every_mesh_of_the_data_sets_reads() {
    let folder = std::env::var_os("SHAPEPRINT_DATA").expect("SHAPEPRINT_DATA is not set");
    let files = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    let meshes: Vec<_> =
        files.filter(|f| shapeprint_mesh_io::Format::from_path(f).is_some()).collect();
    let problem = |path| match shapeprint_mesh_io::read_with(path, &ReadOptions::default()) {
        Ok(model) if model.mesh.area() > 0.0 => None,
        Ok(_) => Some(format!("{path:?} has no area")),
        Err(error) => Some(error.to_string()),
    };
    assert!(!meshes.is_empty());
    assert_eq!(meshes.iter().filter_map(problem).collect::<Vec<_>>(), [""; 0]);
}
