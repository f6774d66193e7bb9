//! Laplacians, spectra and heat.

use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1};
use pyo3::{IntoPyObjectExt, prelude::*, types::PyType};
use shapeprint_mesh::Mesh;
use shapeprint_spectral::{
    Boundary, CloudOptions, Discretisation, EigenOptions, EigenvalueOptions, MeshLaplacian,
    Normalisation, PreparedShape, ShapeOptions, Spectrum, cotangent_laplacian, lowest_eigenpairs,
    point_cloud_laplacian, robust_laplacian,
};
use sprs::CsMat;

use crate::{
    Object,
    arguments::{choice, count},
    arrays::{Csr, sparse},
    mesh::{PyMesh, effort, mesh},
    results::record,
    threads::{Effort, compute},
};

const KINDS: [(&str, MeshLaplacian); 2] =
    [("robust", MeshLaplacian::Robust), ("cotangent", MeshLaplacian::Cotangent)];

/// The stiffness matrix L and the diagonal mass matrix M, as SciPy CSR arrays.
///
/// L is positive semi-definite. kind is "robust" (intrinsic Delaunay: any mesh or point cloud, no
/// negative weight) or "cotangent". Vertices are taken as they are: `repair` a soup first.
#[pyfunction]
#[pyo3(signature = (shape, kind="robust"))]
pub fn laplacian<'py>(
    py: Python<'py>,
    shape: &Object,
    kind: &str,
) -> PyResult<(Object<'py>, Object<'py>)> {
    let (mesh, kind) = (mesh(shape)?, choice("kind", kind, &KINDS)?);
    let (stiffness, mass) = compute(py, effort(&mesh), move || {
        let found = match kind {
            MeshLaplacian::Cotangent => cotangent_laplacian(&mesh),
            _ if mesh.is_point_cloud() => point_cloud_laplacian(&mesh, &CloudOptions::default()),
            _ => robust_laplacian(&mesh),
        }?;
        let (stiffness, mass) = found.into_parts();
        Ok((Csr::new(stiffness)?, Csr::diagonal(mass)))
    })?;
    Ok((stiffness.into_scipy(py)?, mass.into_scipy(py)?))
}

/// The k lowest Laplace-Beltrami eigenpairs, or all if there are fewer, in the shape's units.
///
/// Any mesh or point cloud will do. A repaired copy gets the robust Laplacian, and row i of the
/// result is still vertex i.
#[pyfunction]
#[pyo3(signature = (shape, k=100))]
pub fn spectrum<'py>(py: Python<'py>, shape: &Object, k: i64) -> PyResult<Object<'py>> {
    let (mesh, k) = (mesh(shape)?, count("k", k)?);
    let effort = effort(&mesh).times(usize::max(k, 10));
    spectrum_record(py, compute(py, effort, move || Ok(shapeprint_spectral::spectrum(&mesh, k)?))?)
}

fn spectrum_record(py: Python, found: Spectrum) -> PyResult<Object> {
    let [values, mass, residuals] =
        [found.values, found.mass, found.residuals].map(|list| list.into_pyarray(py));
    let vectors = found.vectors.into_pyarray(py);
    record(py, "Spectrum", (values, vectors, mass, residuals, found.components))
}

/// The k lowest Laplace-Beltrami eigenvalues alone, zeros included.
///
/// laplacian is "robust", or "cotangent" for linear finite elements with the consistent mass matrix.
/// boundary is "neumann" or "dirichlet". normalise is None, "area" or "volume".
#[pyfunction]
#[pyo3(signature = (shape, k=100, *, laplacian="robust", boundary="neumann", normalise=None))]
pub fn eigenvalues<'py>(
    py: Python<'py>,
    shape: &Object,
    k: i64,
    laplacian: &str,
    boundary: &str,
    normalise: Option<&str>,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let kinds = [("robust", Discretisation::Robust), ("cotangent", Discretisation::Cotangent)];
    let borders = [("neumann", Boundary::Neumann), ("dirichlet", Boundary::Dirichlet)];
    let sizes = [("area", Normalisation::Area), ("volume", Normalisation::Volume)];
    let size = normalise.map(|size| choice("normalise", size, &sizes)).transpose()?;
    let options = EigenvalueOptions {
        count: count("k", k)?,
        discretisation: choice("laplacian", laplacian, &kinds)?,
        boundary: choice("boundary", boundary, &borders)?,
        normalisation: size.unwrap_or(Normalisation::None),
        ..EigenvalueOptions::default()
    };
    let mesh = mesh(shape)?;
    let found = compute(py, effort(&mesh).times(options.count.max(10)), move || {
        Ok(shapeprint_spectral::eigenvalues(&mesh, &options)?.values)
    })?;
    Ok(found.into_pyarray(py))
}

/// The k lowest eigenvalues, ascending, and the (n, k) eigenvectors of stiffness x = λ mass x.
///
/// Both matrices are symmetric, and mass is positive definite; by default it is the identity.
/// tolerance bounds each residual, relative to the largest value returned.
#[pyfunction]
#[pyo3(signature = (stiffness, mass=None, k=100, *, tolerance=1e-6, seed=0))]
pub fn eigenpairs<'py>(
    py: Python<'py>,
    stiffness: &Object,
    mass: Option<&Object>,
    k: i64,
    tolerance: f64,
    seed: u64,
) -> PyResult<Object<'py>> {
    let stiffness = sparse("stiffness", stiffness)?;
    let mass = mass.map(|mass| sparse("mass", mass)).transpose()?;
    let options = EigenOptions { count: count("k", k)?, tolerance, seed };
    let effort = Effort(stiffness.nnz() + stiffness.rows()).times(options.count);
    let found = compute(py, effort, move || {
        let mass = mass.unwrap_or_else(|| CsMat::eye(stiffness.rows()));
        Ok(lowest_eigenpairs(stiffness.view(), mass.view(), &options)?)
    })?;
    (found.values.into_pyarray(py), found.vectors.into_pyarray(py)).into_bound_py_any(py)
}

/// The heat at each vertex, this time after a unit was put on vertex source.
///
/// time is in the shape's units of length, squared. No truncated spectrum is involved.
#[pyfunction]
pub fn heat_kernel<'py>(
    py: Python<'py>,
    shape: &Object,
    source: i64,
    time: f64,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let (mesh, source) = (mesh(shape)?, count("source", source)?);
    let found = compute(py, effort(&mesh).times(20), move || {
        Ok(shapeprint_spectral::heat_kernel(&mesh, source, time)?)
    })?;
    Ok(found.into_pyarray(py))
}

/// A shape with its k lowest eigenpairs, solved once for any number of descriptors.
///
/// laplacian is "robust" or "cotangent". Pass it wherever a shape is asked for.
#[pyclass(name = "PreparedShape", module = "shapeprint", frozen)]
pub struct Prepared {
    pub mesh: Arc<Mesh>,
    pub shape: Arc<PreparedShape>,
    laplacian: String,
}

#[pymethods]
impl Prepared {
    #[new]
    #[pyo3(signature = (shape, k=100, laplacian="robust"))]
    fn new(py: Python, shape: &Object, k: i64, laplacian: &str) -> PyResult<Self> {
        let (mesh, eigenpairs) = (mesh(shape)?, count("k", k)?);
        let kind = choice("laplacian", laplacian, &KINDS)?;
        let laplacian = laplacian.into();
        compute(py, effort(&mesh).times(eigenpairs), move || {
            let options = ShapeOptions { eigenpairs, laplacian: kind, ..ShapeOptions::default() };
            let shape = PreparedShape::new(&mesh, &options)?;
            shape.modes()?;
            Ok(Self { mesh, shape: shape.into(), laplacian })
        })
    }

    /// The eigenpairs, with a row for each vertex of the shape as it was given.
    fn spectrum<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let shape = self.shape.clone();
        spectrum_record(py, compute(py, effort(&self.mesh), move || Ok(shape.spectrum()?))?)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (PyMesh, usize, String)) {
        let (mesh, k) = (PyMesh::wrap(self.mesh.clone()), self.shape.options().eigenpairs);
        (py.get_type::<Self>(), (mesh, k, self.laplacian.clone()))
    }
}
