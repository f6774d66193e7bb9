//! Arrays and tables of named vectors, in the files that NumPy and data frames read.
//!
//! [`numpy`] reads and writes plain arrays. A [`Table`] of names and signatures is written in any
//! [`Format`], and [`read_rows`] brings it back [`Row`] by row, also after another program has
//! saved it again. Errors give the place and the cause; the caller adds the file's name.
//!
//! ```
//! use shapeprint_tables::{Format, Table, read_rows};
//!
//! let table = Table {
//!     names: vec!["ring.ply", "box.ply"],
//!     labels: vec![Some("round"), None],
//!     signatures: vec![&[0.5, 1.0, 2.0], &[3.0, 4.0]],
//!     model: "example",
//! };
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("signatures.parquet");
//! table.write(std::fs::File::create(&path)?, Format::of(&path)?)?;
//!
//! let rows = read_rows(&path)?.collect::<Result<Vec<_>, _>>()?;
//! assert_eq!((&*rows[1].name, &*rows[1].signature), ("box.ply", &[3.0, 4.0][..]));
//! # Ok::<(), std::io::Error>(())
//! ```

mod arrays;
pub mod numpy;
mod parquet_file;
mod table;

pub use table::{Format, Row, Rows, Table, read_rows};

fn invalid(cause: impl Into<String>) -> std::io::Error {
    std::io::Error::new(std::io::ErrorKind::InvalidData, cause.into())
}
