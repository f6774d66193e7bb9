use ndarray::{Array2, ArrayViewMut1};
use shapeprint_eval::{
    Error, GroundTruth, TierImage, class_scores_svg, evaluate, precision_recall_svg,
    tier_images_svg,
};

use crate::scores::{by_number, truth};

fn on_a_line(places: &[f64]) -> Array2<f64> {
    Array2::from_shape_fn((places.len(), places.len()), |(a, b)| (places[a] - places[b]).abs())
}

fn tiers(distances: &Array2<f64>, truth: &GroundTruth) -> Result<TierImage, Error> {
    TierImage::new(truth, |shape, row| {
        ArrayViewMut1::from(row).assign(&distances.row(shape));
        Ok(())
    })
}

#[test]
fn a_tier_image_groups_the_classes_and_marks_each_tier() {
    // Grouped, the places are 0, 1, 3 and 10, 11, 13.
    let mut distances = on_a_line(&[0.0, 10.0, 1.0, 11.0, 3.0, 13.0]);
    let svg = tier_images_svg(&[("<b>", &tiers(&distances, &truth("ababab")).unwrap())]);
    let nearest = r#""M1 0.5h1M0 1.5h1M1 2.5h1M4 3.5h1M3 4.5h1M4 5.5h1" stroke="black""#;
    let first = r#""M2 0.5h1M2 1.5h1M0 2.5h1M5 3.5h1M5 4.5h1M3 5.5h1""#;
    let second = r#""M3 0.5h2M3 1.5h2M3 2.5h2M1 3.5h2M1 4.5h2M1 5.5h2""#;
    for part in [nearest, first, second, "M0 0h3v3h-3zM3 3h3v3h-3z", ">&lt;b&gt;<"] {
        assert!(svg.contains(part), "{part} in {svg}");
    }
    distances[[1, 4]] = f64::NAN;
    let error = tiers(&distances, &truth("ababab"));
    assert!(matches!(error, Err(Error::NotANumber { row: 1, column: 4 })));
}

#[test]
fn a_large_tier_image_shows_evenly_spaced_shapes() {
    let places: Vec<_> = (0..1200).map(f64::from).collect();
    let classes = truth(&("a".repeat(301) + &"b".repeat(899)));
    let svg = tier_images_svg(&[("", &tiers(&on_a_line(&places), &classes).unwrap())]);
    assert!(svg.contains("M151 151h449v449h-449zM0 0h151v151h-151z"));
}

#[test]
fn a_class_plot_puts_the_easiest_class_first() {
    // Each `a` has one of its two classmates among its two nearest, except the last, which has none.
    let distances = on_a_line(&[0.0, 1.0, 50.0, 10.0, 10.5, 11.0]);
    let svg = class_scores_svg(&[("only", &evaluate(distances.view(), &truth("aaabbb")).unwrap())]);
    assert!(svg.find(">b<").unwrap() < svg.find(">a<").unwrap());
    // The axis runs from 33 to 473.
    assert!(svg.contains("M473.0 57m") && svg.contains("M179.7 75m"), "{svg}");
}

#[test]
fn a_plot_draws_each_curve_and_keeps_names_as_text() {
    let evaluation = evaluate(by_number(6).view(), &truth("aaabbb")).unwrap();
    let [perfect, poor] = [0, 1].map(|class| &evaluation.classes[class].1.curve);
    let svg = precision_recall_svg(&[("<script>&\0", perfect), ("poor", poor)]);
    assert!(svg.contains(">&lt;script&gt;&amp;\u{fffd}</text>"));
    // The axes span 60 to 500 across and 360 to 20 up; the curves end at precision 1 and 0.4.
    assert!(svg.contains(r#"points="280.0,20.0 "#) && svg.contains(r#" 500.0,224.0" "#));
}
