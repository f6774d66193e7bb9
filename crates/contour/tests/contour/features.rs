use std::f64::consts::PI;

use approx::assert_abs_diff_eq;
use shapeprint_contour::{Contour, Feature, Outline};

use crate::{FEATURES, blob, contour, disguised, polar};

fn largest_difference(a: &Contour, b: &Contour) -> f32 {
    (&a.features() - &b.features()).abs().fold(0.0, |largest, &gap| gap.max(largest))
}

#[test]
fn resampling_takes_equal_steps_along_the_curve() {
    let uneven = vec![[0.0, 0.0], [0.1, 0.0], [0.1, 0.0], [3.0, 0.0], [3.0, 1.0], [0.0, 1.0]];
    let points = Outline::new(uneven).unwrap().resample(4);
    assert_abs_diff_eq!(
        points.as_flattened(),
        &[0.0, 0.0, 2.0, 0.0, 3.0, 1.0, 1.0, 1.0][..],
        epsilon = 1e-12
    );
}

#[test]
fn the_integral_invariant_of_a_circle_is_the_area_of_a_lens() {
    // The small disc has radius 1, so the circle's root mean squared radius is 4.
    let big = 4.0 * 2_f64.sqrt();
    let half_angle = (0.5 / big).acos();
    let lens = half_angle + big * big * (PI - 2.0 * half_angle) - big * half_angle.sin();
    let circle = contour(&polar(2000, |_| 7.0), 50, Feature::Curvature);
    for &value in circle.features() {
        assert_abs_diff_eq!(f64::from(value), 1.0 - 2.0 * lens / PI, epsilon = 1e-3);
    }
}

#[test]
fn inner_distances_are_straight_in_a_convex_shape_and_only_there() {
    let gap = |outline: &Outline| {
        let [outer, inner] = [Feature::ShapeContext, Feature::InnerShapeContext];
        largest_difference(&contour(outline, 64, outer), &contour(outline, 64, inner))
    };
    assert!(gap(&polar(300, |t| 1.0 / (1.0 + 0.5 * t.cos()))) < 1e-3);
    assert!(gap(&blob(5, 0)) > 0.1);
}

#[test]
fn features_ignore_placement_units_and_numbering() {
    for feature in FEATURES {
        let original = contour(&blob(3, 1), 40, feature);
        for scale in [1e-90, 1.0, 1e90] {
            let copy = contour(&disguised(&blob(3, 1), scale), 40, feature);
            assert!(largest_difference(&original, &copy) < 1e-3, "{feature:?} at {scale:e}");
        }
    }
}

#[test]
fn mirroring_features_is_describing_the_mirror_image() {
    for feature in FEATURES {
        let (outline, image) = (blob(4, 2), blob(4, 2).mirrored());
        let [original, image] = [outline, image].map(|outline| contour(&outline, 40, feature));
        assert!(largest_difference(&original.mirrored(), &image) < 1e-3, "{feature:?}");
        assert!(largest_difference(&original, &image) > 0.05, "{feature:?}");
    }
}
