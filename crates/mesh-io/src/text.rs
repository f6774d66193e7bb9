//! Words and numbers of the text formats. Text stays bytes, so comments may be in any encoding.

use std::{
    borrow::Cow,
    io::{self, Write},
};

use shapeprint_mesh::Point;

use crate::{
    Place,
    error::{Fault, Parsed, quoted},
};

/// Below this size, handing text to other threads costs more than it saves.
const PARALLEL_BYTES: usize = 1 << 20;

pub(crate) fn is_worth_sharing(text: &[u8]) -> bool {
    text.len() >= PARALLEL_BYTES && rayon::current_num_threads() > 1
}

pub(crate) fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)
}

/// The bytes without their byte-order mark, as UTF-8 if the mark says UTF-16.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, [u8]> {
    match encoding_rs::Encoding::for_bom(bytes) {
        Some((encoding, _)) if encoding != encoding_rs::UTF_8 => {
            encoding.decode(bytes).0.into_owned().into_bytes().into()
        }
        _ => without_bom(bytes).into(),
    }
}

pub(crate) fn starts_with_any_case(text: &[u8], start: &[u8]) -> bool {
    text.get(..start.len()).is_some_and(|found| found.eq_ignore_ascii_case(start))
}

#[inline(always)]
fn ends_word(byte: u8) -> bool {
    byte <= b' ' || byte == b'#' || byte == b'\\'
}

/// A position in text. Lines end in LF, CR or both, a backslash joins two of them, and `#` starts
/// a comment. Lines are counted only when there is a fault to report.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    text: &'a [u8],
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8], at: usize) -> Self {
        Self { text, at }
    }

    #[inline(always)]
    pub fn rest(&self) -> &'a [u8] {
        self.text.get(self.at..).unwrap_or_default()
    }

    /// The next byte; a line end at the end of the text.
    #[inline(always)]
    pub fn peek(&self) -> u8 {
        self.text.get(self.at).copied().unwrap_or(b'\n')
    }

    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        if found {
            self.at += 1;
        }
        found
    }

    /// Skips blanks, and says whether this line has another word.
    #[inline(always)]
    pub fn more_on_line(&mut self) -> bool {
        loop {
            match self.peek() {
                b' ' | b'\t' => self.at += 1,
                b'\n' | b'\r' | b'#' => return false,
                b'\\' => match self.after_continuation() {
                    Some(at) => self.at = at,
                    None => return true,
                },
                _ => return true,
            }
        }
    }

    #[cold]
    fn after_continuation(mut self) -> Option<usize> {
        self.at += 1;
        while self.eat(b' ') || self.eat(b'\t') {}
        (self.eat(b'\r') | self.eat(b'\n')).then_some(self.at)
    }

    /// Skips blanks, line ends and comments, and says whether the text has another word.
    #[inline(always)]
    pub fn more(&mut self) -> bool {
        while !self.more_on_line() {
            if self.at >= self.text.len() {
                return false;
            } else if self.peek() == b'#' {
                self.rest_of_line();
            } else {
                self.at += 1;
            }
        }
        // DOS and C programs may end their text with one of these.
        !matches!(self.rest(), [0x1a | 0])
    }

    /// Moves to the end of the line, and returns what it passed without blanks around it.
    #[inline]
    pub fn rest_of_line(&mut self) -> &'a [u8] {
        let rest = self.rest();
        let length = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        self.at += length;
        rest[..length].trim_ascii()
    }

    /// The next word on this line; empty if there is none.
    #[inline]
    pub fn word(&mut self) -> &'a [u8] {
        if !self.more_on_line() {
            return &[];
        }
        let rest = self.rest();
        let length = 1 + rest[1..].iter().take_while(|&&byte| !ends_word(byte)).count();
        self.at += length;
        &rest[..length]
    }

    /// The next word on this line as a number, which may be infinite or NaN.
    #[inline(always)]
    pub fn number(&mut self) -> Parsed<f64> {
        self.more_on_line();
        let start = *self;
        if let Ok((value, length)) = fast_float2::parse_partial(self.rest()) {
            self.at += length;
            if self.at_word_end() {
                return Ok(value);
            }
        }
        let (value, at) = start.unusual_number()?;
        self.at = at;
        Ok(value)
    }

    /// Microsoft's C library prints NaN as `-1.#IND` or `-nan(ind)`, and infinity as `1.#INF`.
    #[cold]
    fn unusual_number(self) -> Parsed<(f64, usize)> {
        let word = self.rest().split(u8::is_ascii_whitespace).next().unwrap_or_default();
        let digits = word.strip_prefix(b"-").unwrap_or(word);
        match fast_float2::parse_partial(word) {
            _ if digits.starts_with(b"1.#") || digits.starts_with(b"nan(") => {
                Ok((f64::NAN, self.at + word.len()))
            }
            Ok((value, length)) if ends_word(word.get(length).copied().unwrap_or(b' ')) => {
                Ok((value, self.at + length))
            }
            _ => Err(self.unexpected("a number")),
        }
    }

    #[inline(always)]
    pub fn at_word_end(&self) -> bool {
        self.peek() <= b' '
    }

    /// Three finite numbers on this line.
    #[inline(always)]
    pub fn point(&mut self) -> Parsed<Point> {
        let point = Point::new(self.number()?, self.number()?, self.number()?);
        if point.x.is_finite() & point.y.is_finite() & point.z.is_finite() {
            Ok(point)
        } else {
            Err(self.locate(Fault::not_finite()))
        }
    }

    /// The numbers that remain on this line.
    #[inline(always)]
    pub fn numbers_into(&mut self, numbers: &mut Vec<f64>) -> Parsed<()> {
        numbers.clear();
        while self.more_on_line() {
            numbers.push(self.number()?);
        }
        Ok(())
    }

    /// The digits at the cursor, if there are any and they fit.
    #[inline(always)]
    pub fn digits(&mut self) -> Option<u64> {
        if let Some(eight) = self.rest().first_chunk() {
            // Indices vary in length, so a loop over bytes would keep mispredicting its end.
            let digits = u64::from_le_bytes(*eight) ^ 0x3030_3030_3030_3030;
            let others =
                (digits.wrapping_add(0x7676_7676_7676_7676) | digits) & 0x8080_8080_8080_8080;
            let length = others.trailing_zeros() / 8;
            if (1..8).contains(&length) {
                self.at += length as usize;
                let ones = digits << (64 - 8 * length);
                let pairs = (ones * 10 + (ones >> 8)) & 0x00ff_00ff_00ff_00ff;
                let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
                return Some((fours.wrapping_mul(10_000) + (fours >> 32)) & 0xffff_ffff);
            }
        }
        let mut value = None;
        while self.peek().is_ascii_digit() {
            let tens = value.unwrap_or(0u64).checked_mul(10)?;
            value = Some(tens.checked_add(u64::from(self.peek() - b'0'))?);
            self.at += 1;
        }
        value
    }

    /// The next word on this line as a count or an index.
    #[inline(always)]
    pub fn whole_number(&mut self) -> Parsed<usize> {
        self.more_on_line();
        let start = *self;
        match self.digits() {
            Some(value) if self.at_word_end() => Ok(value.try_into().unwrap_or(usize::MAX)),
            _ => {
                let (value, at) = start.unusual_whole_number()?;
                self.at = at;
                Ok(value)
            }
        }
    }

    /// Scripts that keep everything in one array of floats write `3.0` or `3.000e+00`.
    #[cold]
    fn unusual_whole_number(self) -> Parsed<(usize, usize)> {
        match self.unusual_number() {
            Ok((value, at)) if value >= 0.0 && value.fract() == 0.0 => Ok((value as usize, at)),
            _ => Err(self.unexpected("a whole number of 0 or more")),
        }
    }

    #[cold]
    pub fn line(self) -> usize {
        let before = &self.text[..self.at.min(self.text.len())];
        let lone_return = |&at: &usize| self.text.get(at + 1) != Some(&b'\n');
        let returns = memchr::memchr_iter(b'\r', before).filter(lone_return).count();
        1 + returns + memchr::memchr_iter(b'\n', before).count()
    }

    pub fn place(self) -> Place {
        Place::Line(self.line())
    }

    #[cold]
    pub fn locate(self, fault: Fault) -> Fault {
        fault.at(self.place())
    }

    #[cold]
    pub fn fault(self, cause: impl Into<String>) -> Fault {
        self.locate(Fault::new(cause))
    }

    /// Says that the next word is not what was `expected`.
    #[cold]
    pub fn unexpected(mut self, expected: &str) -> Fault {
        let word = self.word();
        self.locate(match word {
            [] if !{ self }.more() => Fault::new(format!("truncated: expected {expected}")),
            _ => not_a(word, expected),
        })
    }
}

#[cold]
pub(crate) fn not_a(word: &[u8], expected: &str) -> Fault {
    let with_point = String::from_utf8_lossy(word).replacen(',', ".", 1);
    let is_decimal = with_point.parse::<f64>().is_ok() && word.contains(&b',');
    let hint = if is_decimal && !word.ends_with(b",") { " (decimal comma)" } else { "" };
    Fault::new(match word {
        [] => format!("line is too short: expected {expected}"),
        _ => format!("{} is not {expected}{hint}", quoted(word)),
    })
}

/// Writes numbers with blanks between them, each in the fewest digits that read back exactly.
pub(crate) fn write_floats<F: zmij::Float>(out: &mut impl Write, values: &[F]) -> io::Result<()> {
    for (place, &value) in values.iter().enumerate() {
        let mut buffer = zmij::Buffer::new();
        let digits = buffer.format(value);
        if place > 0 {
            out.write_all(b" ")?;
        }
        out.write_all(digits.strip_suffix(".0").unwrap_or(digits).as_bytes())?;
    }
    Ok(())
}

/// Writes each number after `lead`.
pub(crate) fn write_integers<I: itoa::Integer>(
    out: &mut impl Write,
    lead: u8,
    values: &[I],
) -> io::Result<()> {
    values.iter().try_for_each(|&value| {
        out.write_all(&[lead])?;
        out.write_all(itoa::Buffer::new().format(value).as_bytes())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_agree_with_the_standard_parser_at_every_length_and_ending() {
        for digits in ["9999999999999999999", "1234567890123456789", "0000000100000000009"] {
            for length in 1..=digits.len() {
                for ending in (0..=255).filter(|byte: &u8| !byte.is_ascii_digit()) {
                    let text = [&digits.as_bytes()[..length], &[ending], b"12345678"].concat();
                    let mut cursor = Cursor::new(&text, 0);
                    assert_eq!(cursor.digits(), digits[..length].parse().ok());
                    assert_eq!(cursor.at, length);
                }
            }
        }
        assert_eq!(Cursor::new(b"18446744073709551616", 0).digits(), None);
    }
}
