//! Persistence diagrams, their distances and their vectors.

use ndarray::Axis;
use numpy::{IntoPyArray, PyArray2};
use pyo3::prelude::*;
use shapeprint_descriptors::ShapeComplex;
use shapeprint_persistence::{
    self as library, Complex, Diagram, ImageOptions, LandscapeOptions, Norm, Sweep,
    WassersteinOptions,
};

use crate::{
    Object,
    arguments::{choice, count},
    arrays::{self, index_rows, row_array, rows},
    errors::{Outcome, invalid, warn},
    mesh::{effort, mesh},
    results::record,
    threads::{Effort, compute, compute_serial},
};

/// Which diagram of a function is wanted.
#[derive(Clone, Copy)]
struct Wanted {
    dimension: usize,
    sweep: Sweep,
}

impl Wanted {
    fn new(dimension: i64, superlevel: bool) -> PyResult<Self> {
        if !(0..=2).contains(&dimension) {
            return Err(invalid(format!("dimension must be 0, 1 or 2, not {dimension}")));
        }
        let sweep = if superlevel { Sweep::Superlevel } else { Sweep::Sublevel };
        Ok(Self { dimension: dimension as usize, sweep })
    }

    fn of(self, complex: &Complex, values: &[f64]) -> Outcome<Diagram> {
        Ok(match self.dimension {
            0 => complex.diagram(values, self.sweep)?,
            higher => complex.diagrams(values, self.sweep)?[higher].clone(),
        })
    }
}

fn diagram_record(py: Python, Diagram { points, vertices }: Diagram) -> PyResult<Object> {
    let ends = vertices.iter().map(|&(birth, death)| [birth.into(), death.map_or(-1, i64::from)]);
    record(py, "Diagram", (row_array(py, points), row_array(py, ends)))
}

/// The persistence diagram of a value at each vertex of a mesh or a point cloud.
///
/// dimension is 0 for components, 1 for loops or 2 for voids. The level rises, or with superlevel
/// falls. Vertices at one place count as one, unless their values differ.
#[pyfunction]
#[pyo3(signature = (shape, values, dimension=0, *, superlevel=false))]
pub fn persistence<'py>(
    py: Python<'py>,
    shape: &Object,
    values: &Object,
    dimension: i64,
    superlevel: bool,
) -> PyResult<Object<'py>> {
    let (mesh, values) = (mesh(shape)?, arrays::values("values", values)?);
    let wanted = Wanted::new(dimension, superlevel)?;
    let (found, conflict) = compute(py, effort(&mesh), move || {
        let shape = ShapeComplex::new(&mesh, values.view().insert_axis(Axis(1)))?;
        let found = wanted.of(&shape.complex, &shape.values.column(0).to_vec())?;
        Ok((found.renumbered(&shape.originals), shape.conflict))
    })?;
    if let Some([a, b]) = conflict {
        warn(py, format!("vertices {a} and {b} coincide but differ in value, so none are welded"))?;
    }
    diagram_record(py, found)
}

/// Like `persistence`, on a graph with the given (m, 2) edges and a vertex for each value.
#[pyfunction]
#[pyo3(signature = (edges, values, dimension=0, *, superlevel=false))]
pub fn graph_persistence<'py>(
    py: Python<'py>,
    edges: &Object,
    values: &Object,
    dimension: i64,
    superlevel: bool,
) -> PyResult<Object<'py>> {
    let (edges, values) = (index_rows("edges", edges)?, arrays::values("values", values)?);
    let wanted = Wanted::new(dimension, superlevel)?;
    let found = compute(py, Effort(values.effort().0 + edges.len()), move || {
        wanted.of(&Complex::graph(values.numbers().len(), &edges)?, values.numbers())
    })?;
    diagram_record(py, found)
}

/// Like `persistence`, on a signal, an image or (in dimension 0) a volume.
///
/// Each sample is joined to the next along each axis. Vertices are places in `values.ravel()`.
#[pyfunction]
#[pyo3(signature = (values, dimension=0, *, superlevel=false))]
pub fn grid_persistence<'py>(
    py: Python<'py>,
    values: &Object,
    dimension: i64,
    superlevel: bool,
) -> PyResult<Object<'py>> {
    let (values, wanted) = (arrays::grid("values", values)?, Wanted::new(dimension, superlevel)?);
    let found = compute(py, values.effort(), move || {
        wanted.of(&Complex::grid(values.view().shape())?, values.numbers())
    })?;
    diagram_record(py, found)
}

fn distance_effort(first: &[[f64; 2]], second: &[[f64; 2]]) -> Effort {
    Effort(first.len() + second.len()).times(50)
}

/// The exact bottleneck distance between two diagrams, or arrays of (birth, death) rows.
#[pyfunction]
pub fn bottleneck(py: Python, first: &Object, second: &Object) -> PyResult<f64> {
    let (first, second) = (rows("first", first)?, rows("second", second)?);
    compute_serial(py, distance_effort(&first, &second), move || {
        Ok(library::bottleneck(&first, &second)?)
    })
}

/// The Wasserstein distance between two diagrams: never too low, and at most relative_error too high.
///
/// norm, "maximum" or "euclidean", measures each step.
#[pyfunction]
#[pyo3(signature = (first, second, order=1.0, *, norm="maximum", relative_error=0.01))]
pub fn wasserstein(
    first: &Object,
    second: &Object,
    order: f64,
    norm: &str,
    relative_error: f64,
) -> PyResult<f64> {
    let (py, first, second) = (first.py(), rows("first", first)?, rows("second", second)?);
    let norm = choice("norm", norm, &[("maximum", Norm::Maximum), ("euclidean", Norm::Euclidean)])?;
    compute(py, distance_effort(&first, &second), move || {
        let options = WassersteinOptions { order, norm, relative_error };
        Ok(library::wasserstein(&first, &second, &options)?)
    })
}

/// Persistence landscapes: a row for each layer, sampled from the first level to the second.
#[pyfunction]
#[pyo3(signature = (diagram, levels, *, samples=100, layers=5))]
pub fn landscapes<'py>(
    py: Python<'py>,
    diagram: &Object,
    levels: [f64; 2],
    samples: i64,
    layers: i64,
) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let points = rows("diagram", diagram)?;
    let (samples, layers) = (count("samples", samples)?, count("layers", layers)?);
    let found = compute(py, Effort(points.len().max(layers)).times(samples), move || {
        Ok(library::landscapes(&points, &LandscapeOptions { range: levels, samples, layers })?)
    })?;
    Ok(found.into_pyarray(py))
}

/// A persistence image of the finite points: size rows over lifetimes, and size columns over births.
///
/// births and lifetimes are ranges. spread is the standard deviation of each point's Gaussian.
#[pyfunction]
#[pyo3(signature = (diagram, births, lifetimes, spread, *, size=20))]
pub fn persistence_image<'py>(
    diagram: &Object<'py>,
    births: [f64; 2],
    lifetimes: [f64; 2],
    spread: f64,
    size: i64,
) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let (py, points, size) = (diagram.py(), rows("diagram", diagram)?, count("size", size)?);
    let found = compute(py, Effort(points.len().max(size)).times(size), move || {
        let options = ImageOptions { births, lifetimes, size: [size; 2], spread };
        Ok(library::image(&library::without_infinite(&points), &options)?)
    })?;
    Ok(found.into_pyarray(py))
}
