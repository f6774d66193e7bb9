//! A distance matrix as CSV: a row of names, then each name with its distances.

use std::{
    io::{self, Write},
    path::Path,
};

use ndarray::Array2;

use crate::{
    Cell, Error, TableWriter,
    numbers::Numbers,
    rows::{Row, SEPARATORS, rows},
    text_file::read_text_up_to,
    unguarded,
};

/// How many rows, titles included, may come before the first distances.
const MOST_TITLE_ROWS: usize = 20;
/// Room for about 19,000 shapes. A `.matrix` file, which is read row by row, has no limit.
const MAX_BYTES: u64 = 4 << 30;

/// Writes a row of `names`, and then each name with its row of distances, as CSV.
pub fn write_matrix_table(
    out: impl Write,
    names: &[&str],
    rows: impl Iterator<Item = Vec<f32>>,
) -> io::Result<()> {
    let mut table = TableWriter::new(out, ["name"].iter().chain(names).copied())?;
    for (name, row) in names.iter().zip(rows) {
        table.row([Cell::Text(name)].into_iter().chain(row.into_iter().map(Cell::Single)))?;
    }
    table.finish()
}

/// Reads the names and the distances that [`write_matrix_table`] wrote, also after a spreadsheet has
/// saved them with another separator, a title or empty rows. A comma inside a cell is a decimal
/// mark, and an error if it may group thousands instead.
pub fn read_matrix_table(path: impl AsRef<Path>) -> Result<(Vec<String>, Array2<f64>), Error> {
    let path = path.as_ref();
    let text = read_text_up_to(path, MAX_BYTES)?;
    let expected = "expected a row of names, and then each name with its distances, in that order";
    let (separator, header) = SEPARATORS
        .into_iter()
        .find_map(|separator| Some((separator, header(&text, separator)?)))
        .ok_or_else(|| Error::file(path, expected))?;
    let width = |row: &Row| row.filled_columns().last().unwrap_or(0);
    let names: Vec<_> = header.cells[1..=width(&header)].iter().map(|cell| name(cell)).collect();
    let size = names.len();

    let (mut distances, mut numbers) = (Vec::new(), Numbers::new(path, separator));
    for row in rows(&text, separator).skip_while(|row| row.line <= header.line) {
        let fault = |cause: String| Error::line(path, row.line, cause);
        let due = names.get(distances.len() / size);
        let due = due.ok_or_else(|| fault(format!("more rows than the {size} names")))?;
        if name(row.cell(0)) != *due {
            return Err(fault(format!("expected the row of {due:?}, found {:?}", row.cell(0))));
        }
        if width(&row) != size {
            return Err(fault(format!("{} distances for {size} names", width(&row))));
        }
        for column in 1..=size {
            distances.push(numbers.read(&row, column)?);
        }
    }
    numbers.finish()?;
    let too_few = format!("{} rows for {size} names", distances.len() / size);
    let distances = Array2::from_shape_vec((size, size), distances);
    Ok((names, distances.map_err(|_| Error::file(path, too_few))?))
}

/// The first row whose first name starts the next row. A symmetric matrix without names looks like
/// that too, but has a number in its corner.
fn header(text: &str, separator: u8) -> Option<Row> {
    let mut rows = rows(text, separator).take(MOST_TITLE_ROWS).peekable();
    while let Some(row) = rows.next() {
        let (first, next) = (name(row.cell(1)), rows.peek()?);
        if !first.is_empty() && first == name(next.cell(0)) && row.cell(0).parse::<f64>().is_err() {
            return Some(row);
        }
    }
    None
}

fn name(cell: &str) -> String {
    unguarded(cell).into()
}
