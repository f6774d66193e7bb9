//! GIFTI surfaces: the first point set, with the first array of triangles.

use std::{
    io::{self, Read},
    ops::Index,
};

use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD};
use flate2::bufread::{GzDecoder, ZlibDecoder};
use shapeprint_mesh::Mesh;

use crate::{
    Unit, arrays,
    binary::{Endian, Scalar},
    context::Context,
    error::{Fault, Parsed, check_limits, quoted},
    memory,
    text::not_a,
    xml::{self, Element, Node},
};

const POINTS: &str = "NIFTI_INTENT_POINTSET";
const TRIANGLES: &str = "NIFTI_INTENT_TRIANGLE";
/// Real coordinates shrink to about half, and triangles to a quarter.
const MAX_EXPANSION: usize = 200;

pub(crate) fn read(bytes: &[u8], context: &mut Context) -> Parsed<Mesh> {
    let (mut points, mut triangles) = (None, None);
    let (mut wanted, mut is_in_data, mut data) = (None, false, String::new());
    xml::walk(bytes, |node| {
        match node {
            Node::Open(element) if element.name() == "DataArray" => {
                wanted = match element.get(["Intent"])?[0].as_deref() {
                    Some(POINTS) if points.is_none() => Some((POINTS, Layout::of(element)?)),
                    Some(TRIANGLES) if triangles.is_none() => {
                        Some((TRIANGLES, Layout::of(element)?))
                    }
                    _ => None,
                };
            }
            Node::Open(element) => is_in_data = element.name() == "Data",
            Node::Text(text) if is_in_data && wanted.is_some() => data.push_str(text),
            Node::Close("Data") => {
                match wanted.take() {
                    Some((POINTS, layout)) => points = Some(layout.rows(&data, arrays::points)?),
                    Some((_, layout)) => {
                        triangles = Some(layout.rows(&data, arrays::indices::<3>)?)
                    }
                    None => {}
                }
                data.clear();
                is_in_data = false;
            }
            _ => {}
        }
        Ok(())
    })?;
    let no_surface = "no point set: the file holds values or labels, and not a surface";
    let points =
        points.filter(|points| !points.is_empty()).ok_or_else(|| Fault::new(no_surface))?;
    context.unit = Some(Unit::Millimetre);
    Ok(Mesh::new(points, triangles.unwrap_or_default())?)
}

/// How an array of three columns is stored.
struct Layout {
    rows: usize,
    kind: Scalar,
    endian: Endian,
    is_by_column: bool,
    encoding: String,
}

impl Layout {
    fn of(array: &Element) -> Parsed<Self> {
        let [rows, columns, kind, endian, order, encoding] =
            array.get(["Dim0", "Dim1", "DataType", "Endian", "ArrayIndexingOrder", "Encoding"])?;
        let rows = xml::whole_number(array.require("Dim0", &rows)?)? as usize;
        check_limits(0, rows)?;
        if xml::whole_number(array.require("Dim1", &columns)?)? != 3 {
            return Err(Fault::new("points and triangles must have three columns"));
        }
        let kind = match array.require("DataType", &kind)?.trim_start_matches("NIFTI_TYPE_") {
            "UINT8" => Scalar::U8,
            "INT16" => Scalar::I16,
            "UINT16" => Scalar::U16,
            "INT32" => Scalar::I32,
            "UINT32" => Scalar::U32,
            "INT64" | "UINT64" => Scalar::I64,
            "FLOAT32" => Scalar::F32,
            "FLOAT64" => Scalar::F64,
            other => return Err(not_a(other.as_bytes(), "a known type of number")),
        };
        let encoding = array.require("Encoding", &encoding)?.to_owned();
        let (kind, endian) = match endian.as_deref() {
            _ if encoding == "ASCII" => (Scalar::F64, Endian::Little),
            Some("BigEndian") => (kind, Endian::Big),
            Some("LittleEndian") | None => (kind, Endian::Little),
            Some(other) => return Err(not_a(other.as_bytes(), "BigEndian or LittleEndian")),
        };
        let is_by_column = match order.as_deref() {
            Some("ColumnMajorOrder") => true,
            Some("RowMajorOrder") | None => false,
            Some(other) => {
                return Err(not_a(other.as_bytes(), "RowMajorOrder or ColumnMajorOrder"));
            }
        };
        Ok(Self { rows, kind, endian, is_by_column, encoding })
    }

    fn rows<T: Copy, Row: Index<usize, Output = T> + From<[T; 3]>>(
        &self,
        data: &str,
        decode: fn(&[u8], Scalar, Endian) -> Parsed<Vec<Row>>,
    ) -> Parsed<Vec<Row>> {
        let bytes = match &*self.encoding {
            "ASCII" => self.parse_text(data)?,
            "Base64Binary" => from_base64(data)?,
            "GZipBase64Binary" => self.inflate(&from_base64(data)?).map_err(damaged)?,
            other => {
                return Err(Fault::new(format!("encoding {} is not supported", quoted(other))));
            }
        };
        let (rows, found) = (self.rows, bytes.len() / self.kind.size());
        if found != 3 * rows {
            return Err(Fault::new(format!("{rows} rows of 3 declared, {found} numbers found")));
        }
        let stored = decode(&bytes, self.kind, self.endian)?;
        if !self.is_by_column {
            return Ok(stored);
        }
        let value = |place: usize| stored[place / 3][place % 3];
        Ok((0..rows).map(|row| [0, 1, 2].map(|column| value(column * rows + row)).into()).collect())
    }

    fn parse_text(&self, data: &str) -> Parsed<Vec<u8>> {
        let first_line = data.trim_ascii_start().lines().next().unwrap_or_default();
        // nibabel writes and reads such lines as rows, and the standard takes the order at its word.
        if self.is_by_column && self.rows > 1 && first_line.split_ascii_whitespace().count() == 3 {
            let cause = "text in rows of three but in ColumnMajorOrder has two meanings \
                         (save it as base64, or in RowMajorOrder)";
            return Err(Fault::new(cause));
        }
        let numbers = data.split_ascii_whitespace().map(|it| xml::number(it).map(f64::to_le_bytes));
        Ok(numbers.collect::<Parsed<Vec<_>>>()?.into_flattened())
    }

    /// The standard says gzip, and nearly every program writes zlib.
    fn inflate(&self, packed: &[u8]) -> io::Result<Vec<u8>> {
        let declared = 3 * self.rows * self.kind.size();
        if declared > (1 << 20) + MAX_EXPANSION * packed.len() {
            return Err(io::Error::other(format!("it expands more than {MAX_EXPANSION} times")));
        }
        let limit = declared + self.kind.size();
        let (limit, mut bytes) = (limit as u64, memory::try_reserve(limit)?);
        match packed {
            [0x1f, 0x8b, ..] => GzDecoder::new(packed).take(limit).read_to_end(&mut bytes),
            _ => ZlibDecoder::new(packed).take(limit).read_to_end(&mut bytes),
        }?;
        Ok(bytes)
    }
}

fn from_base64(data: &str) -> Parsed<Vec<u8>> {
    let data = data.trim_ascii().trim_end_matches('=');
    // Most programs write one line, which needs no copy.
    let unwrapped = |_| {
        let is_digit = |byte: &u8| !byte.is_ascii_whitespace() && *byte != b'=';
        BASE64_STANDARD_NO_PAD.decode(data.bytes().filter(is_digit).collect::<Vec<_>>())
    };
    BASE64_STANDARD_NO_PAD.decode(data).or_else(unwrapped).map_err(damaged)
}

fn damaged(cause: impl std::fmt::Display) -> Fault {
    Fault::new(format!("the data cannot be decoded: {cause}"))
}
