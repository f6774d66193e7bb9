//! Text files as editors and spreadsheets save them: their encodings, line ends and size.

use std::{borrow::Cow, path::Path};

use shapeprint_base::read_up_to;

use crate::Error;

/// Room for a number, with every digit, at each of 40 million vertices.
const MAX_BYTES: u64 = 1 << 30;

/// Reads UTF-8, or UTF-16 with a byte-order mark, and ends every line with a line feed alone.
/// A file of more than 1 GiB is refused unread.
pub fn read_text(path: impl AsRef<Path>) -> Result<String, Error> {
    read_text_up_to(path.as_ref(), MAX_BYTES)
}

pub(crate) fn read_text_up_to(path: &Path, limit: u64) -> Result<String, Error> {
    let bytes = read_up_to(path, limit).map_err(Error::io(path))?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    // Zeros are valid UTF-8, but mean a binary file, or UTF-16 without its mark.
    let fault = if is_malformed { text.find(char::REPLACEMENT_CHARACTER) } else { text.find('\0') };
    if let Some(at) = fault {
        let line = 1 + with_plain_line_ends(&text[..at]).matches('\n').count();
        return Err(Error::line(path, line, "not UTF-8 text; save the file as \"CSV UTF-8\""));
    }
    Ok(with_plain_line_ends(&text).into_owned())
}

pub(crate) fn with_plain_line_ends(text: &str) -> Cow<'_, str> {
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text.into()
    }
}
