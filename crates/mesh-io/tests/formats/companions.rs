//! The materials and images that a model names.

use std::{fs, path::PathBuf};

use shapeprint_mesh_io::{Model, ReadOptions, read_with, side_files};
use tempfile::TempDir;

use crate::{case, centre_colours};

const BLUE: Option<[u8; 3]> = Some([0, 0, 255]);
const GREEN: Option<[u8; 3]> = Some([0, 255, 0]);

/// A green triangle, mapped to the blue part of any texture, two folders down.
fn scene(library: &str, image_at: &str) -> (TempDir, PathBuf) {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("item/models");
    fs::create_dir_all(&folder).unwrap();
    let obj = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.2 0.2\nusemtl m\nf 1/1 2/1 3/1\n";
    fs::write(folder.join("a.obj"), obj).unwrap();
    fs::write(folder.join("a.mtl"), format!("newmtl m\nKd 0 1 0\n{library}")).unwrap();
    fs::copy(case("ordinary/obj_textured.png"), folder.join(image_at)).unwrap();
    (root, folder.join("a.obj"))
}

fn load(path: &PathBuf) -> (Option<[u8; 3]>, String) {
    let Model { mesh, warnings, .. } = read_with(path, &ReadOptions::default()).unwrap();
    (centre_colours(&mesh)[0], warnings.iter().map(|warning| &warning.message[..]).collect())
}

#[test]
fn images_are_found_as_programs_name_them() {
    for (statement, image_at) in [
        ("map_Kd -s 1 1 -clamp on my map.png", "my map.png"),
        ("map_kd C:\\Users\\artist\\Map.PNG", "Map.png"),
        ("map_Kd ..\\map.png", "../map.png"),
        ("Ka 1\nNs\nillum 2.0\n\tmap_Kd \"map.png\"\r\n", "map.png"),
    ] {
        let (_root, path) = scene(statement, image_at);
        assert_eq!(load(&path), (BLUE, String::new()), "{statement}");
        let mut named = [path.with_file_name("a.mtl"), path.with_file_name(image_at)];
        named.sort();
        assert_eq!(side_files(&path, &fs::read(&path).unwrap()), named);
    }
}

#[test]
fn a_missing_or_broken_companion_is_a_warning() {
    let (_root, path) = scene("map_Kd gone.png", "map.png");
    assert_eq!(load(&path), (GREEN, "texture 'gone.png' is missing".into()));
    fs::write(path.with_file_name("gone.png"), "no image").unwrap();
    assert!(load(&path).1.starts_with("texture 'gone.png' left out: "));
    fs::remove_file(path.with_file_name("a.mtl")).unwrap();
    assert_eq!(load(&path), (None, "material library 'a.mtl' is missing".into()));
}

#[test]
fn skipped_textures_are_not_looked_for() {
    for image in ["map.png", "gone.png"] {
        let (_root, path) = scene(&format!("map_Kd {image}"), "map.png");
        let model = read_with(&path, &ReadOptions::WITHOUT_TEXTURES).unwrap();
        assert_eq!((centre_colours(&model.mesh)[0], model.warnings), (GREEN, vec![]));
    }
}

#[test]
fn a_model_cannot_pull_in_images_from_elsewhere() {
    let (root, path) = scene("map_Kd ../../private.png", "../../private.png");
    assert!(matches!(load(&path), (GREEN, warning) if warning.contains("outside")));
    let absolute =
        format!("newmtl m\nKd 0 1 0\nmap_Kd {}", root.path().join("private.png").display());
    fs::write(path.with_file_name("a.mtl"), absolute).unwrap();
    assert_eq!(load(&path).0, GREEN);
}

#[cfg(unix)]
#[test]
fn pipes_and_oversized_files_are_refused_unread() {
    let (_root, path) = scene("map_Kd pipe.obj", "map.png");
    let pipe = path.with_file_name("pipe.obj");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    assert_eq!(load(&path), (GREEN, "texture 'pipe.obj' left out: not a regular file".into()));
    assert!(shapeprint_mesh_io::read(&pipe).unwrap_err().to_string().contains("not a regular"));
    fs::File::create(path.with_file_name("a.mtl")).unwrap().set_len(2 << 30).unwrap();
    assert!(load(&path).1.contains("more than the limit"));
}

#[test]
fn a_folder_is_called_one_whatever_its_name() {
    let root = tempfile::tempdir().unwrap();
    for name in ["models", "part.obj", "lh.pial"] {
        let path = root.path().join(name);
        fs::create_dir(&path).unwrap();
        let message = shapeprint_mesh_io::read(&path).unwrap_err().to_string();
        assert!(message.contains(&format!("{name}: is a folder")), "{message}");
    }
}

#[test]
fn a_truncated_jpeg_is_left_out_and_not_painted_grey() {
    let (_root, path) = scene("map_Kd map.jpg", "unused.png");
    let jpeg = path.with_file_name("map.jpg");
    let pattern = |x: u32, y: u32| image::Rgb([(x * y) as u8, (7 * x) as u8, (13 * y) as u8]);
    image::RgbImage::from_fn(64, 64, pattern).save(&jpeg).unwrap();
    let (whole, bytes) = (load(&path), fs::read(&jpeg).unwrap());
    assert_eq!(whole.1, "");
    fs::write(&jpeg, [&bytes[..], b"a camera's trailer"].concat()).unwrap();
    assert_eq!(load(&path), whole);
    fs::write(&jpeg, &bytes[..bytes.len() * 3 / 4]).unwrap();
    assert_eq!(load(&path), (GREEN, "texture 'map.jpg' left out: the file is cut short".into()));
}
