use std::ops::RangeInclusive;

use shapeprint_mesh::brief;

/// Why a sample could not be generated.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error("{option} is {}, but must be from {} to {}", brief(.value), allowed.start(), allowed.end())]
    OutOfRange { option: &'static str, value: f64, allowed: RangeInclusive<f64> },
    #[error("parts of the {species} touch each other at these proportions")]
    LimbsTouch { species: &'static str },
    #[error("a landmark is vertex {vertex} (counted from 0), but the shape has only {vertices}")]
    BadLandmark { vertex: u32, vertices: usize },
    #[error("a piece of the pose has no landmark")]
    NoLandmark,
    #[error(
        "frame {frame} (counted from 0) has no triangles with area, so there is nothing to scan"
    )]
    NothingToScan { frame: usize },
    #[error(transparent)]
    Mesh(#[from] shapeprint_mesh::Error),
    #[error(transparent)]
    Distances(#[from] shapeprint_geodesic::Error),
}

pub(crate) fn check_range(
    option: &'static str,
    value: f64,
    allowed: RangeInclusive<f64>,
) -> Result<(), Error> {
    if allowed.contains(&value) {
        Ok(())
    } else {
        Err(Error::OutOfRange { option, value, allowed })
    }
}
