//! Distances along surfaces.

use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1, PyArray2};
use pyo3::{prelude::*, types::PyType};
use shapeprint_geodesic::{self as library, Links, Method};
use shapeprint_mesh::Mesh;

use crate::{
    Object,
    arguments::{choice, count},
    arrays::{index_array, indices},
    mesh::{PyMesh, effort, mesh},
    threads::{Effort, compute},
};

const METHODS: [(&str, Method); 4] = [
    ("exact", Method::Exact),
    ("fast-marching", Method::FastMarching),
    ("heat", Method::Heat),
    ("edges", Method::Edges(Links::Edges)),
];

fn method_for(mesh: &Mesh, name: Option<&str>) -> PyResult<Method> {
    name.map_or_else(|| Ok(Method::best_for(mesh)), |name| choice("method", name, &METHODS))
}

fn sweep_effort(mesh: &Mesh) -> Effort {
    effort(mesh).times(8)
}

/// For each vertex, the distance along the surface to the nearest of the source vertices.
///
/// method is "exact", "fast-marching", "heat" or "edges"; by default the most accurate that takes
/// the shape. Where no path leads, the distance is infinite.
#[pyfunction]
#[pyo3(signature = (shape, sources, method=None))]
pub fn geodesic_distances<'py>(
    py: Python<'py>,
    shape: &Object,
    sources: &Object,
    method: Option<&str>,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let (mesh, sources) = (mesh(shape)?, indices("sources", sources)?);
    let method = method_for(&mesh, method)?;
    // These two are one pass, in which other threads would be of little help.
    let is_one_pass = matches!(method, Method::FastMarching | Method::Edges(_));
    let effort = if is_one_pass { effort(&mesh) } else { sweep_effort(&mesh) };
    let found =
        compute(py, effort, move || Ok(library::geodesic_distances(&mesh, &sources, method)?))?;
    Ok(found.into_pyarray(py))
}

/// A shape prepared for any number of distance queries. method is as for `geodesic_distances`.
#[pyclass(module = "shapeprint", frozen)]
pub struct Geodesics {
    mesh: Arc<Mesh>,
    method: Option<String>,
    solver: Arc<library::Geodesics>,
}

#[pymethods]
impl Geodesics {
    #[new]
    #[pyo3(signature = (shape, method=None))]
    fn new(py: Python, shape: &Object, method: Option<String>) -> PyResult<Self> {
        let mesh = mesh(shape)?;
        let chosen = method_for(&mesh, method.as_deref())?;
        compute(py, sweep_effort(&mesh), move || {
            Ok(Self { solver: library::Geodesics::new(&mesh, chosen)?.into(), mesh, method })
        })
    }

    /// For each vertex, the distance to the nearest of the sources.
    fn distances<'py>(
        &self,
        py: Python<'py>,
        sources: &Object,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let (solver, sources) = (self.solver.clone(), indices("sources", sources)?);
        let found = compute(py, effort(&self.mesh), move || Ok(solver.distances(&sources)?))?;
        Ok(found.into_pyarray(py))
    }

    /// The distances from each source (rows) to each vertex (columns).
    fn table<'py>(&self, py: Python<'py>, sources: &Object) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let (solver, sources) = (self.solver.clone(), indices("sources", sources)?);
        let effort = sweep_effort(&self.mesh).times(sources.len());
        Ok(compute(py, effort, move || Ok(solver.table(&sources)?))?.into_pyarray(py))
    }

    /// Up to this many evenly spread vertices, starting with first.
    #[pyo3(signature = (points, first=0))]
    fn farthest_points<'py>(
        &self,
        py: Python<'py>,
        points: i64,
        first: i64,
    ) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let (points, first) = (count("points", points)?, count("first", first)?);
        let (solver, effort) = (self.solver.clone(), sweep_effort(&self.mesh));
        let found = compute(py, effort, move || Ok(solver.farthest_points(points, first)?))?;
        Ok(index_array(py, found))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (PyMesh, Option<String>)) {
        (py.get_type::<Self>(), (PyMesh::wrap(self.mesh.clone()), self.method.clone()))
    }
}
