use ndarray::ArrayView2;

/// Larger numbers could overflow in sums and products.
const LARGEST: f64 = 1e100;

/// Why a problem was refused.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Error {
    /// A table does not fit the rest of the problem.
    #[error("the {what} are {} × {}, but must be {} × {}", found[0], found[1], expected[0], expected[1])]
    WrongShape { what: &'static str, found: [usize; 2], expected: [usize; 2] },
    /// An entry is NaN, beyond ±10¹⁰⁰, or negative where it may not be.
    #[error("the {what} hold {value:?} in row {row}, column {column}, which is out of range")]
    BadEntry { what: &'static str, row: usize, column: usize, value: f64 },
    /// An option is out of range.
    #[error("{name} is {value:?}, but must be {expected}")]
    BadOption { name: &'static str, value: f64, expected: &'static str },
    /// A candidate or a given match names a node that does not exist.
    #[error("the pair {pair:?} lies outside {sources} sources and {targets} targets")]
    OutOfRange { pair: [u32; 2], sources: usize, targets: usize },
    /// A candidate is listed twice.
    #[error("the candidate {pair:?} is listed twice")]
    RepeatedCandidate { pair: [u32; 2] },
    /// A given match is not a candidate, or its target is taken.
    #[error("the match {pair:?} is not a candidate, or shares its target with another")]
    BadMatch { pair: [u32; 2] },
    /// Infinite costs leave no complete assignment.
    #[error("infinite costs leave no partner for {side} {index}")]
    Infeasible { side: &'static str, index: usize },
    /// A callback gave NaN or an infinity.
    #[error("the scores of candidate {candidate} with the others do not sum to a finite number")]
    NotFinite { candidate: usize },
    /// The problem is past a stated limit.
    #[error("{count} {what} are more than the limit of {limit}")]
    TooLarge { what: &'static str, count: usize, limit: usize },
}

pub(crate) fn is_moderate(value: f64) -> bool {
    value.abs() <= LARGEST
}

pub(crate) fn is_moderate_or_absent(value: f64) -> bool {
    is_moderate(value) || value == f64::INFINITY
}

pub(crate) fn check_entries<'a>(
    what: &'static str,
    entries: impl IntoIterator<Item = ((usize, usize), &'a f64)>,
    is_valid: impl Fn(f64) -> bool,
) -> Result<(), Error> {
    match entries.into_iter().find(|&(_, &value)| !is_valid(value)) {
        Some(((row, column), &value)) => Err(Error::BadEntry { what, row, column, value }),
        None => Ok(()),
    }
}

pub(crate) fn check_shape(
    what: &'static str,
    found: (usize, usize),
    expected: [usize; 2],
) -> Result<(), Error> {
    let found = found.into();
    if found == expected { Ok(()) } else { Err(Error::WrongShape { what, found, expected }) }
}

pub(crate) fn check_square(
    what: &'static str,
    table: ArrayView2<f64>,
    size: usize,
    is_valid: impl Fn(f64) -> bool,
) -> Result<(), Error> {
    check_shape(what, table.dim(), [size; 2])?;
    check_entries(what, table.indexed_iter(), is_valid)
}

pub(crate) fn check_size(what: &'static str, count: usize, limit: usize) -> Result<(), Error> {
    if count <= limit { Ok(()) } else { Err(Error::TooLarge { what, count, limit }) }
}

pub(crate) fn check_option(
    name: &'static str,
    value: f64,
    is_valid: bool,
    expected: &'static str,
) -> Result<(), Error> {
    if is_valid { Ok(()) } else { Err(Error::BadOption { name, value, expected }) }
}
