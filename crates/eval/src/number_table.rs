//! Columns of numbers as text.

use std::{fs, path::Path};

use ndarray::Array2;

use crate::{
    Error,
    rows::{
        FAILURES, Row, SEPARATORS, decode, number, rows, with_failures_shown, with_plain_line_ends,
    },
};

/// Columns of numbers, as a spreadsheet or NumPy's `savetxt` writes them.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct NumberTable {
    /// The heading of each column, in lower case. It is empty where there is none.
    pub headings: Vec<String>,
    /// A row for each line of numbers, with NaN for an empty cell.
    pub values: Array2<f64>,
}

impl NumberTable {
    /// Tabs, semicolons, bars, commas or spaces separate the cells. Between semicolons, a comma is
    /// a decimal mark. Titles, remarks after `#`, and empty rows and columns are skipped.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let text = with_plain_line_ends(&decode(&fs::read(path).map_err(Error::io(path))?, path)?);
        let text = with_failures_shown(text);
        let separator = separator(&text);
        let is_title = |row: &Row| {
            row.cells.iter().all(|cell| number(cell, separator).is_none() && !marks_a_gap(cell))
        };
        let rows = rows(&text, separator).filter(|row| row.cell(0) != "#").map(|mut row| {
            row.cells.retain(|cell| separator != b' ' || !cell.is_empty());
            row
        });
        let rows: Vec<Row> = rows.collect();
        let (titles, body) = rows.split_at(rows.iter().take_while(|row| is_title(row)).count());
        let header = titles.last();

        let filled = if body.is_empty() { &titles[titles.len().saturating_sub(1)..] } else { body };
        let mut columns: Vec<usize> = filled.iter().flat_map(Row::filled_columns).collect();
        columns.sort_unstable();
        columns.dedup();
        if body.len().saturating_mul(columns.len()) > text.len() {
            return Err(Error::file(path, "its rows are of very different lengths"));
        }
        let mut values = Array2::from_elem((body.len(), columns.len()), f64::NAN);
        for (row, mut numbers) in body.iter().zip(values.outer_iter_mut()) {
            let cells = columns.iter().map(|&column| row.cell(column)).zip(&mut numbers);
            for (cell, value) in cells.filter(|(cell, _)| !cell.is_empty()) {
                let refusal = || Error::line(path, row.line, format!("{cell:?} is not a number"));
                *value = number(cell, separator).ok_or_else(refusal)?;
            }
        }
        let heading = |&column: &usize| header.map_or("", |row| row.cell(column)).to_lowercase();
        Ok(Self { headings: columns.iter().map(heading).collect(), values })
    }

    /// The column with this heading, which is given in lower case.
    pub fn column(&self, heading: &str) -> Option<usize> {
        self.headings.iter().position(|found| found == heading)
    }
}

/// What programs write for a missing value. Taken for a title, it would shift the rows below it.
fn marks_a_gap(cell: &str) -> bool {
    FAILURES.iter().chain(&["NA", "null", "None"]).any(|mark| mark.eq_ignore_ascii_case(cell))
}

/// The last row decides, since a title may hold anything. A comma may be a decimal mark, so it
/// separates only where nothing else does.
fn separator(text: &str) -> u8 {
    let is_row = |line: &&str| line.contains(char::is_alphanumeric) && !line.starts_with('#');
    let last = text.lines().rfind(is_row).unwrap_or_default().trim().as_bytes();
    let found = SEPARATORS.into_iter().filter(|separator| last.contains(separator));
    found.min_by_key(|&separator| separator == b',').unwrap_or(b' ')
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_missing_first_value_is_no_title() {
        let folder = tempfile::tempdir().unwrap();
        let read = |text: &str| {
            std::fs::write(folder.path().join("f.csv"), text).unwrap();
            super::NumberTable::read(&folder.path().join("f.csv"))
        };
        assert_eq!(read("height\n1\n2\n").unwrap().values.len(), 2);
        for text in ["n/a\n1\n2\n", "height\nNA\n1\n2\n", "#REF!\n1\n", "1\n#N/A\n2\n"] {
            assert!(read(text).unwrap_err().to_string().contains("is not a number"));
        }
    }
}
