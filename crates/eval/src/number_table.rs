//! Columns of numbers as text.

use std::path::Path;

use ndarray::Array2;

use crate::{
    Error,
    numbers::{Numbers, marks_a_gap, number, with_failures_shown},
    read_text,
    rows::{Row, SEPARATORS, rows_and_remarks},
};

/// Headings of a first column that only numbers the rows. R and pandas leave it empty.
const COUNTER_HEADINGS: [&str; 5] = ["", "id", "index", "row", "vertex"];

/// Columns of numbers, as a spreadsheet, NumPy, pandas or R writes them.
#[derive(Debug, Clone, PartialEq)]
pub struct NumberTable {
    /// A row for each line of numbers, with NaN for an empty cell.
    pub values: Array2<f64>,
    /// For each line above the numbers that could head them, its text in each column.
    headers: Vec<Vec<String>>,
}

impl NumberTable {
    /// Tabs, semicolons, bars, commas or spaces separate the cells. A comma inside a cell is a
    /// decimal mark, and an error if it may group thousands instead. Titles, remarks after `#`, and
    /// empty rows and columns are skipped. So is a headed column of text, or a first one that only
    /// numbers the rows.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let text = with_failures_shown(read_text(path)?);
        let separator = separator(&text);
        let (titles, body) = titles_and_body(&text, separator);

        let filled =
            if body.is_empty() { &titles[titles.len().saturating_sub(1)..] } else { &body };
        let mut columns: Vec<usize> = filled.iter().flat_map(Row::filled_columns).collect();
        columns.sort_unstable();
        columns.dedup();
        if body.len().saturating_mul(columns.len()) > text.len() {
            return Err(Error::file(path, "its rows are of very different lengths"));
        }
        let holds_numbers = |&column: &usize| body.iter().any(|row| is_datum(row.cell(column)));
        let is_headed = |&column: &usize| titles.iter().any(|row| !row.cell(column).is_empty());
        columns.retain(|column| body.is_empty() || holds_numbers(column) || !is_headed(column));

        // The words of a shorter line, or of a sentence, do not stand above their columns.
        let width = columns.last().map_or(0, |last| last + 1);
        let fits = |row: &&Row| match separator {
            b' ' => row.cells.len() == filled[0].cells.len(),
            _ => row.filled_columns().any(|column| column + 1 >= width),
        };
        let headers: Vec<&Row> = titles.iter().filter(fits).collect();
        if let [0, _, ..] = columns[..]
            && headers.iter().any(|row| Self::may_head_row_numbers(row.cell(0)))
            && (0..=1).any(|start| counts_from(start, body.iter().map(|row| row.cell(0))))
        {
            columns.remove(0);
        }

        let mut numbers = Numbers::new(path, separator);
        let mut values = Array2::from_elem((body.len(), columns.len()), f64::NAN);
        for (row, mut values) in body.iter().zip(values.outer_iter_mut()) {
            for (&column, value) in columns.iter().zip(&mut values) {
                if !row.cell(column).is_empty() {
                    *value = numbers.read(row, column)?;
                }
            }
        }
        numbers.finish()?;
        let headings = |row: &&Row| columns.iter().map(|&c| heading(row.cell(c))).collect();
        Ok(Self { values, headers: headers.iter().map(headings).collect() })
    }

    /// Whether a first column under this heading may only number the rows.
    pub fn may_head_row_numbers(cell: &str) -> bool {
        COUNTER_HEADINGS.contains(&heading(cell).as_str())
    }

    /// The column with this heading, which is given in lower case and without a unit in brackets.
    pub fn column(&self, heading: &str) -> Option<usize> {
        self.headers.iter().rev().find_map(|row| row.iter().position(|found| found == heading))
    }
}

/// Remarks above the numbers count as titles, since NumPy writes its header as one.
fn titles_and_body(text: &str, separator: u8) -> (Vec<Row>, Vec<Row>) {
    let (mut titles, mut body) = (Vec::new(), Vec::new());
    let mut rows = rows_and_remarks(text, separator).peekable();
    while let Some(mut row) = rows.next() {
        let is_remark = row.is_remark() || row.cell(0) == "#" || row.cell(0).starts_with("# ");
        if is_remark {
            row.cells[0] = row.cell(0).trim_start_matches(['#', ' ']).into();
        }
        row.cells.retain(|cell| separator != b' ' || !cell.is_empty());
        if body.is_empty() && (is_remark || is_title(&row, rows.peek())) {
            titles.push(row);
        } else if !is_remark {
            body.push(row);
        }
    }
    (titles, body)
}

fn is_title(row: &Row, next: Option<&Row>) -> bool {
    // Columns that have no names are headed 0, 1 and so on by pandas.
    let is_numbered = row.cell(0).is_empty()
        && next.is_some_and(|next| next.cell(0) == "0")
        && counts_from(0, row.cells[1..].iter().map(String::as_str));
    let has = |class: fn(char) -> bool| row.cells.iter().any(|cell| cell.contains(class));
    let is_data = row.cells.iter().any(|cell| number(cell).is_some() || marks_a_gap(cell))
        || (has(char::is_numeric) && !has(char::is_alphabetic));
    is_numbered || !is_data
}

/// A number, a damaged one such as `(1.5)` or `3 mm`, or the mark of a missing one.
fn is_datum(cell: &str) -> bool {
    let first = cell.chars().find(|c| c.is_alphanumeric());
    first.is_some_and(char::is_numeric) || number(cell).is_some() || marks_a_gap(cell)
}

fn counts_from<'a>(start: u32, cells: impl Iterator<Item = &'a str>) -> bool {
    cells.zip(start..).all(|(cell, count)| cell.parse() == Ok(count))
}

fn heading(cell: &str) -> String {
    cell.split(['(', '[']).next().unwrap_or_default().trim().to_lowercase()
}

/// The last row decides, since a title may hold anything. A comma may be a decimal mark, so it
/// separates only where nothing else does.
fn separator(text: &str) -> u8 {
    let is_row = |line: &&str| line.contains(char::is_alphanumeric) && !line.starts_with('#');
    let lines = || text.lines().map(str::trim).filter(is_row);
    // A spreadsheet saves a single column with no separator, whatever its decimal mark.
    let numeric = || lines().skip_while(|line| !is_datum(line));
    if numeric().all(|line| number(line).is_some()) && numeric().any(|line| !line.contains(',')) {
        return b'\t';
    }
    let last = lines().next_back().unwrap_or_default().as_bytes();
    let found = SEPARATORS.into_iter().filter(|separator| last.contains(separator));
    found.min_by_key(|&separator| separator == b',').unwrap_or(b' ')
}
