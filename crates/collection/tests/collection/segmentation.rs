use shapeprint_collection::{
    CoAlignOptions, Example, Guidance, Placement, Reference, Sampled, Segmenter, co_align,
    parts_from_edges,
};
use shapeprint_mesh::{Mesh, Point, primitives};
use shapeprint_samples::{
    Furniture, FurnitureKind, FurnitureOptions, Placement::Arbitrary, furniture,
};

use crate::chairs;

const ANY_POSE: CoAlignOptions = CoAlignOptions { up: None };

fn aligned<'a>(meshes: impl Iterator<Item = &'a Mesh>) -> (Vec<Sampled>, Vec<Placement>) {
    let shapes: Vec<_> = meshes.map(|mesh| Sampled::new(mesh).unwrap()).collect();
    let placements = co_align(&shapes, &ANY_POSE).unwrap();
    (shapes, placements)
}

/// The share of the area whose triangles pass.
fn share(mesh: &Mesh, passes: impl Fn(usize) -> bool) -> f64 {
    let passed = mesh.triangles().iter().enumerate().filter(|&(triangle, _)| passes(triangle));
    passed.map(|(_, triangle)| mesh.area_vector(triangle).norm()).sum::<f64>() / mesh.area()
}

#[test]
fn a_few_examples_segment_chairs_that_were_never_seen() {
    let known = chairs(8, Arbitrary, 0);
    let (shapes, placements) = aligned(known.iter().map(|chair| &chair.mesh));
    let numbered = |c: &Furniture| c.parts.iter().map(|&p| 100 - u32::from(p)).collect::<Vec<_>>();
    let parts: Vec<_> = known.iter().map(numbered).collect();
    let example = |shape: usize| Example { shape, mesh: &known[shape].mesh, parts: &parts[shape] };
    let examples: Vec<_> = (0..8).map(example).collect();
    let segmenter =
        Segmenter::learn(&shapes, &placements, &ANY_POSE, Guidance::Examples(&examples)).unwrap();
    let reference = Reference::new(&shapes, &placements, None).unwrap();
    let right = |chair: &Furniture| {
        let (shape, truth) = (Sampled::new(&chair.mesh).unwrap(), numbered(chair));
        let found = segmenter.segment(&shape, &reference.place(&shape)).unwrap().of(&chair.mesh);
        share(&chair.mesh, |triangle| found[triangle] == truth[triangle])
    };
    let mean = chairs(10, Arbitrary, 1).iter().map(right).sum::<f64>() / 10.0;
    assert!(mean > 0.9, "{mean}");
}

#[test]
fn without_examples_parts_are_consistent_and_ignore_the_order_of_the_shapes() {
    let chairs = chairs(20, Arbitrary, 2);
    let (mut shapes, mut placements) = aligned(chairs.iter().map(|chair| &chair.mesh));
    let segmenter = Segmenter::learn(&shapes, &placements, &ANY_POSE, Guidance::Count(3)).unwrap();
    let mut overlaps = [[0.0; 3]; 3];
    for ((chair, shape), placement) in chairs.iter().zip(&shapes).zip(&placements) {
        let found = segmenter.segment(shape, placement).unwrap().of(&chair.mesh);
        for (part, truth) in (0..9).map(|pair| (pair / 3, pair % 3)) {
            let is_both = |t: usize| (found[t] as usize, chair.parts[t] as usize) == (part, truth);
            overlaps[part][truth] += share(&chair.mesh, is_both) / 20.0;
        }
    }
    let purity: f64 = overlaps.iter().map(|row| row.iter().copied().fold(0.0, f64::max)).sum();
    assert!(purity > 0.78, "{overlaps:?}");

    shapes.reverse();
    placements.reverse();
    let again = Segmenter::learn(&shapes, &placements, &ANY_POSE, Guidance::Count(3)).unwrap();
    assert!(again == segmenter);
}

#[test]
fn left_and_right_stay_apart_when_the_examples_keep_them_apart() {
    let options =
        FurnitureOptions { kinds: vec![FurnitureKind::Chair], count: 5, ..Default::default() };
    let chairs = furniture(&options).unwrap();
    let (shapes, placements) = aligned(chairs.iter().map(|chair| &chair.mesh));
    // The base is part 0 on one side, and part 4 on the other.
    let sided = |Furniture { mesh, parts, .. }: &Furniture| -> Vec<u32> {
        let is_left = |t| mesh.corners(t).iter().map(|corner| corner.x).sum::<f64>() > 0.0;
        let part = |(t, &part): (_, &u8)| if part == 0 && is_left(t) { 4 } else { part.into() };
        mesh.triangles().iter().zip(parts).map(part).collect()
    };
    let parts: Vec<_> = chairs.iter().map(sided).collect();
    let example = |shape: usize| Example { shape, mesh: &chairs[shape].mesh, parts: &parts[shape] };
    let guidance = Guidance::Examples(&[0, 1, 2, 3].map(example));
    let segmenter = Segmenter::learn(&shapes, &placements, &ANY_POSE, guidance).unwrap();
    let found = segmenter.segment(&shapes[4], &placements[4]).unwrap().of(&chairs[4].mesh);
    let overlap = |pair| share(&chairs[4].mesh, |t| (parts[4][t], found[t]) == pair);
    for (side, other) in [(0, 4), (4, 0)] {
        assert!(overlap((side, side)) > 4.0 * overlap((side, other)) + 0.01);
    }
}

#[test]
fn plain_shapes_and_clouds_get_a_part_for_each_element() {
    let corners = vec![Point::origin(), Point::new(1.0, 0.0, 0.0), Point::new(0.0, 1.0, 0.0)];
    let sheet = Mesh::new(corners.clone(), vec![[0, 1, 2]]).unwrap();
    let cloud = Mesh::point_cloud(primitives::torus(12).positions().to_vec()).unwrap();
    for mesh in [sheet, cloud, Mesh::point_cloud(corners).unwrap(), primitives::sphere(2)] {
        let (shapes, placements) = aligned([&mesh].into_iter());
        let segmenter = Segmenter::learn(&shapes, &placements, &ANY_POSE, Guidance::None).unwrap();
        let parts = segmenter.segment(&shapes[0], &placements[0]).unwrap().of(&mesh);
        assert_eq!(parts.len(), mesh.elements());
        assert!(segmenter.painted(&mesh, &parts).unwrap().colouring().is_some());
    }
}

#[test]
fn bad_guidance_is_refused() {
    let mesh = primitives::cube(1);
    let (shapes, placements) = aligned([&mesh].into_iter());
    let example = |shape, parts| [Example { shape, mesh: &mesh, parts }];
    for (guidance, cause) in [
        (Guidance::Count(0), "from 1 to 64"),
        (Guidance::Examples(&[]), "at least 1"),
        (Guidance::Examples(&example(1, &[0; 12])), "no shape 1"),
        (Guidance::Examples(&example(0, &[0; 5])), "5 parts, where there should be 12"),
    ] {
        let error = Segmenter::learn(&shapes, &placements, &ANY_POSE, guidance).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn edges_are_numbered_as_they_first_appear() {
    let square =
        [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(|[x, y]| Point::new(x, y, 0.0));
    let mesh = Mesh::new(square.to_vec(), vec![[2, 3, 0], [0, 1, 2]]).unwrap();
    assert_eq!(parts_from_edges(&mesh, &[7, 7, 7, 4, 4]).unwrap(), [7, 4]);
    assert_eq!(parts_from_edges(&mesh, &[7, 4, 4, 7, 4]).unwrap(), [4, 4]);
    let message = parts_from_edges(&mesh, &[7; 6]).unwrap_err().to_string();
    assert!(message.contains("6 edge labels, where there should be 5"), "{message}");
}
