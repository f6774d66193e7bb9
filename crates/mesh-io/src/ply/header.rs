//! The header: ply-rs has the grammar, and each line is tidied into the spelling that it takes.

use ply_rs_bw::{
    parser::Parser,
    ply::{DefaultElement, Encoding, PropertyType, ScalarType},
};

use crate::{
    Place, Unit,
    binary::{Endian, Scalar},
    error::{Parsed, quoted},
    text::Cursor,
    values::Values,
};

pub(super) struct Header {
    /// Absent for ASCII.
    pub endian: Option<Endian>,
    pub elements: Vec<Element>,
    pub textures: Vec<String>,
    pub unit: Option<Unit>,
    /// Where the body starts.
    pub length: usize,
}

pub(super) struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
    pub place: Place,
}

pub(super) struct Property {
    pub name: String,
    pub kind: Scalar,
    /// For a list, the type of its length.
    pub length: Option<Scalar>,
}

impl Header {
    pub fn parse(bytes: &[u8]) -> Parsed<Self> {
        let mut cursor = Cursor::new(bytes, 0);
        cursor.more();
        if !{ cursor }.word().eq_ignore_ascii_case(b"ply") {
            return Err(cursor.unexpected("the keyword ply"));
        }
        cursor.rest_of_line();
        let first_line_end = line_end(cursor.rest());
        let mut header =
            Self { endian: None, elements: vec![], textures: vec![], unit: None, length: 0 };
        let mut has_format = false;
        let mut number = cursor.line();
        loop {
            cursor.at += line_end(cursor.rest()).len();
            number += 1;
            let line = String::from_utf8_lossy(cursor.rest_of_line());
            let mut words = line.split_whitespace();
            let keyword = words.next().unwrap_or_default().to_ascii_lowercase();
            match &keyword[..] {
                "end_header" if has_format => break,
                "end_header" => return Err(cursor.fault("the header has no format line")),
                _ if cursor.rest().is_empty() => {
                    return Err(cursor.fault("truncated: header has no end_header"));
                }
                "comment" => {
                    let comment = line.trim_start()[keyword.len()..].trim().split_once([' ', '\t']);
                    let texture =
                        comment.filter(|(tag, _)| tag.eq_ignore_ascii_case("TextureFile"));
                    header.textures.extend(texture.map(|(_, name)| name.trim().to_owned()));
                    let unit = comment.filter(|(tag, _)| tag.eq_ignore_ascii_case("unit"));
                    header.unit = header.unit.or(unit.and_then(|(_, name)| Unit::named(name)));
                }
                "" | "obj_info" => {}
                _ if keyword.starts_with('#') => {}
                _ => {
                    has_format |= keyword == "format";
                    header.declare(&line, Place::Line(number)).ok_or_else(|| {
                        cursor.fault(format!("{} is not a valid header line", quoted(&*line)))
                    })?;
                }
            }
        }
        // A binary body may itself start with a line feed, even after a header of lone returns.
        let rest = cursor.rest();
        let last_line_end =
            if rest.starts_with(first_line_end) { first_line_end } else { line_end(rest) };
        header.length = cursor.at + last_line_end.len();
        Ok(header)
    }

    fn declare(&mut self, line: &str, place: Place) -> Option<()> {
        let line = line.to_ascii_lowercase();
        let mut words: Vec<&str> = line.split_whitespace().collect();
        // The grammar is stricter about names than programs are.
        let name_at = match words[0] {
            "element" => 1,
            "property" => words.len() - 1,
            _ => words.len(),
        };
        let name = words.get_mut(name_at).map_or("", |name| std::mem::replace(name, "name")).into();
        // It parses only whole headers, so each line gets the smallest one that can hold it.
        let parse = |before: &str| {
            let header = format!("ply\n{before}{}\nend_header\n", words.join(" "));
            Parser::<DefaultElement>::new().read_ply_header(&mut header.as_bytes()).ok()
        };
        match words[0] {
            "format" => {
                self.endian = match parse("")?.encoding {
                    Encoding::Ascii => None,
                    Encoding::BinaryLittleEndian => Some(Endian::Little),
                    Encoding::BinaryBigEndian => Some(Endian::Big),
                }
            }
            "element" => {
                let count = parse("format ascii 1.0\n")?.elements.get("name")?.count;
                self.elements.push(Element { name, count, properties: vec![], place });
            }
            "property" => {
                let header = parse("format ascii 1.0\nelement name 0\n")?;
                let property = header.elements.get("name")?.properties.get("name")?;
                let (length, kind) = match property.data_type.clone() {
                    PropertyType::Scalar(kind) => (None, scalar(kind)),
                    PropertyType::List(length, kind) => (Some(scalar(length)), scalar(kind)),
                };
                self.elements.last_mut()?.properties.push(Property { name, kind, length });
            }
            _ => return None,
        }
        Some(())
    }
}

fn line_end(text: &[u8]) -> &[u8] {
    &text[..if text.starts_with(b"\r\n") { 2 } else { text.len().min(1) }]
}

fn scalar(kind: ScalarType) -> Scalar {
    match kind {
        ScalarType::Char => Scalar::I8,
        ScalarType::UChar => Scalar::U8,
        ScalarType::Short => Scalar::I16,
        ScalarType::UShort => Scalar::U16,
        ScalarType::Int => Scalar::I32,
        ScalarType::UInt => Scalar::U32,
        ScalarType::Float => Scalar::F32,
        ScalarType::Double => Scalar::F64,
    }
}

/// The bytes that `properties` take, unless one is a list.
pub(super) fn fixed_size(properties: &[Property]) -> Option<usize> {
    properties.iter().map(|property| property.length.is_none().then(|| property.kind.size())).sum()
}

impl Element {
    /// The places of scalar properties, if all of them exist.
    pub fn scalars<const N: usize>(&self, names: [&str; N]) -> Option<[usize; N]> {
        let find = |name| self.properties.iter().position(|p| p.name == name && p.length.is_none());
        names.into_iter().map(find).collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    pub fn list(&self, names: &[&str]) -> Option<usize> {
        self.properties.iter().position(|p| p.length.is_some() && names.contains(&&p.name[..]))
    }

    pub fn colour(&self) -> Option<ColourColumns> {
        let spellings = [
            ["red", "green", "blue"],
            ["diffuse_red", "diffuse_green", "diffuse_blue"],
            ["r", "g", "b"],
        ];
        let places = spellings.into_iter().find_map(|names| self.scalars(names))?;
        let is_float = matches!(self.properties[places[0]].kind, Scalar::F32 | Scalar::F64);
        Some(ColourColumns { places, opaque: if is_float { 1.0 } else { 255.0 } })
    }

    /// At most how many rows fit in what remains of `body`.
    pub fn room_in(&self, body: &impl Values) -> usize {
        let kinds = self.properties.iter().map(|property| property.length.unwrap_or(property.kind));
        body.room_for_rows(kinds)
    }
}

pub(super) struct ColourColumns {
    places: [usize; 3],
    opaque: f64,
}

impl ColourColumns {
    /// Red, green and blue, and an alpha that tells their scale.
    #[inline]
    pub fn pick(&self, value: impl Fn(usize) -> f64) -> [f64; 4] {
        let [red, green, blue] = self.places.map(value);
        [red, green, blue, self.opaque]
    }
}
