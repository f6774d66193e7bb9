//! Linear and quadratic assignment.

use pyo3::{exceptions::PyTypeError, prelude::*, types::PyDict};
use shapeprint_assignment::{
    self as library, Assignment, Candidates, Method, Options, Pairs, Problem,
};

use crate::{
    Object,
    arguments::{choice, count},
    arrays::{Table, index_array, index_rows, sparse, table, values},
    errors::Outcome,
    results::record,
    threads::{Effort, compute, compute_serial},
};

const METHODS: [(&str, Method); 4] = [
    ("local-search", Method::LocalSearch),
    ("rrwm", Method::Rrwm),
    ("ipfp", Method::Ipfp),
    ("spectral", Method::Spectral),
];

fn solver_options(given: Option<&Bound<PyDict>>) -> PyResult<Options> {
    let mut options = Options::default();
    for (key, value) in given.into_iter().flatten() {
        match key.extract()? {
            "method" => options.method = choice("method", value.extract()?, &METHODS)?,
            "iterations" => options.iterations = count("iterations", value.extract()?)?,
            "restarts" => options.restarts = count("restarts", value.extract()?)?,
            "seed" => options.seed = count("seed", value.extract()?)?,
            "least_support" => options.least_support = value.extract()?,
            other => {
                return Err(PyTypeError::new_err(format!("unexpected keyword argument '{other}'")));
            }
        }
    }
    Ok(options)
}

fn solve(
    py: Python,
    effort: Effort,
    job: impl FnOnce() -> Outcome<Assignment> + Send + 'static,
) -> PyResult<Object> {
    assignment_record(py, compute(py, effort, job)?)
}

fn assignment_record(py: Python, found: Assignment) -> PyResult<Object> {
    record(py, "Assignment", (index_array(py, found.targets), found.total))
}

fn search_effort(candidates: usize, options: &Options) -> Effort {
    Effort(candidates).times(options.iterations.saturating_add(options.restarts).saturating_add(1))
}

/// That of pairing the rows of two tables.
fn table_effort(first: &Table, second: &Table, options: &Options) -> Effort {
    search_effort(first.view().nrows().saturating_mul(second.view().nrows()), options)
}

/// Pairs rows with columns, one to one, at the least total cost. An infinite cost forbids a pair.
#[pyfunction]
pub fn linear_assignment<'py>(py: Python<'py>, costs: &Object) -> PyResult<Object<'py>> {
    let costs = table("costs", costs)?;
    let found =
        compute_serial(py, costs.effort(), move || Ok(library::linear_assignment(costs.view())?))?;
    assignment_record(py, found)
}

/// Chooses one-to-one candidates x for a high xᵀ affinity x + xᵀ scores.
///
/// sizes is the numbers of sources and of targets. affinity, dense or sparse, has a row and a column
/// for each candidate. Those are the given (source, target) rows, or else all pairs, with pair
/// (i, j) at i * targets + j.
///
/// The options are method ("local-search", "rrwm", "ipfp" or "spectral"), iterations (50), restarts
/// (20), seed (0), and least_support (0): the share of the median match's score below which a
/// match is dropped.
#[pyfunction]
#[pyo3(signature = (affinity, sizes, *, scores=None, candidates=None, **options))]
pub fn quadratic_assignment<'py>(
    py: Python<'py>,
    affinity: &Object,
    sizes: [i64; 2],
    scores: Option<&Object>,
    candidates: Option<&Object>,
    options: Option<&Bound<PyDict>>,
) -> PyResult<Object<'py>> {
    let (sources, targets): (usize, usize) = (count("sizes", sizes[0])?, count("sizes", sizes[1])?);
    let listed = candidates.map(|pairs| index_rows("candidates", pairs)).transpose()?;
    let scores = scores.map(|scores| values("scores", scores)).transpose()?;
    let options = solver_options(options)?;
    let effort = search_effort(sources.saturating_mul(targets), &options);
    let solve_with = move |pairs: Pairs| -> Outcome<Assignment> {
        let candidates = match listed {
            Some(listed) => Candidates::new(sources, targets, listed)?,
            None => Candidates::all(sources, targets)?,
        };
        let zeros = || vec![0.0; candidates.pairs().len()];
        let scores = scores.map_or_else(zeros, |scores| scores.numbers().to_vec());
        Ok(Problem::new(candidates, scores, pairs)?.solve(&options)?)
    };
    if affinity.hasattr("tocsr")? {
        let matrix = sparse("affinity", affinity)?;
        solve(py, effort, move || solve_with(Pairs::Sparse(matrix.view())))
    } else {
        let matrix = table("affinity", affinity)?;
        solve(py, effort, move || solve_with(Pairs::Dense(matrix.view())))
    }
}

/// Matches two sets of points (rows) so that the distances within them agree to about width.
///
/// Position, rotation and reflection do not count. The options are `quadratic_assignment`'s.
#[pyfunction]
#[pyo3(signature = (source, target, width, **options))]
pub fn match_points<'py>(
    py: Python<'py>,
    source: &Object,
    target: &Object,
    width: f64,
    options: Option<&Bound<PyDict>>,
) -> PyResult<Object<'py>> {
    let (source, target) = (table("source", source)?, table("target", target)?);
    let options = solver_options(options)?;
    solve(py, table_effort(&source, &target, &options), move || {
        Ok(library::match_points(source.view(), target.view(), width, &options)?)
    })
}

/// Matches the nodes of two graphs so that the lengths of their edges agree to about width.
///
/// Each is a square table of lengths, with infinity where there is no edge. The options are
/// `quadratic_assignment`'s.
#[pyfunction]
#[pyo3(signature = (source, target, width, **options))]
pub fn match_graphs<'py>(
    py: Python<'py>,
    source: &Object,
    target: &Object,
    width: f64,
    options: Option<&Bound<PyDict>>,
) -> PyResult<Object<'py>> {
    let (source, target) = (table("source", source)?, table("target", target)?);
    let options = solver_options(options)?;
    solve(py, table_effort(&source, &target, &options), move || {
        Ok(library::match_graphs(source.view(), target.view(), width, &options)?)
    })
}

/// Gives each facility its own location p, for a low sum of flows(i, j) * distances(p(i), p(j)).
///
/// The options are `quadratic_assignment`'s.
#[pyfunction]
#[pyo3(signature = (flows, distances, **options))]
pub fn place_facilities<'py>(
    py: Python<'py>,
    flows: &Object,
    distances: &Object,
    options: Option<&Bound<PyDict>>,
) -> PyResult<Object<'py>> {
    let (flows, distances) = (table("flows", flows)?, table("distances", distances)?);
    let options = solver_options(options)?;
    solve(py, table_effort(&flows, &distances, &options), move || {
        Ok(library::place_facilities(flows.view(), distances.view(), &options)?)
    })
}
