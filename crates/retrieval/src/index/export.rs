//! Signatures as a table, for data frames and vector databases.

use std::{io, path::Path};

use shapeprint_tables::{Format, Table};

use crate::{Error, Index, error::At};

impl Index {
    /// Writes the names, labels and signatures of a method, by default the one that the index
    /// searches with, to a `.parquet`, `.npz` or `.npy` file. Returns the number of rows, which
    /// are in the index's order. A shape without a signature has none.
    pub fn export(&self, table: impl AsRef<Path>, method: Option<&str>) -> Result<usize, Error> {
        let path = table.as_ref();
        let format = Format::of(path).at(path)?;
        if let Ok(_) | Err(Error::NewerFormat { .. } | Error::Database { .. }) = Self::open(path) {
            return Err(io::Error::other("is an index, and is not overwritten")).at(path);
        }
        let searcher = self.searcher(method)?;
        let mut table =
            Table { names: vec![], labels: vec![], signatures: vec![], model: searcher.identity() };
        for (position, entry) in searcher.entries().iter().enumerate() {
            if let Some(signature) = searcher.signature(position) {
                table.names.push(&entry.name);
                table.labels.push(entry.label.as_deref());
                table.signatures.push(signature);
            }
        }
        shapeprint_mesh_io::write_atomically(path, |out| table.write(out, format))?;
        Ok(table.names.len())
    }
}
