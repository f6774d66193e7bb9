//! Scores of rankings and of maps.

use numpy::{IntoPyArray, PyArray1, PyArray2};
use pyo3::{
    prelude::*,
    types::{IntoPyDict, PyMapping},
};
use shapeprint_eval::{Evaluation, GroundTruth, Labels, Summary};
use shapeprint_matching::{PointMap, Ruler};
use shapeprint_vectors::{Reach, Reranking};

use crate::{
    Object,
    arguments::{as_path, choice},
    arrays::{Floats, Table, convert, floats, index_rows, integers, row_array},
    errors::invalid,
    mesh::{effort, mesh},
    results::record,
    threads::{Effort, compute},
};

const RERANKINGS: [(&str, Reranking); 2] =
    [("diffusion", Reranking::Diffusion), ("transduction", Reranking::Transduction)];

pub fn reranking(name: Option<&str>) -> PyResult<Option<Reranking>> {
    name.map(|name| choice("rerank", name, &RERANKINGS)).transpose()
}

fn class_names(classes: &Object) -> PyResult<Vec<Option<String>>> {
    convert(classes.py(), "class_names", (classes,))?.extract()
}

/// A label file, or a mapping from name to class.
pub fn labels(value: &Object) -> PyResult<Labels> {
    if let Some(path) = as_path(value)? {
        return compute(value.py(), Effort::LONG, move || Ok(Labels::read(path)?));
    }
    let mapping = value.cast::<PyMapping>()?;
    let pairs = class_names(mapping.keys()?.as_any())?
        .into_iter()
        .zip(class_names(mapping.values()?.as_any())?);
    Ok(Labels::from_pairs(pairs.filter_map(|(name, class)| name.zip(class))))
}

pub fn evaluation_record<'py>(py: Python<'py>, found: &Evaluation) -> PyResult<Object<'py>> {
    let scores = |summary: &Summary| summary.scores.named().into_py_dict(py);
    let classes = found.classes.iter().map(|(name, summary)| Ok((name, scores(summary)?)));
    let classes = classes.collect::<PyResult<Vec<_>>>()?.into_py_dict(py)?;
    let curve = row_array(py, found.micro.curve.points().map(<[f64; 2]>::from));
    let (micro, by_class) = (scores(&found.micro)?, scores(&found.macro_average)?);
    record(py, "Evaluation", (micro, by_class, classes, curve, found.micro.queries))
}

/// Scores a square matrix of distances by the measures of the Princeton Shape Benchmark.
///
/// Row i holds the distances from shape i. classes has a label for each shape, or None to leave it
/// out. Shapes of class -1, or in a class of one or two, are ranked but are not queries.
#[pyfunction]
pub fn evaluate<'py>(distances: &Object<'py>, classes: &Object) -> PyResult<Object<'py>> {
    let (py, distances) = (distances.py(), floats("distances", distances)?);
    let classes = class_names(classes)?;
    let found = compute(py, Effort(classes.len()).times(classes.len()), move || {
        let truth = GroundTruth::new(classes.iter().map(Option::as_deref));
        Ok(match distances {
            Floats::Single(distances) => shapeprint_eval::evaluate(distances.view(), &truth),
            Floats::Double(distances) => shapeprint_eval::evaluate(distances.view(), &truth),
        }?)
    })?;
    evaluation_record(py, &found)
}

/// Brings closer, in each row of a square matrix, what chains of near neighbours link to it.
///
/// method is "diffusion" or "transduction". reach is "near", or "wide" as for silhouettes. No labels
/// are used.
#[pyfunction]
#[pyo3(signature = (distances, method="diffusion", *, reach="near"))]
pub fn rerank<'py>(
    distances: &Object<'py>,
    method: &str,
    reach: &str,
) -> PyResult<Bound<'py, PyArray2<f32>>> {
    let reach = choice("reach", reach, &[("near", Reach::Near), ("wide", Reach::Wide)])?;
    let (py, method) = (distances.py(), choice("method", method, &RERANKINGS)?);
    let distances = Table::new(convert(py, "singles", ("distances", distances))?)?;
    let effort = distances.effort().times(20);
    let found =
        compute(py, effort, move || Ok(method.within(reach).apply_to_matrix(distances.view())?))?;
    Ok(found.into_pyarray(py))
}

/// How far a map onto target errs, along the surface, over the square root of the target's area.
///
/// targets has a target vertex, or -1, for each source vertex. truth has rows of a source vertex and
/// its true target vertex. The result has an error for each of those rows: NaN if it has no match.
#[pyfunction]
pub fn geodesic_errors<'py>(
    py: Python<'py>,
    target: &Object,
    targets: &Object,
    truth: &Object,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let (mesh, truth) = (mesh(target)?, index_rows("truth", truth)?);
    let vertex = |&number: &i64| match number {
        -1 => Ok(None),
        _ => number.try_into().map(Some).map_err(|_| invalid(format!("targets holds {number}"))),
    };
    let targets = integers("targets", targets)?;
    let targets = targets.numbers().iter().map(vertex).collect::<PyResult<_>>()?;
    let found = compute(py, effort(&mesh).times(truth.len().max(1)), move || {
        let map = PointMap::new(targets, mesh.positions().len())?;
        Ok(Ruler::new(&mesh)?.errors(&map, &truth)?.errors)
    })?;
    Ok(PyArray1::from_iter(py, found.into_iter().map(|error| error.unwrap_or(f64::NAN))))
}
