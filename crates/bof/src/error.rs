use shapeprint_base::brief;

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
    /// More words or atoms were asked for than there are different rows.
    #[error("cannot make {words} words or atoms from {distinct} distinct rows")]
    TooFewRows {
        /// The number of words asked for.
        words: usize,
        /// The most words that these rows allow.
        distinct: usize,
    },
    /// A row's sparse code is out of the number type's range, or too ill-conditioned to find.
    #[error(
        "row {row} has no accurate code; raise the penalty, or bring the atoms' lengths near 1"
    )]
    Unsolved {
        /// The row.
        row: usize,
    },
    /// Supervision has nothing to learn from.
    #[error(
        "{sets} sets in {classes} classes hold no triplet: it takes two classes, one with two sets"
    )]
    NoTriplet {
        /// The number of sets.
        sets: usize,
        /// The number of classes among them.
        classes: usize,
    },
    /// One of several sets of rows is at fault.
    #[error("set {set}: {cause}")]
    InSet {
        /// Its place among them.
        set: usize,
        /// What is wrong with it.
        cause: Box<Error>,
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
    #[error("{name} is {}, but must be {requirement}", brief(.value))]
    Invalid {
        /// Which one.
        name: String,
        /// Its value.
        value: f64,
        /// Its range, in words.
        requirement: &'static str,
    },
}

impl Error {
    pub(crate) fn in_set(self, set: usize) -> Self {
        Self::InSet { set, cause: Box::new(self) }
    }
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
