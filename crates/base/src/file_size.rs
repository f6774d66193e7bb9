//! The one rule for files that are too large.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

/// Refuses a file of `length` bytes, if that is more than `limit`.
pub fn check_file_size(length: u64, limit: u64) -> io::Result<()> {
    if length <= limit {
        return Ok(());
    }
    let units = [(30, "GiB"), (20, "MiB"), (0, "bytes")];
    let (shift, unit) =
        units.into_iter().find(|unit| limit.trailing_zeros() >= unit.0).unwrap_or_default();
    let cause = format!("{length} bytes, more than the limit of {} {unit}", limit >> shift);
    Err(io::Error::new(io::ErrorKind::FileTooLarge, cause))
}

/// The bytes of a file or a pipe. A file past `limit` is refused unread.
pub fn read_up_to(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let (length, mut bytes) = (file.metadata()?.len(), Vec::new());
    check_file_size(length, limit)?;
    bytes.try_reserve_exact(length.try_into().unwrap_or(usize::MAX))?;
    file.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
    check_file_size(bytes.len() as u64, limit)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_itself_passes_and_is_named_in_a_round_unit() {
        assert!(check_file_size(64 << 20, 64 << 20).is_ok());
        let message = |limit| check_file_size(1 << 40, limit).unwrap_err().to_string();
        assert_eq!(message(64 << 20), "1099511627776 bytes, more than the limit of 64 MiB");
        assert!(message(4 << 30).ends_with(" 4 GiB") && message(1000).ends_with(" 1000 bytes"));
    }

    #[test]
    #[cfg(unix)]
    fn a_stream_without_an_end_is_stopped_at_the_limit() {
        let error = read_up_to(Path::new("/dev/zero"), 1000).unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::FileTooLarge);
    }
}
