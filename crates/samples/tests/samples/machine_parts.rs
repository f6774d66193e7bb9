use std::f64::consts::PI;

use approx::assert_relative_eq;
use shapeprint_mesh::{AlignOptions, Defects, OrientedBox, Point, align};
use shapeprint_samples::machine_parts;

#[test]
fn parts_are_closed_solids_whose_size_does_not_depend_on_the_tessellation() {
    for (number, part) in machine_parts(140, 1).unwrap().iter().enumerate() {
        let segments = 16 + number as u32 % 20;
        let [coarse, fine] = [segments, 96].map(|segments| part.mesh(segments).unwrap());
        for mesh in [&coarse, &fine] {
            // Corners that are in line give triangles without area, as in real exports.
            let mut defects = Defects::new(mesh);
            defects.zero_area_triangles = 0;
            assert_eq!(defects, Defects::default(), "{part:?}");
        }
        assert_relative_eq!(coarse.volume(), fine.volume(), max_relative = 0.04);
        // A polygon is this much narrower across its sides than its circle.
        let narrowing = 1.0 - (PI / f64::from(segments)).cos();
        let [coarse, fine] = [coarse, fine].map(|mesh| OrientedBox::around(&mesh).unwrap().sides);
        let agree = |i: usize| (coarse[i] / fine[i] - 1.0).abs() <= narrowing + 1e-4;
        assert!((0..3).all(agree), "{part:?}: {coarse:?}, {fine:?}");
    }
}

#[test]
fn a_bent_bracket_is_measured_along_its_legs() {
    let mut brackets = machine_parts(70, 1).unwrap();
    brackets.retain(|part| part.family() == "bracket");
    assert!(!brackets.is_empty());
    for part in brackets {
        let mesh = part.mesh(24).unwrap();
        let mut drawn: [f64; 3] = mesh.bounds().unwrap().extent().into();
        drawn.sort_by(|a, b| b.total_cmp(a));
        let sides = OrientedBox::around(&mesh).unwrap().sides;
        assert_relative_eq!(&sides[..], &drawn[..], max_relative = 1e-6);
    }
}

#[test]
fn only_chiral_parts_differ_from_their_mirror_images() {
    let parts = machine_parts(28, 2).unwrap();
    assert!(
        parts.iter().any(|part| part.is_chiral()) && !parts.iter().all(|part| part.is_chiral())
    );
    for part in parts {
        let mesh = part.mesh(24).unwrap();
        let mirrored = mesh.map_positions(|p| Point::new(-p.x, p.y, p.z)).unwrap();
        let fit = align(&mirrored, &mesh, &AlignOptions::within(0.005 * mesh.radius())).unwrap();
        assert_eq!(fit.is_none(), part.is_chiral(), "{part:?}");
    }
}
