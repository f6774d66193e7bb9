//! The forms in which names are compared.

use unicode_normalization::UnicodeNormalization;

/// One spelling for each accented letter: macOS stores the accent as a separate character.
pub(crate) fn composed(text: &str) -> String {
    if text.is_ascii() { text.into() } else { text.nfc().collect() }
}

/// Without the differences of case, width and spacing that typing brings.
pub(crate) fn folded(text: &str) -> String {
    if text.bytes().all(|byte| byte.is_ascii_graphic()) {
        return text.to_ascii_lowercase();
    }
    text.nfkc().collect::<String>().to_lowercase().split_whitespace().collect::<Vec<_>>().join("_")
}

/// The folders and the file name, whichever way the slashes lean.
pub(super) fn components(path: &str) -> impl Iterator<Item = &str> {
    path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | ".."))
}

/// The path less its extension. Digits after a dot, as in `part.2`, belong to the name.
pub(super) fn without_extension(path: &str) -> &str {
    match path.rsplit_once('.') {
        Some((stem, extension))
            if extension.len() <= 6
                && extension.bytes().all(|byte| byte.is_ascii_alphanumeric())
                && !is_number(extension) =>
        {
            stem
        }
        _ => path,
    }
}

pub(super) fn has_extension(path: &str) -> bool {
    without_extension(path).len() < path.len()
}

pub(super) fn is_number(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}
