use approx::assert_relative_eq;
use shapeprint_contour::{Contour, Feature, Matching, Options, Outline};

use crate::{FEATURES, blob, contour, disguised};

#[test]
fn a_disguised_copy_is_matched_point_for_point() {
    let expected: Vec<_> = (0..240).map(|k| (240 + 70 - k) % 240).collect();
    let outline = blob(3, 5);
    for feature in FEATURES {
        for (copy, is_mirrored) in [(outline.clone(), false), (outline.mirrored(), true)] {
            let [a, b] = [&outline, &disguised(&copy, 40.0)].map(|o| contour(o, 60, feature));
            let matching = Matching::new(&a, &b).unwrap();
            assert!(matching.energy() < 1e-4 && matching.is_mirrored() == is_mirrored);
            assert_eq!(matching.point_map(), expected, "{feature:?}");
            for ([source, target], image) in matching.pairs().zip(matching.images()) {
                assert_relative_eq!(image[..], b.samples()[target][..], max_relative = 1e-9);
                assert_eq!(target, if is_mirrored { (60 - source) % 60 } else { source });
            }
        }
    }
}

#[test]
fn corners_find_each_other_when_a_limb_grows() {
    let tee = |reach: f64| {
        let corners = [[0, 0], [2, 0], [2, 5], [5, 5], [5, 7], [-1, 7], [-1, 5], [0, 5]];
        let lengthen = |[x, y]: [f64; 2]| [x, if y == 0.0 { -reach } else { y }];
        Outline::new(corners.map(|corner| lengthen(corner.map(f64::from))).into()).unwrap()
    };
    let (a, b) =
        (contour(&tee(0.0), 100, Feature::Combined), contour(&tee(5.0), 130, Feature::Combined));
    let [there, back] = [Matching::new(&a, &b).unwrap(), Matching::new(&b, &a).unwrap()];
    assert_eq!(there.point_map(), [0, 1, 2, 3, 4, 5, 6, 7]);
    assert_relative_eq!(there.energy(), back.energy(), max_relative = 1e-5);
}

#[test]
fn a_symmetric_shape_is_not_mirrored() {
    let kite = Outline::new(vec![[0.0, 0.0], [1.0, 3.0], [0.0, 4.0], [-1.0, 3.0]]).unwrap();
    let [a, b] = [kite.mirrored(), kite].map(|kite| contour(&kite, 50, Feature::Combined));
    assert!(!Matching::new(&a, &b).unwrap().is_mirrored());
}

#[test]
fn unlike_contours_and_bad_options_are_refused() {
    let [a, b] = [Feature::Heights, Feature::Curvature].map(|f| contour(&blob(3, 0), 20, f));
    assert!(Matching::new(&a, &b).unwrap_err().to_string().contains("differ in their features"));
    for samples in [0, 3, 1025] {
        let message = Contour::new(&blob(3, 0), &Options { samples, ..Options::default() })
            .unwrap_err()
            .to_string();
        assert!(message.contains("from 4 to 1024"), "{message}");
    }
}
