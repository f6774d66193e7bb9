//! The Princeton benchmark's `.matrix`: N × N little-endian `f32` in rows, with no header.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    path::Path,
    sync::{Mutex, PoisonError},
};

use ndarray::{Array2, ArrayView2};

use crate::{Error, Evaluation, GroundTruth, evaluate_rows};

const ENTRY_BYTES: usize = size_of::<f32>();

/// Reads a whole `.matrix` file. Its rows and columns are in the order of its `.cla` file.
pub fn read_matrix(path: impl AsRef<Path>) -> Result<Array2<f32>, Error> {
    let file = MatrixFile::open(path.as_ref())?;
    let side = file.side;
    let mut entries = Vec::new();
    entries.try_reserve_exact(side * side).map_err(|_| {
        Error::file(file.path, format!("{side} × {side} distances do not fit in memory"))
    })?;
    for shape in 0..side {
        entries.resize((shape + 1) * side, 0.0);
        file.read_row(shape, &mut entries[shape * side..])?;
    }
    Ok(Array2::from_shape_vec((side, side), entries).expect("every row was read"))
}

/// Appends rows of a `.matrix` file: all of them at once, or a few in each call.
pub fn write_matrix(mut writer: impl Write, rows: ArrayView2<f32>) -> io::Result<()> {
    for row in rows.rows() {
        let entries: Vec<_> = row.iter().map(|distance| distance.to_le_bytes()).collect();
        writer.write_all(entries.as_flattened())?;
    }
    Ok(())
}

/// Scores a `.matrix` file row by row, against
/// [`Labels::ground_truth`](crate::Labels::ground_truth).
pub fn evaluate_matrix_file(
    path: impl AsRef<Path>,
    truth: &GroundTruth,
) -> Result<Evaluation, Error> {
    let file = MatrixFile::open(path.as_ref())?;
    let (side, shapes) = (file.side, truth.collection_size());
    let in_file = |error: Error| Error::file(file.path, error.to_string());
    if side != shapes {
        return Err(in_file(Error::WrongSize { rows: side, columns: side, shapes }));
    }
    evaluate_rows(truth, |shape, row| file.read_row(shape, row))
        .map_err(|error| if let Error::NotANumber { .. } = error { in_file(error) } else { error })
}

struct MatrixFile<'a> {
    path: &'a Path,
    file: Mutex<File>,
    side: usize,
}

impl<'a> MatrixFile<'a> {
    fn open(path: &'a Path) -> Result<Self, Error> {
        let file = File::open(path).map_err(Error::io(path))?;
        let bytes = file.metadata().map_err(Error::io(path))?.len();
        let side = (bytes / ENTRY_BYTES as u64).isqrt();
        if side == 0 || side * side * ENTRY_BYTES as u64 != bytes {
            let cause = format!("{bytes} bytes are not a square matrix of 32-bit floats");
            return Err(Error::file(path, cause));
        }
        Ok(Self { path, file: Mutex::new(file), side: side as usize })
    }

    fn read_row(&self, shape: usize, row: &mut [f32]) -> Result<(), Error> {
        let mut entries = vec![[0; ENTRY_BYTES]; self.side];
        let start = shape as u64 * (self.side * ENTRY_BYTES) as u64;
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(start))
            .and_then(|_| file.read_exact(entries.as_flattened_mut()))
            .map_err(Error::io(self.path))?;
        drop(file);
        for (distance, bytes) in row.iter_mut().zip(entries) {
            *distance = f32::from_le_bytes(bytes);
        }
        Ok(())
    }
}
