//! A table as NumPy arrays.

use std::{
    fs::File,
    io::{self, BufReader, Seek, Write},
    iter,
};

use ndarray::{Array2, ArrayD};
use npyz::{DType, NpyFile, Order, WriteOptions, WriterBuilder};
use zip::{ZipArchive, ZipWriter, result::ZipError};

use crate::{
    Row, Rows, Table, invalid,
    numpy::{add_member, decode, open, write_npy},
};

/// Deflate cannot shrink data by more than this factor.
const MOST_COMPRESSION: u64 = 1032;

pub(crate) fn write_matrix(out: impl Write, signatures: &[&[f32]]) -> io::Result<()> {
    let width = signatures.iter().map(|signature| signature.len()).max().unwrap_or(0);
    let padded = signatures
        .iter()
        .flat_map(|row| row.iter().copied().chain(iter::repeat(f32::NAN)).take(width));
    write_npy(out, &[signatures.len(), width], padded)
}

pub(crate) fn write_archive(out: impl Write + Seek, table: &Table) -> io::Result<()> {
    let mut archive = ZipWriter::new(out);
    let labels: Vec<_> = table.labels.iter().map(|label| label.unwrap_or_default()).collect();
    add_member(&mut archive, "name", |out| write_texts(out, &table.names))?;
    add_member(&mut archive, "signature", |out| write_matrix(out, &table.signatures))?;
    add_member(&mut archive, "label", |out| write_texts(out, &labels))?;
    add_member(&mut archive, "model", |out| write_texts(out, &[table.model]))?;
    archive.finish()?.flush()
}

fn write_texts(out: impl Write, texts: &[&str]) -> io::Result<()> {
    let width = texts.iter().map(|text| text.chars().count()).fold(1, usize::max);
    let kind = DType::Plain(format!("<U{width}").parse().map_err(io::Error::other)?);
    let options = WriteOptions::<str>::new().dtype(kind).shape(&[texts.len() as u64]);
    let mut writer = options.writer(out).begin_nd()?;
    texts.iter().try_for_each(|text| writer.push(text))?;
    writer.finish()
}

pub(crate) fn read_matrix(file: File) -> io::Result<Rows> {
    let bytes = file.metadata()?.len();
    let mut array = open(BufReader::with_capacity(1 << 16, file), bytes, |number| number as f32)?;
    let numbered =
        |row: usize, signature| Row { name: row.to_string(), signature, ..Row::default() };
    if let (&[rows, columns], Order::C) = (&array.lengths[..], array.order) {
        return Ok(Box::new((0..rows).map(move |row| Ok(numbered(row, (array.take)(columns)?)))));
    }
    let signatures = matrix(array.whole()?)?;
    let rows = 0..signatures.nrows();
    Ok(Box::new(rows.map(move |row| Ok(numbered(row, signatures.row(row).to_vec())))))
}

pub(crate) fn read_archive(file: File) -> io::Result<Rows> {
    let mut archive = ZipArchive::new(BufReader::new(file))?;
    let lacking = || invalid("needs the arrays `name` and `signature`");
    let names = read_texts(&mut archive, "name")?.ok_or_else(lacking)?;
    let labels = read_texts(&mut archive, "label")?.unwrap_or(vec![String::new(); names.len()]);
    let models = read_texts(&mut archive, "model")?.unwrap_or_default();
    let numbers = |member: &mut dyn io::Read, bytes| decode(member, bytes, |number| number as f32);
    let signatures = matrix(read_member(&mut archive, "signature", numbers)?.ok_or_else(lacking)?)?;
    let counts = [names.len(), labels.len(), signatures.nrows()];
    if counts != [names.len(); 3] || (models.len() > 1 && models.len() != names.len()) {
        return Err(invalid(format!(
            "its names, labels and signatures differ in number: {counts:?}"
        )));
    }
    let rows = names.into_iter().zip(labels).enumerate();
    Ok(Box::new(rows.map(move |(row, (name, label))| {
        let model = models.get(row).or(models.first()).cloned();
        Ok(Row { name, label: Some(label), model, signature: signatures.row(row).to_vec() })
    })))
}

fn matrix(array: ArrayD<f32>) -> io::Result<Array2<f32>> {
    let fault = format!("the signatures have the shape {:?}, not that of a matrix", array.shape());
    array.into_dimensionality().map_err(|_| invalid(fault))
}

/// `read` also gets the most bytes that the member can hold.
fn read_member<T>(
    archive: &mut ZipArchive<BufReader<File>>,
    name: &str,
    read: impl FnOnce(&mut dyn io::Read, u64) -> io::Result<T>,
) -> io::Result<Option<T>> {
    let member = match archive.by_name(&format!("{name}.npy")) {
        Err(ZipError::FileNotFound) => return Ok(None),
        member => member?,
    };
    let bytes = member.size().min(member.compressed_size().saturating_mul(MOST_COMPRESSION));
    let value = read(&mut BufReader::with_capacity(1 << 16, member), bytes);
    value.map(Some).map_err(|cause| invalid(format!("array `{name}`: {cause}")))
}

fn read_texts(
    archive: &mut ZipArchive<BufReader<File>>,
    name: &str,
) -> io::Result<Option<Vec<String>>> {
    read_member(archive, name, |member, bytes| {
        let file = NpyFile::new(member)?;
        let size = file.dtype().num_bytes().unwrap_or(1).max(1) as u64;
        if file.len().saturating_mul(size) > bytes {
            return Err(invalid("too short for its shape"));
        }
        let not_text = |_| invalid("is not text; save it with `numpy.array(values, dtype=str)`");
        file.data().map_err(not_text)?.collect()
    })
}
