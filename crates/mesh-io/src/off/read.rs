use shapeprint_mesh::{Colouring, Mesh, Point};

use super::header::{Header, binary_body, read_count};
use crate::{
    Place,
    binary::Scalar,
    colour::Channels,
    context::Context,
    error::{Fault, Parsed},
    memory,
    polygon::Faces,
    text::{self, Cursor},
    values::Values,
};

type Vertices = (Vec<Point>, Channels);
type Polygons = (Faces, Channels);

pub(crate) fn read(bytes: &[u8], _: &mut Context) -> Parsed<Mesh> {
    let text = text::decode(bytes);
    let mut cursor = Cursor::new(&text, 0);
    let mut header = Header::from_keyword(&mut cursor)?;
    let ((positions, vertex_colours), (faces, face_colours)) = if header.is_binary {
        let mut stream = binary_body(cursor, &text);
        header.read_counts(&mut stream)?;
        read_count(&mut stream)?;
        read_stream(&header, &mut stream)?
    } else {
        header.read_counts(&mut cursor)?;
        let edges = if cursor.more_on_line() { cursor.whole_number()? } else { 0 };
        read_text(&header, edges, cursor)?
    };
    let colouring = (vertex_colours.finish(positions.len()).map(Colouring::Vertex))
        .or_else(|| face_colours.finish(faces.len()).map(Colouring::Face));
    faces.finish(positions, colouring)
}

/// Programs write a vertex or a face to a line, often with columns that the keyword does not
/// announce. The specification lets line ends fall anywhere, so that is tried second, and
/// believed only if the numbers come out even.
fn read_text(header: &Header, edges: usize, mut cursor: Cursor) -> Parsed<(Vertices, Polygons)> {
    read_lines(header, edges, cursor).or_else(|fault| {
        read_stream(header, &mut cursor).ok().filter(|_| !cursor.more()).ok_or(fault)
    })
}

fn read_lines(header: &Header, edges: usize, start: Cursor) -> Parsed<(Vertices, Polygons)> {
    if text::is_worth_sharing(start.rest()) {
        let after_vertices = || {
            let mut cursor = start;
            for _ in 0..header.vertices {
                cursor.more();
                while cursor.rest_of_line().ends_with(b"\\") && cursor.more() {}
            }
            cursor
        };
        let (vertices, polygons) = rayon::join(
            || vertex_lines(header, start),
            || {
                let cursor = after_vertices();
                (cursor.at, face_lines(header, edges, cursor))
            },
        );
        let (vertices, mut end) = vertices?;
        end.rest_of_line();
        let agree = end.at == polygons.0;
        return Ok((vertices, if agree { polygons.1 } else { face_lines(header, edges, end) }?));
    }
    let (vertices, end) = vertex_lines(header, start)?;
    Ok((vertices, face_lines(header, edges, end)?))
}

fn vertex_lines<'a>(header: &Header, mut cursor: Cursor<'a>) -> Parsed<(Vertices, Cursor<'a>)> {
    let mut positions = memory::reserve(header.vertices)?;
    let mut colours = Channels::default();
    let mut row = Vec::new();
    let mut columns = None;
    for vertex in 0..header.vertices {
        if !cursor.more() {
            return Err(cursor.locate(Fault::truncated(header.vertices, "vertices", vertex)));
        }
        cursor.numbers_into(&mut row)?;
        // A change of width is how a wrong vertex count shows. Colours vary by themselves.
        let expected = *columns.get_or_insert(row.len().max(header.coordinates()));
        let may_vary = header.columns() > header.coordinates();
        if row.len() != expected && (!may_vary || row.len() < header.coordinates()) {
            let found = row.len();
            return Err(cursor.fault(format!("vertex has {found} numbers, expected {expected}")));
        }
        positions.push(header.position(&row).map_err(move |fault| cursor.locate(fault))?);
        colours.paint(vertex, 1, header.colour(&row));
    }
    Ok(((positions, colours), cursor))
}

fn face_lines(header: &Header, edges: usize, mut cursor: Cursor) -> Parsed<Polygons> {
    let mut faces =
        Faces::with_capacity(header.faces.min(cursor.room_for_rows([Scalar::I32; 4].into_iter())))?;
    let mut colours = Channels::default();
    let (mut ring, mut colour) = (Vec::new(), Vec::new());
    for face in 0..header.faces {
        if !cursor.more() {
            return Err(cursor.locate(Fault::truncated(header.faces, "faces", face)));
        }
        let corners = cursor.whole_number()?;
        if corners == 0 {
            return Err(cursor.fault("face has no vertices"));
        }
        ring.clear();
        for _ in 0..corners {
            match cursor.whole_number()? {
                index if index < header.vertices => ring.push(index as u32),
                index => {
                    return Err(cursor.locate(Fault::index_out_of_range(index, header.vertices)));
                }
            }
        }
        let first = faces.len();
        faces.push(&ring);
        if cursor.more_on_line() {
            cursor.numbers_into(&mut colour)?;
            colours.paint(first, faces.len() - first, &colour);
        }
    }
    // A few programs list the edges too, as pairs.
    if cursor.more() && cursor.numbers_into(&mut colour).is_ok() && (edges == 0 || colour.len() > 2)
    {
        let Header { vertices, faces, .. } = header;
        return Err(
            cursor.fault(format!("more than the {vertices} vertices and {faces} faces declared"))
        );
    }
    Ok((faces, colours))
}

/// Reads a body without line structure: binary, or text that breaks its lines anywhere.
fn read_stream(header: &Header, values: &mut impl Values) -> Parsed<(Vertices, Polygons)> {
    let mut positions = memory::reserve(header.vertices)?;
    let (mut vertex_colours, mut face_colours) = <(Channels, Channels)>::default();
    let mut row = Vec::new();
    for vertex in 0..header.vertices {
        (values.reals(Scalar::F32, header.columns(), &mut row))
            .map_err(|stop| stop.in_rows(header.vertices, "vertices", vertex, values.place()))?;
        positions.push(header.position(&row).map_err(|f| f.at(Place::Item("vertex", vertex)))?);
        vertex_colours.paint(vertex, 1, header.colour(&row));
    }
    let mut faces = Faces::default();
    let mut ring = Vec::new();
    for face in 0..header.faces {
        let mut read_face = || {
            let corners = values.whole(Scalar::I32)?;
            if corners < 3 && !header.is_binary {
                return Err(Fault::new("face has fewer than 3 vertices").into());
            }
            values.indices(Scalar::I32, corners, header.vertices, &mut ring)?;
            let channels = if header.is_binary { values.whole(Scalar::I32)? } else { 0 };
            values.reals(Scalar::F32, channels, &mut row)
        };
        read_face().map_err(|stop| stop.in_rows(header.faces, "faces", face, values.place()))?;
        let first = faces.len();
        faces.push(&ring);
        face_colours.paint(first, faces.len() - first, &row);
    }
    Ok(((positions, vertex_colours), (faces, face_colours)))
}
