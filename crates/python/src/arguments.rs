//! Numbers, names and paths, with errors that name the argument.

use std::path::PathBuf;

use pyo3::{intern, prelude::*, types::PyString};

use crate::{Object, errors::invalid};

pub fn count<T: TryFrom<i64>>(name: &str, value: i64) -> PyResult<T> {
    let fault = if value < 0 { "must not be negative" } else { "is too large" };
    T::try_from(value).map_err(|_| invalid(format!("{name} {fault}: {value}")))
}

/// The value that `given` names.
pub fn choice<T: Clone>(name: &str, given: &str, choices: &[(&str, T)]) -> PyResult<T> {
    let found = choices.iter().find(|choice| choice.0 == given);
    found.map(|choice| choice.1.clone()).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|choice| format!("'{}'", choice.0)).collect();
        invalid(format!("{name} must be one of {}, not '{given}'", names.join(", ")))
    })
}

/// The path, if the object is a string or path-like.
pub fn as_path(object: &Object) -> PyResult<Option<PathBuf>> {
    let is_path = object.is_instance_of::<PyString>()
        || object.hasattr(intern!(object.py(), "__fspath__"))?;
    is_path.then(|| object.extract()).transpose()
}

/// Converts each item of any iterable. A lone string or path counts as one item.
pub fn each<'py, T>(
    items: &Object<'py>,
    mut convert: impl FnMut(&Object<'py>) -> PyResult<T>,
) -> PyResult<Vec<T>> {
    if as_path(items)?.is_some() {
        return Ok(vec![convert(items)?]);
    }
    items.try_iter()?.map(|item| convert(&item?)).collect()
}

pub fn paths(items: &Object) -> PyResult<Vec<PathBuf>> {
    each(items, |item| item.extract())
}

pub fn names(items: &Object) -> PyResult<Vec<String>> {
    each(items, |item| item.extract())
}
