//! Vocabularies, sparse codes and dictionaries. Words and atoms are plain arrays, one to a row.

use numpy::{Element, IntoPyArray, PyArray1, PyArray2};
use pyo3::prelude::*;
use shapeprint_bof::{
    self as library, Dictionary, DictionaryOptions, KMeansOptions, LabelledSet, OmpOptions,
    Penalty, Quantisation, Real, SupervisionOptions, Vocabulary,
};

use crate::{
    Object,
    arguments::{count, each},
    arrays::{Csr, Floats, Table, Values, convert, floats, index_array, integers, table, values},
    errors::{Outcome, invalid},
    results::record,
    threads::{Effort, compute},
};

/// That of comparing each row with each of `others`, which SIMD makes cheap.
fn pairing_effort<T: Element>(rows: &Table<T>, others: usize) -> Effort {
    Effort(rows.effort().times(others).0 / 32)
}

fn optional_weights(weights: Option<&Object>) -> PyResult<Option<Values>> {
    weights.map(|weights| values("weights", weights)).transpose()
}

fn dictionary(atoms: &Table) -> Outcome<Dictionary<f64>> {
    Ok(Dictionary::new(atoms.view().to_owned())?)
}

/// Clusters the rows around k words. float32 rows are clustered in that precision, which is faster.
///
/// It stops when a round lowers the inertia by no more than tolerance of it.
#[pyfunction]
#[pyo3(signature = (rows, k, *, rounds=100, tolerance=1e-4, seed=0))]
pub fn kmeans<'py>(
    py: Python<'py>,
    rows: &Object,
    k: i64,
    rounds: i64,
    tolerance: f64,
    seed: u64,
) -> PyResult<Object<'py>> {
    let (words, max_rounds) = (count("k", k)?, count("rounds", rounds)?);
    let options = KMeansOptions { words, max_rounds, tolerance, seed };
    match floats("rows", rows)? {
        Floats::Single(rows) => cluster(py, rows, options),
        Floats::Double(rows) => cluster(py, rows, options),
    }
}

fn cluster<T: Real + Element>(
    py: Python,
    rows: Table<T>,
    options: KMeansOptions,
) -> PyResult<Object> {
    let effort = pairing_effort(&rows, options.words).times(options.max_rounds.clamp(1, 20));
    let found = compute(py, effort, move || Ok(library::kmeans(rows.view(), &options)?))?;
    let words = found.vocabulary.words().to_owned().into_pyarray(py);
    let labels = index_array(py, found.labels);
    record(py, "Clustering", (words, labels, found.inertia, found.rounds, found.converged))
}

/// Each word's share of the rows, summing to 1.
///
/// weights has a number for each row, such as its vertex's area. A row goes to its nearest word,
/// or with sigma is shared among them by a Gaussian of the distance.
#[pyfunction]
#[pyo3(signature = (rows, words, weights=None, *, sigma=None))]
pub fn bag_of_words<'py>(
    py: Python<'py>,
    rows: &Object,
    words: &Object,
    weights: Option<&Object>,
    sigma: Option<f64>,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let (rows, words) = (table("rows", rows)?, table("words", words)?);
    let weights = optional_weights(weights)?;
    let sharing = sigma.map_or(Quantisation::Hard, |sigma| Quantisation::Soft { sigma });
    let bag = compute(py, pairing_effort(&rows, words.view().nrows()), move || {
        let vocabulary = Vocabulary::new(words.view().to_owned())?;
        Ok(vocabulary.bag(rows.view(), weights.as_ref().map(Values::numbers), sharing)?)
    })?;
    Ok(bag.into_pyarray(py))
}

/// For each row x, the code z that minimises ½‖x − z atoms‖² + l1 ‖z‖₁ + ½ l2 ‖z‖².
///
/// The result is a SciPy CSR array with a column for each atom.
#[pyfunction]
#[pyo3(signature = (rows, atoms, l1, l2=0.0))]
pub fn lasso<'py>(
    py: Python<'py>,
    rows: &Object,
    atoms: &Object,
    l1: f64,
    l2: f64,
) -> PyResult<Object<'py>> {
    let (rows, atoms) = (table("rows", rows)?, table("atoms", atoms)?);
    let codes = compute(py, coding_effort(&rows, &atoms), move || {
        Csr::new(dictionary(&atoms)?.lasso(rows.view(), Penalty { l1, l2 })?)
    })?;
    codes.into_scipy(py)
}

/// The atoms are first compared with each other.
fn coding_effort(rows: &Table, atoms: &Table) -> Effort {
    let count = atoms.view().nrows();
    Effort(pairing_effort(rows, count).0.max(pairing_effort(atoms, count).0)).times(4)
}

/// Codes by orthogonal matching pursuit, as a SciPy CSR array with a column for each atom.
///
/// A code has at most nonzeros atoms, and fewer once its residual is no longer than residual.
#[pyfunction]
#[pyo3(signature = (rows, atoms, nonzeros, *, residual=0.0))]
pub fn omp<'py>(
    py: Python<'py>,
    rows: &Object,
    atoms: &Object,
    nonzeros: i64,
    residual: f64,
) -> PyResult<Object<'py>> {
    let (rows, atoms) = (table("rows", rows)?, table("atoms", atoms)?);
    let options = OmpOptions { atoms: count("nonzeros", nonzeros)?, residual };
    let codes = compute(py, coding_effort(&rows, &atoms), move || {
        Csr::new(dictionary(&atoms)?.omp(rows.view(), options)?)
    })?;
    codes.into_scipy(py)
}

/// The weighted mean of the rows' `lasso` codes.
#[pyfunction]
#[pyo3(signature = (rows, atoms, l1, l2=0.0, *, weights=None))]
pub fn bag_of_atoms<'py>(
    py: Python<'py>,
    rows: &Object,
    atoms: &Object,
    l1: f64,
    l2: f64,
    weights: Option<&Object>,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let (rows, atoms) = (table("rows", rows)?, table("atoms", atoms)?);
    let weights = optional_weights(weights)?;
    let bag = compute(py, coding_effort(&rows, &atoms), move || {
        let weights = weights.as_ref().map(Values::numbers);
        Ok(dictionary(&atoms)?.bag(rows.view(), weights, Penalty { l1, l2 })?)
    })?;
    Ok(bag.into_pyarray(py))
}

/// Learns k atoms, of length at most 1, under which the rows have cheap `lasso` codes.
#[pyfunction]
#[pyo3(signature = (rows, k, l1, l2=0.0, *, batches=500, seed=0))]
pub fn learn_dictionary<'py>(
    rows: &Object<'py>,
    k: i64,
    l1: f64,
    l2: f64,
    batches: i64,
    seed: u64,
) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let (py, rows) = (rows.py(), table("rows", rows)?);
    let default = DictionaryOptions::new(count("k", k)?, Penalty { l1, l2 });
    let options = DictionaryOptions { batches: count("batches", batches)?, seed, ..default };
    let found = compute(py, Effort::LONG, move || {
        Ok(library::learn_dictionary(rows.view(), &options)?.atoms().to_owned())
    })?;
    Ok(found.into_pyarray(py))
}

/// Moves the atoms so that each `bag_of_atoms` is closer to those of its class than to others.
///
/// sets has a table of rows for each shape, classes a label for each, and weights a list for each.
#[pyfunction]
#[pyo3(signature = (atoms, sets, classes, l1, l2=0.0, *, weights=None, batches=300, seed=0))]
#[allow(clippy::too_many_arguments, reason = "they are Python's keywords")]
pub fn supervise_dictionary<'py>(
    atoms: &Object<'py>,
    sets: &Object,
    classes: &Object,
    l1: f64,
    l2: f64,
    weights: Option<&Object>,
    batches: i64,
    seed: u64,
) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let (py, atoms) = (atoms.py(), table("atoms", atoms)?);
    let sets = each(sets, |set| table("each of sets", set))?;
    let classes = integers("classes", &convert(py, "class_numbers", (classes,))?)?;
    let weights = weights.map(|lists| each(lists, |list| values("weights", list))).transpose()?;
    let lengths = [classes.numbers().len(), weights.as_ref().map_or(sets.len(), Vec::len)];
    if lengths != [sets.len(); 2] {
        return Err(invalid("classes and weights must have one entry for each of sets"));
    }
    let default = SupervisionOptions::new(Penalty { l1, l2 });
    let options = SupervisionOptions { batches: count("batches", batches)?, seed, ..default };
    let found = compute(py, Effort::LONG, move || {
        let labelled = sets.iter().enumerate().map(|(place, rows)| LabelledSet {
            rows: rows.view(),
            weights: weights.as_ref().map(|lists| lists[place].numbers()),
            class: classes.numbers()[place] as usize,
        });
        let labelled = Vec::from_iter(labelled);
        let found = library::supervise_dictionary(&dictionary(&atoms)?, &labelled, &options)?;
        Ok(found.dictionary.atoms().to_owned())
    })?;
    Ok(found.into_pyarray(py))
}
