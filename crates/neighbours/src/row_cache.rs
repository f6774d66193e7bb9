//! Linking touches every row many times. Through a mapping, all would end up in the process's
//! memory, so very many rows are read from their file instead, and only the latest are kept.

use std::{
    ops::Deref,
    sync::{Arc, Mutex, PoisonError},
};

use crate::Rows;

/// Mapped rows of more bytes get a cache.
const MOST_MAPPED: usize = 1 << 30;
/// About what a cache holds.
const CACHE_BYTES: usize = 1 << 28;

type Slot = Mutex<Option<(u32, Arc<[f32]>)>>;

/// Each row has one slot, which it shares with others.
pub(crate) struct RowCache(Vec<Slot>);

pub(crate) enum Row<'a> {
    InPlace(&'a [f32]),
    Cached(Arc<[f32]>),
}

impl Deref for Row<'_> {
    type Target = [f32];

    #[inline]
    fn deref(&self) -> &[f32] {
        match self {
            Self::InPlace(row) => row,
            Self::Cached(row) => row,
        }
    }
}

impl RowCache {
    /// None unless the rows are mapped, and very many.
    pub fn for_rows(rows: &Rows<f32>) -> Option<Self> {
        let bytes = size_of_val(&*rows.values);
        (rows.values.is_mapped() && bytes > MOST_MAPPED)
            .then(|| Self::with_slots(rows.len().div_ceil(bytes / CACHE_BYTES)))
    }

    fn with_slots(count: usize) -> Self {
        Self(std::iter::repeat_with(Slot::default).take(count.max(1)).collect())
    }

    /// `rows` are the same at each call.
    pub fn row(&self, rows: &Rows<f32>, row: u32) -> Arc<[f32]> {
        let slot = &self.0[row as usize % self.0.len()];
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        slot.take_if(|(held, _)| *held != row);
        slot.get_or_insert_with(|| (row, rows.values.read(rows.row(row)).into())).1.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{SectionWriter, Sections};

    #[test]
    fn rows_that_share_a_slot_are_each_read_from_the_file() {
        let numbers = |row: u16| (0..row % 7).map(move |column| f32::from(10 * row + column));
        let rows: Rows<f32> = (0..50).map(numbers).collect();
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut out = SectionWriter::new(file.as_file());
        out.array(b"heading").and_then(|()| out.rows(&rows)).and_then(|()| out.finish()).unwrap();
        // SAFETY: nothing else knows of the file.
        let mut sections = unsafe { Sections::open(file.path()) }.unwrap();
        let mapped = sections.array::<u8>().and_then(|_| sections.rows()).unwrap();
        let cache = RowCache::with_slots(4);
        for row in (0..52).chain([3, 3, 7, 3]) {
            assert_eq!(*cache.row(&mapped, row), *rows.row(row));
        }
    }
}
