/// Why distances could not be computed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error("source {vertex} out of range for {vertices} vertices")]
    SourceOutOfRange { vertex: u32, vertices: usize },
    #[error("the shape is {size:e} across, outside the supported range of 1e-25 to 1e25")]
    ScaleOutOfRange { size: f64 },
    #[error("{count} {what}, more than the limit of {limit}")]
    TooLarge { what: &'static str, count: usize, limit: usize },
}
