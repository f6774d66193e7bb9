//! The similarity of styles, through the catalogue.

use std::sync::LazyLock;

use nalgebra::{Rotation3, Translation3};
use shapeprint_collection::{
    Catalogue, Error, Item, Piece, Similarity, StyleMeasure, StyleModel, Triplet, agreement,
    scene_objects,
};
use shapeprint_mesh::{Bounds, Colouring, Mesh, Point, Vector, primitives};
use shapeprint_samples::{FurnitureKind, FurnitureOptions, furniture};

use crate::on_threads;

/// Chairs, then tables.
fn pieces(count: usize, seed: u64) -> (Vec<Item>, Vec<Mesh>) {
    let kinds = vec![FurnitureKind::Chair, FurnitureKind::Table];
    let pieces = furniture(&FurnitureOptions { kinds, count, seed, ..Default::default() }).unwrap();
    let split = pieces.into_iter().map(|piece| {
        let (kind, style) = (piece.kind.name().into(), Some(piece.style.name().into()));
        (Item { name: piece.name, kind, style }, piece.mesh)
    });
    split.unzip()
}

static LEARNED: LazyLock<Catalogue<Similarity>> = LazyLock::new(|| {
    let (items, meshes) = pieces(36, 0);
    let triplets: Vec<_> = Item::triplets(&items).into_iter().step_by(4).collect();
    Catalogue::train(items, &meshes, &triplets).unwrap()
});

fn summary<M: StyleMeasure>(catalogue: &Catalogue<M>, mesh: &Mesh) -> M::Summary {
    catalogue.measure().summarise(Piece { mesh, kind: "" }).unwrap()
}

/// Mirrored, turned, moved, in other units, and with its triangles in another order.
fn disguised(mesh: &Mesh) -> Mesh {
    let motion = Translation3::new(3e4, -70.0, 5.0) * Rotation3::from_euler_angles(2.0, 0.3, -1.0);
    let moved = mesh.positions().iter().map(|p| motion * (Point::new(-p.x, p.y, p.z) * 1e3));
    Mesh::new(moved.collect(), mesh.triangles().iter().rev().copied().collect()).unwrap()
}

fn together(meshes: &[Mesh]) -> Mesh {
    let (mut positions, mut triangles) = (Vec::new(), Vec::new());
    for mesh in meshes {
        let first = positions.len() as u32;
        triangles.extend(mesh.triangles().iter().map(|triangle| triangle.map(|v| v + first)));
        positions.extend(mesh.positions());
    }
    Mesh::new(positions, triangles).unwrap()
}

#[test]
fn learning_orders_and_tags_unseen_shapes_in_any_pose() {
    let (items, meshes) = pieces(12, 1);
    let meshes: Vec<_> = meshes.iter().map(disguised).collect();
    let triplets: Vec<_> = Item::triplets(&items).into_iter().step_by(4).collect();
    let unlearned = Catalogue::<Similarity>::train(items.clone(), &meshes, &[]).unwrap();
    let before = |a, b| unlearned.measure().distance(unlearned.summary(a), unlearned.summary(b));
    let unseen: Vec<_> = meshes.iter().map(|mesh| summary(&LEARNED, mesh)).collect();
    let after = |a: usize, b: usize| LEARNED.measure().distance(&unseen[a], &unseen[b]);
    let (before, after) =
        (agreement(&triplets, before).unwrap(), agreement(&triplets, after).unwrap());
    assert!(after > 0.85 && after > before + 0.05, "{before} to {after}");

    let tags: Vec<_> = unseen.iter().map(|shape| LEARNED.tag(shape)).collect();
    let right = tags.iter().zip(&items).filter(|(t, item)| Some(t[0].0) == item.style.as_deref());
    assert!(right.count() >= 18);
    assert!((tags[0].iter().map(|tag| tag.1).sum::<f64>() - 1.0).abs() < 1e-12);
}

#[test]
fn the_distance_is_symmetric_and_a_disguised_copy_stays_nearest() {
    let (items, meshes) = pieces(4, 2);
    let catalogue = Catalogue::<Similarity>::train(items, &meshes, &[]).unwrap();
    for (item, mesh) in meshes.iter().enumerate() {
        let (copy, other) = (summary(&catalogue, &disguised(mesh)), catalogue.summary(7 - item));
        assert_eq!(catalogue.search(&[&copy], 1, |_| true)[0].item, item);
        assert_eq!(
            catalogue.measure().distance(&copy, other),
            catalogue.measure().distance(other, &copy)
        );
    }
}

#[test]
fn a_search_agrees_with_measuring_every_shape() {
    let scene = [LEARNED.summary(40), LEARNED.summary(5)];
    let mean = |item| {
        scene.map(|s| LEARNED.measure().distance(s, LEARNED.summary(item))).iter().sum::<f32>()
            / 2.0
    };
    let mut all: Vec<usize> = (1..72).collect();
    all.sort_by_cached_key(|&item| mean(item).to_bits());
    let hits = LEARNED.search(&scene, 5, |item| item > 0);
    assert_eq!(hits.iter().map(|hit| hit.item).collect::<Vec<_>>(), all[..5]);
    assert_eq!(hits[0].distance, mean(all[0]));
}

#[test]
fn stretched_legs_are_matched_and_unlike_bodies_are_not() {
    let placed = |shape: Mesh, centre: [f64; 3], sizes: [f64; 3]| {
        let middle = shape.centroid();
        let stretched = |p: &Point| (p - middle).component_mul(&Vector::from(sizes));
        shape.map_positions(|p| Point::from(centre) + stretched(p)).unwrap()
    };
    let on_legs = |body: Mesh, height: f64| {
        let legs = [[-0.3, -0.3], [-0.3, 0.3], [0.3, -0.3], [0.3, 0.3]]
            .map(|[x, z]| placed(primitives::cube(1), [x, -height / 2.0, z], [0.08, height, 0.08]));
        together(&[&legs[..], &[body]].concat())
    };
    let table = on_legs(placed(primitives::cube(1), [0.0; 3], [1.2, 0.04, 0.8]), 0.7);
    let globe = on_legs(placed(primitives::sphere(3), [0.0, 0.2, 0.0], [0.5; 3]), 0.9);
    let globe = disguised(&globe);
    let found = LEARNED.measure().explain(&table, &globe).unwrap();
    let summaries = [&table, &globe].map(|mesh| summary(&LEARNED, mesh));
    assert_eq!(found.distance, LEARNED.measure().distance(&summaries[0], &summaries[1]));

    // Vertices keep their numbers: those of the four legs come first, and then the body's.
    let corners = primitives::cube(1).positions().len();
    let [table, globe] = found.painted.each_ref().map(|mesh| {
        let Some(Colouring::Face(colours)) = mesh.colouring() else { panic!("unpainted") };
        let colour_near = |point: Point| {
            let distance = |t: &usize| (mesh.corners(&mesh.triangles()[*t])[0] - point).norm();
            colours[(0..colours.len()).min_by_key(|t| distance(t).to_bits()).unwrap()]
        };
        let middle =
            |vertices: &[Point]| Bounds::around(vertices.iter().copied()).unwrap().centre();
        let legs = mesh.positions().chunks(corners).take(4).map(|leg| colour_near(middle(leg)));
        let bounds = mesh.bounds().unwrap();
        let summit = Point::new(bounds.centre().x, bounds.max.y, bounds.centre().z);
        (legs.collect::<Vec<_>>(), colour_near(summit))
    });
    let is_grey = |[red, green, blue]: [u8; 3]| red == green && green == blue;
    assert!(is_grey(table.1) && is_grey(globe.1), "{table:?} {globe:?}");
    assert!(
        table.0.iter().all(|&leg| !is_grey(leg) && globe.0.contains(&leg)),
        "{table:?} {globe:?}"
    );
}

#[test]
fn contradictions_and_lone_examples_still_train() {
    let (mut items, meshes) = pieces(3, 3);
    let (items_of_three, three) = (items[..3].to_vec(), &meshes[..3]);
    let both_ways = [Triplet::new(0, 1, 2), Triplet::new(0, 2, 1)];
    let torn = Catalogue::<Similarity>::train(items_of_three, three, &both_ways).unwrap();
    let hits = torn.search(&[torn.summary(0)], 3, |_| true);
    assert!(
        hits[0].item == 0 && hits[1].distance > hits[0].distance && hits[2].distance.is_finite()
    );

    for (item, style) in items.iter_mut().zip(["a", "a", "lone", "a", "b", "b"]) {
        item.style = Some(style.into());
    }
    let triplets = Item::triplets(&items);
    let catalogue = Catalogue::<Similarity>::train(items, &meshes, &triplets).unwrap();
    assert_eq!(catalogue.tag(&summary(&catalogue, &meshes[2]))[0].0, "lone");
}

#[test]
fn confidence_decides_between_opposite_answers() {
    let (items, meshes) = pieces(2, 4);
    for (closer, farther) in [(2, 3), (3, 2)] {
        let weighted = |confidence, b, c| Triplet { confidence, ..Triplet::new(0, b, c) };
        let triplets = [weighted(0.9, closer, farther), weighted(0.1, farther, closer)];
        let catalogue = Catalogue::<Similarity>::train(items.clone(), &meshes, &triplets).unwrap();
        assert_eq!(catalogue.search(&[catalogue.summary(0)], 1, |item| item >= 2)[0].item, closer);
    }
}

#[test]
fn odd_shapes_are_measured_or_refused() {
    let corners = vec![Point::origin(), Point::new(1.0, 0.0, 0.0), Point::new(0.0, 1e-4, 0.0)];
    let sliver = Mesh::new(corners.clone(), vec![[0, 1, 2]]).unwrap();
    let huge = primitives::cube(1).map_positions(|point| point * 1e150).unwrap();
    for mesh in [sliver, huge, primitives::square(1), primitives::sphere(3)] {
        let distance = LEARNED.measure().distance(&summary(&LEARNED, &mesh), LEARNED.summary(0));
        assert!(distance.is_finite() && distance > 0.0, "{distance}");
    }
    let cloud = Mesh::point_cloud(corners).unwrap();
    let refusal = Similarity::train(&[Piece { mesh: &cloud, kind: "" }], &[]).unwrap_err();
    assert!(refusal.to_string().starts_with("shape 0: the shape has no surface"), "{refusal}");
    assert!(matches!(Similarity::train(&[], &[]), Err(Error::TooFewShapes { .. })));
}

#[test]
fn a_room_is_split_into_its_furniture() {
    let (_, meshes) = pieces(2, 5);
    let placed = meshes.iter().zip(0..).map(|(mesh, place)| {
        mesh.map_positions(|point| point + Vector::x() * 3.0 * f64::from(place)).unwrap()
    });
    let objects = scene_objects(&together(&placed.collect::<Vec<_>>())).unwrap();
    let sizes = |meshes: &[Mesh]| {
        let mut sizes: Vec<_> = meshes.iter().map(|mesh| mesh.triangles().len()).collect();
        sizes.sort_unstable();
        sizes
    };
    assert_eq!(sizes(&objects), sizes(&meshes));
}

#[test]
fn a_saved_model_is_the_same_at_any_thread_count_and_damage_is_noticed() {
    let (items, meshes) = pieces(3, 6);
    let triplets = [Triplet::new(0, 3, 4), Triplet::new(1, 4, 5), Triplet::new(5, 2, 0)];
    let [bytes, again] = [1, 3].map(|threads| {
        let catalogue = on_threads(threads, || Catalogue::train(items.clone(), &meshes, &triplets));
        StyleModel::Similarity(catalogue.unwrap().into()).to_bytes()
    });
    assert!(bytes == again && StyleModel::from_bytes(&bytes).unwrap().to_bytes() == bytes);

    let changed = |place: usize| {
        let mut bytes = bytes.clone();
        bytes[place] ^= 2;
        StyleModel::from_bytes(&bytes).err()
    };
    assert!(matches!(changed(0), Some(Error::NotAStyleModel)));
    assert!(matches!(changed(16), Some(Error::StyleModelFormat { found: 3, .. })));
    assert!(matches!(changed(5000), Some(Error::DamagedStyleModel)));
    assert!(matches!(StyleModel::from_bytes(&bytes[..18]), Err(Error::DamagedStyleModel)));
}
