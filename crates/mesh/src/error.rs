use shapeprint_base::brief;

/// Why a mesh could not be built or processed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error("vertex {vertex}: coordinate is not finite")]
    NotFinite { vertex: usize },
    #[error("triangle {triangle}: index {index} out of range for {vertices} vertices")]
    IndexOutOfRange { triangle: usize, index: u32, vertices: usize },
    #[error("{count} {what}, more than the limit of {limit}")]
    TooLarge { what: &'static str, count: usize, limit: usize },
    #[error("{found} {what}, expected {expected}")]
    WrongLength { what: &'static str, found: usize, expected: usize },
    #[error("triangle {triangle}: material {material} out of range for {materials} materials")]
    MaterialOutOfRange { triangle: usize, material: u32, materials: usize },
    #[error("the texture has no pixels")]
    EmptyTexture,
    #[error("the surface area is {}, but must be positive and finite", brief(.area))]
    NoArea { area: f64 },
    #[error("the surface is open along {edges} edges, so it encloses no solid")]
    NotClosed { edges: usize },
    #[error("the shape has no extent: it is empty or a single point")]
    NoExtent,
    #[error("{what} is {}, but must be {expected}", brief(.value))]
    BadOption { what: &'static str, value: f64, expected: &'static str },
    #[error("vertex {vertex}: weight is {}, but must be finite and not negative", brief(.weight))]
    BadWeight { vertex: usize, weight: f64 },
}

pub(crate) fn check_length(what: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::WrongLength { what, found, expected }) }
}
