//! FreeSurfer's binary triangle surfaces.

use std::io::Read;

use shapeprint_mesh::{Mesh, Point};

use crate::{
    Format, Place, Unit,
    arrays::append_rows,
    binary::{Endian, Scalar, Stream},
    context::Context,
    error::{Fault, Parsed, check_limits},
    input::check_content,
    memory,
    polygon::Faces,
    values::Values,
};

pub(crate) const MAGIC: &[u8] = b"\xff\xff\xfe";
const ROW_BYTES: usize = 12;
/// Decoding is so quick that a pass over the whole file in memory would cost as much. Pieces of
/// this size stay in the processor's cache. The first must hold the header.
const PIECE_BYTES: usize = ROW_BYTES << 14;

pub(crate) fn read(bytes: &[u8], context: &mut Context) -> Parsed<Mesh> {
    read_in_pieces(bytes, bytes.len(), context)
}

/// From a source of `length` bytes.
pub(crate) fn read_in_pieces(
    mut source: impl Read,
    length: usize,
    context: &mut Context,
) -> Parsed<Mesh> {
    let mut start = vec![0; length.min(PIECE_BYTES)];
    source.read_exact(&mut start)?;
    check_content(&start, Format::FreeSurfer)?;
    let ([vertices, triangles], rest) = header(&start)?;
    check_limits(vertices, triangles)?;
    let mut room = (length - rest.at) / ROW_BYTES;
    for (count, what) in [(vertices, "points"), (triangles, "triangles")] {
        let truncated = || Fault::truncated(count, what, room).at(Place::Byte(length));
        room = room.checked_sub(count).ok_or_else(truncated)?;
    }
    let mut body = rest.rest().chain(source);
    let positions = rows(&mut body, vertices, |bytes| f64::from(f32::from_be_bytes(bytes)))?;
    let triangles = rows(&mut body, triangles, u32::from_be_bytes)?;
    context.unit = Some(Unit::Millimetre);
    Faces::from(triangles).finish(positions.into_iter().map(Point::from).collect(), None)
}

fn rows<T>(
    source: &mut impl Read,
    count: usize,
    decode: impl Fn([u8; 4]) -> T,
) -> Parsed<Vec<[T; 3]>> {
    let mut rows = memory::reserve(count)?;
    let mut piece = vec![0; PIECE_BYTES.min(count.saturating_mul(ROW_BYTES))];
    while rows.len() < count {
        piece.truncate((count - rows.len()).saturating_mul(ROW_BYTES));
        source.read_exact(&mut piece)?;
        append_rows(&mut rows, &piece, &decode);
    }
    Ok(rows)
}

/// The numbers of vertices and triangles, and what follows them.
pub(crate) fn header(bytes: &[u8]) -> Parsed<([usize; 2], Stream<'_>)> {
    if !bytes.starts_with(MAGIC) {
        let cause = "not a FreeSurfer triangle surface (it may hold quadrangles, or a value for each vertex)";
        return Err(Fault::new(cause).at(Place::Byte(0)));
    }
    // Two lines of remarks come first. The second is usually empty, and some programs leave it out:
    // the first byte of a count is zero, which no remark starts with.
    let mut starts = memchr::memchr_iter(b'\n', bytes).map(|end| end + 1);
    let at = starts.next().filter(|&at| bytes.get(at) == Some(&0)).or_else(|| starts.next());
    let at = at.unwrap_or(bytes.len());
    let mut stream = Stream { bytes, at, endian: Endian::Big };
    let mut count = |done| {
        stream.whole(Scalar::I32).map_err(|stop| stop.in_rows(2, "counts", done, Place::Byte(at)))
    };
    Ok(([count(0)?, count(1)?], stream))
}
