//! The statements of an OBJ file, or of a piece of one.

use std::ops::Range;

use shapeprint_mesh::Point;

use crate::{
    colour::{Channels, texture_coordinate},
    error::{Fault, Parsed},
    polygon::{Faces, fan},
    text::Cursor,
};

/// Stands for a corner without texture coordinates.
pub(super) const NO_UV: u32 = u32::MAX;

/// Statements of the specification that hold neither polygons nor colour.
const IGNORED: &str = "vn vp l p s mg cstype deg bmat step curv curv2 parm trim hole scrv sp end \
    con bevel c_interp d_interp lod maplib usemap shadow_obj trace_obj ctech stech";

#[derive(Default)]
pub(super) struct Statements<'a> {
    pub positions: Vec<Point>,
    pub colours: Channels,
    pub uvs: Vec<[f32; 2]>,
    pub faces: Faces,
    /// For each triangle up to the last one that has any, its corners' places in `uvs`.
    pub uv_indices: Vec<[u32; 3]>,
    pub libraries: Vec<&'a [u8]>,
    /// The first triangle and the name of each `usemtl`.
    pub material_runs: Vec<(usize, &'a [u8])>,
    /// The highest vertex index and its offset. Faces may precede their vertices, so it is
    /// checked at the end.
    pub highest_index: (u64, usize),
    pub has_relative_indices: bool,
    /// The offset of the first free-form surface.
    pub free_form: Option<usize>,
    pub unknown: Option<&'a [u8]>,
}

impl<'a> Statements<'a> {
    pub fn append(&mut self, later: Self) {
        let triangles = self.faces.len();
        self.colours.append(self.positions.len(), later.colours);
        self.positions.extend(later.positions);
        self.uvs.extend(later.uvs);
        self.faces.append(later.faces);
        if !later.uv_indices.is_empty() {
            self.uv_indices.resize(triangles, [NO_UV; 3]);
            self.uv_indices.extend(later.uv_indices);
        }
        self.libraries.extend(later.libraries);
        let runs = later.material_runs.iter().map(|&(first, name)| (triangles + first, name));
        self.material_runs.extend(runs);
        if later.highest_index.0 > self.highest_index.0 {
            self.highest_index = later.highest_index;
        }
        self.free_form = self.free_form.or(later.free_form);
        self.unknown = self.unknown.or(later.unknown);
    }

    pub fn parse(&mut self, text: &'a [u8], range: Range<usize>) -> Parsed<()> {
        let mut cursor = Cursor::new(text, range.start);
        let (mut numbers, mut ring, mut uv_ring) = (Vec::new(), Vec::new(), Vec::new());
        while cursor.more() && cursor.at < range.end {
            let start = cursor;
            match cursor.word() {
                b"v" | b"V" => {
                    self.positions.push(cursor.point()?);
                    if cursor.more_on_line() {
                        // One more number is a weight for curves; three or more are a colour.
                        cursor.numbers_into(&mut numbers)?;
                        self.colours.paint(self.positions.len() - 1, 1, &numbers);
                    }
                }
                b"f" | b"F" => self.face(&mut cursor, &mut ring, &mut uv_ring)?,
                b"vt" | b"VT" => {
                    cursor.numbers_into(&mut numbers)?;
                    let coordinate =
                        |axis| numbers.get(axis).copied().map_or(0.0, texture_coordinate);
                    self.uvs.push([0, 1].map(coordinate));
                }
                b"vn" => skip_statement(&mut cursor),
                keyword => cursor = self.other(keyword, start, cursor)?,
            }
        }
        Ok(())
    }

    fn other(
        &mut self,
        keyword: &'a [u8],
        start: Cursor,
        mut cursor: Cursor<'a>,
    ) -> Parsed<Cursor<'a>> {
        let is = |name: &str| keyword.eq_ignore_ascii_case(name.as_bytes());
        if is("usemtl") {
            self.material_runs.push((self.faces.len(), cursor.rest_of_line()));
        } else if is("mtllib") {
            self.libraries.push(cursor.rest_of_line());
        } else if is("g") || is("o") {
            // A name may end in a backslash that continues nothing.
            cursor.rest_of_line();
        } else {
            if is("surf") {
                self.free_form.get_or_insert(start.at);
            } else if !IGNORED.split(' ').any(is) {
                // Skipping a damaged vertex would renumber all those after it.
                if !keyword.iter().all(|&byte| byte.is_ascii_alphabetic() || byte == b'_') {
                    return Err(start.unexpected("an OBJ statement"));
                }
                self.unknown.get_or_insert(keyword);
            }
            skip_statement(&mut cursor);
        }
        Ok(cursor)
    }

    #[inline(always)]
    fn face(
        &mut self,
        cursor: &mut Cursor,
        ring: &mut Vec<u32>,
        uv_ring: &mut Vec<u32>,
    ) -> Parsed<()> {
        ring.clear();
        uv_ring.clear();
        let mut highest = 0;
        while cursor.more_on_line() {
            let start = *cursor;
            let malformed = move || start.unexpected("a face corner");
            let is_relative = cursor.eat(b'-');
            let mut index = cursor.digits().ok_or_else(malformed)?;
            if is_relative || index == 0 {
                index = self.relative(index, start)?;
            }
            highest = highest.max(index);
            ring.push((index - 1) as u32);
            if cursor.eat(b'/') {
                if cursor.peek() != b'/' {
                    let is_relative = cursor.eat(b'-');
                    uv_ring.extend(cursor.digits().map(|uv| self.uv_place(uv, is_relative)));
                }
                if cursor.eat(b'/') {
                    cursor.eat(b'-');
                    cursor.digits();
                }
            }
            if !cursor.at_word_end() && !matches!(cursor.peek(), b'#' | b'\\') {
                return Err(malformed());
            }
        }
        if ring.len() < 3 {
            return Err(cursor.fault("face has fewer than 3 vertices"));
        }
        if highest > self.highest_index.0 {
            self.highest_index = (highest, cursor.at);
        }
        if uv_ring.len() == ring.len() {
            self.uv_indices.resize(self.faces.len(), [NO_UV; 3]);
            self.uv_indices.extend(fan(uv_ring));
        }
        self.faces.push(ring);
        Ok(())
    }

    /// The index, counted from 1, of the vertex that is `back` from the end so far.
    #[inline]
    fn relative(&mut self, back: u64, cursor: Cursor) -> Parsed<u64> {
        self.has_relative_indices = true;
        let vertices = self.positions.len();
        match (vertices as u64).checked_sub(back) {
            _ if back == 0 => Err(cursor.fault("index 0 (OBJ counts from 1)")),
            Some(before) => Ok(before + 1),
            None => Err(cursor.locate(Fault::index_out_of_range(format!("-{back}"), vertices))),
        }
    }

    #[inline(always)]
    fn uv_place(&mut self, index: u64, is_relative: bool) -> u32 {
        self.has_relative_indices |= is_relative;
        let place = match is_relative {
            true => (self.uvs.len() as u64).checked_sub(index),
            false => index.checked_sub(1),
        };
        place.and_then(|place| place.try_into().ok()).unwrap_or(NO_UV)
    }
}

#[inline]
fn skip_statement(cursor: &mut Cursor) {
    loop {
        let line = cursor.rest_of_line();
        if !line.ends_with(b"\\") || line.contains(&b'#') {
            return;
        }
        cursor.eat(b'\r');
        cursor.eat(b'\n');
    }
}
