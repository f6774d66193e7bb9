//! NumPy and SciPy arrays in and out. `_arrays.py` settles dtypes, strides and shapes.

use ndarray::{ArrayView, Dimension, Ix1, Ix2, IxDyn, RawArrayView};
use numpy::{Element, IntoPyArray, PyArray, PyArray1, PyArray2, PyArrayMethods};
use pyo3::{call::PyCallArgs, prelude::*, sync::PyOnceLock};
use sprs::CsMat;

use crate::{
    Object,
    errors::{Outcome, invalid},
    threads::Effort,
};

/// Calls a function of `_arrays.py`.
pub fn convert<'py>(
    py: Python<'py>,
    function: &str,
    arguments: impl PyCallArgs<'py>,
) -> PyResult<Object<'py>> {
    static MODULE: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    let module = MODULE.get_or_try_init(py, || py.import("shapeprint._arrays").map(Into::into))?;
    module.bind(py).call_method1(function, arguments)
}

/// A row-major NumPy array, kept alive so that a job can read it in place, even an abandoned one.
pub struct Held<T, D> {
    view: RawArrayView<T, D>,
    _owner: Py<PyAny>,
}

// SAFETY: the pointer is only read, and its owner may be sent to and shared with any thread.
unsafe impl<T: Sync, D: Send> Send for Held<T, D> {}
// SAFETY: as above.
unsafe impl<T: Sync, D: Sync> Sync for Held<T, D> {}

pub type Table<T = f64> = Held<T, Ix2>;
pub type Values = Held<f64, Ix1>;

impl<T: Element, D: Dimension> Held<T, D> {
    /// Takes what `_arrays.py` returned, which is aligned and contiguous.
    pub fn new(array: Object) -> PyResult<Self> {
        let view = array.cast::<PyArray<T, D>>()?.as_raw_array();
        Ok(Self { view, _owner: array.unbind() })
    }

    pub fn view(&self) -> ArrayView<'_, T, D> {
        // SAFETY: NumPy neither frees nor resizes an array to which a reference is held. As with
        // NumPy's own functions, other threads must not write to it meanwhile.
        unsafe { self.view.clone().deref_into_view() }
    }

    pub fn numbers(&self) -> &[T] {
        self.view().to_slice().expect("arrays are made contiguous")
    }

    pub fn effort(&self) -> Effort {
        Effort(self.view.len())
    }
}

pub fn table(name: &str, value: &Object) -> PyResult<Table> {
    Held::new(convert(value.py(), "reals", (name, value, 2))?)
}

pub fn values(name: &str, value: &Object) -> PyResult<Values> {
    Held::new(convert(value.py(), "reals", (name, value, 1))?)
}

pub fn grid(name: &str, value: &Object) -> PyResult<Held<f64, IxDyn>> {
    Held::new(convert(value.py(), "grid", (name, value))?)
}

/// A table for the functions that are quicker, or need half the memory, in single precision.
pub enum Floats {
    Single(Table<f32>),
    Double(Table),
}

pub fn floats(name: &str, value: &Object) -> PyResult<Floats> {
    let array = convert(value.py(), "floats", (name, value))?;
    if array.is_instance_of::<PyArray2<f32>>() {
        Held::new(array).map(Floats::Single)
    } else {
        Held::new(array).map(Floats::Double)
    }
}

pub fn rows<const N: usize>(name: &str, value: &Object) -> PyResult<Vec<[f64; N]>> {
    let table = Table::new(convert(value.py(), "real_rows", (name, value, N))?)?;
    Ok(table.numbers().as_chunks().0.to_vec())
}

pub fn index_rows<const N: usize>(name: &str, value: &Object) -> PyResult<Vec<[u32; N]>> {
    let table = Table::<i64>::new(convert(value.py(), "integer_rows", (name, value, N))?)?;
    narrow(name, table.numbers())
}

/// One index, or a list of them.
pub fn indices(name: &str, value: &Object) -> PyResult<Vec<u32>> {
    narrow::<1>(name, integers(name, value)?.numbers()).map(Vec::into_flattened)
}

pub fn integers(name: &str, value: &Object) -> PyResult<Held<i64, Ix1>> {
    Held::new(convert(value.py(), "integer_list", (name, value))?)
}

fn narrow<const N: usize>(name: &str, numbers: &[i64]) -> PyResult<Vec<[u32; N]>> {
    let (mut rows, mut bits) = (vec![[0; N]; numbers.len() / N], 0);
    // Without an early exit, this pass is vectorised.
    for (index, &number) in rows.as_flattened_mut().iter_mut().zip(numbers) {
        (*index, bits) = (number as u32, bits | number);
    }
    if bits >> u32::BITS == 0 {
        return Ok(rows);
    }
    let place = numbers.iter().position(|&number| u32::try_from(number).is_err()).unwrap_or(0);
    Err(invalid(format!("{name}[{}] holds {}, which is no index", place / N, numbers[place])))
}

/// Any SciPy sparse matrix, or a dense one.
pub fn sparse(name: &str, value: &Object) -> PyResult<CsMat<f64>> {
    let (shape, starts, columns, entries): (_, Object, Object, Object) =
        convert(value.py(), "sparse_parts", (name, value))?.extract()?;
    let places = |list| -> PyResult<Vec<usize>> {
        Ok(integers(name, list)?.numbers().iter().map(|&place| place as usize).collect())
    };
    let entries = values(name, &entries)?.numbers().to_vec();
    CsMat::try_new(shape, places(&starts)?, places(&columns)?, entries)
        .map_err(|(.., cause)| invalid(format!("{name}: {cause}")))
}

/// Compressed rows as SciPy keeps them.
pub struct Csr {
    shape: (usize, usize),
    starts: Vec<i32>,
    columns: Vec<i32>,
    entries: Vec<f64>,
}

impl Csr {
    pub fn new(matrix: CsMat<f64>) -> Outcome<Self> {
        if i32::try_from(matrix.nnz().max(matrix.cols())).is_err() {
            return Err("the result has more than 2³¹ entries".into());
        }
        let (shape, (starts, columns, entries)) = (matrix.shape(), matrix.into_raw_storage());
        // Some of SciPy's solvers take only 32-bit indices.
        let narrow = |places: Vec<usize>| places.iter().map(|&place| place as i32).collect();
        Ok(Self { shape, starts: narrow(starts), columns: narrow(columns), entries })
    }

    /// Of no more rows than a matrix that [`Self::new`] takes.
    pub fn diagonal(entries: Vec<f64>) -> Self {
        let (size, end) = (entries.len(), entries.len() as i32);
        let (starts, columns) = ((0..end + 1).collect(), (0..end).collect());
        Self { shape: (size, size), starts, columns, entries }
    }

    pub fn into_scipy(self, py: Python) -> PyResult<Object> {
        let (starts, columns) = (self.starts.into_pyarray(py), self.columns.into_pyarray(py));
        convert(py, "csr", (self.entries.into_pyarray(py), columns, starts, self.shape))
    }
}

/// Indices as NumPy's default integers, with -1 for none.
pub fn index_array<I: Into<Option<u32>>>(
    py: Python,
    indices: impl IntoIterator<Item = I>,
) -> Bound<PyArray1<i64>> {
    PyArray1::from_iter(py, indices.into_iter().map(|index| index.into().map_or(-1, i64::from)))
}

pub fn row_array<T: Element, const N: usize>(
    py: Python,
    rows: impl IntoIterator<Item = [T; N]>,
) -> Bound<PyArray2<T>> {
    let numbers = rows.into_iter().collect::<Vec<_>>().into_flattened();
    let table = ndarray::Array2::from_shape_vec((numbers.len() / N, N), numbers);
    table.expect("the rows are whole").into_pyarray(py)
}
