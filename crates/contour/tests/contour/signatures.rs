use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_contour::{
    GroupOptions, Matching, Outline, distance, distance_within, mean_signature, nearest, signature,
};

use crate::{FEATURES, blob, contour, disguised, polar};

#[test]
fn the_distance_ignores_placement_numbering_and_mirroring() {
    for petals in 2..7 {
        let outline = blob(petals, 3);
        let original = signature(&outline);
        assert_eq!(distance(&original, &original), 0.0);
        for copy in [disguised(&outline, 1e-8), disguised(&outline.mirrored(), 1e8)] {
            assert!(distance(&original, &signature(&copy)) < 0.005, "{petals}");
        }
        assert!(distance(&original, &signature(&blob(petals, 4))) > 0.1);
        let mean = mean_signature(&[&outline], &GroupOptions::default()).unwrap();
        assert!(distance(&mean, &original) < 1e-3);
    }
}

#[test]
fn pruned_search_is_brute_force() {
    let signatures: Vec<_> = (0..40).map(|k| signature(&blob(2 + k % 5, k.into()))).collect();
    // Enough for two tasks, and with ties.
    let candidates: Vec<_> = signatures.iter().cycle().take(1100).collect();
    for query in &signatures[..6] {
        let distances: Vec<_> = signatures.iter().map(|other| distance(query, other)).collect();
        for (other, &full) in signatures.iter().zip(&distances) {
            assert_eq!(distance_within(other, query, full), Some(full));
            assert_eq!(distance_within(query, other, full.next_down()), None);
        }
        let mut all: Vec<_> = distances.into_iter().cycle().take(1100).enumerate().collect();
        all.sort_by(|a, b| a.1.total_cmp(&b.1));
        for count in [0, 1, 70] {
            assert_eq!(nearest(query, &candidates, count), all[..count]);
        }
    }
}

#[test]
fn slits_matter_less_than_the_overall_form() {
    let triangle = |t: f64| 1.0 + 0.2 * (3.0 * t).cos();
    let slit = |form: &dyn Fn(f64) -> f64| {
        signature(&polar(2000, |t| if (t * 0.7).fract() > 0.97 { 0.3 } else { form(t) }))
    };
    let [plain, other] = [signature(&polar(300, triangle)), signature(&blob(5, 0))];
    assert!(distance(&slit(&triangle), &plain) < 0.7 * distance(&slit(&triangle), &other));
}

#[test]
fn holes_count_by_the_root_of_their_area_unless_the_shape_is_a_drawn_loop() {
    let disc = polar(200, |_| 1.0);
    for (radius, expected) in [(0.1, 0.04), (0.5, 0.2), (0.95, 0.0)] {
        let ring = disc.clone().with_holes(vec![polar(200, |_| radius).points().into()]).unwrap();
        assert!((distance(&signature(&disc), &signature(&ring)) - expected).abs() < 1e-6);
    }
}

#[test]
fn extreme_polygons_give_finite_numbers() {
    let mut random = Pcg64::seed_from_u64(0);
    let extremes = [
        vec![[0.0, 0.0], [1.0, 0.0], [0.5, 1e-5]],
        vec![[0.0, 0.0], [100.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]],
        vec![[-1e100, 0.0], [1e100, 0.0], [0.0, 1e100]],
        (0..4000).map(|k| [f64::from(k), f64::from(k % 2 * 50 * i32::from(k < 3999))]).collect(),
    ];
    let mut outlines = Vec::from(extremes.map(|points| Outline::new(points).unwrap()));
    // Many of these cross themselves.
    let drawn = (0..60).map(|k| (0..3 + k % 4).map(|_| random.random()).collect());
    outlines.extend(drawn.filter_map(|points| Outline::new(points).ok()));
    let circle = polar(64, |_| 1.0);
    assert!(outlines.len() > 25);
    for (number, outline) in outlines.iter().enumerate() {
        let found = distance(&signature(outline), &signature(&circle));
        assert!(signature(outline).iter().all(|x| x.is_finite()) && found.is_finite(), "{number}");
        for feature in FEATURES {
            let [a, b] = [outline, &circle].map(|outline| contour(outline, 8, feature));
            assert!(Matching::new(&a, &b).unwrap().energy().is_finite());
        }
    }
}
