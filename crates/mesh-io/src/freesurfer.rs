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
    if !bytes.starts_with(MAGIC) {
        let cause = "not a FreeSurfer triangle surface (it may hold quadrangles, or a value for each vertex)";
        return Err(Fault::new(cause).at(Place::Byte(0)));
    }
    // Two lines of remarks come first, the second of them usually empty.
    let at = memchr::memchr_iter(b'\n', bytes).nth(1).map_or(bytes.len(), |end| end + 1);
    let mut stream = Stream { bytes, at, endian: Endian::Big };
    let mut count = |done| {
        stream.whole(Scalar::I32).map_err(|stop| stop.in_rows(2, "counts", done, Place::Byte(at)))
    };
    let (vertices, triangles) = (count(0)?, count(1)?);
    check_limits(vertices, triangles)?;
    let positions = stream.points(Scalar::F32, vertices)?;
    let (mut faces, mut ring) = (Faces::default(), Vec::new());
    for done in 0..triangles {
        let indices = stream.indices(Scalar::I32, 3, vertices, &mut ring);
        indices.map_err(|stop| stop.in_rows(triangles, "triangles", done, stream.place()))?;
        faces.push(&ring);
    }
    context.unit = Some(Unit::Millimetre);
    faces.finish(positions, None)
}
