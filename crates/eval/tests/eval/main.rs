//! Tests of the public interface.

mod answers;
mod cla;
mod correspondence;
mod graded;
mod labels;
mod limits;
mod matching;
mod matrix_file;
mod matrix_table;
mod number_table;
mod pictures;
mod scores;

use std::path::Path;

use shapeprint_eval::Error;

/// What `reader` makes of a file `t.csv` with this content.
fn read<T>(
    content: impl AsRef<[u8]>,
    reader: impl Fn(&Path) -> Result<T, Error>,
) -> Result<T, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.csv");
    std::fs::write(&path, content).unwrap();
    reader(&path).map_err(|error| error.to_string())
}
