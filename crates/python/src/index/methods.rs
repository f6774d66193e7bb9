//! The retrieval methods, and their use on shapes in memory.

use std::collections::BTreeMap;

use ndarray::Array2;
use numpy::{IntoPyArray, PyArray1, PyArray2};
use pyo3::{exceptions::PyMemoryError, prelude::*};
use rayon::prelude::*;
use shapeprint_retrieval::{AnyMethod, FittedMethod, ShapeRef, methods::all};

use crate::{
    Object,
    arguments::{choice, each},
    errors::Outcome,
    mesh::mesh,
    threads::{Effort, compute},
};

pub fn named(name: &str) -> PyResult<AnyMethod> {
    choice("method", name, &Vec::from_iter(all().into_iter().map(|method| (method.name(), method))))
}

/// The name and a summary of each retrieval method.
#[pyfunction]
pub fn methods() -> BTreeMap<&'static str, &'static str> {
    all().iter().map(|method| (method.name(), method.summary())).collect()
}

/// Room for the distances among so many shapes.
pub fn square(shapes: usize) -> Outcome<Vec<f32>> {
    let (mut numbers, size) = (Vec::new(), shapes.saturating_mul(shapes));
    let refusal = |_| PyMemoryError::new_err(format!("no room for {shapes} × {shapes} distances"));
    numbers.try_reserve_exact(size).map_err(refusal)?;
    numbers.resize(size, 0.0);
    Ok(numbers)
}

/// Fits a method on the shapes, describes them, and passes both results to `finish`.
fn describe<T: Send + 'static>(
    shapes: &Object,
    method: &str,
    finish: fn(FittedMethod, Vec<Vec<f32>>) -> Outcome<T>,
) -> PyResult<T> {
    let (method, meshes) = (named(method)?, each(shapes, mesh)?);
    compute(shapes.py(), Effort::LONG, move || {
        let shapes = Vec::from_iter(meshes.iter().map(|mesh| ShapeRef::Surface(mesh)));
        let fitted = method.fit_on(&shapes)?;
        let signatures = shapes.par_iter().enumerate().map(|(place, &shape)| {
            fitted.describe(shape).map_err(|cause| format!("shapes[{place}]: {cause}"))
        });
        let signatures = signatures.collect::<Result<_, _>>()?;
        finish(fitted, signatures)
    })
}

/// An array for each shape, by one of `methods()`, which is first fitted on these shapes.
///
/// Most methods give arrays of one length, for `numpy.stack`. Those of different calls are
/// comparable only if the method learns nothing: use an `Index` to keep a fitted model.
#[pyfunction]
#[pyo3(signature = (shapes, method="auto"))]
pub fn signatures<'py>(
    shapes: &Object<'py>,
    method: &str,
) -> PyResult<Vec<Bound<'py, PyArray1<f32>>>> {
    let rows = describe(shapes, method, |_, rows| Ok(rows))?;
    Ok(rows.into_iter().map(|row| row.into_pyarray(shapes.py())).collect())
}

/// The distances among shapes by one of `methods()`, which is first fitted on them.
#[pyfunction]
#[pyo3(signature = (shapes, method="auto"))]
pub fn distance_matrix<'py>(
    shapes: &Object<'py>,
    method: &str,
) -> PyResult<Bound<'py, PyArray2<f32>>> {
    let table = describe(shapes, method, |fitted, rows| {
        let (shapes, mut numbers) = (rows.len(), square(rows.len())?);
        numbers.par_iter_mut().enumerate().for_each(|(cell, distance)| {
            let (from, to) = (cell / shapes, cell % shapes);
            if from != to {
                *distance = fitted.distance(&rows[from], &rows[to]);
            }
        });
        Ok(Array2::from_shape_vec((shapes, shapes), numbers)?)
    })?;
    Ok(table.into_pyarray(shapes.py()))
}
