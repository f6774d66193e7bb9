//! The `Mesh` class, and everything else that may stand for a shape.

mod colouring;
pub mod operations;

use std::sync::Arc;

use numpy::PyArray2;
use pyo3::{
    IntoPyObjectExt,
    prelude::*,
    sync::PyOnceLock,
    types::{PyIterator, PyTuple},
};
use shapeprint_mesh::{Colouring, Mesh, Point};

use crate::{
    Object,
    arguments::as_path,
    arrays::{Table, convert, index_rows, row_array},
    errors::invalid,
    spectral::Prepared,
    threads::Effort,
};

/// A triangle mesh, or without faces a point cloud. It never changes.
///
/// vertices is (n, 3), and faces is (m, 3), counted from 0. colours is (n, 3), from 0 to 255.
/// It unpacks as `vertices, faces = mesh`.
#[pyclass(name = "Mesh", module = "shapeprint", frozen)]
pub struct PyMesh {
    mesh: Arc<Mesh>,
    vertices: PyOnceLock<Py<PyAny>>,
    faces: PyOnceLock<Py<PyAny>>,
}

impl PyMesh {
    pub fn wrap(mesh: impl Into<Arc<Mesh>>) -> Self {
        Self { mesh: mesh.into(), vertices: PyOnceLock::new(), faces: PyOnceLock::new() }
    }
}

#[pymethods]
impl PyMesh {
    #[new]
    #[pyo3(signature = (vertices, faces=None, colours=None))]
    fn new(vertices: &Object, faces: Option<&Object>, colours: Option<&Object>) -> PyResult<Self> {
        let mut mesh = from_arrays(vertices, faces)?;
        if let Some(colours) = colours {
            let colours = Colouring::Vertex(colouring::colours(colours)?);
            mesh = mesh.with_colouring(colours).map_err(invalid)?;
        }
        Ok(Self::wrap(mesh))
    }

    /// The (n, 3) positions, read-only.
    #[getter]
    fn vertices(&self, py: Python) -> PyResult<&Py<PyAny>> {
        let positions = self.mesh.positions().iter().map(|point| [point.x, point.y, point.z]);
        self.vertices.get_or_try_init(py, || read_only(row_array(py, positions)))
    }

    /// The (m, 3) vertex numbers of the triangles, read-only.
    #[getter]
    fn faces(&self, py: Python) -> PyResult<&Py<PyAny>> {
        let triangles = self.mesh.triangles().iter().map(|triangle| triangle.map(i64::from));
        self.faces.get_or_try_init(py, || read_only(row_array(py, triangles)))
    }

    /// The (n, 3) sRGB colours, or None unless the colour is given by vertex.
    #[getter]
    fn colours(&self, py: Python) -> PyResult<Option<Py<PyAny>>> {
        let Some(Colouring::Vertex(colours)) = self.mesh.colouring() else { return Ok(None) };
        read_only(row_array(py, colours.iter().copied())).map(Some)
    }

    /// The summed area of the triangles.
    #[getter]
    fn area(&self, py: Python) -> f64 {
        py.detach(|| self.mesh.area())
    }

    /// The volume inside a closed surface; negative if it is wound inward.
    #[getter]
    fn volume(&self, py: Python) -> f64 {
        py.detach(|| self.mesh.volume())
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        PyTuple::new(py, [self.vertices(py)?, self.faces(py)?])?.try_iter()
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.mesh == other.mesh
    }

    fn __repr__(&self) -> String {
        let (vertices, faces) = (self.mesh.positions().len(), self.mesh.triangles().len());
        format!("<Mesh: {vertices} vertices, {faces} faces>")
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let colouring = self.mesh.colouring().map(|found| colouring::to_plain(py, found));
        let parts = (self.vertices(py)?, self.faces(py)?, colouring.transpose()?);
        (py.get_type::<Self>().getattr("_unpickle")?, parts).into_bound_py_any(py)
    }

    #[classmethod]
    fn _unpickle(
        _class: &Bound<pyo3::types::PyType>,
        vertices: &Object,
        faces: &Object,
        colouring: Option<&Object>,
    ) -> PyResult<Self> {
        let mut mesh = from_arrays(vertices, Some(faces))?;
        if let Some(plain) = colouring {
            mesh = mesh.with_colouring(colouring::from_plain(plain)?).map_err(invalid)?;
        }
        Ok(Self::wrap(mesh))
    }
}

/// A write would change the array but not the mesh.
fn read_only<T>(array: Bound<PyArray2<T>>) -> PyResult<Py<PyAny>> {
    array.call_method1("setflags", (false,))?;
    Ok(array.into_any().unbind())
}

fn from_arrays(vertices: &Object, faces: Option<&Object>) -> PyResult<Mesh> {
    let table = Table::new(convert(vertices.py(), "real_rows", ("vertices", vertices, 3))?)?;
    let positions = table.numbers().as_chunks().0.iter().map(|&row: &[f64; 3]| Point::from(row));
    let triangles = faces.map(|faces| index_rows("faces", faces)).transpose()?;
    Mesh::new(positions.collect(), triangles.unwrap_or_default()).map_err(invalid)
}

/// A `Mesh`, a `PreparedShape`, a path, or whatever `_arrays.py` takes apart into arrays.
pub fn mesh(shape: &Object) -> PyResult<Arc<Mesh>> {
    if let Ok(known) = shape.cast::<PyMesh>() {
        return Ok(known.get().mesh.clone());
    }
    if let Ok(prepared) = shape.cast::<Prepared>() {
        return Ok(prepared.get().mesh.clone());
    }
    if let Some(path) = as_path(shape)? {
        return Ok(operations::read(shape.py(), path)?.mesh);
    }
    let (vertices, faces): (Object, Option<Object>) =
        convert(shape.py(), "shape_parts", (shape,))?.extract()?;
    from_arrays(&vertices, faces.as_ref()).map(Arc::new)
}

/// That of one pass over a shape.
pub fn effort(mesh: &Mesh) -> Effort {
    // A cloud is first triangulated among each point's neighbours.
    let per_vertex = if mesh.is_point_cloud() { 60 } else { 1 };
    Effort(mesh.positions().len() * per_vertex + mesh.triangles().len())
}
