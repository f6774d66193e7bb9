//! Slices that lie in memory or in a mapped file.

use std::{
    ops::{Deref, Range},
    sync::Arc,
};

use bytemuck::Pod;
use memmap2::Mmap;

const CACHE_LINE: usize = 64;

/// A vector, or a section of a mapped file.
pub struct Array<T>(pub(crate) Storage<T>);

pub(crate) enum Storage<T> {
    Owned(Vec<T>),
    /// The range of bytes is in the file, and is known to cast to `T`.
    Mapped(Arc<Mmap>, Range<usize>),
}

impl<T: Pod> Deref for Array<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match &self.0 {
            Storage::Owned(values) => values,
            Storage::Mapped(file, range) => bytemuck::cast_slice(&file[range.clone()]),
        }
    }
}

impl<T> From<Vec<T>> for Array<T> {
    fn from(values: Vec<T>) -> Self {
        Self(Storage::Owned(values))
    }
}

impl<T> Array<T> {
    /// Has the system read a mapped array ahead. Otherwise it reads only the pages that are touched.
    pub fn expect_scan(&self) {
        #[cfg(unix)]
        if let Storage::Mapped(file, range) = &self.0 {
            // Advice changes only the speed.
            let _ = file.advise_range(memmap2::Advice::Normal, range.start, range.len());
        }
    }
}

/// Rows of any lengths, one after another.
pub struct Rows<T> {
    pub(crate) values: Array<T>,
    /// Where each row starts, and then where the last one ends.
    pub(crate) starts: Array<u64>,
}

impl<T: Pod> Rows<T> {
    /// Puts the second of each pair in the row that the first names. The pairs ascend by that.
    pub fn grouped(rows: usize, pairs: &[(u32, T)]) -> Self {
        let mut rest = pairs;
        let row = |row| {
            let length = rest.iter().take_while(|pair| pair.0 as usize == row).count();
            rest.split_off(..length).unwrap_or_default().iter().map(|pair| pair.1)
        };
        (0..rows).map(row).collect()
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

/// Starts to bring `value` into the processor's cache.
#[inline]
pub(crate) fn prefetch<T: ?Sized>(value: &T) {
    for offset in (0..size_of_val(value)).step_by(CACHE_LINE) {
        let _address = std::ptr::from_ref(value).cast::<i8>().wrapping_add(offset);
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 processor has SSE, and a prefetch accesses nothing.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address);
        }
    }
}
