use approx::assert_abs_diff_eq;
use shapeprint_distinction::{
    Collection, Criterion, MatchOptions, Matcher, Predictor, SelectionOptions, select,
};

use crate::{DESCRIBED, SHAPES, assert_refused, collection, shape};

#[test]
fn distinction_is_the_gain_of_each_regions_ranking() {
    let (shapes, own) = (&DESCRIBED.1, 4);
    let gaps: Vec<_> = shapes.iter().map(|other| shapes[own].region_distances(other)).collect();
    for neighbours in [2, 5, usize::MAX] {
        let distinction = collection(0..SHAPES, neighbours).distinction(own, None).unwrap();
        for (region, &found) in distinction.regions().iter().enumerate() {
            let mut order: Vec<usize> = (0..SHAPES).filter(|&other| other != own).collect();
            order.sort_by(|&a, &b| gaps[a][region].total_cmp(&gaps[b][region]));
            let discount = |place: usize| 1.0 / (place as f32).log2().max(1.0);
            let hits = order.iter().zip(1..).take(neighbours).filter(|hit| hit.0 % 3 == own % 3);
            let best: f32 = (1..=neighbours.min(3)).map(discount).sum();
            assert_abs_diff_eq!(
                found,
                hits.map(|hit| discount(hit.1)).sum::<f32>() / best,
                epsilon = 1e-5
            );
        }
    }
}

#[test]
fn the_head_is_more_distinctive_than_the_shared_bar() {
    let (collection, mesh) = (collection(0..SHAPES, 64), shape(1));
    let distinction = collection.distinction(1, None).unwrap();
    let values = distinction.at(&DESCRIBED.1[1], Some(0), mesh.positions()).unwrap();
    let mean = |keep: fn(f64) -> bool| {
        let kept = values.iter().zip(mesh.positions()).filter(|(_, point)| keep(point.x));
        kept.clone().map(|(value, _)| value).sum::<f64>() / kept.count() as f64
    };
    assert!(values.iter().all(|value| (0.0..=1.0).contains(value)));
    assert!(mean(|x| x > 3.5) > mean(|x| x < 0.0) + 0.1);
}

#[test]
fn leaving_a_shape_out_equals_never_having_had_it() {
    for (neighbours, absent) in [(3, 0), (3, 7), (64, 11)] {
        let full = collection(0..SHAPES, neighbours);
        let others = || (0..SHAPES).filter(|&shape| shape != absent);
        let smaller = collection(others(), neighbours);
        for (number, shape) in others().enumerate() {
            for score in [Collection::distinction, Collection::label_free_distinction] {
                assert_eq!(
                    score(&full, shape, Some(absent)).unwrap(),
                    score(&smaller, number, None).unwrap()
                );
            }
        }
    }
}

#[test]
fn a_querys_label_never_moves_the_sites_chosen_on_others() {
    let chosen = |class, without| {
        let mut collection = collection(0..5, 3);
        collection.relabel(4, class).unwrap();
        let matcher = Matcher::new(&collection, &MatchOptions::default()).unwrap();
        (0..4).map(|shape| matcher.chosen(shape, without).unwrap()).collect::<Vec<_>>()
    };
    for class in [None, Some(0), Some(2), Some(9)] {
        assert_eq!(chosen(class, Some(4)), chosen(Some(1), Some(4)));
    }
    assert_ne!(chosen(Some(2), None), chosen(Some(1), None), "it does if it is left in");
}

#[test]
fn shapes_without_classmates_get_label_free_distinction() {
    let mut collection = collection(0..SHAPES, 64);
    let label_free = collection.label_free_distinction(0, None).unwrap();
    assert_ne!(collection.distinction(0, None).unwrap(), label_free);
    for class in [None, Some(7)] {
        collection.relabel(0, class).unwrap();
        assert_eq!(collection.distinction(0, None).unwrap(), label_free);
    }
    let alone = crate::collection([0], 64).distinction(0, None).unwrap();
    assert!(alone.regions().len() == 4 * 48 && alone.regions().iter().all(|&value| value == 0.0));
    assert_refused(collection.distinction(SHAPES, None), "no shape 12");
}

#[test]
fn predictions_average_to_the_distinction_that_they_were_fitted_on() {
    let collection = collection(0..SHAPES, 64);
    let predictor = Predictor::fit(&collection).unwrap();
    let (mut actual, mut predicted) = (Vec::<f32>::new(), Vec::<f32>::new());
    for (number, shape) in collection.shapes().iter().enumerate() {
        actual.extend(collection.distinction(number, None).unwrap().sites(Some(0)).unwrap());
        predicted.extend(predictor.predict(shape).sites(Some(0)).unwrap());
    }
    let mean = |values: &[f32]| values.iter().sum::<f32>() / values.len() as f32;
    assert_abs_diff_eq!(mean(&predicted), mean(&actual), epsilon = 0.02);
    let error = |guess: &[f32]| actual.iter().zip(guess).map(|(a, b)| (a - b).powi(2)).sum::<f32>();
    assert!(error(&predicted) < error(&vec![mean(&actual); actual.len()]));
    assert_refused(Predictor::fit(&crate::collection([], 1)), "no shapes");
}

#[test]
fn selection_is_greedy_and_keeps_its_distance() {
    let (collection, shape) = (collection(0..3, 2), &DESCRIBED.1[1]);
    let (sites, options) = (shape.sites(), SelectionOptions { count: 100, spacing: 0.5 });
    let is_near = |a: usize, b: usize| (sites[a] - sites[b]).norm() < 0.5 * shape.size();
    for criterion in [Criterion::Random(1), Criterion::Stable, Criterion::Distinctive] {
        let scores = criterion.scores(&collection, 1, None).unwrap();
        let chosen = select(shape, &scores, &options).unwrap();
        for site in 0..sites.len() {
            let mut rivals = chosen.iter().filter(|&&other| other != site && is_near(site, other));
            match chosen.contains(&site) {
                true => assert_eq!(rivals.count(), 0),
                false => assert!(rivals.any(|&other| scores[other] >= scores[site])),
            }
        }
    }
    assert_refused(select(shape, &[f32::NAN; 48], &options), "`score` is NaN");
}
