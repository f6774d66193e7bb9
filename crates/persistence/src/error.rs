use shapeprint_base::brief;

/// Why a diagram or a distance could not be computed. Vertices, cells and rows count from 0.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error("{kind} {cell} names vertex {vertex}, but there are only {vertices}, counted from 0")]
    NoSuchVertex { kind: &'static str, cell: usize, vertex: u32, vertices: usize },
    #[error("expected {expected} {what}, found {found}")]
    Mismatch { what: &'static str, expected: usize, found: usize },
    #[error("the function is {} at vertex {vertex}", brief(.value))]
    BadValue { vertex: usize, value: f64 },
    #[error("row {row} of {diagram} holds {value:e}; it must be infinite or between ±1e300")]
    BadPoint { diagram: &'static str, row: usize, value: f64 },
    #[error("row {row} of the diagram is infinite; clamp or drop such rows first")]
    InfinitePoint { row: usize },
    #[error("`{name}` is {}, but must be {expected}", brief(.value))]
    BadOption { name: &'static str, value: f64, expected: &'static str },
    #[error("more than {limit} {what}")]
    TooLarge { what: &'static str, limit: usize },
    #[error("a grid with {axes} axes has a diagram in dimension 0 only")]
    SolidGrid { axes: usize },
    #[error("the two spaces were cut into different slices")]
    DifferentSlices,
}

pub(crate) fn require(
    holds: bool,
    name: &'static str,
    value: f64,
    expected: &'static str,
) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::BadOption { name, value, expected }) }
}

pub(crate) fn check_count(what: &'static str, expected: usize, found: usize) -> Result<(), Error> {
    if expected == found { Ok(()) } else { Err(Error::Mismatch { what, expected, found }) }
}

pub(crate) fn check_limit(what: &'static str, count: usize, limit: usize) -> Result<(), Error> {
    if count <= limit { Ok(()) } else { Err(Error::TooLarge { what, limit }) }
}

pub(crate) fn check_range(name: &'static str, [low, high]: [f64; 2]) -> Result<(), Error> {
    let width = high - low;
    require(width > 0.0 && width.is_finite(), name, width, "a positive, finite width")
}

/// Differences and sums of finite coordinates within this limit do not overflow.
pub(crate) const LARGEST: f64 = 1e300;

pub(crate) fn check_points(diagram: &'static str, points: &[[f64; 2]]) -> Result<(), Error> {
    let values = points.as_flattened();
    match values.iter().position(|value| !(value.abs() <= LARGEST || value.is_infinite())) {
        Some(place) => Err(Error::BadPoint { diagram, row: place / 2, value: values[place] }),
        None => Ok(()),
    }
}
