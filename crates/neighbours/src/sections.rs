//! Files of arrays, which are mapped and not read.
//!
//! A file holds the arrays, each from a multiple of 128 bytes; then each one's start and end; then
//! their number, the XXH3 of all that, and a mark. All is in the writer's byte order, and so is the mark.

use std::{
    fs::File,
    io::{self, Write},
    ops::Range,
    path::Path,
    sync::Arc,
};

use bytemuck::Pod;
use memmap2::Mmap;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use crate::{
    Array, Rows,
    array::{Mapping, Storage},
};

const MARK: u64 = u64::from_be_bytes(*b"SHPRmap1");
const ALIGNMENT: u64 = 128;

/// Writes arrays for [`Sections`] to take in the same order.
pub struct SectionWriter<Out> {
    out: Out,
    written: u64,
    checksum: Xxh3Default,
    ranges: Vec<[u64; 2]>,
}

impl<Out: Write> SectionWriter<Out> {
    /// Starts a file.
    pub fn new(out: Out) -> Self {
        Self { out, written: 0, checksum: Xxh3Default::new(), ranges: Vec::new() }
    }

    /// Adds an array.
    pub fn array<T: Pod>(&mut self, values: &[T]) -> io::Result<()> {
        let start = self.align()?;
        self.append(values)?;
        self.ranges.push([start, self.written]);
        Ok(())
    }

    /// Adds rows that are at hand.
    pub fn rows<T: Pod>(&mut self, rows: &Rows<T>) -> io::Result<()> {
        self.array(&rows.values)?;
        self.array(&rows.starts)
    }

    /// Adds the rows that `fill` hands over, without holding them.
    pub fn stream_rows<T: Pod>(
        &mut self,
        fill: impl FnOnce(&mut dyn FnMut(&[T]) -> io::Result<()>) -> io::Result<()>,
    ) -> io::Result<()> {
        let (start, mut starts) = (self.align()?, vec![0]);
        fill(&mut |row| {
            starts.push(starts[starts.len() - 1] + row.len() as u64);
            self.append(row)
        })?;
        self.ranges.push([start, self.written]);
        self.array(&starts)
    }

    /// Ends the file.
    pub fn finish(mut self) -> io::Result<()> {
        self.align()?;
        let ranges = std::mem::take(&mut self.ranges);
        self.append(&ranges)?;
        self.append(&[ranges.len() as u64])?;
        self.append(&[self.checksum.digest(), MARK])?;
        self.out.flush()
    }

    fn align(&mut self) -> io::Result<u64> {
        let gap = self.written.next_multiple_of(ALIGNMENT) - self.written;
        self.append(&[0_u8; ALIGNMENT as usize][..gap as usize])?;
        Ok(self.written)
    }

    fn append<T: Pod>(&mut self, values: &[T]) -> io::Result<()> {
        self.written += size_of_val(values) as u64;
        self.checksum.update(bytemuck::cast_slice(values));
        self.out.write_all(bytemuck::cast_slice(values))
    }
}

/// A mapped file of a [`SectionWriter`]. Each call takes the next section, and gives none if the
/// file has no such thing there.
pub struct Sections {
    file: Arc<Mapping>,
    ranges: std::vec::IntoIter<Range<usize>>,
}

impl Sections {
    /// None if there is no such file, or it is incomplete or of another kind.
    ///
    /// # Safety
    ///
    /// Nothing may write to the file while any of its arrays lives. It may be deleted, or replaced
    /// by renaming.
    pub unsafe fn open(path: &Path) -> Option<Self> {
        // Opening a pipe would wait for ever.
        let source = path.is_file().then(|| File::open(path).ok())??;
        // SAFETY: the caller's promise.
        let file = unsafe { Mmap::map(&source) }.ok()?;
        #[cfg(unix)]
        let _ = file.advise(memmap2::Advice::Random);
        let [rest @ .., count, _, MARK] = bytemuck::try_cast_slice::<u8, u64>(&file).ok()? else {
            return None;
        };
        let table =
            &rest[rest.len().checked_sub(usize::try_from(*count).ok()?.checked_mul(2)?)?..];
        let ranges = table.as_chunks().0.iter().map(|&[start, end]| start as usize..end as usize);
        let ranges = ranges.collect::<Vec<_>>().into_iter();
        Some(Self { file: Mapping { bytes: file, source }.into(), ranges })
    }

    /// Whether every byte is as it was written. This reads the whole file.
    pub fn is_intact(&self) -> bool {
        let file = &self.file.bytes;
        let (contents, end) = file.split_at(file.len() - size_of::<[u64; 2]>());
        #[cfg(unix)]
        let _ = file.advise(memmap2::Advice::Sequential);
        let checksum = xxh3_64(contents);
        #[cfg(unix)]
        let _ = file.advise(memmap2::Advice::Random);
        end.starts_with(&checksum.to_ne_bytes())
    }

    /// What [`SectionWriter::array`] wrote.
    pub fn array<T: Pod>(&mut self) -> Option<Array<T>> {
        let range = self.ranges.next()?;
        bytemuck::try_cast_slice::<u8, T>(self.file.bytes.get(range.clone())?).ok()?;
        Some(Array(Storage::Mapped(self.file.clone(), range)))
    }

    /// What [`SectionWriter::rows`] or [`SectionWriter::stream_rows`] wrote.
    pub fn rows<T: Pod>(&mut self) -> Option<Rows<T>> {
        Some(Rows { values: self.array()?, starts: self.array()? })
    }
}
