//! The commands that work on one shape.

use std::{f64::consts::PI, fs::File};

use approx::assert_relative_eq;
use serde_json::json;
use shapeprint_mesh::{Colouring, primitives};

use crate::folder::{Folder, array};

#[test]
fn info_counts_measures_and_finds_defects() {
    let folder = Folder::new();
    folder.write("a.off", "OFF\n5 2 0\n0 0 0\n2 0 0\n2 3 0\n0 3 0\n9 9 9\n3 0 1 2\n3 0 2 3\n");
    let info = folder.json("info a.off");
    let keys = ["vertices", "triangles", "area", "components", "has_colour", "volume"];
    assert_eq!(json!(keys.map(|key| &info[key])), json!([5, 2, 6.0, 1, false, null]));
    assert_eq!(info["defects"]["boundary_edges"], 4);
    assert_eq!(info["defects"]["loose_vertices"], 1);
    assert!(folder.run("info a.off").contains("loose vertices       1\n"));
}

#[test]
fn info_rounds_for_people_but_not_for_programs() {
    let folder = Folder::new();
    folder.write("a.off", "OFF\n3 1 0\n-0.123456789 0 0\n1 0 0\n0 2 0\n3 0 1 2\n");
    let text = folder.run("info a.off");
    for line in [
        "vertices             3",
        "area                 1.123457",
        "min                  -0.1234568  0  0",
        "has colour           no",
    ] {
        assert!(text.lines().any(|found| found == line), "{text}");
    }
    assert_eq!(folder.json("info a.off")["min"][0], -0.123456789);

    folder.write("survey.xyz", "500000.01 5400000.02 10\n500000.04 5400000.31 10.2\n");
    let text = folder.run("info survey.xyz");
    assert!(text.contains("500000.01  5400000.02  10\n"), "{text}");
    assert!(text.contains("500000.04  5400000.31  10.2\n"), "{text}");
}

#[test]
fn convert_keeps_vertex_order() {
    let (folder, shape) = (Folder::new(), primitives::torus(6));
    folder.add("a.off", &shape);
    folder.run("convert a.off b.obj");
    folder.run("convert b.obj -o c.PLY");
    folder.refuses(2, "convert b.obj", "<OUT>");
    folder.refuses(2, "convert b.obj d.ply -o e.ply", "cannot be used with");
    assert_eq!(folder.shape("c.PLY"), shape);
}

#[test]
fn the_spectrum_of_a_sphere_is_in_its_units() {
    let folder = Folder::new();
    folder.add("a.off", &primitives::sphere(3).map_positions(|point| point * 10.0).unwrap());
    assert_eq!(folder.run("spectrum a.off -k 9 -o s.npz"), "");
    let mut archive = zip::ZipArchive::new(File::open(folder.path("s.npz")).unwrap()).unwrap();
    let [values, vectors, mass] = ["values.npy", "vectors.npy", "mass.npy"]
        .map(|n| array::<f64>(archive.by_name(n).unwrap()));
    assert_eq!([values.0, vectors.0, mass.0], [vec![9], vec![642, 9], vec![642]]);

    let exact = [0.0, 0.02, 0.02, 0.02, 0.06, 0.06, 0.06, 0.06, 0.06];
    assert_relative_eq!(values.1[..], exact[..], max_relative = 0.01);
    let norm: f64 = vectors.1.chunks(9).zip(mass.1).map(|(row, mass)| row[4] * row[4] * mass).sum();
    assert_relative_eq!(norm, 1.0, epsilon = 1e-6);
    let printed = folder.run("spectrum a.off -k 9");
    assert_eq!(printed.lines().map(|line| line.parse().unwrap()).collect::<Vec<f64>>(), values.1);
}

#[test]
fn describe_gives_a_row_for_each_vertex_or_one_for_the_shape() {
    let folder = Folder::new();
    folder.add("a.off", &primitives::sphere(3));
    for kind in ["hks", "sihks", "wks"] {
        let facts = folder.json(&format!("describe a.off --kind {kind} -o {kind}.npy"));
        let (shape, _) = array::<f64>(&folder.read(&format!("{kind}.npy"))[..]);
        assert_eq!((shape[0], json!(shape)), (642, facts["shape"].clone()));
    }
    // On a sphere of unit area every band has the value 1, and the first eigenvalue is 8π.
    let (_, wave) = array::<f64>(&folder.read("wks.npy")[..]);
    assert_relative_eq!(wave[0], 1.0, max_relative = 0.02);
    folder.run("describe a.off --kind shapedna -o dna.npy");
    let (shape, values) = array::<f64>(&folder.read("dna.npy")[..]);
    assert_eq!(shape, [50]);
    assert_relative_eq!(values[0], 8.0 * PI, max_relative = 0.01);
}

#[test]
fn part_of_one_eigenspace_describes_nothing() {
    // The lowest non-zero eigenvalue of a sphere is threefold.
    let folder = Folder::new();
    folder.add("a.off", &primitives::sphere(3));
    for kind in ["hks", "sihks", "wks", "intrinsic-shape-context", "stable-points"] {
        let command = format!("describe a.off --kind {kind} -o a.npy");
        folder.refuses(1, &format!("{command} -k 2"), "compute more eigenpairs");
        folder.run(&format!("{command} -k 9"));
    }
}

#[test]
fn painting_makes_the_corners_of_a_cube_brightest() {
    let (folder, cube) = (Folder::new(), primitives::cube(8));
    folder.add("a.off", &cube);
    folder.run("describe a.off --kind hks -o painted.ply");
    let painted = folder.shape("painted.ply");
    assert_eq!(painted.positions(), cube.positions());
    let Some(Colouring::Vertex(colours)) = painted.colouring() else { panic!("no vertex colours") };
    let greens = || colours.iter().map(|colour| colour[1]);
    assert!(greens().max() == Some(colours[0][1]) && greens().min() < Some(100));
    folder.refuses(2, "describe a.off --column 100 -o painted.ply", "from 0 to 99");
}

#[test]
fn every_local_kind_has_a_row_for_each_vertex_of_the_file() {
    // A tetrahedron with a loose vertex and a seam, coloured by face.
    let folder = Folder::new();
    let vertices = "0 0 0\n0 0 -1\n2 0 0\n0 3 0\n0 0 4\n0 0 4\n";
    let faces = "3 0 3 2 255 0 0\n3 0 2 4 0 255 0\n3 2 3 5 0 0 255\n3 3 0 4 9 9 9\n";
    folder.write("a.off", &format!("OFF\n6 4 0\n{vertices}{faces}"));
    for (kind, columns) in [
        ("curvature", 4),
        ("spin-image", 120),
        ("shape-context", 100),
        ("intrinsic-shape-context", 96),
        ("colour-hks -k 10", 100),
        ("volumetric-hks -k 10 --cells 200 --times 0.1,1", 2),
    ] {
        folder.run(&format!("describe a.off --kind {kind} -o a.npy"));
        let (shape, values) = array::<f64>(&folder.read("a.npy")[..]);
        let rows: Vec<_> = values.chunks(columns as usize).collect();
        assert_eq!((shape, rows[1], rows[5]), (vec![6, columns], rows[0], rows[4]), "{kind}");
        assert!(rows[0] != rows[4] && values.iter().all(|value| value.is_finite()), "{kind}");
    }
    folder.run("describe a.off --kind spin-image --radius 0.3 -o a.npz");
    let mut archive = zip::ZipArchive::new(File::open(folder.path("a.npz")).unwrap()).unwrap();
    assert_eq!(array::<f64>(archive.by_name("radius.npy").unwrap()), (vec![], vec![0.3]));
}

#[test]
fn describe_refuses_what_a_kind_cannot_use() {
    let folder = Folder::new();
    folder.add("a.off", &primitives::square(4));
    folder.refuses(
        1,
        "describe a.off --kind colour-hks -o a.npy",
        "a.off: the shape has no vertex,",
    );
    folder.refuses(1, "describe a.off --kind volumetric-hks -o a.npy", "open along 16 edges");
    folder.refuses(1, "describe a.off --kind spin-image --radius nan -o a.npy", "`radius` is NaN");
    folder.refuses(1, "describe a.off --kind spin-image --radius=-1e300 -o a.npy", "is -1e300,");
    folder.refuses(2, "describe a.off --kind curvature -k 5 -o a.npy", "uses no eigenpairs");
    folder.refuses(2, "describe a.off --kind wks --radius 0.1 -o a.npy", "--radius is for --kind");
    folder.refuses(2, "describe a.off --column 2 -o a.npy", "--column is for");
    folder.refuses(2, "describe a.off --kind stable-points --column 0 -o a.ply", "--column is for");
}

#[test]
fn stable_points_are_vertices_of_the_file_and_bags_can_pool_over_them() {
    // A cigar has two tips.
    let folder = Folder::with_shapes(2);
    let ball = primitives::sphere(3);
    for (name, length) in [("shapes/cigar.off", 9.0), ("shapes/shorter.off", 8.5)] {
        folder.add(name, &ball.map_positions(|p| [p.x, p.y, length * p.z].into()).unwrap());
    }
    folder.run("describe shapes/cigar.off --kind stable-points -o tips.npy");
    let (_, mut tips) = array::<i64>(&folder.read("tips.npy")[..]);
    tips.sort_unstable();
    assert_eq!(tips, [10, 11]);

    for method in ["shape-google", "ss-bof"] {
        let [all, stable] = ["all", "stable"].map(|points| {
            folder.run(&format!("index shapes -o i --method {method} --points {points}"));
            let hits = folder.json("search i shapes/cigar.off --rerank none");
            assert_eq!(json!([&hits[0]["name"], &hits[0]["distance"]]), json!(["cigar.off", 0.0]));
            // The index remembers the choice.
            assert_eq!(folder.json("index shapes -o i")["computed"], 0);
            hits
        });
        assert_ne!(all, stable);
    }
    folder.refuses(2, "index shapes -o i --method nonrigid --points stable", "--points is for");
}

#[test]
fn convert_writes_a_point_cloud_back_to_its_format() {
    let folder = Folder::new();
    folder.write("a.xyz", "0 0 0\n1 0 0.5\n0 1 0\n");
    folder.run("convert a.xyz b.ply");
    folder.run("convert b.ply c.xyz");
    assert_eq!(folder.shape("c.xyz"), folder.shape("a.xyz"));
}
