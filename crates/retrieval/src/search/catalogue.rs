//! A searcher's entries, and which signature each has.

use std::{
    borrow::Cow,
    io::{self, Write},
    sync::OnceLock,
};

use shapeprint_neighbours::{Array, Rows, SectionWriter, Sections};

use crate::{Entry, Kind, index::entry::ContentHash};

const NO_ITEM: u32 = u32::MAX;
const KINDS: [Kind; 3] = [Kind::Surface, Kind::Outline, Kind::Image];

/// Entries have *positions* in the index's order. *Items* are distinct contents, in order of hash.
pub(crate) struct Catalogue {
    /// Filled from `encoded` only if all are asked for.
    entries: OnceLock<Vec<Entry>>,
    encoded: Rows<u8>,
    items: Array<u32>,
    /// Each item's positions, ascending.
    holders: Rows<u32>,
    /// For each of [`KINDS`], the number of entries without an item, and with one.
    counts: Array<[u32; 2]>,
}

impl Catalogue {
    /// `hashes` are those of the items.
    pub fn new(entries: Vec<Entry>, hashes: &[ContentHash]) -> Self {
        let item =
            |entry: &Entry| hashes.binary_search(&entry.hash).map_or(NO_ITEM, |item| item as u32);
        let items: Vec<_> = entries.iter().map(item).collect();
        let mut holders: Vec<_> = items.iter().copied().zip(0..).collect();
        holders.sort_unstable();
        let mut counts = vec![[0; 2]; KINDS.len()];
        for (entry, &item) in entries.iter().zip(&items) {
            counts[entry.kind as usize][usize::from(item != NO_ITEM)] += 1;
        }
        Self {
            entries: entries.into(),
            encoded: Rows::grouped(0, &[]),
            items: items.into(),
            holders: Rows::grouped(hashes.len(), &holders),
            counts: counts.into(),
        }
    }

    pub fn save(&self, out: &mut SectionWriter<impl Write>) -> io::Result<()> {
        out.stream_rows(|add| {
            let encode = |entry: &Entry| entry.encode().map_err(io::Error::other);
            self.entries().iter().try_for_each(|entry| add(&encode(entry)?))
        })?;
        out.array(&self.items)?;
        out.rows(&self.holders)?;
        out.array(&self.counts)
    }

    pub fn load(file: &mut Sections) -> Option<Self> {
        let (encoded, items, holders) = (file.rows()?, file.array()?, file.rows()?);
        Some(Self { entries: OnceLock::new(), encoded, items, holders, counts: file.array()? })
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn entries(&self) -> &[Entry] {
        self.entries.get_or_init(|| {
            self.encoded.expect_scan();
            (0..self.len()).map(|position| self.decode(position)).collect()
        })
    }

    /// `position` is below [`Self::len`].
    pub fn entry(&self, position: usize) -> Cow<'_, Entry> {
        let known = self.entries.get().map(|entries| Cow::Borrowed(&entries[position]));
        known.unwrap_or_else(|| Cow::Owned(self.decode(position)))
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = low.midpoint(high);
            match self.entry(middle).name.as_str().cmp(name) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return Some(middle),
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        None
    }

    pub fn item(&self, position: usize) -> Option<u32> {
        self.items.get(position).copied().filter(|&item| (item as usize) < self.holders.len())
    }

    pub fn positions_of(&self, item: u32) -> impl Iterator<Item = usize> {
        self.holders.row(item).iter().map(|&at| at as usize).filter(|&at| at < self.len())
    }

    /// Each kind, with how many of its entries lack an item and how many have one.
    pub fn counts(&self) -> impl Iterator<Item = (Kind, [u32; 2])> {
        KINDS.into_iter().zip(self.counts.iter().copied())
    }

    fn decode(&self, position: usize) -> Entry {
        Entry::decode(self.encoded.row(position as u32)).unwrap_or_else(|| {
            let name = "(damaged; delete the index's cache folder)".into();
            Entry::imported(0, name, Kind::Surface, ContentHash::default())
        })
    }
}
