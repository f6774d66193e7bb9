//! FreeSurfer's binary triangle surfaces.

use shapeprint_mesh::Mesh;

use crate::{
    Place, Unit,
    binary::{Endian, Scalar, Stream},
    context::Context,
    error::{Fault, Parsed, check_limits},
    polygon::Faces,
    values::Values,
};

pub(crate) const MAGIC: &[u8] = b"\xff\xff\xfe";

pub(crate) fn read(bytes: &[u8], context: &mut Context) -> Parsed<Mesh> {
    let ([vertices, triangles], mut stream) = header(bytes)?;
    check_limits(vertices, triangles)?;
    let positions = stream.points(Scalar::F32, vertices)?;
    let triangles = stream.whole_numbers(Scalar::I32, triangles, "triangles")?;
    context.unit = Some(Unit::Millimetre);
    Faces::from(triangles).finish(positions, None)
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
