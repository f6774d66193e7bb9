use std::fmt;

use shapeprint_mesh::brief;

/// One of the two shapes of a map.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// The shape that the map starts from.
    Source,
    /// The shape that the map arrives on.
    Target,
}

impl fmt::Display for Side {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Source => "source",
            Self::Target => "target",
        })
    }
}

/// Why shapes could not be matched, or a map could not be made, read or used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error(transparent)]
    Mesh(#[from] shapeprint_mesh::Error),
    #[error(transparent)]
    Spectral(#[from] shapeprint_spectral::Error),
    #[error(transparent)]
    Eigen(#[from] shapeprint_spectral::EigenError),
    #[error(transparent)]
    Geodesic(#[from] shapeprint_geodesic::Error),
    #[error(transparent)]
    Descriptor(#[from] shapeprint_descriptors::Error),
    #[error(transparent)]
    Assignment(#[from] shapeprint_assignment::Error),
    #[error(transparent)]
    Eval(#[from] shapeprint_eval::Error),
    #[error("the {side}: {cause}")]
    Shape { side: Side, cause: Box<Error> },
    #[error("a collection needs at least two shapes, but has {shapes}")]
    TooFewShapes { shapes: usize },
    #[error("a map is between shapes {pair:?}, which are not two of {count}, numbered from 0")]
    NoSuchPair { pair: [usize; 2], count: usize },
    #[error("no two of the shapes resemble each other")]
    NothingAlike,
    #[error("the landmarks of specimen {specimen} (counted from 0) coincide, or are not finite")]
    NoSize { specimen: usize },
    #[error("{wanted} landmarks are wanted, but the template has only {points} points")]
    TooManyLandmarks { wanted: usize, points: usize },
    #[error("no vertex {vertex}: the {side} has {count} vertices, numbered from 0")]
    NoSuchVertex { side: Side, vertex: u32, count: usize },
    #[error("{found} {what}, where there should be {expected}")]
    WrongLength { what: &'static str, found: usize, expected: usize },
    #[error("no frame shows enough of a surface to reconstruct")]
    NoSurface,
    #[error("no two of the {frames} frames fit together; they must overlap, and show one object")]
    NoOverlap { frames: usize },
    #[error("{name} is {}, but must be {expected}", brief(.value))]
    BadOption { name: &'static str, value: f64, expected: &'static str },
    #[error("{vertices} distinct vertices are too few to match: at least {least} are needed")]
    TooFewVertices { vertices: usize, least: usize },
    #[error("it is mostly small separate pieces ({pieces} in all); match its points, or remesh it")]
    Fragmented { pieces: usize },
    #[error("the landmarks give {side} vertex {vertex} two different partners")]
    LandmarkTwice { side: Side, vertex: u32 },
    #[error("the landmark at {side} vertex {vertex} is not on the largest piece of the {side}")]
    LandmarkApart { side: Side, vertex: u32 },
    #[error("the part is larger than the whole; give the part first")]
    PartLarger,
    #[error("the map matches no vertex")]
    EmptyMap,
}

impl Error {
    /// Says which shape the error is about.
    pub fn on(self, side: Side) -> Self {
        Self::Shape { side, cause: Box::new(self) }
    }
}

pub(crate) fn check_length(what: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::WrongLength { what, found, expected }) }
}

pub(crate) fn check_vertex(side: Side, vertex: u32, count: usize) -> Result<(), Error> {
    if (vertex as usize) < count {
        Ok(())
    } else {
        Err(Error::NoSuchVertex { side, vertex, count })
    }
}
