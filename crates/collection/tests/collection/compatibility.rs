use shapeprint_collection::{Compatibility, Error, Piece, StyleMeasure, Triplet, agreement};
use shapeprint_mesh::primitives;
use shapeprint_samples::{Furniture, FurnitureKind, FurnitureOptions, Placement, furniture};

fn generated(count: usize, seed: u64) -> (Vec<Furniture>, Vec<Triplet>) {
    let kinds = vec![FurnitureKind::Chair, FurnitureKind::Table];
    let options = FurnitureOptions { kinds, count, placement: Placement::Arbitrary, seed };
    let shapes = furniture(&options).unwrap();
    let labels: Vec<_> = shapes.iter().map(|s| (Some(s.style.name()), s.kind.name())).collect();
    let triplets = Triplet::from_styles(&labels, 1500, 0);
    (shapes, triplets)
}

fn piece(shape: &Furniture) -> Piece<'_> {
    Piece { mesh: &shape.mesh, kind: shape.kind.name() }
}

#[test]
fn a_stored_model_orders_unseen_shapes_across_types() {
    let (shapes, triplets) = generated(24, 0);
    let pieces: Vec<_> = shapes.iter().map(piece).collect();
    let (trained, _) = Compatibility::train(&pieces, &triplets).unwrap();
    let stored: Compatibility =
        postcard::from_bytes(&postcard::to_stdvec(&trained).unwrap()).unwrap();

    let (unseen, triplets) = generated(12, 1);
    let points: Vec<_> = unseen.iter().map(|s| stored.summarise(piece(s)).unwrap()).collect();
    let right = agreement(&triplets, |a, b| stored.distance(&points[a], &points[b])).unwrap();
    assert!(right > 0.75, "{right}");
    assert_eq!(trained.summarise(Piece { kind: "", ..piece(&unseen[0]) }).unwrap(), points[0]);
}

#[test]
fn lone_shapes_and_contradictions_still_train() {
    let meshes = [primitives::cube(1), primitives::torus(8), primitives::sphere(2)];
    let pieces: Vec<_> =
        meshes.iter().zip(["a", "b", "c"]).map(|(mesh, kind)| Piece { mesh, kind }).collect();
    for triplets in [&[][..], &[Triplet::new(0, 1, 2), Triplet::new(0, 2, 1)]] {
        let (measure, points) = Compatibility::train(&pieces, triplets).unwrap();
        assert!(measure.distance(&points[0], &points[1]).is_finite());
        assert!(!triplets.is_empty() || measure.distance(&points[0], &points[1]) > 0.1);
    }
    let beyond = Compatibility::train(&pieces, &[Triplet::new(0, 1, 3)]);
    assert!(matches!(beyond, Err(Error::Triplet { triplet: 0, .. })));
    assert!(matches!(Compatibility::train(&[], &[]), Err(Error::TooFewShapes { .. })));
}
