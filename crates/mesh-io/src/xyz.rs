//! Point clouds as a table of numbers, a point to a row.

use std::io::{self, Write};

use shapeprint_mesh::{Colouring, Mesh, Point, Rgb};

use crate::{
    colour::{self, Channels},
    context::Context,
    error::{Fault, Parsed},
    output::{Neighbours, Output},
    polygon::Faces,
    text::{self, Cursor, write_floats, write_integers},
};

/// What the rows above the first point said.
#[derive(Default)]
struct Heading<'a> {
    count: Option<(usize, Cursor<'a>)>,
    /// The last row that named the columns x, y and z.
    names: Vec<String>,
}

/// Headings of a first column that holds no coordinate.
const COUNTER_HEADINGS: [&str; 5] = ["", "id", "index", "point id", "point_id"];

pub(crate) fn read(bytes: &[u8], _: &mut Context) -> Parsed<Mesh> {
    let text = text::decode(bytes);
    check_comments(&text)?;
    let mut cursor = Cursor::new(&text, 0);
    let heading = Heading::read(&mut cursor)?;
    let mut fields = Vec::new();
    let first_row = { cursor }.rest_of_line();
    let separator = separator_of(first_row);
    split(first_row, separator, &mut fields);
    let width = fields.len().max(3);
    let position = heading.columns(["x", "y", "z"]).unwrap_or([0, 1, 2]);
    let others: Vec<usize> = (0..width).filter(|column| !position.contains(column)).collect();

    let mut positions = Vec::new();
    let mut attributes = Vec::new();
    while cursor.more() {
        split(cursor.rest_of_line(), separator, &mut fields);
        if fields.first().is_none_or(|field| field.starts_with(b"//")) {
            continue;
        } else if fields.len() != width {
            return Err(cursor.fault(format!("{} numbers, expected {width}", fields.len())));
        }
        let coordinate = |axis: usize| match number(fields[position[axis]]) {
            Some(value) if value.is_finite() => Ok(value),
            Some(_) => Err(cursor.locate(Fault::not_finite())),
            None if fields[position[axis]].is_empty() => Err(cursor.fault("a coordinate is empty")),
            None => Err(cursor.locate(text::not_a(fields[position[axis]], "a number"))),
        };
        positions.push(Point::new(coordinate(0)?, coordinate(1)?, coordinate(2)?));
        if width >= 6 {
            attributes.extend(others.iter().map(|&c| number(fields[c]).unwrap_or(f64::NAN) as f32));
        }
    }
    if let Some((count, line)) = heading.count.filter(|&(count, _)| count != positions.len()) {
        return Err(line.fault(format!("{count} points declared, {} found", positions.len())));
    }
    let named = [["r", "g", "b"], ["red", "green", "blue"], ["rf", "gf", "bf"]]
        .into_iter()
        .find_map(|names| heading.columns(names))
        .map(|columns| columns.map(|column| others.partition_point(|&other| other < column)));
    let table = Attributes { values: attributes, width: others.len() };
    let columns = named.or_else(|| table.likely_colour().filter(|_| heading.names.is_empty()));
    let colours = columns.and_then(|columns| table.colours(columns));
    Faces::default().finish(positions, colours.map(Colouring::Vertex))
}

impl<'a> Heading<'a> {
    /// Moves to the first point.
    fn read(cursor: &mut Cursor<'a>) -> Parsed<Self> {
        let mut heading = Self::default();
        let mut names_are_a_comment = false;
        // A row that calls the first column a counter, and how many columns it heads.
        let mut counter: Option<(Cursor, usize)> = None;
        let mut fields = Vec::new();
        while !cursor.rest().is_empty() {
            let start = *cursor;
            let line = cursor.rest_of_line();
            let content = &line[line.iter().take_while(|byte| b"#/".contains(byte)).count()..];
            split(content, separator_of(content), &mut fields);
            let is_comment = content.len() < line.len();
            let is_under_names = !heading.names.is_empty() && !names_are_a_comment;
            if !is_comment && is_point(&fields, is_under_names) {
                *cursor = start;
                let (names, width) = (heading.names.len(), fields.len());
                if names > width || (names < width && names_are_a_comment) {
                    // A remark may mention the axes without being a row of names.
                    heading.names.clear();
                } else if (1..width).contains(&names) {
                    return Err(start.fault(format!("{width} numbers under {names} names")));
                }
                if let Some((line, _)) = counter.filter(|&(_, columns)| columns == width)
                    && heading.names.is_empty()
                {
                    let cause = "the first column is no coordinate; head those x, y and z";
                    return Err(line.fault(cause));
                }
                return Ok(heading);
            } else if let ([field], false) = (&fields[..], is_comment)
                && let Ok(count) = String::from_utf8_lossy(field).parse()
            {
                heading.count = Some((count, start));
            }
            for separator in [None, Some(b'\t'), Some(b','), Some(b';'), Some(b'|')] {
                let names = names(content, separator);
                if ["x", "y", "z"].iter().all(|axis| names.iter().any(|name| name == axis)) {
                    (heading.names, names_are_a_comment) = (names, is_comment);
                } else if names.len() > 3 && !is_comment && COUNTER_HEADINGS.contains(&&*names[0]) {
                    counter = Some((start, names.len()));
                }
            }
            cursor.at += 1;
        }
        Err(Fault::new("file holds no rows of three numbers"))
    }

    fn columns(&self, names: [&str; 3]) -> Option<[usize; 3]> {
        let [a, b, c] = names.map(|name| self.names.iter().position(|found| found == name));
        Some([a?, b?, c?])
    }
}

/// Damaged numbers must not make a point pass for a title.
fn is_point(fields: &[&[u8]], is_under_names: bool) -> bool {
    let is_numeric = |field: &&&[u8]| {
        is_missing(field) || number(field.split(|&b| b == b',').next().unwrap_or(field)).is_some()
    };
    let numbers = fields.iter().filter(is_numeric).count();
    let filled = fields.iter().filter(|field| !field.is_empty()).count();
    let has = |class: fn(&u8) -> bool| fields.iter().any(|field| field.iter().any(class));
    let is_no_title =
        if is_under_names { filled >= 2 } else { filled >= 3 && !has(u8::is_ascii_alphabetic) };
    (numbers >= 2 && 2 * numbers > filled) || (is_no_title && has(u8::is_ascii_digit))
}

/// What programs write for a missing number, such as `NA` or `#DIV/0!`.
fn is_missing(field: &[u8]) -> bool {
    matches!(field, b"NA" | b"N/A" | b"n/a" | b"#N/A" | [b'#', b'A'..=b'Z', .., b'!' | b'?'])
}

/// A point that starts with a spreadsheet's error would pass for a comment, and shift the rest.
fn check_comments(text: &[u8]) -> Parsed<()> {
    let starts_line = |&at: &usize| at == 0 || matches!(text[at - 1], b'\n' | b'\r');
    for at in memchr::memchr_iter(b'#', text).filter(starts_line) {
        let mut cursor = Cursor::new(text, at);
        let line = cursor.rest_of_line();
        let fields = line.split(|byte| b",;|\t ".contains(byte)).filter(|field| !field.is_empty());
        let numeric: Vec<_> = fields.take_while(|f| is_missing(f) || number(f).is_some()).collect();
        if let [failure, _, _, ..] = numeric[..] {
            return Err(cursor.locate(text::not_a(failure, "a number")));
        }
    }
    Ok(())
}

/// Headings in lower case, without units as in `X (mm)`.
fn names(row: &[u8], separator: Option<u8>) -> Vec<String> {
    let mut fields = Vec::new();
    split(row, separator, &mut fields);
    let is_unit = |field: &&[u8]| separator.is_none() && matches!(field, [b'(' | b'[', ..]);
    let name = |field: &[u8]| {
        let name = field.split(|byte| b"([".contains(byte)).next().unwrap_or(field);
        String::from_utf8_lossy(name.trim_ascii()).to_lowercase()
    };
    fields.into_iter().filter(|field| !is_unit(field)).map(name).collect()
}

fn number(field: &[u8]) -> Option<f64> {
    fast_float2::parse(field).ok()
}

/// Nothing stands for blanks. A comma among other separators is a decimal comma.
fn separator_of(row: &[u8]) -> Option<u8> {
    let mut fields = Vec::new();
    [b';', b'|', b','].into_iter().find(|&separator| {
        split(row, Some(separator), &mut fields);
        let has_gap = |field: &&[u8]| field.iter().any(u8::is_ascii_whitespace);
        row.contains(&separator) && (separator != b',' || !fields.iter().take(3).any(has_gap))
    })
}

/// The fields of a row, without quotes, a comment, or empty cells at the end.
fn split<'a>(row: &'a [u8], separator: Option<u8>, fields: &mut Vec<&'a [u8]>) {
    let row = &row[..memchr::memchr(b'#', row).unwrap_or(row.len())];
    let unquote = |field: &'a [u8]| match field.trim_ascii() {
        [b'"', inner @ .., b'"'] => inner.trim_ascii(),
        field => field,
    };
    fields.clear();
    match separator {
        Some(separator) => {
            fields.extend(row.split(|&byte| byte == separator).map(unquote));
            while fields.pop_if(|cell| cell.is_empty()).is_some() {}
        }
        None => {
            fields.extend(row.split(u8::is_ascii_whitespace).filter(|f| !f.is_empty()).map(unquote))
        }
    }
}

/// The columns other than the position, in rows.
struct Attributes {
    values: Vec<f32>,
    width: usize,
}

impl Attributes {
    fn triples(&self, columns: [usize; 3]) -> impl Iterator<Item = [f32; 3]> {
        self.values
            .chunks_exact(self.width.max(1))
            .map(move |row| columns.map(|column| row[column]))
    }

    /// Tries the usual layouts: colour before or after a normal, and after an intensity.
    fn likely_colour(&self) -> Option<[usize; 3]> {
        let ends_in_alpha = || self.values.chunks_exact(4).all(|row| row[3] == 255.0);
        let starts: &[usize] = match self.width {
            3 => &[0],
            4 if ends_in_alpha() => &[0],
            4 => &[1, 0],
            6 => &[0, 3],
            7 => &[1, 3, 0],
            _ => &[],
        };
        starts.iter().map(|&start| [start, start + 1, start + 2]).find(|&columns| {
            let all = |test: fn(f32) -> bool| self.triples(columns).flatten().all(test);
            let is_normal = |[x, y, z]: [f32; 3]| {
                let square = x * x + y * y + z * z;
                square == 0.0 || (square - 1.0).abs() < 0.01
            };
            (all(|c| c == f32::from(c as u8)) || all(|c| (0.0..=1.0).contains(&c)))
                && !self.triples(columns).all(is_normal)
        })
    }

    fn colours(&self, columns: [usize; 3]) -> Option<Vec<Rgb>> {
        let mut channels = Channels::default();
        for (point, triple) in self.triples(columns).enumerate() {
            channels.paint(point, 1, &triple.map(f64::from));
        }
        channels.finish(self.values.len() / self.width.max(1))
    }
}

pub(crate) fn write(out: &mut Output, mesh: &Mesh, _: &mut Neighbours) -> io::Result<()> {
    let colours = colour::of_vertices(mesh);
    for (vertex, position) in mesh.positions().iter().enumerate() {
        write_floats(out, position.coords.as_slice())?;
        write_integers(out, b' ', colours.map_or(&[][..], |colours| &colours[vertex]))?;
        out.write_all(b"\n")?;
    }
    Ok(())
}
