use std::ops::RangeInclusive;

use shapeprint_mesh::brief;

/// The most times, energies or samples that a descriptor may have.
const MOST_COLUMNS: usize = 10_000;

/// Why a descriptor could not be computed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error("`{name}` is {}, but must be {expected}", brief(.value))]
    BadOption { name: &'static str, value: f64, expected: &'static str },
    #[error("{found} non-zero eigenvalues, but {needed} are needed; compute more eigenpairs")]
    TooFewModes { found: usize, needed: usize },
    #[error("all {found} non-zero eigenvalues are equal and more may be; compute more eigenpairs")]
    OneCutEigenspace { found: usize },
    #[error("the basis of the views is damaged; fit it again")]
    DamagedBasis,
    #[error("`{name}` is {value}, but must be from {least} to {most}")]
    OutOfRange { name: &'static str, value: usize, least: usize, most: usize },
    #[error("this descriptor needs triangles with area, and the shape has only points")]
    NoSurface,
    #[error("the shape is too thin to cover a pixel in any view")]
    Invisible,
    #[error("the shape has no vertex, face or texture colour")]
    NoColour,
    #[error("the solid is too thin for its voxels, or encloses no volume")]
    TooThin,
    #[error(transparent)]
    Geodesic(#[from] shapeprint_geodesic::Error),
    #[error(transparent)]
    Mesh(#[from] shapeprint_mesh::Error),
    #[error(transparent)]
    Persistence(#[from] shapeprint_persistence::Error),
    #[error(transparent)]
    Vectors(#[from] shapeprint_vectors::Error),
    #[error(transparent)]
    Render(#[from] shapeprint_render::Error),
    #[error(transparent)]
    Spectral(#[from] shapeprint_spectral::Error),
}

pub(crate) fn require(
    holds: bool,
    name: &'static str,
    value: f64,
    expected: &'static str,
) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::BadOption { name, value, expected }) }
}

pub(crate) fn check_count(name: &'static str, count: usize) -> Result<(), Error> {
    require((1..=MOST_COLUMNS).contains(&count), name, count as f64, "from 1 to 10000")
}

pub(crate) fn check_range(
    name: &'static str,
    value: usize,
    range: RangeInclusive<usize>,
) -> Result<(), Error> {
    let (least, most) = (*range.start(), *range.end());
    if range.contains(&value) {
        Ok(())
    } else {
        Err(Error::OutOfRange { name, value, least, most })
    }
}

pub(crate) fn check_positive(name: &'static str, value: f64) -> Result<(), Error> {
    require(value > 0.0 && value.is_finite(), name, value, "positive and finite")
}
