//! NumPy's `.npy` and `.npz` files.

use std::{
    fs::File,
    io::{self, BufReader, BufWriter, Read, Seek, Write},
    path::Path,
};

use ndarray::{Array2, ArrayD, ArrayViewD, IxDyn, ShapeBuilder};
use npyz::{AutoSerialize, Deserialize, NpyFile, Order, WriteOptions, WriterBuilder};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use crate::invalid;

/// Writes one array, whose `values` come in row-major order.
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

/// Writes named arrays, uncompressed.
pub fn write_npz(out: impl Write + Seek, arrays: &[(&str, ArrayViewD<f64>)]) -> io::Result<()> {
    let mut archive = ZipWriter::new(out);
    for (name, array) in arrays {
        add_member(&mut archive, name, |out| write_npy(out, array.shape(), array.iter().copied()))?;
    }
    archive.finish()?.flush()
}

pub(crate) fn add_member<W: Write + Seek>(
    archive: &mut ZipWriter<W>,
    name: &str,
    write: impl FnOnce(&mut BufWriter<&mut ZipWriter<W>>) -> io::Result<()>,
) -> io::Result<()> {
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    archive.start_file(format!("{name}.npy"), stored.large_file(true))?;
    // The checksum is slow on eight bytes at a time.
    let mut buffer = BufWriter::with_capacity(1 << 16, archive);
    write(&mut buffer)?;
    buffer.flush()
}

/// Reads a table of numbers.
pub fn read_matrix(path: &Path) -> io::Result<Array2<f64>> {
    let array = read_array(path)?;
    let fault = format!("an array of shape {:?}, not a matrix", array.shape());
    array.into_dimensionality().map_err(|_| invalid(fault))
}

/// Reads an array of floats, integers or truth values, in either order and byte order.
pub fn read_array(path: &Path) -> io::Result<ArrayD<f64>> {
    /// Room for the distances among 45,000 shapes.
    const MAX_BYTES: u64 = 16 << 30;
    let file = File::open(path)?;
    let bytes = file.metadata()?.len();
    shapeprint_base::check_file_size(bytes, MAX_BYTES)?;
    decode(BufReader::new(file), bytes, |number| number)
}

/// Reads an array of at most `bytes`, and passes each number through `keep`.
pub(crate) fn decode<T>(
    source: impl Read,
    bytes: u64,
    keep: impl Fn(f64) -> T,
) -> io::Result<ArrayD<T>> {
    open(source, bytes, keep)?.whole()
}

/// Reads this many more numbers.
type Take<'a, T> = Box<dyn FnMut(usize) -> io::Result<Vec<T>> + 'a>;

/// An array whose numbers have yet to be read.
pub(crate) struct Unread<'a, T> {
    pub lengths: Vec<usize>,
    pub order: Order,
    pub take: Take<'a, T>,
}

impl<T> Unread<'_, T> {
    pub fn whole(mut self) -> io::Result<ArrayD<T>> {
        let values = (self.take)(self.lengths.iter().product())?;
        let shape = IxDyn(&self.lengths).set_f(self.order == Order::Fortran);
        ArrayD::from_shape_vec(shape, values).map_err(io::Error::other)
    }
}

/// Like [`decode`], but reads only the heading.
pub(crate) fn open<'a, T>(
    source: impl Read + 'a,
    bytes: u64,
    keep: impl Fn(f64) -> T + 'a,
) -> io::Result<Unread<'a, T>> {
    let file = NpyFile::new(source)?;
    let lengths: Vec<usize> = file.shape().iter().map(|&length| length as usize).collect();
    let size = file.dtype().num_bytes().unwrap_or(1) as u64;
    let needed = file.shape().iter().try_fold(size, |total, &length| total.checked_mul(length));
    if needed.is_none_or(|needed| needed > bytes) {
        return Err(invalid(format!("too short for its shape {lengths:?}")));
    }
    let (kind, order) = (file.dtype().descr(), file.order());
    let take = match kind.trim_matches(['\'', '<', '>', '|']) {
        "f8" => numbers(file, keep),
        "f4" => numbers(file, move |value: f32| keep(value.into())),
        "i8" => numbers(file, move |value: i64| keep(value as f64)),
        "i4" => numbers(file, move |value: i32| keep(value.into())),
        "i2" => numbers(file, move |value: i16| keep(value.into())),
        "i1" => numbers(file, move |value: i8| keep(value.into())),
        "u8" => numbers(file, move |value: u64| keep(value as f64)),
        "u4" => numbers(file, move |value: u32| keep(value.into())),
        "u2" => numbers(file, move |value: u16| keep(value.into())),
        "u1" => numbers(file, move |value: u8| keep(value.into())),
        "b1" => numbers(file, move |value: bool| keep(value.into())),
        _ => {
            let wanted = "integers or 32-bit or 64-bit floats";
            return Err(invalid(format!("an array of type {kind}, not of {wanted}")));
        }
    };
    Ok(Unread { lengths, order, take: take? })
}

fn numbers<'a, Stored: Deserialize + 'a, T>(
    file: NpyFile<impl Read + 'a>,
    convert: impl Fn(Stored) -> T + 'a,
) -> io::Result<Take<'a, T>> {
    let mut values = file.data().map_err(io::Error::other)?;
    Ok(Box::new(move |count| {
        let damaged = |cause| invalid(format!("its numbers are cut short or damaged: {cause}"));
        let mut taken = Vec::new();
        taken.try_reserve_exact(count)?;
        for value in values.by_ref().take(count) {
            taken.push(convert(value.map_err(damaged)?));
        }
        Ok(taken)
    }))
}
