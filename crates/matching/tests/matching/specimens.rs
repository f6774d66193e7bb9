//! Landmarks on generated teeth and bones, their Procrustes fit, and its files.

use std::sync::LazyLock;

use nalgebra::Rotation3;
use shapeprint_matching::{
    Collection, CollectionMethod, CollectionOptions, Error, LandmarkFile, Landmarks, Matchable,
    Mirror, Procrustes, match_collection,
};
use shapeprint_mesh::{Handedness, Mesh, Point, Proximity, Vector, primitives};
use shapeprint_samples::{Organ, Specimen, SpecimenOptions, landmark_error, specimens};

const EITHER: CollectionOptions = CollectionOptions {
    method: None,
    mirror: Mirror::Allowed,
    check_sides: true,
    pairs_per_shape: 3,
};

fn generated(organ: Organ, count: usize) -> (Vec<Specimen>, Vec<Matchable>) {
    let options = SpecimenOptions { count, vertices: 1200, chipping: 0.05, ..Default::default() };
    let all = specimens(&organ.ancestor(7).unwrap(), &options).unwrap();
    let shapes = all.iter().map(|specimen| Matchable::new(&specimen.mesh).unwrap()).collect();
    (all, shapes)
}

/// Five crowns, and then a ring.
static CROWNS: LazyLock<(Vec<Specimen>, Vec<Matchable>, Collection)> = LazyLock::new(|| {
    let (crowns, mut shapes) = generated(Organ::Crown, 5);
    shapes.push(Matchable::new(&primitives::torus(16)).unwrap());
    let collection = match_collection(&shapes, &EITHER).unwrap();
    (crowns, shapes, collection)
});

fn error(all: &[Specimen], landmarks: &Landmarks) -> f64 {
    let marked = landmarks.shapes.iter().zip(&landmarks.points);
    landmark_error(&marked.map(|(&shape, points)| (&all[shape], &points[..])).collect::<Vec<_>>())
}

#[test]
fn landmarks_correspond_on_left_and_right_crowns_and_skip_a_stranger() {
    let (crowns, shapes, collection) = &*CROWNS;
    let landmarks = Landmarks::new(collection, shapes, 100).unwrap();
    assert_eq!(
        (collection.method, &landmarks.shapes[..]),
        (CollectionMethod::Smooth, &[0, 1, 2, 3, 4][..])
    );
    assert!(landmarks.handedness.iter().eq(crowns.iter().map(|crown| &crown.handedness)));
    assert!(error(crowns, &landmarks) < 0.03);
    for (crown, points) in crowns.iter().zip(&landmarks.points) {
        let surface = Proximity::new(crown.mesh.clone());
        assert!(points.iter().all(|point| surface.closest(point).unwrap().distance < 1e-9));
    }
    let mean = Proximity::new(landmarks.mean_surface.clone());
    assert!(
        landmarks.procrustes.mean.iter().all(|point| mean.closest(point).unwrap().distance < 1e-3)
    );

    let map = collection.map(0, 1).unwrap();
    let ends = |side: usize| {
        map.pairs()
            .map(|pair| crowns[side].mesh.positions()[pair[side] as usize])
            .collect::<Vec<_>>()
    };
    assert!(landmark_error(&[(&crowns[0], &ends(0)), (&crowns[1], &ends(1))]) < 0.04);
}

#[test]
fn a_plain_disc_or_cap_among_crowns_is_a_stranger() {
    let (_, mut shapes) = generated(Organ::Crown, 5);
    for height in [0.0, 0.4] {
        let dome = |p: &Point| {
            let (u, v) = (2.0 * p.x - 1.0, 2.0 * p.y - 1.0);
            let (x, y) = (u * (1.0 - v * v / 2.0).sqrt(), v * (1.0 - u * u / 2.0).sqrt());
            Point::new(x, y, height * (1.0 - x * x - y * y))
        };
        shapes.push(Matchable::new(&primitives::square(30).map_positions(dome).unwrap()).unwrap());
    }
    let collection = match_collection(&shapes, &EITHER).unwrap();
    assert_eq!(collection.method, CollectionMethod::Smooth);
    assert_eq!(collection.strangers().collect::<Vec<_>>(), [5, 6]);
}

#[test]
fn a_mirror_image_is_left_out_unless_it_is_allowed_and_a_cloud_will_do() {
    let (bones, mut shapes) = generated(Organ::Carpal, 3);
    shapes[2] =
        Matchable::new(&Mesh::point_cloud(bones[2].truth.positions().to_vec()).unwrap()).unwrap();
    let collection = match_collection(&shapes, &Default::default()).unwrap();
    assert_eq!(
        (collection.strangers().collect::<Vec<_>>(), &collection.mirror_images),
        (vec![1], &vec![1])
    );
    assert!(error(&bones, &Landmarks::new(&collection, &shapes, 50).unwrap()) < 0.035);
    let trusting = CollectionOptions { check_sides: false, ..Default::default() };
    let members = match_collection(&shapes[..2], &trusting).unwrap().members;
    assert!(members.iter().all(|member| member.as_ref().unwrap().handedness == Handedness::Same));
}

#[test]
fn the_elastic_method_finds_a_mirror_image_too() {
    let bone = Organ::LongBone.ancestor(7).unwrap();
    let options = SpecimenOptions { count: 3, variation: 0.1, ..Default::default() };
    let bones = specimens(&bone, &options).unwrap();
    let shapes: Vec<_> = bones.iter().map(|bone| Matchable::new(&bone.mesh).unwrap()).collect();
    let options = CollectionOptions { method: Some(CollectionMethod::Elastic), ..EITHER };
    let landmarks =
        Landmarks::new(&match_collection(&shapes, &options).unwrap(), &shapes, 50).unwrap();
    assert!(landmarks.handedness.iter().eq(bones.iter().map(|bone| &bone.handedness)));
    assert!(error(&bones, &landmarks) < 0.02);
}

#[test]
fn impossible_landmarks_are_refused() {
    let (_, shapes, collection) = &*CROWNS;
    for count in [0, 3, 10_001] {
        assert!(matches!(Landmarks::new(collection, shapes, count), Err(Error::BadOption { .. })));
    }
    assert!(matches!(Landmarks::new(collection, &shapes[1..], 9), Err(Error::WrongLength { .. })));
    let (point, pair) = ([Point::origin(); 2], [Point::origin(), Point::new(1.0, 0.0, 0.0)]);
    let fit =
        |other: &[Point]| Procrustes::new(&[(&pair, Handedness::Same), (other, Handedness::Same)]);
    assert!(matches!(fit(&point), Err(Error::NoSize { specimen: 1 })));
    assert!(matches!(fit(&pair[1..]), Err(Error::WrongLength { .. })));
}

#[test]
fn boxes_have_their_analytic_procrustes_distances() {
    let corners = primitives::cube(1).map_positions(|p| p - Vector::repeat(0.5)).unwrap();
    let placed = |sides: Vector, turn: Vector, scale: f64| -> Vec<Point> {
        let place =
            |p: &Point| Rotation3::new(turn) * p.coords.component_mul(&sides) * scale + turn;
        corners.positions().iter().map(|p| place(p).into()).collect()
    };
    let (a, b) = (Vector::new(1.0, 2.0, 3.0), Vector::new(2.0, 2.0, 1.0));
    let first = placed(a, Vector::new(1.0, -2.0, 0.5), 1e-3);
    let second = placed(b, Vector::new(0.3, 2.0, 1.0), 40.0);
    let image = placed(b, Vector::x(), -2.0);
    let (same, mirrored) = (Handedness::Same, Handedness::Mirrored);
    let fit = Procrustes::new(&[(&image, mirrored), (&first, same), (&second, same)]).unwrap();

    let (a, b) = (a.normalize(), b.normalize());
    assert!((fit.distance(1, 2) - (a - b).norm()).abs() < 1e-9 && fit.distance(0, 2) < 1e-9);
    assert!((fit.distance_to_mean(1) - (a - b).norm() * 2.0 / 3.0).abs() < 1e-9);
    assert!((fit.centroid_sizes[2] - 40.0 * 18.0_f64.sqrt()).abs() < 1e-9);
    assert!(
        fit.motions[0].rotation.determinant() < 0.0 && fit.motions[1].rotation.determinant() > 0.0
    );
    // A mirror image that is not declared stays one.
    let blind = Procrustes::new(&[(&image, same), (&second, same)]).unwrap();
    assert!(blind.distance(0, 1) > 0.5);
}

#[test]
fn names_cannot_pass_for_formulas_or_for_morphologika_headings() {
    let (_, shapes, collection) = &*CROWNS;
    let landmarks = Landmarks::new(collection, shapes, 4).unwrap();
    let names = ["=1+1", "Unlabelled \"M1\"", "[names]\nx", "it's", "Zahn ü"];
    let text = |file| {
        let mut bytes = Vec::new();
        landmarks.write(file, &names, &mut bytes).unwrap();
        String::from_utf8(bytes).unwrap()
    };
    let table = text(LandmarkFile::Distances);
    assert!(
        table.starts_with("\"name\",\"'=1+1\",") && table.contains("\n\"'=1+1\",0,0."),
        "{table}"
    );

    let file = text(LandmarkFile::Morphologika);
    let lines: Vec<_> = file.lines().collect();
    let head = "[individuals] 5 [landmarks] 4 [dimensions] 3 [names] \
        _=1+1 Unl_abelled__M1_ _n_ames__x it_s Zahn_ü [rawpoints] '#1";
    assert_eq!((lines[..14].join(" "), lines.len()), (head.into(), 13 + 5 * 5));
    let numbers = lines[14..18].iter().flat_map(|line| line.split(' '));
    let size = numbers.map(|number| number.parse::<f64>().unwrap().powi(2)).sum::<f64>().sqrt();
    assert!((size / landmarks.procrustes.centroid_sizes[0] - 1.0).abs() < 1e-12);
}
