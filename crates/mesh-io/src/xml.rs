//! The XML that 3MF and GIFTI are written in.

use std::borrow::Cow;

use quick_xml::{
    Reader, XmlVersion,
    events::{BytesStart, Event},
};

use crate::{
    error::{Fault, Parsed},
    text::{Cursor, not_a},
};

pub(crate) enum Node<'a> {
    Open(&'a Element<'a>),
    Text(&'a str),
    /// With the element's local name.
    Close(&'a str),
}

pub(crate) struct Element<'a>(BytesStart<'a>);

/// Shows a document to `visit` node by node, and gives each fault its line. No entity that the
/// document defines is expanded, and no schema is fetched.
pub(crate) fn walk(bytes: &[u8], mut visit: impl FnMut(Node) -> Parsed<()>) -> Parsed<()> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let mut reader = Reader::from_str(&text);
    let mut depth = 0usize;
    loop {
        let start = reader.buffer_position() as usize;
        let outcome = match reader.read_event() {
            Ok(Event::Start(tag)) => {
                depth += 1;
                visit(Node::Open(&Element(tag)))
            }
            Ok(Event::Empty(tag)) => {
                let element = Element(tag);
                visit(Node::Open(&element)).and_then(|()| visit(Node::Close(element.name())))
            }
            Ok(Event::End(tag)) => {
                depth = depth.saturating_sub(1);
                visit(Node::Close(without_prefix(tag.name().into_inner())))
            }
            Ok(Event::Text(text)) => visit(Node::Text(&text)),
            Ok(Event::CData(text)) => visit(Node::Text(&text)),
            Ok(Event::Eof) if depth == 0 => return Ok(()),
            Ok(Event::Eof) => Err(Fault::new("truncated: an element is not closed")),
            Ok(_) => Ok(()),
            Err(error) => Err(invalid(error)),
        };
        outcome.map_err(|fault| Cursor::new(text.as_bytes(), start).locate(fault))?;
    }
}

fn invalid(error: impl std::fmt::Display) -> Fault {
    Fault::new(format!("invalid XML: {error}"))
}

impl Element<'_> {
    /// Without its prefix.
    pub fn name(&self) -> &str {
        without_prefix(self.0.name().into_inner())
    }

    /// The values of these attributes, which may have any prefix.
    #[inline]
    pub fn get<const N: usize>(&self, names: [&str; N]) -> Parsed<[Option<Cow<'_, str>>; N]> {
        let mut values = [const { None }; N];
        let mut rest = self.0.attributes_raw();
        while let Some((name, value)) = take_plain_attribute(&mut rest) {
            // These names are too short to repay a call of `memcmp`.
            let is_name = |wanted: &&str| wanted.bytes().eq(name.bytes());
            if let Some(place) = names.iter().position(is_name) {
                values[place] = Some(value.into());
            }
        }
        if rest.trim_ascii().is_empty() {
            return Ok(values);
        }
        for attribute in self.0.attributes().with_checks(false) {
            let attribute = attribute.map_err(invalid)?;
            let name = attribute.key.local_name().into_inner();
            if let Some(place) = names.iter().position(|&wanted| wanted == name) {
                let value = attribute.normalized_value(XmlVersion::Implicit1_0);
                values[place] = Some(value.map_err(invalid)?);
            }
        }
        Ok(values)
    }

    #[inline]
    pub fn require<'v>(&self, name: &str, value: &'v Option<Cow<str>>) -> Parsed<&'v str> {
        value.as_deref().ok_or_else(|| Fault::new(format!("<{}> has no {name}", self.name())))
    }
}

#[inline]
fn without_prefix(name: &str) -> &str {
    name.bytes().position(|byte| byte == b':').map_or(name, |colon| &name[colon + 1..])
}

/// Takes ` name="value"` off `text`, if it has no prefix and needs no unescaping. Nearly all are
/// like that, and this is several times faster than the general parser.
#[inline(always)]
fn take_plain_attribute<'a>(text: &mut &'a str) -> Option<(&'a str, &'a str)> {
    let rest = text.strip_prefix(' ')?;
    let (name, rest) = rest.split_at(rest.bytes().position(|byte| !byte.is_ascii_alphanumeric())?);
    let rest = rest.strip_prefix("=\"").filter(|_| !name.is_empty())?;
    let (value, rest) = rest.split_at(rest.bytes().position(|byte| byte <= b'&')?);
    *text = rest.strip_prefix('"')?;
    Some((name, value))
}

#[inline]
pub(crate) fn number(text: &str) -> Parsed<f64> {
    let value = fast_float2::parse(text.trim_ascii()).ok().filter(|value: &f64| value.is_finite());
    value.ok_or_else(|| not_a(text.as_bytes(), "a finite number"))
}

#[inline]
pub(crate) fn whole_number(text: &str) -> Parsed<u32> {
    text.trim_ascii().parse().map_err(|_| not_a(text.as_bytes(), "a whole number of 0 or more"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn attributes(tag: &str) -> Option<[Option<String>; 2]> {
        let mut found = None;
        let note = |node: Node| {
            if let Node::Open(element) = node {
                found = Some(element.get(["x", "v1"])?.map(|value| value.map(String::from)));
            }
            Ok(())
        };
        walk(tag.as_bytes(), note).ok().and(found)
    }

    #[test]
    fn attributes_read_the_same_however_they_are_written() {
        for tag in [
            r#"<a x="é-1" v1="2"/>"#,
            r#"<a v="7" x="é-1" v12="8" v1="2" />"#,
            r#"<a x="é-1" v1='2'/>"#,
            r#"<a x="é&#45;1" v1="2"/>"#,
            r#"<m:a x="é-1" m:v1="2"/>"#,
            "<a name=\"x=' v1='\" x=\"é-1\"\n\tv1 = \"2\"></a>",
        ] {
            assert_eq!(attributes(tag), Some(["é-1", "2"].map(|it| Some(it.into()))), "{tag}");
        }
        assert_eq!(attributes(r#"<a x="1" v1=2/>"#), None);
    }
}
