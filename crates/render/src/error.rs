/// Why a picture could not be drawn.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error("the shape has no vertices")]
    Empty,
    #[error("the shape's coordinates are too large to subtract")]
    Overflow,
    #[error("an image side of {pixels} pixels is not from 1 to {limit}")]
    ImageSize { pixels: usize, limit: usize },
    #[error("the camera's {0}")]
    Camera(&'static str),
    #[error(
        "the shape and the image together span {pixels:.0} pixels, more than the limit of {limit}"
    )]
    TooClose { pixels: f64, limit: usize },
}

pub(crate) fn check_side(pixels: usize, limit: usize) -> Result<(), Error> {
    if (1..=limit).contains(&pixels) { Ok(()) } else { Err(Error::ImageSize { pixels, limit }) }
}
