//! Keyword lines, and the arrays of text or big-endian numbers that follow them.

use shapeprint_mesh::Point;

use crate::{
    binary::{Endian, Scalar, Stream},
    error::{Fault, Parsed},
    text::{Cursor, not_a, starts_with_any_case},
    values::Values,
};

pub(super) struct Sections<'a> {
    bytes: &'a [u8],
    pub cursor: Cursor<'a>,
    is_binary: bool,
}

/// Calls a method of [`Values`] on the array that starts on the next line.
macro_rules! in_array {
    ($sections:expr, |$values:ident| $body:expr) => {
        if $sections.is_binary {
            $sections.next_line();
            let (bytes, at) = ($sections.bytes, $sections.cursor.at);
            let mut stream = Stream { bytes, at, endian: Endian::Big };
            let $values = &mut stream;
            let result = $body;
            $sections.cursor.at = stream.at;
            result
        } else {
            let $values = &mut $sections.cursor;
            $body
        }
    };
}

impl<'a> Sections<'a> {
    /// Passes over the version, the title and the encoding.
    pub fn open(bytes: &'a [u8]) -> Parsed<Self> {
        let mut sections = Self { bytes, cursor: Cursor::new(bytes, 0), is_binary: false };
        if !starts_with_any_case(bytes, b"# vtk") {
            return Err(sections.cursor.fault("expected '# vtk DataFile Version'"));
        }
        sections.next_line();
        sections.next_line();
        sections.is_binary = match &*sections.keyword() {
            b"ASCII" => false,
            b"BINARY" => true,
            other => return Err(sections.refuse(other, "ASCII or BINARY")),
        };
        Ok(sections)
    }

    /// The next word in upper case; empty at the end of the file.
    pub fn keyword(&mut self) -> Vec<u8> {
        if self.cursor.more() { self.cursor.word().to_ascii_uppercase() } else { Vec::new() }
    }

    /// Passes over the next keyword, if it is this one.
    pub fn eat(&mut self, keyword: &[u8]) -> bool {
        let mut ahead = self.cursor;
        // Binary data may follow, in which only the keyword's own line end is a blank.
        ahead.at += ahead.rest().iter().take_while(|byte| byte.is_ascii_whitespace()).count();
        let is_next = starts_with_any_case(ahead.rest(), keyword);
        if is_next {
            self.cursor.at = ahead.at + keyword.len();
        }
        is_next
    }

    pub fn refuse(&self, word: &[u8], expected: &str) -> Fault {
        match word {
            [] => self.cursor.unexpected(expected),
            _ => self.cursor.locate(not_a(word, expected)),
        }
    }

    pub fn number_type(&mut self) -> Parsed<Scalar> {
        Ok(match &*self.cursor.word().to_ascii_lowercase() {
            b"char" | b"signed_char" => Scalar::I8,
            b"unsigned_char" => Scalar::U8,
            b"short" => Scalar::I16,
            b"unsigned_short" => Scalar::U16,
            b"int" | b"vtkidtype" | b"vtktypeint32" => Scalar::I32,
            b"unsigned_int" | b"vtktypeuint32" => Scalar::U32,
            b"long" | b"unsigned_long" | b"vtktypeint64" | b"vtktypeuint64" => Scalar::I64,
            b"float" => Scalar::F32,
            b"double" => Scalar::F64,
            other => return Err(self.refuse(other, "a known type of number")),
        })
    }

    pub fn points(&mut self, kind: Scalar, count: usize) -> Parsed<Vec<Point>> {
        let points = in_array!(self, |values| values.points(kind, count));
        self.skip_metadata(3);
        points
    }

    pub fn whole_numbers<const N: usize>(
        &mut self,
        kind: Scalar,
        count: usize,
    ) -> Parsed<Vec<[u32; N]>> {
        let what = if N == 1 { "numbers" } else { "cells" };
        let numbers = in_array!(self, |values| values.whole_numbers(kind, count, what));
        self.skip_metadata(1);
        numbers
    }

    /// Passes over a data set's own arrays, such as its time.
    pub fn skip_field(&mut self) -> Parsed<()> {
        self.cursor.word();
        for _ in 0..self.cursor.whole_number()? {
            if self.keyword() == b"NULL_ARRAY" {
                continue;
            }
            let components = self.cursor.whole_number()?;
            let count = components.saturating_mul(self.cursor.whole_number()?);
            if self.eat(b"string") || self.eat(b"utf8_string") {
                self.skip_strings(count, self.is_binary)?;
            } else if self.eat(b"variant") {
                self.skip_strings(count, false)?;
            } else if self.eat(b"bit") {
                self.skip_numbers(
                    Scalar::U8,
                    if self.is_binary { count.div_ceil(8) } else { count },
                )?;
            } else {
                let kind = self.number_type()?;
                self.skip_numbers(kind, count)?;
            }
            self.skip_metadata(components);
        }
        Ok(())
    }

    fn skip_numbers(&mut self, kind: Scalar, count: usize) -> Parsed<()> {
        in_array!(self, |values| (0..count).try_for_each(|done| {
            let number = values.real(kind).map(drop);
            number.map_err(|stop| stop.in_rows(count, "numbers", done, Values::place(&*values)))
        }))
    }

    fn skip_strings(&mut self, count: usize, have_lengths: bool) -> Parsed<()> {
        self.next_line();
        for done in 0..count {
            let truncated = || self.cursor.locate(Fault::truncated(count, "strings", done));
            let rest = self.cursor.rest();
            let first = rest.first().ok_or_else(truncated)?;
            if have_lengths {
                // The top two bits say how many bytes the length takes.
                let (head, _) = rest.split_at_checked(8 >> (first >> 6)).ok_or_else(truncated)?;
                let bytes = [first & 0x3f].into_iter().chain(head[1..].iter().copied());
                let length = bytes.fold(0, |length, byte| length << 8 | usize::from(byte));
                self.cursor.at += head.len() + length.min(rest.len() - head.len());
            } else {
                self.next_line();
            }
        }
        Ok(())
    }

    /// Names of components and cached ranges, which end at an empty line.
    fn skip_metadata(&mut self, components: usize) {
        if self.eat(b"METADATA") {
            self.next_line();
            if starts_with_any_case(self.cursor.rest(), b"COMPONENT_NAMES") {
                // A component without a name has an empty line too.
                for _ in 0..=components.min(self.cursor.rest().len()) {
                    self.next_line();
                }
            }
            while !self.next_line().is_empty() {}
        }
    }

    /// Moves to the start of the next line, and returns the rest of this one.
    fn next_line(&mut self) -> &'a [u8] {
        let line = self.cursor.rest_of_line();
        self.cursor.eat(b'\r');
        self.cursor.eat(b'\n');
        self.cursor.at = self.cursor.at.min(self.bytes.len());
        line
    }
}
