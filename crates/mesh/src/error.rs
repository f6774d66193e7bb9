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
}

pub(crate) fn check_length(what: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::WrongLength { what, found, expected }) }
}
