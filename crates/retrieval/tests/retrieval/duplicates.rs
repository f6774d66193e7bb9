//! Copies that must be found, and near misses that must not.

use std::{fs, path::PathBuf};

use approx::assert_relative_eq;
use shapeprint_mesh::{Colouring, Mesh, Point, Rgb, Vector, primitives};
use shapeprint_retrieval::{
    DuplicateOptions, Duplicates, Index, Subject, Tolerance, find_duplicates,
};
use shapeprint_samples::{
    Transformation::{self, *},
    machine_parts, transform,
};
use tempfile::TempDir;

use crate::parts::{bracket, disc, gear, plate, screw, turned};

fn changed(shape: &Mesh, step: Transformation) -> Mesh {
    transform(shape, &[step], 1).unwrap().mesh
}

/// Writes each shape in a pose and a vertex order of its own.
fn write(shapes: &[(&str, Mesh)]) -> (TempDir, Vec<(String, PathBuf)>) {
    let folder = tempfile::tempdir().unwrap();
    let files = shapes.iter().zip(0..).map(|((name, shape), seed)| {
        let path = folder.path().join(name);
        let posed = transform(shape, &[Rigid, Renumber], seed).unwrap().mesh;
        shapeprint_mesh_io::write(&path, &posed).unwrap();
        (name.to_string(), path)
    });
    let files = files.collect();
    (folder, files)
}

fn find(shapes: &[(&str, Mesh)]) -> Duplicates {
    let found = find_duplicates(&write(shapes).1, &DuplicateOptions::default());
    assert_eq!(found.skipped, []);
    found
}

fn indexed(folder: &TempDir) -> Index {
    let mut index = Index::open_or_create(folder.path().join("index")).unwrap();
    index.update(&[folder.path()], &Default::default()).unwrap();
    index
}

fn rod(diameter: f64, segments: u32) -> Mesh {
    turned(&[(0.0, 0.0), (diameter / 2.0, 0.0), (diameter / 2.0, 1e3), (0.0, 1e3)], segments)
}

fn rock() -> Mesh {
    let rough = |p: &Point| {
        let swell = 1.0 + 0.2 * (5.0 * p.x + 1.0).sin() * (4.0 * p.y + 3.0 * p.z).cos();
        Point::new(1.5 * p.x, p.y, 0.8 * p.z) * swell
    };
    primitives::sphere(2).map_positions(rough).unwrap()
}

#[test]
fn copies_are_found_in_any_format_pose_and_triangulation() {
    let cloud = Mesh::point_cloud(gear(9, 1.0).positions().to_vec()).unwrap();
    let triangle = Mesh::new(cloud.positions()[..3].to_vec(), vec![[0, 1, 2]]).unwrap();
    let flat_disc = |segments| turned(&[(0.0, 0.0), (9.0, 0.0)], segments);
    let cases = [
        ("cube", primitives::cube(1), primitives::cube(7)),
        ("square", primitives::square(1), primitives::square(5)),
        ("ball", primitives::sphere(3), primitives::sphere(4)),
        ("ring", primitives::torus(30), changed(&primitives::torus(30), Remesh { ratio: 0.5 })),
        ("gear", gear(31, 1.0), changed(&gear(31, 1.0), Remesh { ratio: 2.0 })),
        ("screw", screw(3.0, 10.0, 16), screw(3.0, 10.0, 100)),
        ("rod", rod(3.0, 24), rod(3.0, 50)),
        ("plate", plate(2.0, [30.0, 10.0], 16), plate(2.0, [30.0, 10.0], 72)),
        ("disc", disc(20.0, 32), disc(20.0, 90)),
        ("flat disc", flat_disc(32), flat_disc(77)),
        ("triangle", triangle.clone(), triangle),
        ("cloud", cloud.clone(), cloud),
    ];
    for (case, one, other) in cases {
        let second = if other.is_point_cloud() { "b.xyz" } else { "b.stl" };
        let found = find(&[("a.obj", one), (second, other)]);
        assert_eq!(found.groups, [["a.obj", second]], "{case}: {found:?}");
        assert!(found.pairs[0].likeness.deviation <= found.pairs[0].likeness.tolerance);
    }
}

#[test]
fn near_misses_are_not_alike() {
    let ball = primitives::sphere(4);
    let block = primitives::cube(32);
    let spike =
        |p: &Point| if *p == Point::new(0.5, 0.5, 1.0) { Point::new(0.5, 0.5, 1.004) } else { *p };
    let sleeve =
        |bore, segments| turned(&[(bore, 0.0), (28.0, 0.0), (28.0, 70.0), (bore, 70.0)], segments);
    let tip = ball.positions()[99];
    let pimple = |to: f64| ball.map_positions(|p| if *p == tip { p * to } else { *p }).unwrap();
    let cases = [
        ("M3 and M4", screw(3.0, 20.0, 24), screw(4.0, 20.0, 24)),
        ("long M3 and M4", rod(3.0, 16), rod(4.0, 16)),
        ("lengths", screw(4.0, 50.0, 12), screw(4.0, 50.5, 12)),
        ("diameters", screw(4.0, 50.0, 12), screw(4.2, 50.0, 12)),
        ("hole moved far", plate(1.0, [30.0, 10.0], 16), plate(1.0, [10.0, 30.0], 16)),
        ("hole moved 0.3", plate(2.0, [30.0, 10.0], 16), plate(2.0, [30.3, 10.0], 48)),
        ("hole in a coarse disc", disc(20.0, 24), disc(20.3, 24)),
        ("hole in a remeshed disc", disc(20.0, 24), disc(20.4, 64)),
        ("remeshed bore", sleeve(20.0, 24), sleeve(20.25, 32)),
        ("coarser, wider bore", sleeve(15.5, 24), sleeve(15.25, 36)),
        ("gauges", plate(1.0, [30.0, 10.0], 16), plate(1.1, [30.0, 10.0], 16)),
        ("teeth", gear(30, 1.0), gear(31, 1.0)),
        ("keyway", gear(30, 1.0), gear(30, 9.0)),
        ("pimple", pimple(1.002), ball.clone()),
        ("remeshed pimple", pimple(1.008), changed(&ball, Remesh { ratio: 2.0 })),
        ("spike", block.map_positions(spike).unwrap(), primitives::cube(1)),
        ("cloud", Mesh::point_cloud(ball.positions().to_vec()).unwrap(), ball.clone()),
    ];
    for (case, one, other) in cases {
        assert_eq!(find(&[("a.ply", one), ("b.ply", other)]), Duplicates::default(), "{case}");
    }
    // Within its coarse facets this could be a rescaled copy, but facets do not explain a length.
    let found = find(&[("a.ply", screw(4.0, 50.0, 12)), ("b.ply", screw(4.0, 50.4, 32))]);
    assert_eq!(found.pairs, []);
}

#[test]
fn a_wider_bore_whose_rim_lies_on_the_end_faces_is_told_apart() {
    let sleeve =
        |bore, sides| turned(&[(bore, 0.0), (30.0, 0.0), (30.0, 70.0), (bore, 70.0)], sides);
    for (bore, sides) in [(17.0, 36), (17.0, 32), (19.0, 36), (21.0, 32), (22.0, 36), (23.0, 48)] {
        let grouped =
            |other| find(&[("a.ply", sleeve(bore, sides)), ("b.ply", other)]).groups.len();
        let counts = [bore, bore + 0.25].map(|bore| grouped(sleeve(bore, 24)));
        assert_eq!(counts, [1, 0], "{bore} with {sides} sides");
    }
}

#[test]
fn mirrored_and_rescaled_shapes_are_listed_apart() {
    let found = find(&[("left.stl", bracket(3.0)), ("right.stl", bracket(-3.0))]);
    assert!(found.groups.is_empty() && found.related[0].likeness.is_mirrored(), "{found:?}");
    assert_eq!(found.related[0].likeness.scale(), 1.0);

    let coarse = screw(8.0, 10.0, 12);
    for factor in [25.4, 1.004] {
        let found =
            find(&[("a.ply", coarse.clone()), ("b.ply", changed(&coarse, Scale { factor }))]);
        assert!(found.groups.is_empty() && !found.related[0].likeness.is_mirrored(), "{found:?}");
        assert_relative_eq!(found.related[0].likeness.scale(), factor, max_relative = 1e-5);
    }

    for symmetric in [bracket(0.0), primitives::torus(20), plate(2.0, [30.0, 10.0], 16)] {
        let found = find(&[("a.ply", changed(&symmetric, Mirror)), ("b.ply", symmetric)]);
        assert_eq!((found.groups.len(), found.related.len()), (1, 0), "{found:?}");
    }
}

#[test]
fn the_deviation_is_that_of_the_chords() {
    let found = find(&[("a.ply", disc(0.0, 32)), ("b.ply", disc(0.0, 320))]);
    let sag = 50.0 * (1.0 - (std::f64::consts::PI / 32.0).cos());
    assert_relative_eq!(found.pairs[0].likeness.deviation, sag, max_relative = 0.1);
}

#[test]
fn groups_do_not_chain_beyond_the_tolerance() {
    // The most detailed one leads. Each of the others is 0.8 of the tolerance from it.
    let shifted = |by: f64, segments| plate(4.0, [30.0 + by, 10.0], segments);
    let shapes =
        [("a.ply", shifted(-0.47, 40)), ("b.ply", shifted(0.0, 48)), ("c.ply", shifted(0.47, 40))];
    let tolerance = Tolerance::fixed(0.005).unwrap();
    let found = find_duplicates(&write(&shapes).1, &DuplicateOptions { tolerance, progress: None });
    assert_eq!(found.groups.iter().map(Vec::len).collect::<Vec<_>>(), [2], "{found:?}");
    assert!(found.related[0].likeness.is_duplicate());
}

#[test]
fn an_impossible_tolerance_is_refused_with_the_range() {
    for share in [0.0, 1.0, f64::NAN] {
        assert!(Tolerance::fixed(share).unwrap_err().to_string().ends_with("to 0.05"));
    }
}

#[test]
fn colour_counts_unless_it_is_plain_grey() {
    let painted = |colour: &dyn Fn(usize) -> Rgb| {
        let colours = (0..12).map(|triangle| colour(triangle / 2)).collect();
        primitives::cube(1).with_colouring(Colouring::Face(colours)).unwrap()
    };
    let die = painted(&|face| [40 * face as u8, 0, 0]);
    let found = find(&[
        ("bare.stl", primitives::cube(1)),
        ("grey.ply", painted(&|_| [204; 3])),
        ("red.ply", painted(&|_| [200, 0, 0])),
        ("blue.ply", painted(&|_| [0, 0, 200])),
        ("die.ply", die.clone()),
        ("die.off", die),
    ]);
    assert_eq!(found.groups, [["bare.stl", "grey.ply"], ["die.off", "die.ply"]]);
    assert_eq!(found.related.len(), 6);
    assert!(found.related.iter().all(|pair| pair.likeness.is_recoloured));
}

#[test]
fn many_sizes_of_one_shape_give_one_pair_each() {
    let names: Vec<String> = (0..20).map(|i| format!("{i:02}.ply")).collect();
    let sized = |i: u32| changed(&screw(3.0, 9.0, 20), Scale { factor: f64::from(1 + i / 2) });
    let found = find(&names.iter().map(String::as_str).zip((0..).map(sized)).collect::<Vec<_>>());
    assert_eq!(found.groups, names.chunks(2).collect::<Vec<_>>());
    assert_eq!(found.related.len(), 9);
}

#[test]
fn machine_parts_are_grouped_across_tessellations_and_never_with_their_neighbours() {
    let parts = machine_parts(14, 3).unwrap();
    let names = Vec::from_iter((0..28).map(|file| format!("{file:02}.stl")));
    let meshes = parts.iter().flat_map(|part| [32, 56].map(|sides| part.mesh(sides).unwrap()));
    let found = find(&names.iter().map(String::as_str).zip(meshes).collect::<Vec<_>>());
    assert_eq!(found.groups, names.chunks(2).collect::<Vec<_>>());
    assert_eq!(found.related, []);
}

#[test]
fn a_tooth_flank_of_one_facet_is_the_chord_of_a_finer_one() {
    let parts = machine_parts(56, 7).unwrap();
    let gears = Vec::from_iter(parts.iter().filter(|part| part.family() == "gear"));
    let names = Vec::from_iter((0..2 * gears.len()).map(|file| format!("{file:02}.stl")));
    let meshes = gears.iter().flat_map(|gear| [24, 48].map(|sides| gear.mesh(sides).unwrap()));
    let found = find(&names.iter().map(String::as_str).zip(meshes).collect::<Vec<_>>());
    assert_eq!(found.groups, names.chunks(2).collect::<Vec<_>>());

    let pin = |dome: f64, sides| {
        let end = [0.0, 1.0, 2.0, 3.0].map(|r| (r, dome * (r * r / 9.0 - 1.0)));
        turned(&[&end[..], &[(3.0, 40.0), (0.0, 40.0)]].concat(), sides)
    };
    assert_eq!(find(&[("flat.ply", pin(0.0, 24)), ("domed.ply", pin(0.15, 48))]).pairs, []);
}

#[test]
fn a_simplified_copy_is_grouped_unless_it_was_also_edited() {
    let rock = rock();
    let coarser = |shape: &Mesh| changed(shape, Remesh { ratio: 0.75 });
    let found = find(&[("a.obj", rock.clone()), ("b.stl", coarser(&rock))]);
    assert_eq!(found.groups, [["a.obj", "b.stl"]]);
    let likeness = found.pairs[0].likeness;
    assert!(likeness.deviation > 0.01 * likeness.radius, "facets alone explain {likeness:?}");

    let longer = rock.map_positions(|p| Point::new(p.x + 0.05 * f64::from(p.x > 0.0), p.y, p.z));
    let holed = Mesh::new(rock.positions().to_vec(), rock.triangles()[1..].to_vec());
    for other in [coarser(&longer.unwrap()), holed.unwrap()] {
        assert_eq!(find(&[("a.obj", rock.clone()), ("b.stl", other)]).pairs, []);
    }
}

#[test]
fn a_search_marks_a_mirror_image_and_not_a_simplified_copy() {
    let coarser = changed(&rock(), Remesh { ratio: 0.75 });
    let shapes = [("other.ply", changed(&rock(), Mirror)), ("same.ply", coarser)];
    let (folder, query) = (write(&shapes).0, rock());
    let index = indexed(&folder);
    let mut hits = index.searcher(None).unwrap().search(&query, 2).unwrap();
    hits.sort_by(|a, b| a.name.cmp(&b.name));
    let marks = index.mirror_images(Subject::Shape((&query).into()), &hits).unwrap();
    assert_eq!(marks, [true, false]);
}

#[test]
fn splitting_edges_does_not_hide_an_edit() {
    let grouped = |beyond: f64| {
        let shifted = |p: &Point| Point::new(p.x, p.y + 0.012 * f64::from(p.x > beyond), p.z);
        let other = changed(&rock().map_positions(shifted).unwrap(), Remesh { ratio: 1.2 });
        find(&[("a.ply", rock()), ("b.ply", other)]).groups.len()
    };
    assert_eq!([0.0, 1.0, 9.0].map(grouped), [0, 0, 1]);
}

#[test]
fn many_copies_in_two_triangulations_are_one_group() {
    let names = Vec::from_iter((0..60).map(|file| format!("{file:02}.ply")));
    let meshes = (0..).map(|file| screw(3.0, 9.0, [20, 32][file % 2]));
    let (folder, _) = write(&names.iter().map(String::as_str).zip(meshes).collect::<Vec<_>>());
    assert_eq!(indexed(&folder).duplicates(&Default::default()).unwrap().groups, [names]);
}

#[test]
fn the_graph_finds_a_finer_copy_among_look_alikes() {
    let stone = |number: u32, fineness| {
        let way = Vector::from([1.0, 2.3, 3.7].map(|pace| 4.0 * (pace * f64::from(number)).sin()));
        let swollen = |p: &Point| {
            let swell = 1.0 + 0.025 * (way.dot(&p.coords) + f64::from(number)).sin();
            Point::new(1.4 * p.x, p.y, 0.7 * p.z) * swell
        };
        primitives::sphere(fineness).map_positions(swollen).unwrap()
    };
    let names = Vec::from_iter((1..=40).map(|file| format!("{file:02}.ply")));
    let stones = names.iter().map(String::as_str).zip((1..).map(|number| stone(number, 3)));
    let (folder, _) = write(&Vec::from_iter(stones.chain([("fine.ply", stone(17, 4))])));
    assert_eq!(
        indexed(&folder).duplicates(&Default::default()).unwrap().groups,
        [["17.ply", "fine.ply"]]
    );
}

#[cfg(unix)]
#[test]
fn links_and_lost_files_are_no_duplicates() {
    let (folder, mut files) = write(&[("real.ply", gear(8, 1.0))]);
    let path = |name: &str| folder.path().join(name);
    std::os::unix::fs::symlink(path("real.ply"), path("alias.ply")).unwrap();
    fs::hard_link(path("real.ply"), path("twin.ply")).unwrap();
    fs::write(path("broken.ply"), "ply").unwrap();
    files.extend(["alias.ply", "twin.ply", "gone.ply", "broken.ply"].map(|n| (n.into(), path(n))));
    let found = find_duplicates(&files, &DuplicateOptions::default());
    assert_eq!((found.groups.len(), found.skipped.len()), (0, 2));
    assert_eq!(found.links, [["real.ply", "twin.ply", "alias.ply"]]);

    fs::copy(path("real.ply"), path("gone.ply")).unwrap();
    let found = find_duplicates(&files, &DuplicateOptions::default());
    assert_eq!(found.groups, [["gone.ply", "real.ply"]]);
}
