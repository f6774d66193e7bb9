//! Buffers, views of them, and accessors.

use std::{borrow::Cow, cell::Cell, io, path::Path};

use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD};
use percent_encoding::percent_decode_str;
use shapeprint_base::check_file_size;

use super::schema::{Accessor, Buffer, Document, item};
use crate::{
    Place,
    binary::{Endian, Scalar},
    context::{Context, confined},
    error::{Fault, Parsed, quoted},
    input, memory,
    values::to_index,
};

/// An accessor without a view takes no room in the file, so its length needs a bound of its own.
const MAX_ROWS_WITHOUT_DATA: usize = 1 << 20;

pub(super) enum Uri<'a> {
    /// What follows `data:`.
    Data(&'a str),
    File(String),
    Remote,
}

impl<'a> Uri<'a> {
    pub fn parse(uri: &'a str) -> Self {
        match uri.split_once(':') {
            Some((scheme, content)) if scheme.eq_ignore_ascii_case("data") => Self::Data(content),
            Some((_, rest)) if rest.starts_with("//") => Self::Remote,
            _ => Self::File(percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/")),
        }
    }
}

pub(super) fn decode_data_uri(content: &str) -> io::Result<Vec<u8>> {
    let (_, encoded) =
        content.split_once(";base64,").ok_or_else(|| io::Error::other("not base64"))?;
    BASE64_STANDARD_NO_PAD.decode(encoded.trim_end_matches('=')).map_err(io::Error::other)
}

pub(super) fn not_fetched() -> io::Error {
    io::Error::other("addresses are not fetched")
}

/// A document with its buffers.
pub(super) struct Data<'a> {
    pub document: &'a Document,
    buffers: Vec<Cow<'a, [u8]>>,
    total_bytes: usize,
    /// How many more rows may be decoded. One accessor can be named any number of times.
    pub rows_left: Cell<usize>,
}

impl<'a> Data<'a> {
    pub fn load(
        document: &'a Document,
        chunk: Option<&'a [u8]>,
        context: &Context,
    ) -> Parsed<Self> {
        let mut data =
            Self { document, buffers: Vec::new(), total_bytes: 0, rows_left: Cell::new(0) };
        for (place, buffer) in document.buffers.iter().enumerate() {
            let fault = |cause: String| Fault::new(cause).at(Place::Item("buffer", place));
            let bytes = match &buffer.uri {
                // A buffer may be a placeholder that no view in use points into.
                None => chunk.filter(|_| place == 0).unwrap_or_default().into(),
                Some(uri) => (data.fetch(uri, buffer, context).map(Cow::from))
                    .map_err(|error| fault(format!("{}: {error}", quoted(uri))))?,
            };
            data.total_bytes += bytes.len();
            data.buffers.push(bytes);
        }
        Ok(data)
    }

    fn fetch(&self, uri: &str, buffer: &Buffer, context: &Context) -> io::Result<Vec<u8>> {
        match Uri::parse(uri) {
            Uri::Data(content) => decode_data_uri(content),
            Uri::Remote => Err(not_fetched()),
            Uri::File(name) => {
                // Any file at all would pass for coordinates, so buffers may not lie higher up.
                let path = context.beside_model(&confined(Path::new(&name), 0)?);
                let length = input::regular_length(&path)?.min(buffer.byte_length as u64);
                check_file_size(self.total_bytes as u64 + length, input::MAX_FILE_BYTES)?;
                input::read_start(&path, length)
            }
        }
    }

    pub fn view(&self, place: usize) -> Parsed<&[u8]> {
        let view = item(&self.document.buffer_views, place, "buffer view")?;
        let buffer = item(&self.buffers, view.buffer, "buffer")?;
        let bytes = buffer.get(view.byte_offset..).and_then(|rest| rest.get(..view.byte_length));
        bytes.ok_or_else(|| {
            let cause =
                format!("truncated: buffer {} has only {} bytes", view.buffer, buffer.len());
            Fault::new(cause).at(Place::Item("buffer view", place))
        })
    }

    /// The number of rows of an accessor, once it is known that they exist.
    pub fn count(&self, place: usize) -> Parsed<usize> {
        self.with_accessor(place, |accessor, _| Ok(accessor.count))
    }

    /// The first `N` components of each row of an accessor, each row passed through `convert`.
    pub fn rows<const N: usize, T: Clone>(
        &self,
        place: usize,
        convert: impl Fn([f64; N]) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        self.with_accessor(place, |accessor, table| {
            let (kind, width) = (scalar(accessor.component_type)?, width(accessor)?);
            // A colour's alpha is the only thing that may be dropped.
            if width != N && (N, width) != (3, 4) {
                return Err(Fault::new(format!("{width} components, expected {N}")));
            }
            let rows =
                accessor.count.saturating_add(accessor.sparse.as_ref().map_or(0, |s| s.count));
            let excessive = || Fault::new("far more attribute data than the scene has vertices");
            self.rows_left.set(self.rows_left.get().checked_sub(rows).ok_or_else(excessive)?);
            let full_scale = match kind {
                Scalar::I8 => 127.0,
                Scalar::U8 => 255.0,
                Scalar::I16 => 32_767.0,
                Scalar::U16 => 65_535.0,
                _ => 1.0,
            };
            let is_normalised = accessor.normalized && full_scale != 1.0;
            let decode = |row: &[u8]| {
                convert(std::array::from_fn(|component| {
                    let value = kind.decode(&row[component * kind.size()..], Endian::Little);
                    if is_normalised { (value / full_scale).max(-1.0) } else { value }
                }))
            };
            let mut rows = memory::reserve(accessor.count)?;
            match table {
                Some(table) => {
                    table.rows().try_for_each(|row| decode(row).map(|row| rows.push(row)))?
                }
                None => rows.resize(accessor.count, convert([0.0; N])?),
            }
            if let Some(sparse) = &accessor.sparse {
                let index_kind = scalar(sparse.indices.component_type)?;
                let [indices, values] =
                    [(&sparse.indices, index_kind.size()), (&sparse.values, width * kind.size())]
                        .map(|(array, size)| {
                            self.table(array.buffer_view, array.byte_offset, sparse.count, size)
                        });
                for (index, value) in indices?.rows().zip(values?.rows()) {
                    let index = to_index(index_kind.decode(index, Endian::Little), accessor.count)?;
                    rows[index as usize] = decode(value)?;
                }
            }
            Ok(rows)
        })
    }

    fn with_accessor<T>(
        &self,
        place: usize,
        then: impl FnOnce(&Accessor, Option<Table>) -> Parsed<T>,
    ) -> Parsed<T> {
        let accessor = item(&self.document.accessors, place, "accessor")?;
        let table = || {
            let row_bytes = scalar(accessor.component_type)?.size() * width(accessor)?;
            match accessor.buffer_view {
                Some(view) => {
                    self.table(view, accessor.byte_offset, accessor.count, row_bytes).map(Some)
                }
                None if accessor.count <= self.total_bytes.max(MAX_ROWS_WITHOUT_DATA) => Ok(None),
                None => Err(Fault::new(format!("{} rows declared, with no data", accessor.count))),
            }
        };
        (table().and_then(|table| then(accessor, table)))
            .map_err(|fault| fault.at(Place::Item("accessor", place)))
    }

    fn table(
        &self,
        view: usize,
        offset: usize,
        count: usize,
        row_bytes: usize,
    ) -> Parsed<Table<'_>> {
        let bytes = self.view(view)?.get(offset..).unwrap_or_default();
        let stride = self.document.buffer_views[view].byte_stride.filter(|&stride| stride > 0);
        let stride = stride.unwrap_or(row_bytes);
        if stride < row_bytes {
            return Err(Fault::new(format!(
                "stride {stride} is less than a row of {row_bytes} bytes"
            )));
        }
        let complete = bytes.len().checked_sub(row_bytes).map_or(0, |spare| spare / stride + 1);
        if complete < count {
            return Err(Fault::truncated(count, "rows", complete));
        }
        Ok(Table { bytes, stride, count })
    }
}

struct Table<'a> {
    bytes: &'a [u8],
    stride: usize,
    count: usize,
}

impl<'a> Table<'a> {
    fn rows(self) -> impl Iterator<Item = &'a [u8]> {
        self.bytes.chunks(self.stride).take(self.count)
    }
}

fn scalar(component_type: u32) -> Parsed<Scalar> {
    Ok(match component_type {
        5120 => Scalar::I8,
        5121 => Scalar::U8,
        5122 => Scalar::I16,
        5123 => Scalar::U16,
        5125 => Scalar::U32,
        5126 => Scalar::F32,
        other => return Err(Fault::new(format!("unknown component type {other}"))),
    })
}

fn width(accessor: &Accessor) -> Parsed<usize> {
    Ok(match &accessor.shape[..] {
        "SCALAR" => 1,
        "VEC2" => 2,
        "VEC3" => 3,
        "VEC4" => 4,
        "MAT4" => 16,
        other => return Err(Fault::new(format!("unexpected type {}", quoted(other)))),
    })
}
