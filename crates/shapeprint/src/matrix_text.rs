//! A distance matrix as CSV: a row of names, then each name with its distances.

use std::{
    io::{self, Write},
    path::Path,
};

use anyhow::{Context, Result, ensure};
use ndarray::Array2;

/// A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
const NEEDS_APOSTROPHE: [char; 6] = ['=', '+', '-', '@', ' ', '\''];

pub fn write(
    out: impl Write,
    names: &[&str],
    rows: impl Iterator<Item = Vec<f32>>,
) -> io::Result<()> {
    let cell = |name: &&str| {
        format!("{}{name}", if name.starts_with(NEEDS_APOSTROPHE) { "'" } else { "" })
    };
    // Quoted, so that a spreadsheet that splits at semicolons finds no formula inside a name.
    let mut writer =
        csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(out);
    writer.write_record(["name"].iter().chain(names).map(cell))?;
    for (name, row) in names.iter().zip(rows) {
        writer.serialize((cell(name), row))?;
    }
    writer.flush()
}

/// The names and the distances.
pub fn read(path: &Path) -> Result<(Vec<String>, Array2<f64>)> {
    let name = |cell: &str| match cell.strip_prefix('\'') {
        Some(rest) if rest.starts_with(NEEDS_APOSTROPHE) => rest.to_owned(),
        _ => cell.to_owned(),
    };
    let mut reader = csv::ReaderBuilder::new().trim(csv::Trim::All).from_path(path)?;
    let names: Vec<_> = reader.headers()?.iter().skip(1).map(name).collect();
    ensure!(!names.is_empty(), "line 1: expected the names of the shapes, separated by commas");
    let (mut rows, mut distances) = (0, Vec::new());
    for record in reader.records() {
        let record = record?;
        let line = record.position().map_or(0, csv::Position::line);
        let in_step = names.get(rows) == Some(&name(&record[0]));
        ensure!(in_step, "line {line}: {:?} is not the name of column {}", &record[0], rows + 2);
        for cell in record.iter().skip(1) {
            let number = cell.parse().ok();
            distances.push(number.with_context(|| format!("line {line}: {cell:?} is no number"))?);
        }
        rows += 1;
    }
    ensure!(rows == names.len(), "{rows} rows for {} columns", names.len());
    Ok((names, Array2::from_shape_vec((rows, rows), distances)?))
}
