use std::sync::Arc;

use approx::assert_abs_diff_eq;
use nalgebra::Rotation3;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_embedding::{
    Error, Gallery, Network, Precision, ViewFeatures, ViewSpace, draw_views, signature_distance,
};
use shapeprint_mesh::{Mesh, Point, primitives::square};
use shapeprint_vectors::{Metric, nearest_of};

use crate::{features, on_threads, opaque, shapes, tiny::write_network, tiny_network};

fn space() -> ViewSpace {
    ViewSpace::fit(&features().iter().collect::<Vec<_>>()).unwrap()
}

fn signatures(space: &ViewSpace) -> Vec<Arc<[f32]>> {
    features().iter().map(|shape| space.signature(shape).unwrap().into()).collect()
}

fn describe(space: &ViewSpace, shape: &Mesh) -> Vec<f32> {
    space.signature(&ViewFeatures::of_shape(tiny_network(), shape).unwrap()).unwrap()
}

/// One of the shape's own views, as a picture.
fn portrait(shape: &Mesh) -> ViewFeatures {
    ViewFeatures::of_picture(tiny_network(), &opaque(draw_views(shape).unwrap().remove(4))).unwrap()
}

#[test]
fn the_distance_is_symmetric_and_pairs_up_like_shapes() {
    let space = space();
    let mut all = signatures(&space);
    for (number, signature) in (0..).zip(&all) {
        let found = Gallery::new(all.clone()).unwrap().nearest(signature, 2).unwrap();
        assert_eq!([found[0].index, found[1].index], [number, number ^ 1]);
    }
    all.extend([0, 2].map(|at| space.signature(&portrait(&shapes()[at])).unwrap().into()));
    for (a, b) in all.iter().flat_map(|a| all.iter().map(move |b| (a, b))) {
        assert_eq!(signature_distance(a, b), signature_distance(b, a));
        assert_eq!(signature_distance(a, b) == 0.0, a == b);
        assert!(signature_distance(a, b) <= 2.0);
    }
    assert_eq!(signature_distance(&all[0], &[1.0]), f32::INFINITY);
}

#[test]
fn which_way_is_up_plays_no_part_and_nor_do_units_or_mirroring() {
    let (space, shape) = (space(), &shapes()[0]);
    let all = signatures(&space);
    let turn = Rotation3::from_euler_angles(0.3, -0.9, 2.0);
    let motions: [&dyn Fn(&Point) -> Point; 3] =
        [&|p| Point::new(p.x, -p.z, p.y), &|p| turn * p * 1e6, &|p| {
            Point::new(5.0 - p.x, p.y, p.z)
        }];
    for motion in motions {
        let moved = describe(&space, &shape.map_positions(motion).unwrap());
        assert!(signature_distance(&moved, &all[0]) < 0.1 * signature_distance(&all[1], &all[0]));
    }
}

#[test]
fn threads_play_no_part() {
    let (network, shape) = (tiny_network(), &shapes()[3]);
    let on = |threads| on_threads(threads, || ViewFeatures::of_shape(network, shape).unwrap());
    assert_eq!(on(1), on(3));
}

#[test]
fn labels_draw_a_class_together_and_leave_pictures_where_they_were() {
    let (sample, plain) = (features().iter().collect::<Vec<_>>(), space());
    let taught = ViewSpace::fit_labelled(&sample, &[0, 1, 0, 2, 3, 4]).unwrap();
    let picture = portrait(&shapes()[0]);
    let [before, after] = [&plain, &taught].map(|space| {
        let (all, picture) = (signatures(space), space.signature(&picture).unwrap());
        [&all[2][..], &picture].map(|other| signature_distance(&all[0], other))
    });
    assert!(after[0] < 0.98 * before[0], "{before:?} {after:?}");
    assert_abs_diff_eq!(after[1], before[1], epsilon = 1e-3);
    assert!(matches!(ViewSpace::fit_labelled(&sample, &[0]), Err(Error::Count { .. })));
}

#[test]
fn a_large_sample_draws_neighbours_together_without_labels() {
    // The only neighbours that differ are the two rings.
    let sample: Vec<_> =
        features().iter().step_by(2).cycle().take(99).chain([&features()[1]]).collect();
    let [fewer, enough] = [&sample[1..], &sample].map(|sample| {
        let all = signatures(&ViewSpace::fit(sample).unwrap());
        // A signature opens with 192 rows of 12 views.
        let mean = |at: usize| -> Vec<f32> {
            all[at].chunks(12).take(192).map(|row| row.iter().sum()).collect()
        };
        Metric::Euclidean.distance(&mean(0), &mean(1))
            / Metric::Euclidean.distance(&mean(0), &mean(2))
    });
    assert!(enough < 0.5 * fewer, "{fewer} {enough}");
}

#[test]
fn candidates_hold_the_nearest_shapes_of_a_large_gallery() {
    let (space, mut random) = (space(), Pcg64::seed_from_u64(0));
    let originals = signatures(&space);
    let mut blurred = |at: usize| -> Arc<[f32]> {
        originals[at % 6].iter().map(|entry| entry + random.random_range(-0.003..0.003)).collect()
    };
    let mut all = vec![space.signature(&portrait(&shapes()[0])).unwrap().into()];
    all.extend((0..900).map(&mut blurred));
    let gallery = Gallery::new(all.clone()).unwrap();
    for query in &all[..7] {
        assert_eq!(gallery.nearest(query, 20).unwrap(), nearest_of(gallery.distances(query), 20));
    }
    assert!(Gallery::new(Vec::new()).unwrap().nearest(&all[1], 5).unwrap().is_empty());
}

#[test]
fn odd_shapes_and_samples_give_finite_signatures_or_errors() {
    let needle = (0..9).map(|at| Point::new(at.into(), 0.0, 0.0)).collect();
    let cloud = Mesh::point_cloud(shapes()[0].positions().into()).unwrap();
    let picture = portrait(&shapes()[0]);
    for sample in [&features()[0], &picture] {
        let space = ViewSpace::fit(&[sample]).unwrap();
        let [a, b] = [0, 2].map(|at| space.signature(&features()[at]).unwrap());
        assert!((0.1..2.0).contains(&signature_distance(&a, &b)));
    }
    let space = space();
    for shape in [square(1), cloud, Mesh::point_cloud(needle).unwrap()] {
        assert!(describe(&space, &shape).iter().all(|entry| entry.is_finite()));
    }
    let point = Mesh::point_cloud(vec![Point::origin()]).unwrap();
    let message = ViewFeatures::of_shape(tiny_network(), &point).unwrap_err().to_string();
    assert!(message.contains("no extent"), "{message}");
    assert!(matches!(ViewSpace::fit(&[]), Err(Error::EmptySample)));
}

#[test]
fn only_pictures_with_hardly_any_shapes_need_stand_ins() {
    let (shape, picture) = (&features()[0], portrait(&shapes()[0]));
    for (shapes, pictures, expected) in [(0, 1, true), (7, 1, true), (8, 50, false), (1, 0, false)]
    {
        let sample = [vec![shape; shapes], vec![&picture; pictures]].concat();
        assert_eq!(ViewFeatures::need_stand_ins(&sample), expected, "{shapes} and {pictures}");
    }
    assert_eq!(ViewFeatures::stand_ins(tiny_network()).unwrap().len(), 9);
}

#[test]
fn features_of_other_weights_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    write_network(folder.path(), 1, false);
    let other = Network::load(folder.path(), Precision::Int8).unwrap();
    let foreign = ViewFeatures::of_shape(&other, &square(1)).unwrap();
    assert!(matches!(space().signature(&foreign), Err(Error::OtherNetwork)));
    assert!(matches!(ViewSpace::fit(&[&features()[0], &foreign]), Err(Error::OtherNetwork)));
}
