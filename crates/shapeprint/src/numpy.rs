//! NumPy's `.npy` and `.npz` files.

use std::{
    fs::File,
    io::{self, BufReader, BufWriter, Seek, Write},
    path::Path,
};

use anyhow::{Result, bail, ensure};
use ndarray::{Array2, ArrayViewD, ShapeBuilder};
use npyz::{AutoSerialize, NpyFile, Order, WriteOptions, WriterBuilder};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

/// `values` come in row-major order.
pub fn write_npy<T: AutoSerialize>(
    out: impl Write,
    shape: &[usize],
    values: impl IntoIterator<Item = T>,
) -> io::Result<()> {
    let shape: Vec<_> = shape.iter().map(|&length| length as u64).collect();
    let mut writer = WriteOptions::new().default_dtype().shape(&shape).writer(out).begin_nd()?;
    writer.extend(values)?;
    writer.finish()
}

pub fn write_npz(out: impl Write + Seek, arrays: &[(&str, ArrayViewD<f64>)]) -> io::Result<()> {
    let mut archive = ZipWriter::new(out);
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (name, array) in arrays {
        archive.start_file(format!("{name}.npy"), stored.large_file(true))?;
        // The checksum is slow on eight bytes at a time.
        let mut buffer = BufWriter::with_capacity(1 << 16, &mut archive);
        write_npy(&mut buffer, array.shape(), array.iter().copied())?;
        buffer.flush()?;
    }
    archive.finish()?.flush()
}

/// Reads a table of 32-bit or 64-bit floats.
pub fn read_matrix(path: &Path) -> Result<Array2<f64>> {
    let file = File::open(path)?;
    let bytes = file.metadata()?.len();
    let file = NpyFile::new(BufReader::new(file))?;
    let &[rows, columns] = file.shape() else {
        bail!("an array of shape {:?}, not a matrix", file.shape());
    };
    let fits = rows.checked_mul(columns).is_some_and(|count| count <= bytes / 4);
    ensure!(fits, "too short for {rows} × {columns} floats");
    let shape = (rows as usize, columns as usize).set_f(file.order() == Order::Fortran);
    let values = match file.try_data::<f32>() {
        Ok(singles) => singles.map(|value| value.map(f64::from)).collect::<Result<_, _>>()?,
        Err(file) => file.into_vec()?,
    };
    Ok(Array2::from_shape_vec(shape, values)?)
}
