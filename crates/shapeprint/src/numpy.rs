//! NumPy's `.npy` and `.npz` files.

use std::{
    fs::File,
    io::{self, BufReader, BufWriter, Read, Seek, Write},
    path::Path,
};

use anyhow::{Context, Result, bail, ensure};
use ndarray::{Array2, ArrayD, ArrayViewD, IxDyn, ShapeBuilder};
use npyz::{AutoSerialize, Deserialize, NpyFile, Order, WriteOptions, WriterBuilder};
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

/// Reads a table of numbers.
pub fn read_matrix(path: &Path) -> Result<Array2<f64>> {
    let array = read_array(path)?;
    ensure!(array.ndim() == 2, "an array of shape {:?}, not a matrix", array.shape());
    Ok(array.into_dimensionality()?)
}

/// Reads an array of floats, integers or truth values, in either order and byte order.
pub fn read_array(path: &Path) -> Result<ArrayD<f64>> {
    let file = File::open(path)?;
    let bytes = file.metadata()?.len();
    let file = NpyFile::new(BufReader::new(file))?;
    let lengths: Vec<usize> = file.shape().iter().map(|&length| length as usize).collect();
    let size = file.dtype().num_bytes().unwrap_or(1) as u64;
    let needed = file.shape().iter().try_fold(size, |total, &length| total.checked_mul(length));
    ensure!(needed.is_some_and(|needed| needed <= bytes), "too short for its shape {lengths:?}");
    let shape = IxDyn(&lengths).set_f(file.order() == Order::Fortran);
    let kind = file.dtype().descr();
    let values = match kind.trim_matches(['\'', '<', '>', '|']) {
        "f8" => file.into_vec(),
        "f4" => widened::<f32>(file, f64::from),
        "i8" => widened::<i64>(file, |value| value as f64),
        "i4" => widened::<i32>(file, f64::from),
        "i2" => widened::<i16>(file, f64::from),
        "i1" => widened::<i8>(file, f64::from),
        "u8" => widened::<u64>(file, |value| value as f64),
        "u4" => widened::<u32>(file, f64::from),
        "u2" => widened::<u16>(file, f64::from),
        "u1" => widened::<u8>(file, f64::from),
        "b1" => widened::<bool>(file, f64::from),
        _ => bail!("an array of type {kind}, not of integers or 32-bit or 64-bit floats"),
    };
    Ok(ArrayD::from_shape_vec(shape, values.context("its numbers are cut short or damaged")?)?)
}

fn widened<T: Deserialize>(file: NpyFile<impl Read>, widen: fn(T) -> f64) -> io::Result<Vec<f64>> {
    file.data().map_err(io::Error::other)?.map(|value| value.map(widen)).collect()
}
