use approx::assert_relative_eq;
use ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_eval::{Error, GroundTruth, Labels, Scores, evaluate, evaluate_rows};

/// One class for each character; `-` is the miscellaneous class and `?` has no label.
pub fn truth(classes: &str) -> GroundTruth {
    GroundTruth::new((0..classes.len()).map(|i| match &classes[i..=i] {
        "?" => None,
        "-" => Some("-1"),
        class => Some(class),
    }))
}

/// Every query ranks the shapes by their numbers.
pub fn by_number(shapes: usize) -> Array2<f64> {
    Array2::from_shape_fn((shapes, shapes), |(_, target)| target as f64)
}

fn values(scores: &Scores) -> [f64; 8] {
    scores.named().map(|(_, value)| value)
}

#[test]
fn one_ranking_scores_as_worked_out_on_paper() {
    // Shape 0 finds its three classmates at places 1, 3 and 7 of 7.
    let evaluation = evaluate(by_number(8).view(), &truth("aababbba")).unwrap();
    let log = f64::log2;
    let expected = [
        1.0,
        2.0 / 3.0,
        2.0 / 3.0,
        2.0 / (7.0 / 3.0 + 1.0),
        (1.0 + 1.0 / log(3.0) + 1.0 / log(7.0)) / (2.0 + 1.0 / log(3.0)),
        (1.0 + 2.0 / 3.0 + 3.0 / 7.0) / 3.0,
        (1.0 + 0.5 + 1.0 / 3.0) / (1.5 + 1.0 / log(3.0)),
        1.0,
    ];
    assert_relative_eq!(values(&evaluation.queries[0].scores)[..], expected[..], epsilon = 1e-15);
}

#[test]
fn perfect_retrieval_in_classes_of_twenty_caps_e_at_38_over_51() {
    let names: Vec<_> = (0..60).map(|shape| (shape / 20).to_string()).collect();
    let truth = GroundTruth::new(names.iter().map(|name| Some(name.as_str())));
    let distances = Array2::from_shape_fn((60, 60), |(i, j)| f32::from(i / 20 != j / 20));
    let scores = evaluate(distances.view(), &truth).unwrap().micro.scores;
    let expected = [1.0, 1.0, 1.0, 38.0 / 51.0, 1.0, 1.0, 1.0, 1.0];
    assert_relative_eq!(values(&scores)[..], expected[..], epsilon = 1e-14);
}

#[test]
fn the_bulls_eye_counts_the_query_and_stops_at_twice_the_class() {
    // With itself in front, shape 0 finds its class of three at places 1, 6 and 7.
    let evaluation = evaluate(by_number(7).view(), &truth("abbbbaa")).unwrap();
    assert_relative_eq!(evaluation.queries[0].scores.bulls_eye, 2.0 / 3.0);
}

#[test]
fn ties_go_to_the_earlier_label_and_infinity_never_makes_a_query_its_own_hit() {
    let names = ["m0", "m1", "m2", "m3", "m4", "m5"];
    let labels = Labels::parse("PSB 1 2 6 late 0 3 5 4 3 early 0 3 0 1 2", "a.cla").unwrap();
    for tie in [0.0, f32::INFINITY, f32::NEG_INFINITY] {
        let distances = Array2::from_elem((6, 6), tie);
        let evaluation = evaluate(distances.view(), &labels.match_names(&names).truth).unwrap();
        let precision = |class: usize| evaluation.classes[class].1.scores.average_precision;
        assert_eq!(evaluation.classes[0].0, "late");
        assert_relative_eq!(precision(0), 1.0);
        assert_relative_eq!(precision(1), (1.0 / 4.0 + 2.0 / 5.0) / 2.0);
    }
}

#[test]
fn small_and_miscellaneous_classes_distract_but_unlabelled_shapes_do_not() {
    let evaluation = evaluate(by_number(10).view(), &truth("??---bbaaa")).unwrap();
    assert_eq!(evaluation.queries.iter().map(|q| q.shape).collect::<Vec<_>>(), [7, 8, 9]);
    assert_eq!(evaluation.classes.len(), 1);
    assert_relative_eq!(evaluation.micro.scores.average_precision, (1.0 / 6.0 + 2.0 / 7.0) / 2.0);
}

#[test]
fn micro_weighs_queries_and_macro_weighs_classes() {
    let evaluation = evaluate(by_number(9).view(), &truth("aaaaaabbb")).unwrap();
    assert_relative_eq!(evaluation.micro.scores.nearest_neighbour, 2.0 / 3.0);
    assert_relative_eq!(evaluation.macro_average.scores.nearest_neighbour, 0.5);
    assert_eq!((evaluation.micro.queries, evaluation.classes[1].1.queries), (9, 3));
}

#[test]
fn curves_interpolate_between_hits_and_start_at_the_first() {
    // Class b always hits at places 6 and 7; class a is perfect, with four classmates.
    let evaluation = evaluate(by_number(8).view(), &truth("aaaaabbb")).unwrap();
    let small: Vec<_> = evaluation.classes[1].1.curve.points().collect();
    assert_eq!((small.len(), small[0], small[10]), (11, (0.5, 1.0 / 6.0), (1.0, 2.0 / 7.0)));
    assert_relative_eq!(small[2].1, 0.8 / 6.0 + 0.2 * 2.0 / 7.0);
    let micro: Vec<_> = evaluation.micro.curve.points().collect();
    assert_eq!((micro[0], micro[4]), ((0.25, 1.0), (0.45, 1.0)));
    assert_relative_eq!(micro[5].1, (5.0 + 3.0 / 6.0) / 8.0);
    let macro_average: Vec<_> = evaluation.macro_average.curve.points().collect();
    assert_relative_eq!(macro_average[5].1, (1.0 + 1.0 / 6.0) / 2.0);
}

#[test]
fn unscorable_input_is_refused() {
    let mut distances = by_number(6);
    let message = |distances: &Array2<f64>, classes| {
        evaluate(distances.view(), &truth(classes)).unwrap_err().to_string()
    };
    assert!(message(&distances, "aaabb").contains("6 × 6, but the labels are for 5"));
    assert!(message(&distances, "aabbcc").contains("no class has 3"));
    assert!(message(&distances, "aaaaa?").contains("every labelled shape is in class \"a\""));
    distances[[1, 1]] = f64::NAN;
    distances[[1, 5]] = f64::NAN;
    assert!(message(&distances, "aaabbb").contains("row 1, column 5"));
    assert!(evaluate(distances.view(), &truth("aaabb?")).is_ok());
}

#[test]
fn an_error_from_the_callback_comes_back() {
    let failed = evaluate_rows(&truth("aaabbb"), |shape, _: &mut [f32]| match shape {
        0..4 => Ok(()),
        _ => Err(Error::NotANumber { row: shape, column: 99 }),
    });
    assert!(matches!(failed, Err(Error::NotANumber { row: 4, column: 99 })));
}

/// Sorts the whole row and follows the definitions to the letter.
fn brute_force(row: &[f64], classes: &[u8], query: usize) -> [f64; 8] {
    let mut order: Vec<_> = (0..row.len()).filter(|&s| s != query && classes[s] != b'?').collect();
    order.sort_by(|&a, &b| row[a].partial_cmp(&row[b]).unwrap());
    let gains: Vec<f64> = order.iter().map(|&s| f64::from(classes[s] == classes[query])).collect();
    let hits = |depth: usize| gains.iter().take(depth).sum::<f64>();
    let (r, page) = (hits(gains.len()), gains.len().min(32));
    let normalised = |weight: fn(f64) -> f64| {
        let found: f64 = gains.iter().zip(1..).map(|(g, i)| g * weight(f64::from(i))).sum();
        found / (1..=r as usize).map(|i| weight(i as f64)).sum::<f64>()
    };
    [
        gains[0],
        hits(r as usize) / r,
        hits(2 * r as usize) / r,
        2.0 / (page as f64 / hits(page) + r / hits(page)),
        normalised(|i| if i == 1.0 { 1.0 } else { 1.0 / i.log2() }),
        (1..=gains.len()).map(|i| gains[i - 1] * hits(i) / i as f64).sum::<f64>() / r,
        normalised(|i| 1.0 / (i + 1.0).log2()),
        [1.0].iter().chain(&gains).take(2 * (r as usize + 1)).sum::<f64>() / (r + 1.0),
    ]
}

#[test]
fn counting_agrees_with_sorting_on_random_matrices_full_of_ties() {
    let mut rng = Pcg64::seed_from_u64(1);
    for round in 0..60 {
        let kinds = &b"aaabbc-?defgh"[..4 + round % 10];
        let mut classes = b"aaab".to_vec();
        classes.extend((0..2 * round).map(|_| kinds[rng.random_range(0..kinds.len())]));
        let levels = [2, 10, 1_000_000][round % 3];
        let distances = Array2::from_shape_fn((classes.len(), classes.len()), |_| {
            let special = [f64::INFINITY, f64::NEG_INFINITY, -0.0, 0.0, f64::MAX, f64::MIN, 5e-324];
            let special = &special[..round % 8];
            let ordinary = f64::from(rng.random_range(0..levels));
            special.get(rng.random_range(0..20)).copied().unwrap_or(ordinary)
        });
        let truth = truth(std::str::from_utf8(&classes).unwrap());
        // Transposed, so that rows are not contiguous.
        for query in evaluate(distances.t(), &truth).unwrap().queries {
            let row = distances.column(query.shape).to_vec();
            let expected = brute_force(&row, &classes, query.shape);
            assert_relative_eq!(values(&query.scores)[..], expected[..], epsilon = 1e-13);
        }
    }
}

#[test]
fn a_negative_zero_does_not_win_a_tie() {
    assert_eq!(shapeprint_eval::average_precision([(-0.0, true), (0.0, false)]), Some(0.5));
}
