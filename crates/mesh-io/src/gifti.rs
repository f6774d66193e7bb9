//! GIFTI surfaces: the first point set, with the first array of triangles.

use std::io::{self, Read};

use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD};
use flate2::read::{GzDecoder, ZlibDecoder};
use shapeprint_mesh::{Mesh, Point};

use crate::{
    Place, Unit,
    binary::{Endian, Scalar},
    context::Context,
    error::{Fault, Parsed, check_limits, quoted},
    text::not_a,
    values::to_index,
    xml::{self, Element, Node},
};

/// Real coordinates shrink to about half, and triangles to a quarter.
const MAX_EXPANSION: usize = 200;

pub(crate) fn read(bytes: &[u8], context: &mut Context) -> Parsed<Mesh> {
    let mut tables: [Option<Vec<[f64; 3]>>; 2] = [None, None];
    let (mut wanted, mut is_in_data, mut data) = (None, false, String::new());
    xml::walk(bytes, |node| {
        match node {
            Node::Open(element) if element.name() == "DataArray" => {
                let [intent] = element.get(["Intent"])?;
                let intents = ["NIFTI_INTENT_POINTSET", "NIFTI_INTENT_TRIANGLE"];
                let table = intents.iter().position(|&known| intent.as_deref() == Some(known));
                let table = table.filter(|&table| tables[table].is_none());
                wanted =
                    table.map(|table| Layout::of(element).map(|it| (table, it))).transpose()?;
            }
            Node::Open(element) => is_in_data = element.name() == "Data",
            Node::Text(text) if is_in_data && wanted.is_some() => data.push_str(text),
            Node::Close("Data") => {
                if let Some((table, layout)) = wanted.take() {
                    tables[table] = Some(layout.rows(std::mem::take(&mut data))?);
                }
                is_in_data = false;
            }
            _ => {}
        }
        Ok(())
    })?;
    let [points, corners] = tables;
    let no_surface = "no point set: the file holds values or labels, and not a surface";
    let points =
        points.filter(|points| !points.is_empty()).ok_or_else(|| Fault::new(no_surface))?;
    let triangle = |(number, [a, b, c]): (usize, [f64; 3])| {
        let index = |value| {
            to_index(value, points.len()).map_err(|fault| fault.at(Place::Item("triangle", number)))
        };
        Ok([index(a)?, index(b)?, index(c)?])
    };
    let triangles =
        corners.into_iter().flatten().enumerate().map(triangle).collect::<Parsed<_>>()?;
    context.unit = Some(Unit::Millimetre);
    Ok(Mesh::new(points.into_iter().map(Point::from).collect(), triangles)?)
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
        Ok(Self {
            rows,
            kind,
            endian: if endian.as_deref() == Some("BigEndian") {
                Endian::Big
            } else {
                Endian::Little
            },
            is_by_column: order.as_deref() == Some("ColumnMajorOrder"),
            encoding: array.require("Encoding", &encoding)?.into(),
        })
    }

    fn rows(&self, data: String) -> Parsed<Vec<[f64; 3]>> {
        let decode = |bytes: Vec<u8>| {
            let numbers = bytes.chunks_exact(self.kind.size());
            numbers.map(|number| self.kind.decode(number, self.endian)).collect()
        };
        let values: Vec<f64> = match &*self.encoding {
            "ASCII" => data.split_ascii_whitespace().map(xml::number).collect::<Parsed<_>>()?,
            "Base64Binary" => decode(from_base64(data)?),
            "GZipBase64Binary" => decode(self.inflate(&from_base64(data)?).map_err(damaged)?),
            other => {
                return Err(Fault::new(format!("encoding {} is not supported", quoted(other))));
            }
        };
        if values.len() != 3 * self.rows {
            let (rows, found) = (self.rows, values.len());
            return Err(Fault::new(format!("{rows} rows of 3 declared, {found} numbers found")));
        }
        let (row_step, column_step) = if self.is_by_column { (1, self.rows) } else { (3, 1) };
        let row = |row| [0, 1, 2].map(|column| values[row * row_step + column * column_step]);
        Ok((0..self.rows).map(row).collect())
    }

    /// The standard says gzip, and nearly every program writes zlib.
    fn inflate(&self, packed: &[u8]) -> io::Result<Vec<u8>> {
        let declared = 3 * self.rows * self.kind.size();
        if declared > (1 << 20) + MAX_EXPANSION * packed.len() {
            return Err(io::Error::other(format!("it expands more than {MAX_EXPANSION} times")));
        }
        let (limit, mut bytes) = ((declared + self.kind.size()) as u64, Vec::new());
        match packed {
            [0x1f, 0x8b, ..] => GzDecoder::new(packed).take(limit).read_to_end(&mut bytes),
            _ => ZlibDecoder::new(packed).take(limit).read_to_end(&mut bytes),
        }?;
        Ok(bytes)
    }
}

fn from_base64(data: String) -> Parsed<Vec<u8>> {
    let mut data = data.into_bytes();
    data.retain(|&byte| !byte.is_ascii_whitespace() && byte != b'=');
    BASE64_STANDARD_NO_PAD.decode(data).map_err(damaged)
}

fn damaged(cause: impl std::fmt::Display) -> Fault {
    Fault::new(format!("the data cannot be decoded: {cause}"))
}
