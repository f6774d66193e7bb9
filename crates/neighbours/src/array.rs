//! Slices that lie in memory or in a mapped file.

use std::{
    fs::File,
    ops::{Deref, Range},
    sync::Arc,
};

use bytemuck::Pod;
use memmap2::Mmap;

const CACHE_LINE: usize = 64;

/// A vector, or a section of a mapped file. Clones share it.
#[derive(Clone)]
pub struct Array<T>(pub(crate) Storage<T>);

#[derive(Clone)]
pub(crate) enum Storage<T> {
    Owned(Arc<Vec<T>>),
    /// The range of bytes is in the file, and is known to cast to `T`.
    Mapped(Arc<Mapping>, Range<usize>),
}

pub(crate) struct Mapping {
    pub bytes: Mmap,
    #[cfg_attr(not(unix), allow(dead_code))]
    pub source: File,
}

impl<T: Pod> Deref for Array<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match &self.0 {
            Storage::Owned(values) => values,
            Storage::Mapped(file, range) => bytemuck::cast_slice(&file.bytes[range.clone()]),
        }
    }
}

impl<T> From<Vec<T>> for Array<T> {
    fn from(values: Vec<T>) -> Self {
        Self(Storage::Owned(values.into()))
    }
}

impl<T> FromIterator<T> for Array<T> {
    fn from_iter<All: IntoIterator<Item = T>>(values: All) -> Self {
        Vec::from_iter(values).into()
    }
}

impl<T> Default for Array<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T: Pod> Array<T> {
    /// Has the system read a mapped array ahead. Otherwise it reads only the pages that are touched.
    pub fn expect_scan(&self) {
        #[cfg(unix)]
        if let Storage::Mapped(file, range) = &self.0 {
            // Advice changes only the speed.
            let _ = file.bytes.advise_range(memmap2::Advice::Normal, range.start, range.len());
        }
    }

    pub(crate) fn is_mapped(&self) -> bool {
        matches!(self.0, Storage::Mapped(..))
    }

    /// A copy of a `part` of this array that leaves its pages untouched, if its file can be read.
    pub(crate) fn read(&self, part: &[T]) -> Vec<T> {
        #[cfg(unix)]
        if let Storage::Mapped(file, _) = &self.0 {
            use std::os::unix::fs::FileExt;
            let start = part.as_ptr().addr().wrapping_sub(file.bytes.as_ptr().addr()) as u64;
            let mut values = vec![T::zeroed(); part.len()];
            if file.source.read_exact_at(bytemuck::cast_slice_mut(&mut values), start).is_ok() {
                return values;
            }
        }
        part.to_vec()
    }

    /// Copies the values first if they are mapped or shared.
    pub(crate) fn make_mut(&mut self) -> &mut Vec<T> {
        if self.is_mapped() {
            *self = self.to_vec().into();
        }
        let Storage::Owned(values) = &mut self.0 else { unreachable!("it was just copied") };
        Arc::make_mut(values)
    }
}

/// Rows of any lengths, one after another.
#[derive(Clone)]
pub struct Rows<T> {
    pub(crate) values: Array<T>,
    /// Where each row starts, and then where the last one ends.
    pub(crate) starts: Array<u64>,
}

impl<T: Pod> Rows<T> {
    /// Puts the second of each pair in the row that the first names, in the order given. Pairs that
    /// name no row are left out.
    pub fn grouped(rows: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) -> Self
    where
        T: Default,
    {
        let pairs = pairs.filter(|pair| (pair.0 as usize) < rows);
        let (starts, values) = shapeprint_base::Groups::new(rows, pairs).into_parts();
        Self { values: values.into(), starts: starts.into_iter().map(u64::from).collect() }
    }

    /// Adds a row, after copying the others if they are mapped or shared.
    pub fn push(&mut self, row: &[T]) {
        self.values.make_mut().extend_from_slice(row);
        self.starts.make_mut().push(self.values.len() as u64);
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    /// Whether there is no row.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Empty if there is no such row.
    #[inline]
    pub fn row(&self, row: u32) -> &[T] {
        let ends = self.starts.get(row as usize..).and_then(<[u64]>::first_chunk);
        ends.and_then(|&[start, end]| self.values.get(start as usize..end as usize)).unwrap_or(&[])
    }

    /// [`Array::expect_scan`].
    pub fn expect_scan(&self) {
        self.values.expect_scan();
        self.starts.expect_scan();
    }
}

impl<T> Default for Rows<T> {
    fn default() -> Self {
        Self { values: Array::default(), starts: vec![0].into() }
    }
}

impl<T, Row: IntoIterator<Item = T>> FromIterator<Row> for Rows<T> {
    fn from_iter<All: IntoIterator<Item = Row>>(rows: All) -> Self {
        let (mut values, mut starts) = (Vec::new(), vec![0]);
        for row in rows {
            values.extend(row);
            starts.push(values.len() as u64);
        }
        Self { values: values.into(), starts: starts.into() }
    }
}

/// Starts to bring all of `values` into the processor's cache.
#[inline]
pub(crate) fn prefetch_all<T>(values: &[T]) {
    for index in (0..values.len()).step_by(CACHE_LINE / size_of::<T>()) {
        shapeprint_base::prefetch(values, index);
    }
}
