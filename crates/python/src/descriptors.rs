//! Descriptors of a shape's vertices, and Shape-DNA.

use ndarray::Array2;
use numpy::{IntoPyArray, PyArray1};
use pyo3::{prelude::*, types::PyDict};
use shapeprint_descriptors::{
    self as library, Energies, HeatScaling, Hks, HksOptions, ScaleInvariantOptions,
    ShapeDnaOptions, StablePointOptions, Times, Units, WksOptions,
    local::{
        self, ColourHksOptions, CurvatureOptions, IntrinsicContextOptions, ShapeContextOptions,
        SpinImageOptions, VolumetricHksOptions,
    },
};
use shapeprint_spectral::{PreparedShape, ShapeOptions};

use crate::{
    Object,
    arguments::{choice, count},
    arrays::{index_array, values},
    errors::{Outcome, invalid},
    mesh::{effort, mesh},
    results::record,
    spectral::Prepared,
    threads::compute,
};

/// Runs `job` on the shape, which is first prepared with `k` eigenpairs unless it comes prepared.
fn with_prepared<T: Send + 'static>(
    shape: &Object,
    k: Option<i64>,
    job: impl FnOnce(&PreparedShape) -> Outcome<T> + Send + 'static,
) -> PyResult<T> {
    let (py, mesh) = (shape.py(), mesh(shape)?);
    let (effort, mut options) = (effort(&mesh).times(200), ShapeOptions::default());
    if let Ok(prepared) = shape.cast::<Prepared>() {
        if k.is_some() {
            return Err(invalid("k was settled when the shape was prepared"));
        }
        let prepared = prepared.get().shape.clone();
        return compute(py, effort, move || job(&prepared));
    }
    options.eigenpairs = k.map_or(Ok(options.eigenpairs), |k| count("k", k))?;
    compute(py, effort, move || job(&PreparedShape::new(&mesh, &options)?))
}

/// A row for each vertex of the repaired copy, and the parameters that made them.
struct Rows {
    values: Array2<f64>,
    numbers: Vec<(&'static str, f64)>,
    columns: Option<(&'static str, Vec<f64>)>,
}

impl Rows {
    fn within(radius: f64, values: Array2<f64>) -> Self {
        Self { values, numbers: vec![("radius", radius)], columns: None }
    }

    fn of_heat(found: Hks, numbers: Vec<(&'static str, f64)>) -> Self {
        Self { values: found.values, numbers, columns: Some(("times", found.times)) }
    }
}

fn by_vertex<'py>(
    shape: &Object<'py>,
    k: Option<i64>,
    job: impl FnOnce(&PreparedShape) -> Outcome<Rows> + Send + 'static,
) -> PyResult<Object<'py>> {
    let Rows { values, numbers, columns } = with_prepared(shape, k, move |shape| {
        let rows = job(shape)?;
        Ok(Rows { values: shape.to_original(rows.values.view())?, ..rows })
    })?;
    let (py, parameters) = (shape.py(), PyDict::new(shape.py()));
    numbers.into_iter().try_for_each(|(name, number)| parameters.set_item(name, number))?;
    if let Some((name, list)) = columns {
        parameters.set_item(name, list.into_pyarray(py))?;
    }
    record(py, "Descriptor", (values.into_pyarray(py), parameters))
}

fn units_named(name: &str) -> PyResult<Units> {
    choice("units", name, &[("unit-area", Units::UnitArea), ("file", Units::File)])
}

fn heat_options(times: Option<&Object>, units: &str) -> PyResult<HksOptions> {
    let default = HksOptions::default();
    let times = match times.map(|times| (times, times.extract())) {
        None => default.times,
        Some((_, Ok(number))) => Times::Automatic { count: count("times", number)? },
        Some((list, Err(_))) => Times::Explicit(values("times", list)?.numbers().to_vec()),
    };
    Ok(HksOptions { times, units: units_named(units)?, ..default })
}

/// The heat kernel signature: a row for each vertex and a column for each time.
///
/// times is a list, or how many to take from the spectrum (100). Give the same list for shapes
/// that are to be compared. k is the number of eigenpairs (100). units is "unit-area", as if the
/// shape had an area of 1, or "file". normalise divides each column by its integral.
#[pyfunction]
#[pyo3(signature = (shape, times=None, *, k=None, units="unit-area", normalise=false))]
pub fn hks<'py>(
    shape: &Object<'py>,
    times: Option<&Object>,
    k: Option<i64>,
    units: &str,
    normalise: bool,
) -> PyResult<Object<'py>> {
    let scaling = if normalise { HeatScaling::ByTrace } else { HeatScaling::Plain };
    let options = HksOptions { scaling, ..heat_options(times, units)? };
    by_vertex(shape, k, move |shape| {
        Ok(Rows::of_heat(library::hks(shape.modes()?, &options)?, Vec::new()))
    })
}

/// The wave kernel signature: a row for each vertex and a column for each band of ln λ.
///
/// energies is how many bands to take from the spectrum (100), or a list of their centres, which
/// needs their width too. k and units are as for `hks`.
#[pyfunction]
#[pyo3(signature = (shape, energies=None, *, width=None, k=None, units="unit-area"))]
pub fn wks<'py>(
    shape: &Object<'py>,
    energies: Option<&Object>,
    width: Option<f64>,
    k: Option<i64>,
    units: &str,
) -> PyResult<Object<'py>> {
    let energies = match (energies.map(|given| (given, given.extract())), width) {
        (None, None) => WksOptions::default().energies,
        (Some((_, Ok(number))), None) => Energies::Automatic { count: count("energies", number)? },
        (Some((list, Err(_))), Some(width)) => {
            Energies::Explicit { centres: values("energies", list)?.numbers().to_vec(), width }
        }
        _ => return Err(invalid("a list of energies and a width go together")),
    };
    let options = WksOptions { energies, units: units_named(units)? };
    by_vertex(shape, k, move |shape| {
        let found = library::wks(shape.modes()?, &options)?;
        let (numbers, columns) = (vec![("width", found.width)], Some(("energies", found.energies)));
        Ok(Rows { values: found.values, numbers, columns })
    })
}

/// The scale-invariant HKS: a row for each vertex and a column for each of the lowest frequencies.
#[pyfunction]
#[pyo3(signature = (shape, frequencies=6, *, k=None))]
pub fn scale_invariant_hks<'py>(
    shape: &Object<'py>,
    frequencies: i64,
    k: Option<i64>,
) -> PyResult<Object<'py>> {
    let frequencies = count("frequencies", frequencies)?;
    by_vertex(shape, k, move |shape| {
        let options = ScaleInvariantOptions { frequencies, ..Default::default() };
        let found = library::scale_invariant_hks(shape.modes()?, &options)?;
        let numbers = vec![("start", found.start), ("octaves", found.octaves as f64)];
        Ok(Rows { values: found.values, numbers, columns: None })
    })
}

/// The HKS of shape and colour together, for a mesh with vertex, face or texture colour.
///
/// weight is the length that black to white counts for. The rest is as for `hks`.
#[pyfunction]
#[pyo3(signature = (shape, times=None, *, weight=0.1, k=None, units="unit-area"))]
pub fn colour_hks<'py>(
    shape: &Object<'py>,
    times: Option<&Object>,
    weight: f64,
    k: Option<i64>,
    units: &str,
) -> PyResult<Object<'py>> {
    let options =
        ColourHksOptions { weight, heat: heat_options(times, units)?, ..Default::default() };
    by_vertex(shape, k, move |shape| {
        Ok(Rows::of_heat(local::colour_hks(shape, &options)?.heat, vec![("weight", weight)]))
    })
}

/// The HKS of the solid within a closed surface, filled with about this many cells.
#[pyfunction]
#[pyo3(signature = (shape, times=None, *, cells=3000, k=None, units="unit-area"))]
pub fn volumetric_hks<'py>(
    shape: &Object<'py>,
    times: Option<&Object>,
    cells: i64,
    k: Option<i64>,
    units: &str,
) -> PyResult<Object<'py>> {
    let (cells, heat) = (count("cells", cells)?, heat_options(times, units)?);
    by_vertex(shape, k, move |shape| {
        let found = local::volumetric_hks(shape, &VolumetricHksOptions { cells, heat })?;
        let numbers = vec![("volume", found.volume), ("cell_width", found.cell_width)];
        Ok(Rows::of_heat(found.heat, numbers))
    })
}

/// Four columns: the larger and smaller principal curvature, the mean and the Gaussian.
///
/// Each is averaged over radius. units, as for `hks`, are those of the radius and of the values.
#[pyfunction]
#[pyo3(signature = (shape, radius=0.01, *, units="unit-area"))]
pub fn curvatures<'py>(shape: &Object<'py>, radius: f64, units: &str) -> PyResult<Object<'py>> {
    let options = CurvatureOptions { radius, units: units_named(units)? };
    by_vertex(shape, None, move |shape| {
        Ok(Rows::within(radius, local::curvatures(shape, &options)?.values))
    })
}

/// The area within radius of each vertex, by height along its normal and distance from that.
#[pyfunction]
#[pyo3(signature = (shape, radius=0.15, *, bins=8, units="unit-area"))]
pub fn spin_images<'py>(
    shape: &Object<'py>,
    radius: f64,
    bins: i64,
    units: &str,
) -> PyResult<Object<'py>> {
    let options =
        SpinImageOptions { radius, bins: count("bins", bins)?, units: units_named(units)? };
    by_vertex(shape, None, move |shape| {
        Ok(Rows::within(radius, local::spin_images(shape, &options)?.values))
    })
}

/// The area within radius of each vertex, by distance, elevation and azimuth.
#[pyfunction]
#[pyo3(signature = (shape, radius=0.15, *, units="unit-area"))]
pub fn shape_contexts<'py>(shape: &Object<'py>, radius: f64, units: &str) -> PyResult<Object<'py>> {
    let options = ShapeContextOptions { radius, units: units_named(units)?, ..Default::default() };
    by_vertex(shape, None, move |shape| {
        Ok(Rows::within(radius, local::shape_contexts(shape, &options)?.values))
    })
}

/// How the scale-invariant HKS varies in rings along the surface, out to radius.
#[pyfunction]
#[pyo3(signature = (shape, radius=0.15, *, k=None, units="unit-area"))]
pub fn intrinsic_shape_contexts<'py>(
    shape: &Object<'py>,
    radius: f64,
    k: Option<i64>,
    units: &str,
) -> PyResult<Object<'py>> {
    let units = units_named(units)?;
    by_vertex(shape, k, move |shape| {
        let fields = library::scale_invariant_hks(shape.modes()?, &Default::default())?.values;
        let options = IntrinsicContextOptions { radius, units, ..Default::default() };
        let found = local::intrinsic_shape_contexts(shape, fields.view(), &options)?;
        Ok(Rows::within(radius, found.values))
    })
}

/// Shape-DNA: this many of the lowest non-zero eigenvalues, by default multiplied by the area.
#[pyfunction]
#[pyo3(signature = (shape, values=50, *, units="unit-area"))]
pub fn shape_dna<'py>(
    shape: &Object<'py>,
    values: i64,
    units: &str,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let options = ShapeDnaOptions { count: count("values", values)?, units: units_named(units)? };
    let k = (!shape.is_instance_of::<Prepared>()).then_some(values.saturating_add(1));
    let found = with_prepared(shape, k, move |shape| {
        Ok(library::shape_dna(shape.modes()?, &options)?.values)
    })?;
    Ok(found.into_pyarray(shape.py()))
}

/// The vertices at prominent maxima of the HKS at this time, the most prominent first.
///
/// They are the tips of limbs, in any pose. prominence is the least height of a peak of ln HKS.
#[pyfunction]
#[pyo3(signature = (shape, *, time=0.01, prominence=0.25, k=None))]
pub fn stable_points<'py>(
    shape: &Object<'py>,
    time: f64,
    prominence: f64,
    k: Option<i64>,
) -> PyResult<Bound<'py, PyArray1<i64>>> {
    let found = with_prepared(shape, k, move |shape| {
        let peaks = library::stable_points(shape, &StablePointOptions { time, prominence })?.peaks;
        let originals = shape.original_vertices();
        Ok(Vec::from_iter(peaks.iter().map(|peak| originals[peak.vertex] as u32)))
    })?;
    Ok(index_array(shape.py(), found))
}
