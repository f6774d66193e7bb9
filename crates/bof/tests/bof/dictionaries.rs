//! Learning dictionaries, with and without labels.

use ndarray::{Array1, Array2, Axis, array, s};
use shapeprint_bof::{
    Dictionary, DictionaryOptions, Error, LabelledSet, Penalty, SupervisionOptions, TripletLoss,
    learn_dictionary, supervise_dictionary,
};

use crate::{assert_refused, directions, random_rows, with_threads};

/// A large `l2` frees codes from having to rebuild what is not wanted of a row.
const PENALTY: Penalty = Penalty { l1: 0.1, l2: 3.0 };

fn labelled(tables: &[Array2<f64>], classes: usize) -> Vec<LabelledSet<'_, f64>> {
    let set = |number: usize| LabelledSet {
        rows: tables[number].view(),
        weights: None,
        class: number % classes,
    };
    (0..tables.len()).map(set).collect()
}

/// The share of triplets whose positive is no closer than their negative.
fn misordered(dictionary: &Dictionary<f64>, sets: &[LabelledSet<f64>]) -> f64 {
    let bag =
        |set: &LabelledSet<f64>| Array1::from(dictionary.bag(set.rows, None, PENALTY).unwrap());
    let bags: Vec<_> = sets.iter().map(bag).collect();
    let mut faults = Vec::new();
    for anchor in 0..sets.len() {
        let distance = |to: &usize| (&bags[anchor] - &bags[*to]).abs().sum();
        let (positives, negatives): (Vec<_>, Vec<_>) = (0..sets.len())
            .filter(|&to| to != anchor)
            .partition(|&to| sets[to].class == sets[anchor].class);
        for near in positives.iter().map(distance) {
            faults.extend(negatives.iter().map(|far| f64::from(near >= distance(far))));
        }
    }
    Array1::from(faults).mean().unwrap()
}

#[test]
fn learning_recovers_planted_atoms_at_any_thread_count() {
    let planted = directions(20, 16, 0);
    let codes = (random_rows(3000, 20, 1) - 0.5)
        .mapv(|draw| if draw.abs() > 0.45 { 2.0 * draw } else { 0.0 });
    let (rows, options) = (codes.dot(&planted), DictionaryOptions::new(24, Penalty::lasso(0.2)));
    let learned = with_threads(1, || learn_dictionary(rows.view(), &options)).unwrap();
    for cosines in planted.dot(&learned.atoms().t()).outer_iter() {
        assert!(cosines.iter().any(|cosine| cosine.abs() > 0.98), "{cosines}");
    }
    assert!(learned.atoms().pow2().sum_axis(Axis(1)).iter().all(|&square| square < 1.0 + 1e-12));
    assert_eq!(
        learned.atoms(),
        with_threads(3, || learn_dictionary(rows.view(), &options)).unwrap().atoms()
    );
}

#[test]
fn learning_refuses_rows_that_cannot_give_the_atoms() {
    let rows = array![[1.0, 0.0], [0.0, 0.0], [1.0, 0.0], [0.0, 2.0]];
    let learn = |atoms, l1| {
        learn_dictionary(rows.view(), &DictionaryOptions::new(atoms, Penalty::lasso(l1)))
    };
    assert_eq!(learn(9, 0.1).unwrap_err(), Error::TooFewRows { words: 9, distinct: 2 });
    assert_refused(learn(0, 0.1), "atoms is 0");
    assert_refused(learn(2, 2.0), "the penalty l1 is 2");
    assert_eq!(learn(2, 0.1).unwrap().atoms().sum_axis(Axis(0)), array![1.0, 1.0]);
}

#[test]
fn the_triplet_loss_has_its_analytic_value() {
    // Bags are the rows less 1: 0, 1 and 3. The triplets have d₊ = 1 with d₋ = 3, and with d₋ = 2.
    let tables = [array![[1.0]], array![[4.0]], array![[2.0]]];
    let loss = TripletLoss { penalty: Penalty::lasso(1.0), pull: 0.25, margin: 1.5, knee: None };
    let (value, _) =
        loss.evaluate(&Dictionary::new(array![[1.0]]).unwrap(), &labelled(&tables, 2)).unwrap();
    assert_eq!(value, 0.25 + 0.75 * 0.5 / 2.0);
}

#[test]
fn the_gradient_agrees_with_finite_differences() {
    let tables: Vec<_> = (0..7).map(|seed| directions(6, 5, seed)).collect();
    let mut sets = labelled(&tables, 3);
    sets[1].weights = Some(&[1.0, 2.0, 0.0, 4.0, 5.0, 1.0]);
    let atoms = directions(11, 5, 99);
    for (l2, pull, knee) in [(0.0, 0.0, None), (0.3, 0.4, Some(0.01))] {
        let loss = TripletLoss { penalty: Penalty { l1: 0.1, l2 }, pull, margin: 0.1, knee };
        let at = |atoms| loss.evaluate(&Dictionary::new(atoms).unwrap(), &sets).unwrap();
        let (_, gradient) = at(atoms.clone());
        assert!(gradient.abs().sum() > 0.1);
        for (place, slope) in gradient.indexed_iter() {
            let [below, above] = [-1e-6, 1e-6].map(|step| {
                let mut moved = atoms.clone();
                moved[place] += step;
                at(moved).0
            });
            assert!(((above - below) / 2e-6 - slope).abs() < 1e-6, "{place:?}");
        }
    }
}

#[test]
fn supervision_finds_a_faint_class_under_a_strong_nuisance() {
    let table = |number: u64| {
        let mut rows = 0.3 * directions(12, 6, number);
        rows.slice_mut(s![.., ..3]).zip_mut_with(&directions(1, 3, 500 + number), |a, b| *a += b);
        rows.column_mut(3 + number as usize % 3).mapv_inplace(|entry| entry + 0.3);
        rows
    };
    let tables: Vec<_> = (0..90).map(table).collect();
    let sets = labelled(&tables, 3);
    let (training, unseen) = sets.split_at(60);
    let start = Dictionary::new(directions(12, 6, 999)).unwrap();
    let options = SupervisionOptions::new(PENALTY);
    let trained = with_threads(1, || supervise_dictionary(&start, training, &options)).unwrap();
    let [before, after] = [&start, &trained.dictionary].map(|atoms| misordered(atoms, unseen));
    assert!(after < 0.25 * before, "{before} to {after}");
    let again = with_threads(3, || supervise_dictionary(&start, training, &options)).unwrap();
    assert_eq!(trained.dictionary.atoms(), again.dictionary.atoms());
}

#[test]
fn supervision_names_what_it_cannot_learn_from() {
    let mut tables: Vec<_> = (0..4).map(|seed| directions(6, 5, seed)).collect();
    let start = Dictionary::new(directions(8, 5, 9)).unwrap();
    let refusal = |tables: &[_], classes, penalty| {
        supervise_dictionary(&start, &labelled(tables, classes), &SupervisionOptions::new(penalty))
            .unwrap_err()
    };
    for classes in [1, 4] {
        assert_eq!(refusal(&tables, classes, PENALTY), Error::NoTriplet { sets: 4, classes });
    }
    assert!(refusal(&tables, 2, Penalty::lasso(9.0)).to_string().contains("between the bags"));
    tables[2][[3, 1]] = f64::INFINITY;
    assert!(refusal(&tables, 2, PENALTY).to_string().starts_with("set 2: row 3, column 1"));
}
