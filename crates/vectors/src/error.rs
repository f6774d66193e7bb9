use shapeprint_base::brief;

/// Why vectors could not be searched or re-ranked. Rows, columns and items count from 0.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An entry is NaN, infinite, or so large that squared distances would overflow.
    #[error("row {row}, column {column} is {value:e}; entries must lie between -1e15 and 1e15")]
    OutOfRange {
        /// The entry's row.
        row: usize,
        /// The entry's column.
        column: usize,
        /// The entry.
        value: f32,
    },
    /// A table has no columns, or more rows than 32 bits can number.
    #[error("cannot search {rows} rows of {columns} columns")]
    UnusableSize {
        /// Its number of rows.
        rows: usize,
        /// Its number of columns.
        columns: usize,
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
    /// A distance is NaN or negative.
    #[error("the distance to item {item} is {value:?}, but re-ranking needs 0 or more")]
    NotADistance {
        /// The item that it leads to.
        item: u32,
        /// The distance.
        value: f32,
    },
    /// An option, or an entry of a table of distances, is outside its range.
    #[error("`{name}` is {}, but must be {expected}", brief(.value))]
    BadOption {
        /// What it is.
        name: &'static str,
        /// Its value.
        value: f32,
        /// Its range.
        expected: &'static str,
    },
    /// A list of neighbours cannot be part of a graph.
    #[error("the neighbours of item {item} {fault}")]
    BadList {
        /// The item whose list it is.
        item: usize,
        /// What is wrong with it.
        fault: &'static str,
    },
}

pub(crate) fn require(
    holds: bool,
    name: &'static str,
    value: f32,
    expected: &'static str,
) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::BadOption { name, value, expected }) }
}

pub(crate) fn check_count(what: &'static str, expected: usize, found: usize) -> Result<(), Error> {
    if expected == found { Ok(()) } else { Err(Error::Mismatch { what, expected, found }) }
}
