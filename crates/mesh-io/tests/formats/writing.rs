use std::{fs, io::Write, path::Path};

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_mesh::{Colouring, Material, Materials, Mesh, Point, Texture, Vector, primitives};
use shapeprint_mesh_io::{read, write, write_atomically};

use crate::{centre_colours, ordinary};

fn round_trip(mesh: &Mesh, extension: &str) -> Mesh {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(format!("my model #1.{extension}"));
    write(&path, mesh).unwrap();
    read(&path).unwrap()
}

fn names_in(folder: &Path) -> Vec<String> {
    let name =
        |entry: std::io::Result<fs::DirEntry>| entry.unwrap().file_name().into_string().unwrap();
    let mut names: Vec<_> = fs::read_dir(folder).unwrap().map(name).collect();
    names.sort();
    names
}

#[test]
fn write_then_read_is_the_identity() {
    let mut random = Pcg64::seed_from_u64(3);
    let mut coordinate =
        || random.random_range(-1.0..1.0) * 10f64.powi(random.random_range(-300..300));
    let positions: Vec<_> =
        (0..256).map(|_| Point::new(coordinate(), coordinate(), coordinate())).collect();
    let triangles = (0..256).map(|_| [0; 3].map(|_| random.random_range(0..200))).collect();
    let cloud = Mesh::point_cloud(positions.clone()).unwrap();
    let plain = Mesh::new(positions, triangles).unwrap();
    let every_byte: Vec<_> = (0..=255).map(|byte| [byte, 255 - byte, byte / 2]).collect();
    let paint = |mesh: &Mesh, colouring| mesh.clone().with_colouring(colouring).unwrap();
    let by_vertex = paint(&plain, Colouring::Vertex(every_byte.clone()));
    let nearly_black = paint(&plain, Colouring::Vertex(vec![[1, 0, 1]; 256]));
    let by_face = paint(&plain, Colouring::Face(every_byte.clone()));
    for extension in ["off", "obj", "ply"] {
        for mesh in [&plain, &cloud, &by_vertex, &nearly_black, &primitives::cube(2)] {
            assert!(round_trip(mesh, extension) == *mesh, "{extension}");
        }
        assert_eq!(centre_colours(&round_trip(&by_face, extension)), centre_colours(&by_face));
    }
    for mesh in [&cloud, &paint(&cloud, Colouring::Vertex(every_byte))] {
        assert!(round_trip(mesh, "xyz") == *mesh);
    }
}

#[test]
fn stl_keeps_each_triangle_near_the_origin_and_far_from_it() {
    for (shift, tolerance) in [(0.0, 1e-7), (5e6, 0.0)] {
        let mesh = primitives::sphere(2).map_positions(|p| p + Vector::repeat(shift)).unwrap();
        let back = round_trip(&mesh, "stl");
        assert_eq!(back.positions().len(), mesh.positions().len());
        assert_eq!(back.triangles().len(), mesh.triangles().len());
        for (a, b) in mesh.triangles().iter().zip(back.triangles()) {
            assert!((0..3).all(|k| (mesh.corners(a)[k] - back.corners(b)[k]).amax() <= tolerance));
        }
    }
}

#[test]
fn materials_and_textures_survive_or_become_face_colours() {
    for name in ["obj_textured.obj", "obj_two_materials_space_in_mtl_name.obj"] {
        let mesh = ordinary(name);
        assert_eq!(round_trip(&mesh, "obj"), mesh);
        for extension in ["off", "ply", "stl"] {
            assert_eq!(centre_colours(&round_trip(&mesh, extension)), centre_colours(&mesh));
        }
    }
    let textured = ordinary("obj_textured.obj");
    let ply = round_trip(&textured, "ply");
    for corner in [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]] {
        assert_eq!(ply.colour_at(0, corner), textured.colour_at(0, corner));
    }
}

#[test]
fn neighbours_are_neither_overwritten_nor_multiplied() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name| folder.path().join(name);
    for name in ["a.mtl", "a_0.png"] {
        fs::write(file(name), "someone else's").unwrap();
    }
    let mesh = ordinary("obj_textured.obj");
    for _ in 0..2 {
        write(file("a.obj"), &mesh).unwrap();
        assert_eq!(read(file("a.obj")).unwrap(), mesh);
        assert_eq!(names_in(folder.path()), ["a-2.mtl", "a.mtl", "a.obj", "a_0-2.png", "a_0.png"]);
    }
    for name in ["a.mtl", "a_0.png"] {
        assert_eq!(fs::read_to_string(file(name)).unwrap(), "someone else's");
    }
}

#[test]
fn a_failed_write_leaves_the_folder_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.stl");
    fs::write(&path, "old").unwrap();
    let error = write_atomically(&path, |out| {
        out.write_all(&[0; 100_000])?;
        Err(std::io::Error::other("disk full"))
    });
    assert_eq!(error.unwrap_err().to_string(), format!("{}: disk full", path.display()));
    for (name, model, cause) in [
        ("a.stl", "xyz_plain.xyz", "STL cannot hold a point cloud"),
        ("a.glb", "obj_textured.obj", "only off, obj, ply, stl and xyz"),
        ("a.txt", "obj_textured.obj", "only off, obj, ply, stl and xyz"),
        ("absent/a.obj", "obj_textured.obj", "a.obj: "),
    ] {
        let refusal = write(folder.path().join(name), &ordinary(model)).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    assert_eq!(names_in(folder.path()), ["a.stl"]);
}

#[cfg(unix)]
#[test]
fn permissions_are_ordinary_and_links_are_followed() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let file = |name| folder.path().join(name);
    let mode = |name| fs::metadata(file(name)).unwrap().permissions().mode() & 0o777;
    fs::write(file("usual"), "").unwrap();
    write(file("a.off"), &primitives::cube(1)).unwrap();
    assert_eq!(mode("a.off"), mode("usual"));

    fs::set_permissions(file("a.off"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("a.off", file("link.off")).unwrap();
    write(file("link.off"), &primitives::cube(2)).unwrap();
    assert_eq!((mode("a.off"), read(file("a.off")).unwrap()), (0o640, primitives::cube(2)));
}

#[test]
fn tobj_sees_the_same_triangles_and_materials_in_our_obj() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.obj");
    let mesh = ordinary("obj_textured.obj");
    write(&path, &mesh).unwrap();
    let (models, materials) = tobj::load_obj(&path, &Default::default()).unwrap();
    let positions = models[0].mesh.positions.as_chunks::<3>().0;
    let theirs =
        models[0].mesh.indices.iter().map(|&v| Point::from(positions[v as usize].map(f64::from)));
    assert!(theirs.eq(mesh.triangles().iter().flat_map(|triangle| mesh.corners(triangle))));
    assert_eq!(materials.unwrap()[0].diffuse_texture.as_deref(), Some("a_0.png"));
}

#[test]
fn each_of_several_textures_stays_with_its_triangles() {
    let material = |colour| {
        let texture = Texture::new(1, 1, vec![colour]).unwrap();
        Material { name: "same name".into(), diffuse: [0; 3], texture: Some(texture.into()) }
    };
    let materials = Materials {
        palette: [[1, 2, 3], [4, 5, 6]].map(material).into(),
        of_triangle: [1, 0].repeat(6),
        corner_uvs: Some(vec![[[0.5; 2]; 3]; 12]),
    };
    let mesh = primitives::cube(1).with_colouring(Colouring::Materials(materials)).unwrap();
    for extension in ["obj", "ply"] {
        assert_eq!(centre_colours(&round_trip(&mesh, extension)), centre_colours(&mesh));
    }
}
