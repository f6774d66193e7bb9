//! CSV in which a user's text stays text when a spreadsheet opens it.

use std::io::{self, Write};

/// A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
const NEEDS_APOSTROPHE: [char; 8] = ['=', '+', '-', '@', ' ', '\t', '\r', '\''];

/// One cell of a [`TableWriter`]'s row.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cell<'a> {
    /// Gets an apostrophe in front if a spreadsheet would run it.
    Text(&'a str),
    /// Written with the fewest digits that read back as the same value.
    Number(f64),
    /// The same, for a value that has only single precision.
    Single(f32),
}

/// Writes rows of CSV, all of one width.
///
/// ```
/// use shapeprint_eval::{Cell, TableWriter};
///
/// let mut bytes = Vec::new();
/// let mut table = TableWriter::new(&mut bytes, ["name", "area"])?;
/// table.row([Cell::Text("=1+1.off"), Cell::Number(-2.5)])?;
/// table.finish()?;
/// assert_eq!(bytes, b"\"name\",\"area\"\n\"'=1+1.off\",-2.5\n");
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct TableWriter<W: Write>(csv::Writer<W>);

impl<W: Write> TableWriter<W> {
    /// Writes the header.
    pub fn new<'a>(out: W, header: impl IntoIterator<Item = &'a str>) -> io::Result<Self> {
        // Quoted, so that a spreadsheet that splits at semicolons finds no formula inside a name.
        let writer =
            csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(out);
        let mut table = Self(writer);
        table.row(header.into_iter().map(Cell::Text))?;
        Ok(table)
    }

    /// Writes one row.
    pub fn row<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) -> io::Result<()> {
        let written = cells.into_iter().map(|cell| match cell {
            Cell::Text(text) if text.starts_with(NEEDS_APOSTROPHE) => format!("'{text}"),
            Cell::Text(text) => text.into(),
            Cell::Number(value) => without_point(format!("{value:?}")),
            Cell::Single(value) => without_point(format!("{value:?}")),
        });
        Ok(self.0.write_record(written)?)
    }

    /// Writes what is still buffered.
    pub fn finish(mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// So that counts read as integers.
fn without_point(mut number: String) -> String {
    number.truncate(number.strip_suffix(".0").map_or(number.len(), str::len));
    number
}

/// The text of a cell that a [`TableWriter`] may have guarded with an apostrophe.
pub fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| rest.starts_with(NEEDS_APOSTROPHE)).unwrap_or(cell)
}
