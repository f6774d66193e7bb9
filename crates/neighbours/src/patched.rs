//! A table whose changed rows are kept apart, so that the others need not be written again.

use std::io::{self, Write};

use bytemuck::Pod;

use crate::{Array, SectionWriter, Sections};

const UNCHANGED: u32 = u32::MAX;

/// Rows of one width.
#[derive(Clone)]
pub(crate) struct Patched<T> {
    pub original: Array<T>,
    width: usize,
    /// Where each row is in `patches`. Empty until the original is [closed](Self::close).
    places: Array<u32>,
    patches: Array<T>,
}

/// A [`Patched`] table as plain slices, for inner loops.
pub(crate) struct Table<'a, T> {
    original: &'a [T],
    width: usize,
    places: &'a [u32],
    patches: &'a [T],
}

impl<T: Pod> Patched<T> {
    pub fn new(original: Array<T>, width: usize) -> Self {
        Self { original, width, places: Array::default(), patches: Array::default() }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn table(&self) -> Table<'_, T> {
        let Self { original, width, places, patches } = self;
        Table { original, width: *width, places, patches }
    }

    /// Makes every later change a patch, and adds rows of `filler` until there are this many.
    pub fn close(&mut self, rows: usize, filler: T) {
        let known = self.places.len().max(self.original.len() / self.width.max(1));
        let (places, patches) = (self.places.make_mut(), self.patches.make_mut());
        places.resize(known, UNCHANGED);
        for _ in known..rows {
            places.push((patches.len() / self.width.max(1)) as u32);
            patches.extend(std::iter::repeat_n(filler, self.width));
        }
    }

    /// Panics if there is no such row.
    pub fn row_mut(&mut self, row: u32) -> &mut [T] {
        let (row, width) = (row as usize, self.width);
        if self.places.is_empty() {
            return &mut self.original.make_mut()[row * width..][..width];
        }
        let patches = self.patches.make_mut();
        if self.places[row] == UNCHANGED {
            self.places.make_mut()[row] = (patches.len() / width.max(1)) as u32;
            patches.extend_from_slice(&self.original[row * width..][..width]);
        }
        &mut patches[self.places[row] as usize * width..][..width]
    }

    pub fn save_patches(&self, out: &mut SectionWriter<impl Write>) -> io::Result<()> {
        out.array(&self.places)?;
        out.array(&self.patches)
    }

    pub fn load_patches(&mut self, file: &mut Sections) -> Option<()> {
        (self.places, self.patches) = (file.array()?, file.array()?);
        Some(())
    }
}

impl<'a, T> Table<'a, T> {
    pub fn plain(original: &'a [T], width: usize) -> Self {
        Self { original, width, places: &[], patches: &[] }
    }

    /// Empty if there is no such row.
    #[inline]
    pub fn row(&self, row: u32) -> &'a [T] {
        let (values, row) = match self.places.get(row as usize) {
            None | Some(&UNCHANGED) => (self.original, row as usize),
            Some(&place) => (self.patches, place as usize),
        };
        values.get(row * self.width..(row + 1) * self.width).unwrap_or_default()
    }
}
