use shapeprint_mesh::{Colouring, Mesh, Point, Rgb};

use super::{COLOUR_FLAG, FACET_BYTES, TITLE_BYTES, seams, weld::Welder};
use crate::{
    Place,
    binary::single_precision_point,
    colour::UNPAINTED,
    context::Context,
    error::{Fault, Parsed, check_limits},
    memory,
    polygon::Faces,
    text::{self, Cursor},
};

type Facet = [u8; FACET_BYTES];

/// Facets that are hashed before they are welded, so that their cache misses overlap.
const BATCH: usize = 64;
const TYPICAL_TEXT_FACET_BYTES: usize = 200;

pub(crate) fn read(bytes: &[u8], _: &mut Context) -> Parsed<Mesh> {
    let text = text::decode(bytes);
    let (mut positions, mut faces, colours) =
        if is_binary(bytes, &text) { read_binary(bytes)? } else { read_text(&text)? };
    seams::close(&mut positions, &mut faces.triangles);
    faces.finish(positions, colours.map(Colouring::Face))
}

/// The vertices and triangles that the `start` of a binary file of `length` bytes announces.
pub(crate) fn declared_counts(start: &[u8], length: u64) -> Option<[usize; 2]> {
    let (_, declared, _) =
        split_header(start).filter(|_| is_binary(start, &text::decode(start)))?;
    Some([0, if declared == 0 { (length / FACET_BYTES as u64) as usize } else { declared }])
}

/// The title, the declared number of facets, and the rest.
fn split_header(bytes: &[u8]) -> Option<(&[u8], usize, &[u8])> {
    let (title, rest) = bytes.split_at_checked(TITLE_BYTES)?;
    let (count, body) = rest.split_first_chunk()?;
    Some((title, u32::from_le_bytes(*count) as usize, body))
}

/// Binary titles may start with `solid` too. Failing an exact size, control bytes give them away.
fn is_binary(bytes: &[u8], text: &[u8]) -> bool {
    let has_exact_size = split_header(bytes)
        .is_some_and(|(_, count, body)| count.checked_mul(FACET_BYTES) == Some(body.len()));
    let after_title = text.get(TITLE_BYTES..text.len().saturating_sub(1)).unwrap_or_default();
    has_exact_size || after_title.iter().take(4 * FACET_BYTES).any(|&byte| byte < b'\t')
}

fn read_binary(bytes: &[u8]) -> Parsed<(Vec<Point>, Faces, Option<Vec<Rgb>>)> {
    let (title, declared, body) =
        split_header(bytes).ok_or_else(|| Fault::new("truncated: the header is incomplete"))?;
    let (facets, remainder) = body.as_chunks::<FACET_BYTES>();
    let end_of = |facets: usize| Place::Byte(bytes.len() - body.len() + facets * FACET_BYTES);
    let facets = match facets.split_at_checked(declared) {
        // A program that writes to a pipe cannot go back to fill in the count.
        Some(([], all)) if remainder.is_empty() => all,
        Some((_, more)) if remainder.is_empty() && more.iter().any(is_not_padding) => {
            let cause = format!("{declared} triangles declared, {} present", facets.len());
            return Err(Fault::new(cause).at(end_of(declared)));
        }
        Some((facets, _)) => facets,
        None => {
            let fault = Fault::truncated(declared, "triangles", facets.len());
            return Err(fault.at(end_of(facets.len())));
        }
    };
    check_limits(0, facets.len())?;

    let mut welder = Welder::new(facets.len())?;
    let mut faces = Faces::with_capacity(facets.len())?;
    // The normal comes first.
    let corner =
        |facet: &Facet, c: usize| single_precision_point(&facet[12..].as_chunks::<12>().0[c]);
    let mut hashes = [[0; 3]; BATCH];
    for batch in facets.chunks(BATCH) {
        for (hashes, facet) in hashes.iter_mut().zip(batch) {
            for (c, hash) in hashes.iter_mut().enumerate() {
                *hash = welder.hash(&corner(facet, c));
            }
        }
        for (hashes, facet) in hashes.iter().zip(batch) {
            let (mut triangle, place) = ([0; 3], Place::Item("triangle", faces.triangles.len()));
            for (c, vertex) in triangle.iter_mut().enumerate() {
                let number = welder.vertex(corner(facet, c), hashes[c]);
                *vertex = number.ok_or_else(|| Fault::not_finite().at(place))?;
            }
            faces.triangles.push(triangle);
        }
    }
    Ok((welder.positions, faces, colours(title, facets)?))
}

fn is_not_padding(facet: &Facet) -> bool {
    facet.iter().any(|&byte| byte != facet[0])
}

/// Five bits a channel. Materialise Magics announces its order with `COLOR=` and a default colour
/// in the title; VisCAM and SolidView have red and blue, and the flag, the other way round.
fn colours(title: &[u8], facets: &[Facet]) -> Parsed<Option<Vec<Rgb>>> {
    let bits = |facet: &Facet| u16::from_le_bytes([facet[48], facet[49]]);
    let magics =
        memchr::memmem::find(title, b"COLOR=").and_then(|at| title[at + 6..].first_chunk());
    let (flag, shifts) = if magics.is_some() { (0, [0, 5, 10]) } else { (COLOUR_FLAG, [10, 5, 0]) };
    let is_used =
        |facet| if magics.is_some() { bits(facet) != 0 } else { bits(facet) >= COLOUR_FLAG };
    if !facets.iter().any(is_used) {
        return Ok(magics.map(|&default| vec![default; facets.len()]));
    }
    let mut colours = memory::reserve(facets.len())?;
    colours.extend(facets.iter().map(bits).map(|bits| match bits & COLOUR_FLAG == flag {
        true => shifts.map(|shift| (((bits >> shift & 31) * 255 + 15) / 31) as u8),
        false => magics.copied().unwrap_or(UNPAINTED),
    }));
    Ok(Some(colours))
}

fn read_text(text: &[u8]) -> Parsed<(Vec<Point>, Faces, Option<Vec<Rgb>>)> {
    let mut welder = Welder::new(text.len() / TYPICAL_TEXT_FACET_BYTES)?;
    let mut faces = Faces::default();
    let mut cursor = Cursor::new(text, 0);
    let mut ring = Vec::new();
    let mut is_closed = true;
    while cursor.more() {
        let start = cursor;
        let word = cursor.word();
        let is = |keyword: &[u8]| word.eq_ignore_ascii_case(keyword);
        if is(b"vertex") {
            cursor.more();
            let point = cursor.point()?;
            let vertex = welder.vertex(point, welder.hash(&point));
            ring.push(vertex.ok_or_else(|| start.locate(Fault::not_finite()))?);
        } else if is(b"endloop") {
            if ring.len() < 3 {
                return Err(start.fault("facet has fewer than 3 vertices"));
            }
            faces.push(&ring);
            ring.clear();
        } else if !ring.is_empty() {
            return Err(start.unexpected("vertex or endloop"));
        } else if is(b"normal") {
            // Normals are not used, and programs spell a missing one in many ways.
            while !matches!(cursor.more_on_line().then(|| cursor.peek()), None | Some(b'o' | b'O'))
            {
                cursor.word();
            }
        } else if is(b"facet") {
            is_closed = false;
        } else if is(b"outer") || is(b"loop") || is(b"endfacet") {
        } else if text::starts_with_any_case(word, b"solid") || is(b"color") {
            skip_name(&mut cursor);
        } else if text::starts_with_any_case(word, b"endsolid") || is(b"end") {
            is_closed |= !is(b"end") || text::starts_with_any_case({ cursor }.word(), b"solid");
            skip_name(&mut cursor);
        } else {
            return Err(start.unexpected("an STL keyword"));
        }
    }
    if !is_closed || !ring.is_empty() {
        return Err(cursor.fault("truncated: no endsolid"));
    }
    Ok((welder.positions, faces, None))
}

/// A name runs to the end of its line, unless the whole file is on that line.
fn skip_name(cursor: &mut Cursor) {
    while cursor.more_on_line() {
        let mut ahead = *cursor;
        if ahead.word().eq_ignore_ascii_case(b"facet")
            && ahead.word().eq_ignore_ascii_case(b"normal")
        {
            return;
        }
        cursor.word();
    }
}
