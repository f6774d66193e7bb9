//! Tables of signatures, whatever their format.

use std::{
    fs,
    io::{self, Seek, Write},
    path::Path,
};

use crate::{arrays, invalid, parquet_file};

/// A kind of file that holds a [`Table`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Columns `name`, `signature` (a list of 32-bit floats), `label` and `model`.
    Parquet,
    /// Arrays of those names. `signature` is a matrix, in which NaN pads the shorter rows.
    Npz,
    /// That matrix alone. Its rows are read back under their numbers, from 0.
    Npy,
}

impl Format {
    /// The extensions that [`Self::of`] knows.
    pub const EXTENSIONS: [&str; 3] = ["parquet", "npz", "npy"];

    /// The format that a file's extension stands for.
    pub fn of(path: &Path) -> io::Result<Self> {
        let given = path.extension().unwrap_or_default();
        let mut known = Self::EXTENSIONS.into_iter().zip([Self::Parquet, Self::Npz, Self::Npy]);
        let found = known.find(|(extension, _)| given.eq_ignore_ascii_case(extension));
        Ok(found.ok_or_else(|| invalid("must end in .parquet, .npz or .npy"))?.1)
    }
}

/// Columns of one length, to be written.
#[derive(Debug, Clone)]
pub struct Table<'a> {
    /// One for each row.
    pub names: Vec<&'a str>,
    /// Each row's class, if it has one.
    pub labels: Vec<Option<&'a str>>,
    /// Not necessarily of one length.
    pub signatures: Vec<&'a [f32]>,
    /// What made the signatures. It is written in every row, since data frames drop metadata.
    pub model: &'a str,
}

impl Table<'_> {
    /// Writes the whole file.
    pub fn write(&self, out: impl Write + Seek + Send, format: Format) -> io::Result<()> {
        if [self.labels.len(), self.signatures.len()] != [self.names.len(); 2] {
            return Err(invalid("the columns differ in length"));
        }
        match format {
            Format::Parquet => Ok(parquet_file::write(out, self)?),
            Format::Npz => arrays::write_archive(out, self),
            Format::Npy => arrays::write_matrix(out, &self.signatures),
        }
    }
}

/// One row of a table that was read.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Row {
    /// Empty if the row has none.
    pub name: String,
    /// None if it is missing or empty.
    pub label: Option<String>,
    /// [`Table::model`], if the file still has that column.
    pub model: Option<String>,
    /// Without the NaN that padded it.
    pub signature: Vec<f32>,
}

/// The rows of a file, in order.
pub type Rows = Box<dyn Iterator<Item = io::Result<Row>>>;

/// Reads a table in the [`Format`] of its extension. Parquet is streamed, and so is an `.npy` file
/// that is stored row by row. The others are read whole.
///
/// Only names and signatures need be there, as floats of 32 or 64 bits. Other columns are ignored.
pub fn read_rows(path: &Path) -> io::Result<Rows> {
    // Opening a pipe would wait for ever.
    if !fs::metadata(path)?.is_file() {
        return Err(invalid("not a regular file"));
    }
    let (format, file) = (Format::of(path)?, fs::File::open(path)?);
    let rows = match format {
        Format::Parquet => parquet_file::read(file)?,
        Format::Npz => arrays::read_archive(file)?,
        Format::Npy => arrays::read_matrix(file)?,
    };
    let tidy = |mut row: Row| {
        while row.signature.pop_if(|number| number.is_nan()).is_some() {}
        row.label.take_if(|label| label.is_empty());
        row
    };
    Ok(Box::new(rows.map(move |row| row.map(tidy))))
}
