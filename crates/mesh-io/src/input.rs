//! Getting a file's bytes.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::Path,
};

use crate::{
    Error,
    error::{Fault, Parsed},
    memory, text,
};

/// Room for 100 million triangles in the wordiest format, ASCII STL.
pub(crate) const MAX_FILE_BYTES: u64 = 32 << 30;

/// The bytes of a model file, for [`read_bytes`](crate::read_bytes).
///
/// Unlike [`std::fs::read`], it refuses devices, pipes and files past the size limit.
pub fn read_file(path: impl AsRef<Path>) -> Result<Vec<u8>, Error> {
    let path = path.as_ref();
    read_regular(path, MAX_FILE_BYTES).map_err(|cause| Error::Io { path: path.into(), cause })
}

pub(crate) fn read_regular(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let length = regular_length(path)?;
    check_size(length, limit)?;
    read_start(path, length)
}

pub(crate) fn check_size(length: u64, limit: u64) -> io::Result<()> {
    if length > limit {
        let cause = format!("{length} bytes, more than the limit of {limit}");
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
    }
    Ok(())
}

/// Looks before opening, because opening a pipe waits for a writer.
pub(crate) fn regular_length(path: &Path) -> io::Result<u64> {
    let metadata = fs::metadata(path)?;
    if metadata.is_file() { Ok(metadata.len()) } else { Err(not_regular()) }
}

pub(crate) fn not_regular() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, "not a regular file")
}

pub(crate) fn read_start(path: &Path, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = memory::try_reserve(length.try_into().unwrap_or(usize::MAX))?;
    File::open(path)?.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Names the things that a failed download or checkout leaves in place of a model.
pub(crate) fn check_content(bytes: &[u8]) -> Parsed<()> {
    const IMPOSTORS: [(&[u8], &str); 5] = [
        (b"version https://git-lfs", "Git LFS pointer, not a mesh (run git lfs pull)"),
        (b"<!doctype html", "HTML page, not a mesh"),
        (b"<html", "HTML page, not a mesh"),
        (b"\x1f\x8b\x08", "gzip archive, not a mesh (unpack it first)"),
        (b"PK\x03\x04", "zip archive, not a mesh (unpack it first)"),
    ];
    let content = text::without_bom(bytes).trim_ascii_start();
    if content.is_empty() {
        return Err(Fault::new("file is empty"));
    }
    match IMPOSTORS.iter().find(|(start, _)| text::starts_with_any_case(content, start)) {
        Some(&(_, cause)) => Err(Fault::new(cause)),
        None => Ok(()),
    }
}
