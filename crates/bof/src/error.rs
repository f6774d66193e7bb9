/// Why rows could not be clustered, coded or pooled. Rows and columns count from 0.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A table has no rows or no columns.
    #[error("the table is empty: {rows} rows of {columns} columns")]
    Empty {
        /// Its number of rows.
        rows: usize,
        /// Its number of columns.
        columns: usize,
    },
    /// An entry is NaN, infinite, or so large that squared distances would overflow.
    #[error("row {row}, column {column} is {value:e}; entries must lie between -1e100 and 1e100")]
    OutOfRange {
        /// The entry's row.
        row: usize,
        /// The entry's column.
        column: usize,
        /// The entry.
        value: f64,
    },
    /// More words were asked for than there are different rows.
    #[error("cannot make {words} words from {distinct} distinct rows")]
    TooFewRows {
        /// The number of words asked for.
        words: usize,
        /// The most words that these rows allow.
        distinct: usize,
    },
    /// Two inputs disagree in size.
    #[error("expected {expected} {what}, found {found}")]
    Mismatch {
        /// What was counted.
        what: &'static str,
        /// The count that the other input calls for.
        expected: usize,
        /// The count given.
        found: usize,
    },
    /// An option, weight or frequency is outside its range.
    #[error("{name} is {value}, but must be {requirement}")]
    Invalid {
        /// Which one.
        name: String,
        /// Its value.
        value: f64,
        /// Its range, in words.
        requirement: &'static str,
    },
}

pub(crate) fn check_count(what: &'static str, expected: usize, found: usize) -> Result<(), Error> {
    if expected == found { Ok(()) } else { Err(Error::Mismatch { what, expected, found }) }
}

pub(crate) fn check_positive(name: &str, value: f64) -> Result<(), Error> {
    if value > 0.0 && value.is_finite() {
        return Ok(());
    }
    Err(Error::Invalid { name: name.into(), value, requirement: "finite and positive" })
}

/// Checks every value; `name` says what the one at a given place is called.
pub(crate) fn check_not_negative(
    values: impl IntoIterator<Item = f64>,
    name: impl Fn(usize) -> String,
) -> Result<(), Error> {
    match values.into_iter().enumerate().find(|(_, value)| !(0.0..f64::INFINITY).contains(value)) {
        None => Ok(()),
        Some((place, value)) => {
            Err(Error::Invalid { name: name(place), value, requirement: "finite and not negative" })
        }
    }
}
