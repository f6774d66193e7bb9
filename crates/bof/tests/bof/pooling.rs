use approx::assert_relative_eq;
use ndarray::array;
use shapeprint_bof::{Idf, Quantisation, Vocabulary, pool};

use crate::{random_rows, squared_distance, with_threads};

#[test]
fn codes_follow_their_formulas() {
    let (rows, words) = (random_rows(77, 5, 1), random_rows(11, 5, 2));
    let vocabulary = Vocabulary::new(words.clone()).unwrap();
    let codes = vocabulary.soft_codes(rows.view(), 0.3).unwrap();
    let labels = vocabulary.nearest(rows.view()).unwrap();
    for ((row, code), label) in rows.outer_iter().zip(codes.outer_iter()).zip(labels) {
        let terms: Vec<_> =
            words.outer_iter().map(|word| (-squared_distance(row, word) / 0.18).exp()).collect();
        for (share, term) in code.iter().zip(&terms) {
            assert_relative_eq!(*share, term / terms.iter().sum::<f64>(), max_relative = 1e-10);
            assert!(*term <= terms[label as usize]);
        }
    }
}

#[test]
fn a_soft_bag_is_the_pool_of_the_codes_at_any_thread_count() {
    let (rows, weights) = (random_rows(5000, 3, 3), random_rows(1, 5000, 4));
    let vocabulary = Vocabulary::new(random_rows(6, 3, 5)).unwrap();
    let soft = Quantisation::Soft { sigma: 0.2 };
    let bag = || vocabulary.bag(rows.view(), weights.as_slice(), soft).unwrap();
    let codes = vocabulary.soft_codes(rows.view(), 0.2).unwrap();
    let pooled = pool(codes.view(), weights.as_slice()).unwrap();
    assert_relative_eq!(bag()[..], pooled[..], max_relative = 1e-12);
    assert_eq!(with_threads(1, bag), with_threads(3, bag));
}

#[test]
fn a_narrow_gaussian_gives_the_hard_bag_even_for_distant_rows() {
    let vocabulary = Vocabulary::new(array![[0.0f32], [1.0]]).unwrap();
    let rows = array![[-1000.0], [0.6], [0.9], [1000.0]];
    for quantisation in [Quantisation::Hard, Quantisation::Soft { sigma: 1e-300 }] {
        assert_eq!(vocabulary.bag(rows.view(), None, quantisation).unwrap(), [0.25, 0.75]);
    }
}

#[test]
fn rare_words_weigh_more() {
    let idf = Idf::fit(array![[0.5, 0.5, 0.0], [1.0, 0.0, 0.0], [0.99, 0.01, 0.0]].view(), 0.1);
    let expected = [2.0, 1.0 + 2f64.ln(), 1.0 + 4f64.ln()];
    assert_relative_eq!(idf.unwrap().apply(&[2.0, 1.0, 1.0]).unwrap()[..], expected[..]);
}

#[test]
fn bad_input_is_named() {
    let vocabulary = Vocabulary::new(array![[0.0], [1.0]]).unwrap();
    let rows = array![[0.2], [0.7]];
    let refusal = |weights: &[f64], quantisation| {
        vocabulary.bag(rows.view(), Some(weights), quantisation).unwrap_err().to_string()
    };
    assert_eq!(refusal(&[1.0], Quantisation::Hard), "expected 2 weights, found 1");
    assert!(refusal(&[1.0, -1.0], Quantisation::Hard).starts_with("the weight of row 1 is -1"));
    assert!(refusal(&[0.0, 0.0], Quantisation::Hard).starts_with("the sum of the weights is 0"));
    assert!(refusal(&[1.0, 1.0], Quantisation::Soft { sigma: 0.0 }).starts_with("sigma is 0"));
    let too_wide = vocabulary.nearest(array![[0.0, 1.0]].view()).unwrap_err();
    assert_eq!(too_wide.to_string(), "expected 1 columns, found 2");
    let negative = Idf::fit(array![[0.0, 1.0], [-1.0, 0.0]].view(), 0.0).unwrap_err();
    assert!(negative.to_string().starts_with("word 0 of bag 1 is -1"));
}
