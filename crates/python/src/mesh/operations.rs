//! Reading, writing and remaking meshes.

use std::{fs, path::PathBuf};

use numpy::PyArray2;
use pyo3::prelude::*;
use shapeprint_mesh::SimplifyOptions;
use shapeprint_mesh_io::ReadOptions;

use super::{PyMesh, effort, mesh};
use crate::{
    Object,
    arguments::count,
    arrays::{index_array, row_array},
    errors::warn,
    results::record,
    threads::{Effort, compute},
};

/// Reads a mesh or a point cloud with its colour. Vertex i of the file is row i.
///
/// The extension gives the format. What had to be left out, such as a missing texture, is a warning.
#[pyfunction]
pub fn read(py: Python, path: PathBuf) -> PyResult<PyMesh> {
    let size = fs::metadata(&path).map_or(Effort::LONG, |file| Effort(file.len() as usize / 16));
    let model = compute(py, size, move || {
        Ok(shapeprint_mesh_io::read_with(path, &ReadOptions::default())?)
    })?;
    model.warnings.iter().try_for_each(|warning| warn(py, warning))?;
    Ok(PyMesh::wrap(model.mesh))
}

/// Writes a shape in the format of the path's extension. The file appears whole or not at all.
#[pyfunction]
pub fn write(py: Python, path: PathBuf, shape: &Object) -> PyResult<()> {
    let mesh = mesh(shape)?;
    compute(py, effort(&mesh), move || Ok(shapeprint_mesh_io::write(path, &mesh)?))
}

/// A copy that is welded, wound outward, and rid of repeated and collapsed triangles.
///
/// Spectra, descriptors, geodesics and maps do this by themselves.
#[pyfunction]
pub fn repair<'py>(py: Python<'py>, shape: &Object) -> PyResult<Object<'py>> {
    let mesh = mesh(shape)?;
    let found = compute(py, effort(&mesh), move || Ok(shapeprint_mesh::repair(&mesh)))?;
    record(py, "Remeshed", (PyMesh::wrap(found.mesh), index_array(py, found.vertex_map)))
}

/// A copy with at most this many faces, or as few as keep its topology, by quadric edge collapses.
#[pyfunction]
pub fn simplify<'py>(py: Python<'py>, shape: &Object, faces: i64) -> PyResult<Object<'py>> {
    let (mesh, faces) = (mesh(shape)?, count("faces", faces)?);
    let found = compute(py, effort(&mesh).times(8), move || {
        Ok(shapeprint_mesh::simplify(&mesh, &SimplifyOptions::to_triangles(faces))?)
    })?;
    record(py, "Remeshed", (PyMesh::wrap(found.mesh), index_array(py, found.vertex_map)))
}

/// A (points, 3) array of random points on the surface, uniform by area.
#[pyfunction]
#[pyo3(signature = (shape, points, *, seed=0))]
pub fn sample_surface<'py>(
    py: Python<'py>,
    shape: &Object,
    points: i64,
    seed: u64,
) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let (mesh, points) = (mesh(shape)?, count("points", points)?);
    let found = compute(py, Effort(effort(&mesh).0.max(points)), move || {
        Ok(shapeprint_mesh::sample_surface(&mesh, points, seed)?)
    })?;
    Ok(row_array(py, found.iter().map(|sample| <[f64; 3]>::from(sample.position))))
}
