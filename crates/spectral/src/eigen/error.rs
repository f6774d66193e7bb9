/// Why a matrix could not be factored, or its eigenpairs found. Rows and columns count from 0.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum EigenError {
    #[error("the {matrix} matrix is {rows} × {columns}, expected {size} × {size}")]
    WrongShape { matrix: &'static str, rows: usize, columns: usize, size: usize },
    #[error("the {matrix} matrix has {rows} rows, expected {expected}")]
    WrongRows { matrix: &'static str, rows: usize, expected: usize },
    #[error("the {matrix} matrix is not finite at ({row}, {column})")]
    NotFinite { matrix: &'static str, row: usize, column: usize },
    #[error(
        "the {matrix} matrix is not symmetric: {value:?} at ({row}, {column}), {mirrored:?} at \
         ({column}, {row}); both triangles must be stored"
    )]
    NotSymmetric { matrix: &'static str, row: usize, column: usize, value: f64, mirrored: f64 },
    #[error("the {matrix} matrix is not positive definite, first seen at row {row}")]
    NotPositiveDefinite { matrix: &'static str, row: usize },
    #[error("row {row}: stiffness over mass is beyond the range of f64")]
    Overflow { row: usize },
    #[error("{count} eigenpairs asked of a {size} × {size} matrix")]
    TooManyPairs { count: usize, size: usize },
    #[error("tolerance {tolerance:?} is not between 1e-10 and 0.01")]
    BadTolerance { tolerance: f64 },
    #[error("the factor of a {size} × {size} matrix would pass the limit of 2³¹ entries")]
    TooLarge { size: usize },
    #[error("could not allocate {bytes} bytes")]
    OutOfMemory { bytes: usize },
    #[error(
        "the eigensolver stalled with {found} of {count} pairs of the component that holds row {row}"
    )]
    Stalled { found: usize, count: usize, row: usize },
    #[error(
        "the eigenpair at {value:e} keeps a residual of {residual:e}, above the {allowed:e} allowed"
    )]
    NotConverged { value: f64, residual: f64, allowed: f64 },
}
