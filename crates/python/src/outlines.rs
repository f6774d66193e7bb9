//! 2D outlines.

use std::path::PathBuf;

use image::RgbaImage;
use ndarray::Ix3;
use pyo3::{prelude::*, types::PyTuple};
use shapeprint_contour::{self as library, Contour, Matching, Mean, Options, Outline};
use shapeprint_retrieval::{Kind, Shape};

use crate::{
    Object,
    arguments::{as_path, count, each},
    arrays::{Held, convert, index_array, row_array, rows},
    errors::invalid,
    results::{class, record},
    threads::{Effort, compute},
};

/// An `Outline`, a path, or an array of points.
pub fn outline(value: &Object) -> PyResult<Outline> {
    if let Some(path) = as_path(value)? {
        return read(value.py(), path);
    }
    if !is_outline(value)? {
        return Outline::new(rows("outline", value)?).map_err(invalid);
    }
    let holes = each(&value.getattr("holes")?, |hole| rows("holes", hole))?;
    let points = rows("points", &value.getattr("points")?)?;
    Outline::new(points).and_then(|outline| outline.with_holes(holes)).map_err(invalid)
}

pub fn is_outline(value: &Object) -> PyResult<bool> {
    value.is_instance(&class(value.py(), "Outline")?)
}

fn read(py: Python, path: PathBuf) -> PyResult<Outline> {
    compute(py, Effort::LONG, move || match Shape::read(path, Kind::Outline)? {
        Shape::Outline(outline) => Ok(outline),
        _ => unreachable!("a file is read as the kind that is asked for"),
    })
}

fn outline_record<'py>(py: Python<'py>, outline: &Outline) -> PyResult<Object<'py>> {
    let array = |points: &[[f64; 2]]| row_array(py, points.iter().copied());
    let holes = PyTuple::new(py, outline.holes().iter().map(|hole| array(hole)))?;
    record(py, "Outline", (array(outline.points()), holes))
}

/// Reads a CSV file of x and y, or traces the silhouette in a PNG, GIF, JPEG or BMP file.
#[pyfunction]
pub fn read_outline(py: Python, path: PathBuf) -> PyResult<Object> {
    outline_record(py, &read(py, path)?)
}

/// Traces the largest shape in a mask or a silhouette, in pixels from the lower left corner.
///
/// image is (height, width) of any numbers, or (height, width, 3 or 4) from 0 to 255.
#[pyfunction]
pub fn trace_outline<'py>(py: Python<'py>, image: &Object) -> PyResult<Object<'py>> {
    let pixels = Held::<u8, Ix3>::new(convert(py, "rgba", (image,))?)?;
    let found = compute(py, Effort(pixels.effort().0 / 32), move || {
        let (height, width, _) = pixels.view().dim();
        let numbers = pixels.numbers().to_vec();
        let image = RgbaImage::from_raw(width.try_into()?, height.try_into()?, numbers);
        Ok(Outline::trace(&image.ok_or("the image is too large")?)?)
    })?;
    outline_record(py, &found)
}

/// How unlike two outlines are: 0 if equal, about 1 if unrelated.
///
/// Position, size, rotation and mirroring do not count.
#[pyfunction]
pub fn outline_distance(py: Python, first: &Object, second: &Object) -> PyResult<f32> {
    let pair = [outline(first)?, outline(second)?];
    compute(py, Effort(pair[0].points().len() + pair[1].points().len()), move || {
        let [first, second] = pair.each_ref().map(library::signature);
        Ok(library::distance(&first, &second))
    })
}

/// The elastic matching of least energy between two outlines, at this many samples of each.
///
/// mirror allows the target to be a mirror image.
#[pyfunction]
#[pyo3(signature = (source, target, *, samples=100, mirror=true))]
pub fn match_outlines<'py>(
    py: Python<'py>,
    source: &Object,
    target: &Object,
    samples: i64,
    mirror: bool,
) -> PyResult<Object<'py>> {
    let (source, target) = (outline(source)?, outline(target)?);
    let options = Options { samples: count("samples", samples)?, ..Options::default() };
    let points = source.points().len() + target.points().len();
    let effort = Effort(options.samples.max(points / 100)).times(options.samples);
    let (targets, energy, mirrored) = compute(py, effort, move || {
        let (source, target) = (Contour::new(&source, &options)?, Contour::new(&target, &options)?);
        let matcher = if mirror { Matching::new } else { Matching::unmirrored };
        let found = matcher(&source, &target)?;
        Ok((found.point_map(), found.energy(), found.is_mirrored()))
    })?;
    let targets = index_array(py, targets.into_iter().map(|point| point as u32));
    record(py, "OutlineMatch", (targets, energy, mirrored))
}

/// The mean of up to 200 outlines, along matchings that agree with each other.
#[pyfunction]
pub fn mean_outline<'py>(py: Python<'py>, outlines: &Object) -> PyResult<Object<'py>> {
    let outlines = each(outlines, outline)?;
    let mean = compute(py, Effort::LONG, move || Ok(Mean::of(&outlines)?))?;
    outline_record(py, mean.outline())
}
