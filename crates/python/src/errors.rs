//! From the libraries' errors to Python's ordinary exceptions.

use std::{error::Error, ffi::CString, io, path::Path};

use pyo3::{
    exceptions::{
        PyBlockingIOError, PyIsADirectoryError, PyKeyError, PyOSError, PyPermissionError,
        PyUserWarning, PyValueError,
    },
    prelude::*,
};
use shapeprint_eval::Error as EvalError;
use shapeprint_mesh_io::Error as ReadError;
use shapeprint_retrieval::Error as IndexError;

/// The error of any library, or a Python exception on its way out.
pub type Failure = Box<dyn Error + Send + Sync>;
pub type Outcome<T> = Result<T, Failure>;

pub fn invalid(message: impl ToString) -> PyErr {
    PyValueError::new_err(message.to_string())
}

/// Whatever is not the file system's doing is a fault of the input, and so a `ValueError`.
pub fn exception(failure: Failure) -> PyErr {
    let failure = match failure.downcast::<PyErr>() {
        Ok(raised) => return *raised,
        Err(failure) => failure,
    };
    let message = failure.to_string();
    match (failure.downcast_ref(), failure.downcast_ref(), failure.downcast_ref()) {
        (Some(ReadError::Io { path, cause }), ..)
        | (_, Some(EvalError::Io { path, cause }), _)
        | (
            ..,
            Some(IndexError::Io { path, cause } | IndexError::Write(ReadError::Io { path, cause })),
        ) => os_error(path, cause),
        (Some(ReadError::Folder { .. }), ..) => PyIsADirectoryError::new_err(message),
        (.., Some(IndexError::UnknownName { .. })) => PyKeyError::new_err(message),
        (.., Some(IndexError::ReadOnly { .. })) => PyPermissionError::new_err(message),
        (.., Some(IndexError::Busy { .. })) => PyBlockingIOError::new_err(message),
        (.., Some(IndexError::Database { .. } | IndexError::Unavailable { .. })) => {
            PyOSError::new_err(message)
        }
        _ => invalid(message),
    }
}

pub fn os_error(path: &Path, cause: &io::Error) -> PyErr {
    let message = format!("{}: {cause}", path.display());
    match (cause.raw_os_error().filter(|_| cfg!(unix)), cause.kind()) {
        // Python picks the subclass from the number.
        (Some(number), _) => {
            let text = cause.to_string().replace(&format!(" (os error {number})"), "");
            PyOSError::new_err((number, text, path.as_os_str().to_owned()))
        }
        (None, io::ErrorKind::Other | io::ErrorKind::InvalidData) => invalid(message),
        (None, kind) => io::Error::new(kind, message).into(),
    }
}

pub fn warn(py: Python, message: impl ToString) -> PyResult<()> {
    let message = CString::new(message.to_string().replace('\0', " "))?;
    PyErr::warn(py, &py.get_type::<PyUserWarning>(), &message, 1)
}
