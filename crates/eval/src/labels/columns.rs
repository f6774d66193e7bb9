//! Finds a table's header, and which columns hold the names and the classes.

use std::path::Path;

use super::spelling::{folded, has_extension, is_number};
use crate::{Error, rows::Row};

/// Headings without case, spaces or punctuation, the surest group first.
type Headings = [&'static str];
const NAME_HEADINGS: &Headings = &[
    "name",
    "file filename path filepath",
    "model shape mesh object specimen modelname shapename meshname objectname",
    "id modelid shapeid meshid objectid",
];
const CLASS_HEADINGS: &Headings = &[
    "class classname",
    "label category labelname categoryname classlabel",
    "classid group type kind species",
    "style",
];
/// The most rows that a title and export details above the header may take.
const MAX_TITLE_ROWS: usize = 30;

pub(super) struct Columns<'a> {
    pub header: Option<&'a Row>,
    pub first_row: usize,
    pub name: usize,
    pub class: usize,
}

impl Columns<'_> {
    /// Text anywhere else is the sign of a separator inside a name or class.
    pub fn expects(&self, column: usize) -> bool {
        column == self.name
            || column == self.class
            || self.header.is_some_and(|header| {
                column < self.name.max(self.class)
                    || header.filled_columns().any(|filled| filled >= column)
            })
    }
}

pub(super) fn find<'a>(rows: &'a [Row], path: &Path) -> Result<Columns<'a>, Error> {
    match header_row(rows) {
        Some(header) => by_heading(rows, header, path),
        None => by_content(rows, path),
    }
}

/// The row that has a heading for names and one for classes, unless labels come before it.
pub(super) fn header_row(rows: &[Row]) -> Option<usize> {
    let is_label = |row: &Row| row.is_split() && has_extension(row.cell(0));
    rows.iter().take(MAX_TITLE_ROWS).take_while(|row| !is_label(row)).position(|row| {
        let has = |headings| row.cells.iter().any(|cell| rank(cell, headings).is_some());
        has(NAME_HEADINGS) && has(CLASS_HEADINGS)
    })
}

/// Rewrites a header so that only this column can hold the classes.
pub(super) fn head_as_class(header: &mut Row, column: usize) {
    for rival in header.cells.iter_mut().filter(|cell| rank(cell, CLASS_HEADINGS).is_some()) {
        *rival = "other".into();
    }
    header.cells[column] = "class".into();
}

fn rank(cell: &str, headings: &Headings) -> Option<usize> {
    let cell = folded(cell).replace(|c: char| !c.is_alphanumeric(), "");
    headings.iter().position(|group| group.split(' ').any(|heading| heading == cell))
}

fn holds_files(rows: &[Row], column: usize) -> bool {
    let mut cells = rows.iter().map(|row| row.cell(column)).filter(|c| !c.is_empty()).peekable();
    cells.peek().is_some() && cells.all(has_extension)
}

fn by_heading<'a>(rows: &'a [Row], header_row: usize, path: &Path) -> Result<Columns<'a>, Error> {
    let (header, body) = (&rows[header_row], &rows[header_row + 1..]);
    let choose = |role: &str, headings: &Headings| {
        let merit = |column: usize| {
            let rank = rank(header.cell(column), headings)?;
            Some(((role == "name" && !holds_files(body, column), rank), column))
        };
        let mut candidates: Vec<_> = header.filled_columns().filter_map(merit).collect();
        candidates.sort_unstable();
        match candidates[..] {
            [(best, first), (next_best, second), ..] if best == next_best => {
                let [first, second] = [first, second].map(|column| header.cell(column));
                let cause = format!(
                    "the {role} could be in column {first:?} or {second:?}; \
                     head only the right one {role:?}"
                );
                Err(Error::line(path, header.line, cause))
            }
            _ => Ok(candidates[0].1),
        }
    };
    let (name, class) = (choose("name", NAME_HEADINGS)?, choose("class", CLASS_HEADINGS)?);
    Ok(Columns { header: Some(header), first_row: header_row + 1, name, class })
}

/// For two columns with no header, or with headings that are not both known.
fn by_content<'a>(rows: &'a [Row], path: &Path) -> Result<Columns<'a>, Error> {
    let start = rows.iter().position(Row::is_split);
    let start = start.ok_or_else(|| Error::file(path, "the file is empty"))?;
    let (top, below) = (&rows[start], &rows[start + 1..]);
    let filled: Vec<_> = top.filled_columns().collect();
    let [left, right] = filled[..] else {
        let cause = format!(
            "{} columns, and no header row that calls two of them \"name\" and \"class\"",
            filled.len()
        );
        return Err(Error::line(path, top.line, cause));
    };
    let is_headed = |column: usize, headings| rank(top.cell(column), headings).is_some();
    let holds_names = |column: usize| {
        let is_id = |row: &Row| is_number(row.cell(column));
        holds_files(below, column) || (!below.is_empty() && below.iter().all(is_id))
    };
    // Headings are plain words that no other row repeats, and known or unlike the names below.
    let is_word = |column: usize| {
        let cell = top.cell(column);
        let is_repeated = below.iter().any(|row| row.cell(column) == cell);
        !has_extension(cell) && !cell.contains(|c: char| c.is_ascii_digit()) && !is_repeated
    };
    let is_known = |c: usize| is_headed(c, NAME_HEADINGS) || is_headed(c, CLASS_HEADINGS);
    let has_header = filled.iter().all(|&column| is_word(column))
        && filled.iter().any(|&column| is_known(column) || holds_names(column));
    // A label with the wrong separator is no title: reading starts there, and reports it.
    let stray = rows[..start].iter().position(|row| {
        row.cell(0).split_once([',', ';', '|', '\t', ' ']).is_some_and(|(n, _)| has_extension(n))
    });
    let first_row = stray.unwrap_or(start + usize::from(has_header));

    let body = &rows[first_row..];
    let is_swapped = (holds_files(body, right) && !holds_files(body, left))
        || (has_header && (is_headed(left, CLASS_HEADINGS) || is_headed(right, NAME_HEADINGS)))
            && !holds_files(body, left);
    let (name, class) = if is_swapped { (right, left) } else { (left, right) };
    Ok(Columns { header: has_header.then_some(top), first_row, name, class })
}
