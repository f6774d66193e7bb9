use approx::assert_abs_diff_eq;
use ndarray::{Array2, ArrayView2, Axis, array, s};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_embedding::{Error, JointFeatures, JointSpace, SammonMap, ViewFeatures, draw_views};
use shapeprint_vectors::{Metric, nearest_of};

use crate::{features, opaque, shapes, tiny_network};

fn distances(points: ArrayView2<f32>) -> Array2<f32> {
    Array2::from_shape_fn([points.nrows(); 2], |(a, b)| {
        (&points.row(a) - &points.row(b)).pow2().sum().sqrt()
    })
}

#[test]
fn a_map_recovers_euclidean_points_with_copies_and_places_a_new_one() {
    let mut random = Pcg64::seed_from_u64(0);
    let mut points = Array2::from_shape_simple_fn((40, 6), || random.random::<f32>());
    let copy = points.row(0).to_owned();
    points.row_mut(1).assign(&copy);
    let wanted = distances(points.view());
    let map = SammonMap::fit(wanted.slice(s![..39, ..39]), 12, 0).unwrap();
    let mut found = map.points().to_owned();
    found.push(Axis(0), map.place(wanted.slice(s![39, ..39])).unwrap().view()).unwrap();
    let errors = (distances(found.view()) - &wanted).abs();
    assert!(errors.iter().all(|&error| error < 0.05), "{errors}");
    assert_eq!(map.place(wanted.slice(s![7, ..39])).unwrap(), found.row(7));
}

#[test]
fn an_impossible_triangle_gets_the_least_stress() {
    // On a line, 2 (x − 1)² + (2x − 4)² / 4 is least at x = 4 / 3.
    let wanted = array![[0.0, 1.0, 4.0], [1.0, 0.0, 1.0], [4.0, 1.0, 0.0]];
    let found = distances(SammonMap::fit(wanted.view(), 2, 0).unwrap().points());
    assert_abs_diff_eq!(found[[0, 1]], 4.0 / 3.0, epsilon = 1e-3);
    assert_abs_diff_eq!(found[[0, 2]], 8.0 / 3.0, epsilon = 1e-3);

    let broken = array![[0.0, f32::NAN], [1.0, 0.0]];
    let refusal = SammonMap::fit(broken.view(), 2, 0);
    assert!(matches!(refusal, Err(Error::NotADistance { from: 0, to: 1, .. })));
}

#[test]
fn pictures_and_new_shapes_land_beside_their_kind() {
    let (network, shapes) = (tiny_network(), shapes());
    let staged = |at: usize| JointFeatures::of_shape(network, &shapes[at], features()[at].clone());
    let sample = [0, 2, 4].map(|at| staged(at).unwrap());
    let space = JointSpace::fit(&sample.each_ref()).unwrap();
    let known = sample.map(|shape| space.signature(&shape).unwrap());
    for kind in 0..3 {
        let view = opaque(draw_views(&shapes[2 * kind]).unwrap().remove(4));
        let picture = JointFeatures::of_picture(ViewFeatures::of_picture(network, &view).unwrap());
        for query in [picture, staged(2 * kind + 1).unwrap()] {
            let query = space.signature(&query).unwrap();
            let gaps = known.iter().map(|shape| Metric::Euclidean.distance(&query, shape));
            assert_eq!(nearest_of(gaps, 1)[0].index as usize, kind);
        }
    }
}

#[test]
fn a_space_of_one_shape_keeps_other_shapes_apart_from_it() {
    let (network, shapes) = (tiny_network(), shapes());
    let staged = |at: usize| JointFeatures::of_shape(network, &shapes[at], features()[at].clone());
    let [only, alike, unlike] = [0, 1, 2].map(|at| staged(at).unwrap());
    let space = JointSpace::fit(&[&only]).unwrap();
    let [only, alike, unlike] = [only, alike, unlike].map(|shape| space.signature(&shape).unwrap());
    let [near, far] = [alike, unlike].map(|other| Metric::Euclidean.distance(&only, &other));
    assert!(0.0 < near && near < far && far > 0.3, "{near}, {far}");
}
