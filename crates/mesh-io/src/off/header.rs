//! The keyword, `[ST][C][N][4][n]OFF [BINARY]`, and the counts after it.

use shapeprint_mesh::Point;

use crate::{
    binary::{Endian, Scalar, Stream},
    error::{Fault, Parsed, check_limits, check_room},
    text::{self, Cursor, starts_with_any_case},
    values::{Stop, Values},
};

#[derive(Default)]
pub(super) struct Header {
    pub is_binary: bool,
    has_texture_coordinates: bool,
    has_colours: bool,
    has_normals: bool,
    is_homogeneous: bool,
    states_dimension: bool,
    dimension: usize,
    pub vertices: usize,
    pub faces: usize,
}

impl Header {
    /// Reads the keyword, which is optional and may be glued to the first count.
    pub fn from_keyword(cursor: &mut Cursor) -> Parsed<Self> {
        let mut header = Self { dimension: 3, ..Self::default() };
        cursor.more();
        let word = { *cursor }.word();
        let Some(flags) = (0..word.len()).find(|&at| starts_with_any_case(&word[at..], b"OFF"))
        else {
            return match word.first() {
                Some(b'0'..=b'9') => Ok(header),
                _ => Err(cursor.unexpected("the keyword OFF")),
            };
        };
        for flag in &word[..flags] {
            match flag {
                b'S' | b'T' | b's' | b't' => header.has_texture_coordinates = true,
                b'C' | b'c' => header.has_colours = true,
                b'N' => header.has_normals = true,
                b'4' => header.is_homogeneous = true,
                b'n' => header.states_dimension = true,
                _ => return Err(cursor.unexpected("the keyword OFF")),
            }
        }
        cursor.at += flags + 3;
        if { *cursor }.word().eq_ignore_ascii_case(b"BINARY") {
            header.is_binary = true;
            cursor.rest_of_line();
            cursor.eat(b'\r');
            cursor.eat(b'\n');
        }
        Ok(header)
    }

    /// Reads the counts of vertices and faces, but not that of edges.
    pub fn read_counts(&mut self, values: &mut impl Values) -> Parsed<()> {
        self.read_unchecked_counts(values)?;
        if !(2..=3).contains(&self.dimension) {
            let cause = format!("{} dimensions; only 2 and 3 are supported", self.dimension);
            return Err(Fault::new(cause).at(values.place()));
        }
        check_room(
            self.vertices,
            values.room_for_rows(std::iter::repeat_n(Scalar::F32, self.dimension)),
        )
        .and_then(|()| check_limits(self.vertices, self.faces))
        .map_err(|fault| fault.at(values.place()))
    }

    fn read_unchecked_counts(&mut self, values: &mut impl Values) -> Parsed<()> {
        if self.states_dimension {
            self.dimension = read_count(values)?;
        }
        (self.vertices, self.faces) = (read_count(values)?, read_count(values)?);
        Ok(())
    }

    pub fn coordinates(&self) -> usize {
        self.dimension + usize::from(self.is_homogeneous)
    }

    /// How many numbers a vertex has by the specification.
    pub fn columns(&self) -> usize {
        self.colour_column()
            + 4 * usize::from(self.has_colours)
            + 2 * usize::from(self.has_texture_coordinates)
    }

    fn colour_column(&self) -> usize {
        self.coordinates() + self.dimension * usize::from(self.has_normals)
    }

    /// The position in a row of at least [`Header::coordinates`] numbers.
    #[inline]
    pub fn position(&self, row: &[f64]) -> Parsed<Point> {
        let mut point = Point::new(row[0], row[1], if self.dimension == 3 { row[2] } else { 0.0 });
        if self.is_homogeneous {
            point /= row[self.dimension];
        }
        if point.iter().all(|c| c.is_finite()) { Ok(point) } else { Err(Fault::not_finite()) }
    }

    /// The colour in a row, if the keyword announced one.
    #[inline]
    pub fn colour<'a>(&self, row: &'a [f64]) -> &'a [f64] {
        let end = row.len().saturating_sub(2 * usize::from(self.has_texture_coordinates));
        row.get(self.colour_column()..end).filter(|_| self.has_colours).unwrap_or_default()
    }
}

/// The vertices and faces that the `start` of a file announces.
pub(crate) fn declared_counts(start: &[u8]) -> Option<[usize; 2]> {
    let text = text::decode(start);
    let mut cursor = Cursor::new(&text, 0);
    let mut header = Header::from_keyword(&mut cursor).ok()?;
    let counted = match header.is_binary {
        true => header.read_unchecked_counts(&mut binary_body(cursor, &text)),
        false => header.read_unchecked_counts(&mut cursor),
    };
    counted.ok().map(|()| [header.vertices, header.faces])
}

pub(super) fn binary_body<'a>(after_keyword: Cursor, bytes: &'a [u8]) -> Stream<'a> {
    Stream { bytes, at: after_keyword.at.min(bytes.len()), endian: Endian::Big }
}

pub(super) fn read_count(values: &mut impl Values) -> Parsed<usize> {
    values.whole(Scalar::I32).map_err(|stop| match stop {
        Stop::End => Fault::new("truncated: the header lacks its counts").at(values.place()),
        Stop::Fault(fault) => fault.at(values.place()),
    })
}
