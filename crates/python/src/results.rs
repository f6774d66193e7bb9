//! Results are the plain dataclasses of `_results.py`, so that they print, pickle and are typed.

use pyo3::{call::PyCallArgs, prelude::*, sync::PyOnceLock};

use crate::Object;

pub fn class<'py>(py: Python<'py>, name: &str) -> PyResult<Object<'py>> {
    static MODULE: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    let module = MODULE.get_or_try_init(py, || py.import("shapeprint._results").map(Into::into))?;
    module.bind(py).getattr(name)
}

/// An instance of the class of this name, from its fields in order.
pub fn record<'py>(
    py: Python<'py>,
    name: &str,
    fields: impl PyCallArgs<'py>,
) -> PyResult<Object<'py>> {
    class(py, name)?.call1(fields)
}
