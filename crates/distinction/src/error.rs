use std::ops::RangeInclusive;

use shapeprint_mesh::brief;

/// Why regions could not be described, scored or searched.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error("`{name}` is {}, but must be {expected}", brief(.value))]
    BadOption { name: &'static str, value: f64, expected: &'static str },
    #[error("`{name}` is {value}, but must be from {least} to {most}")]
    OutOfRange { name: &'static str, value: usize, least: usize, most: usize },
    #[error("expected {expected} {what}, found {found}")]
    Mismatch { what: &'static str, expected: usize, found: usize },
    #[error("there is no shape {shape} in a collection of {shapes}")]
    NoSuchShape { shape: usize, shapes: usize },
    #[error("the value of vertex {vertex} is {}, but must be finite", brief(.value))]
    BadValue { vertex: usize, value: f64 },
    #[error("there are no shapes to learn from")]
    NoShapes,
    #[error("no part of the shape lies inside the {0}")]
    EmptyPart(&'static str),
    #[error("the stored {0} are damaged")]
    Damaged(&'static str),
    #[error(transparent)]
    Descriptor(#[from] shapeprint_descriptors::Error),
    #[error(transparent)]
    Mesh(#[from] shapeprint_mesh::Error),
    #[error(transparent)]
    Render(#[from] shapeprint_render::Error),
}

pub(crate) fn require(
    holds: bool,
    name: &'static str,
    value: f64,
    expected: &'static str,
) -> Result<(), Error> {
    holds.then_some(()).ok_or(Error::BadOption { name, value, expected })
}

pub(crate) fn check_range(
    name: &'static str,
    value: usize,
    range: RangeInclusive<usize>,
) -> Result<(), Error> {
    let (least, most) = range.into_inner();
    (least..=most).contains(&value).then_some(()).ok_or(Error::OutOfRange {
        name,
        value,
        least,
        most,
    })
}

pub(crate) fn check_count(what: &'static str, expected: usize, found: usize) -> Result<(), Error> {
    (expected == found).then_some(()).ok_or(Error::Mismatch { what, expected, found })
}

pub(crate) fn check_values(values: &[f64], vertices: usize) -> Result<(), Error> {
    check_count("values, one for each vertex", vertices, values.len())?;
    let bad = values.iter().position(|value| !value.is_finite());
    bad.map_or(Ok(()), |vertex| Err(Error::BadValue { vertex, value: values[vertex] }))
}
