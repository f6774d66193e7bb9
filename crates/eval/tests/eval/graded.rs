use approx::assert_relative_eq;
use ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_eval::{Error, GroundTruth, Labels, evaluate, ndcg_svg};

const CLASSES: [&str; 6] = ["cat/spots", "Cat/net", "dog/spots", "dog/net", "dog/flag", "cup"];

fn gain(a: &str, b: &str) -> f64 {
    f64::from(u8::from(a == b) + u8::from(a[..3].eq_ignore_ascii_case(&b[..3])))
}

#[test]
fn graded_scores_equal_their_definitions_on_sorted_rows_with_ties() {
    let mut random = Pcg64::seed_from_u64(5);
    let classes: Vec<_> = (0..45).map(|shape| CLASSES[shape % 6]).collect();
    let distances = Array2::from_shape_fn((45, 45), |_| f32::from(random.random_range(0..12_u8)));
    let truth = GroundTruth::new(classes.iter().copied().map(Some)).graded(None).unwrap();
    let graded =
        evaluate(distances.view(), &truth.filtered(|_| true)).unwrap().micro.graded.unwrap();

    let (mut recall, mut curve) = (0.0, [0.0; 45]);
    for query in 0..45 {
        let mut order: Vec<_> = (0..45).filter(|&other| other != query).collect();
        order.sort_by(|&a, &b| distances[[query, a]].total_cmp(&distances[[query, b]]));
        let found: Vec<_> = order.iter().map(|&s| gain(classes[query], classes[s])).collect();
        let mut best = found.clone();
        best.sort_by(|a, b| b.total_cmp(a));
        let relevant = best.iter().filter(|&&gain| gain > 0.0).count();
        for rank in 1..=44 {
            let total = |gains: &[f64]| -> f64 {
                (0..rank).map(|place| gains[place] / (place as f64 + 2.0).log2()).sum()
            };
            curve[rank] += total(&found) / total(&best) / 45.0;
            if rank <= relevant {
                let allowed = found[..rank].iter().filter(|&&gain| gain >= best[rank - 1]);
                recall += allowed.count() as f64 / (rank * relevant * 45) as f64;
            }
        }
    }
    assert_relative_eq!(graded.average_dynamic_recall, recall, epsilon = 1e-12);
    assert_relative_eq!(graded.ndcg, curve[44], epsilon = 1e-12);
    let ranks: Vec<_> = graded.ndcg_curve.iter().map(|point| point.0).collect();
    assert_eq!(ranks, [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 20, 25, 30, 40, 44]);
    for &(rank, ndcg) in &graded.ndcg_curve {
        assert_relative_eq!(ndcg, curve[rank], epsilon = 1e-12);
    }
    let svg = ndcg_svg(&[("a<b", &graded)]);
    assert!(svg.contains("a&lt;b") && svg.matches("<circle").count() == ranks.len());
}

#[test]
fn parents_in_a_cla_file_are_families() {
    let text = "PSB 1 4 9  seat 0 0  chair seat 3 a b c  stool seat 3 d e f  cup 0 3 g h i";
    let labels = Labels::parse(text, "classes.cla").unwrap();
    assert!(matches!(labels.ground_truth().graded(None), Err(Error::NoFamilies)));
    let truth = labels.ground_truth().graded(Some(&labels)).unwrap();
    let score = |places: [f32; 3]| {
        let distances =
            Array2::from_shape_fn((9, 9), |(i, j)| (places[i / 3] - places[j / 3]).abs());
        evaluate(distances.view(), &truth).unwrap().classes.remove(0).1.graded.unwrap()
    };
    let best = score([0.0, 1.0, 5.0]);
    assert_eq!([best.average_dynamic_recall, best.ndcg, best.family.first_tier], [1.0; 3]);
    // A chair finds two chairs, and then three cups before any stool.
    let recall = (1.0 + 1.0 + 2.0 / 3.0 + 2.0 / 4.0 + 2.0 / 5.0) / 5.0;
    assert_relative_eq!(score([0.0, 5.0, 1.0]).average_dynamic_recall, recall, epsilon = 1e-12);
}
