//! Rows as spreadsheets save them: their separators, quotes and padding.

use crate::labels::composed;

pub(crate) const SEPARATORS: [u8; 4] = *b"\t,;|";

/// A row that is not empty.
pub(crate) struct Row {
    pub line: usize,
    pub cells: Vec<String>,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    pub fn filled_columns(&self) -> impl Iterator<Item = usize> {
        (0..self.cells.len()).filter(|&column| !self.cells[column].is_empty())
    }

    pub fn is_split(&self) -> bool {
        self.filled_columns().count() >= 2
    }

    pub fn is_remark(&self) -> bool {
        !self.is_split() && ["#", "```"].iter().any(|mark| self.cell(0).starts_with(mark))
    }
}

/// `text` has plain line ends.
pub(crate) fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    rows_and_remarks(text, separator).filter(|row| !row.is_remark())
}

pub(crate) fn rows_and_remarks(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    // A flexible reader of text that is already in memory has no way to fail.
    let records = builder.from_reader(text.as_bytes()).into_records().map_while(Result::ok);
    records.filter_map(|record| {
        // A record's position lies before the blank lines that precede it.
        let position = record.position()?;
        let blank = text.as_bytes()[position.byte() as usize..].iter().take_while(|&&b| b == b'\n');
        let line = position.line() as usize + blank.count();
        let row = Row { line, cells: record.iter().map(cleaned).collect() };
        let is_empty = row.filled_columns().next().is_none();
        (!is_empty).then_some(row)
    })
}

/// Without surrounding spaces, and without the quotes that a space after the separator hides.
fn cleaned(cell: &str) -> String {
    let is_padding = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}');
    let cell = cell.trim_matches(is_padding);
    let unquoted = [('"', '"'), ('\'', '\''), ('“', '”')]
        .into_iter()
        .find_map(|(open, close)| cell.strip_prefix(open)?.strip_suffix(close));
    composed(unquoted.unwrap_or(cell))
}
