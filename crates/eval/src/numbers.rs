//! Numbers as people and spreadsheets write them.

use std::path::Path;

use crate::{Error, rows::Row};

/// What a spreadsheet writes, after a `#`, for a failed formula.
pub(crate) const FAILURES: [&str; 7] =
    ["N/A", "REF!", "DIV/0!", "VALUE!", "NAME?", "NUM!", "NULL!"];

/// Keeps a failed formula from passing for a remark.
pub(crate) fn with_failures_shown(text: String) -> String {
    if !text.contains('#') {
        return text;
    }
    FAILURES.iter().fold(text, |text, name| text.replace(&format!("#{name}"), name))
}

/// What programs write for a missing number. Taken for a title, its row would be lost.
pub(crate) fn marks_a_gap(cell: &str) -> bool {
    FAILURES.iter().chain(&["NA", "null", "None"]).any(|mark| mark.eq_ignore_ascii_case(cell))
}

/// A comma is a decimal mark.
pub(crate) fn number(cell: &str) -> Option<f64> {
    let plain = || cell.replace(',', ".").replace('−', "-").replace('∞', "inf");
    cell.parse().or_else(|_| plain().parse()).ok()
}

/// As in `1,250`, but not `0,250` or `1,25`.
pub(crate) fn may_group_thousands(cell: &str, mark: char) -> bool {
    cell.trim_start_matches(['+', '-', '−']).split_once(mark).is_some_and(|(whole, rest)| {
        (1..=3).contains(&whole.len())
            && !whole.starts_with('0')
            && rest.len() == 3
            && rest.bytes().all(|byte| byte.is_ascii_digit())
    })
}

/// Reads the numbers of one table, where only all of them together say what `1,250` means.
pub(crate) struct Numbers<'a> {
    path: &'a Path,
    separator: u8,
    points: Uses,
    commas: Uses,
}

#[derive(Default)]
struct Uses {
    is_decimal: bool,
    /// The first line and cell in which the mark may group thousands.
    doubt: Option<(usize, String)>,
}

impl<'a> Numbers<'a> {
    pub fn new(path: &'a Path, separator: u8) -> Self {
        Self { path, separator, points: Uses::default(), commas: Uses::default() }
    }

    pub fn read(&mut self, row: &Row, column: usize) -> Result<f64, Error> {
        let cell = row.cell(column);
        for (mark, uses) in [('.', &mut self.points), (',', &mut self.commas)] {
            if uses.is_decimal || !cell.contains(mark) {
                continue;
            } else if may_group_thousands(cell, mark) {
                uses.doubt.get_or_insert_with(|| (row.line, cell.into()));
            } else {
                uses.is_decimal = true;
            }
        }
        number(cell)
            .ok_or_else(|| Error::line(self.path, row.line, format!("{cell:?} is not a number")))
    }

    /// Refuses a table whose marks can be read in two ways.
    pub fn finish(self) -> Result<(), Error> {
        let (points, commas) = (self.points, self.commas);
        // Spreadsheets use semicolons where the comma is the decimal mark.
        let expects_commas = self.separator == b';' && !points.is_decimal && points.doubt.is_none();
        let doubt = match (commas.is_decimal, points.is_decimal) {
            (true, false) => points.doubt,
            (false, _) if !expects_commas => commas.doubt,
            _ => None,
        };
        let Some((line, cell)) = doubt else { return Ok(()) };
        let cause = format!(
            "the mark in {cell:?} may group thousands; use decimal points, and no other marks"
        );
        Err(Error::line(self.path, line, cause))
    }
}
