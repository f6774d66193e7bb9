//! Getting a file's bytes.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use shapeprint_base::check_file_size;

use crate::{
    Error, Format,
    archive::{Member, file_on_disk},
    error::{EXPORT_A_MESH, Fault, Parsed, check_limits},
    freesurfer, memory, off, ply, stl, text,
};

/// Room for 100 million triangles in the wordiest format, ASCII STL.
pub(crate) const MAX_FILE_BYTES: u64 = 32 << 30;
/// A larger file has its header checked before it is read.
const QUICKLY_READ_BYTES: u64 = 64 << 20;
const HEADER_BYTES: u64 = 64 << 10;

/// The bytes of a model file, for [`read_bytes`](crate::read_bytes).
///
/// Unlike [`std::fs::read`], it reads [inside archives](crate::files_in). It refuses devices, pipes,
/// and files whose size or header is past a limit.
pub fn read_file(path: impl AsRef<Path>) -> Result<Vec<u8>, Error> {
    read_file_up_to(path, MAX_FILE_BYTES)
}

/// Like [`read_file`], for a kind of file that has another limit on its bytes.
pub fn read_file_up_to(path: impl AsRef<Path>, limit: u64) -> Result<Vec<u8>, Error> {
    let path = path.as_ref();
    let failed = |cause| Error::Io { path: path.into(), cause };
    if let Ok(length @ QUICKLY_READ_BYTES..) = length_on_disk(path) {
        let start = read_start(path, HEADER_BYTES).map_err(failed)?;
        check_header(path, &start, length).map_err(|fault| fault.in_file(path))?;
    }
    read_regular(path, limit).map_err(failed)
}

/// Only refuses counts past the limits. Any other fault is for the format's reader to report.
fn check_header(path: &Path, start: &[u8], length: u64) -> Parsed<()> {
    let counts = match Format::from_path(path) {
        Some(Format::Stl) => stl::declared_counts(start, length),
        Some(Format::Ply) => ply::declared_counts(start),
        Some(Format::Off) => off::declared_counts(start),
        Some(Format::FreeSurfer) => freesurfer::header(start).ok().map(|(counts, _)| counts),
        _ => None,
    };
    counts.map_or(Ok(()), |[vertices, triangles]| check_limits(vertices, triangles))
}

pub(crate) fn read_regular(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    if let Some(member) = Member::at(path)? {
        return member.read(limit);
    }
    let length = length_on_disk(path)?;
    check_file_size(length, limit)?;
    read_start(path, length)
}

/// Like [`fs::canonicalize`], for a path on disk or in an archive. It fails if nothing is there.
pub fn real_path(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    let (path, disk) = (path.as_ref(), file_on_disk(path.as_ref()));
    match path.strip_prefix(disk) {
        Ok(inner) if disk != path => regular_length(path).and(Ok(disk.canonicalize()?.join(inner))),
        _ => path.canonicalize(),
    }
}

pub(crate) fn regular_length(path: &Path) -> io::Result<u64> {
    Member::at(path)?.map_or_else(|| length_on_disk(path), |member| member.length())
}

/// Looks before opening, because opening a pipe waits for a writer.
pub(crate) fn length_on_disk(path: &Path) -> io::Result<u64> {
    let metadata = fs::metadata(path)?;
    if metadata.is_file() { Ok(metadata.len()) } else { Err(not_regular()) }
}

pub(crate) fn not_regular() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, "not a regular file")
}

pub(crate) fn read_start(path: &Path, length: u64) -> io::Result<Vec<u8>> {
    if let Some(member) = Member::at(path)? {
        let mut bytes = member.read(MAX_FILE_BYTES)?;
        bytes.truncate(length.try_into().unwrap_or(usize::MAX));
        return Ok(bytes);
    }
    let mut bytes = memory::try_reserve(length.try_into().unwrap_or(usize::MAX))?;
    File::open(path)?.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Names the things that a failed download or checkout leaves in place of a model.
pub(crate) fn check_content(bytes: &[u8], format: Format) -> Parsed<()> {
    const IMPOSTORS: [(&[u8], &str); 6] = [
        (b"ISO-10303-21", EXPORT_A_MESH),
        (b"version https://git-lfs", "Git LFS pointer, not a mesh (run git lfs pull)"),
        (b"<!doctype html", "HTML page, not a mesh"),
        (b"<html", "HTML page, not a mesh"),
        (b"\x1f\x8b\x08", "gzip archive, not a mesh (unpack it first)"),
        (b"PK\x03\x04", "zip archive, not a mesh (if it is 3MF or zip, give it that extension)"),
    ];
    let content = text::without_bom(bytes).trim_ascii_start();
    if content.is_empty() {
        return Err(Fault::new("file is empty"));
    }
    match IMPOSTORS.iter().find(|(start, _)| text::starts_with_any_case(content, start)) {
        Some((b"PK\x03\x04", _)) if format == Format::ThreeMf => Ok(()),
        Some(&(_, cause)) => Err(Fault::new(cause)),
        None => Ok(()),
    }
}
